"""Node attributes as columns: int64, float64 with NaN for what is missing, or objects with None."""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from topologies.labels import PLAIN_INTEGER

_FLOAT = re.compile(r"[-+]?((0|[1-9]\d*)([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
_TRUTHS = {"true": True, "false": False}
_MISSING = {"", "na", "n/a", "nan", "null"}


def from_records(records: Sequence[Mapping[Any, Any]]) -> dict[str, np.ndarray]:
    """From each node's dictionary. Only numbers, text and truth values are kept."""
    names = dict.fromkeys(name for record in records for name in record)
    columns = {str(name): [_scalar(record.get(name)) for record in records] for name in names}
    return {name: from_values(values) for name, values in columns.items() if any(value is not None for value in values)}


def from_values(values: Sequence[Any]) -> np.ndarray:
    kinds = set(map(type, values))
    if kinds == {int} and max(map(abs, values)) < 2**63:
        return np.array(values, np.int64)
    is_numeric = kinds <= {int, float, type(None)} and all(abs(value) < 2**53 for value in values if type(value) is int)
    return np.array(values, float if is_numeric else object)


def from_texts(texts: Sequence[str | None]) -> np.ndarray:
    """Numbers or truth values if all are. 007 is text, and so is NA among other text."""
    present = {text for text in texts if text is not None and text.casefold() not in _MISSING}
    values: dict[str | None, Any] = {text: text for text in texts if text}
    if all(map(PLAIN_INTEGER.fullmatch, present)):
        values = {text: int(text) for text in present}
    # 1,234 could be a thousand or one.
    elif all(_FLOAT.fullmatch(text) and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) for text in present):
        values = {text: float(text.replace(",", ".")) for text in present}
    elif all(text.casefold() in _TRUTHS for text in present):
        values = {text: _TRUTHS[text.casefold()] for text in present}
    return from_values(list(map(values.get, texts)))


def _scalar(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else None if math.isnan(value) else float(value)
    return str(value) if isinstance(value, str) else None
