"""From the text at the ends of an edge list's edges to its nodes."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topologies.labels import number_integers, number_texts
from topologies.readers.source import Source

_WHOLE = re.compile(r"(-?)0*([0-9]+?)(\.0+)?")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def number_ends(ends: Any) -> tuple[np.ndarray, np.ndarray]:
    """The labels in the nodes' order, and each end's node."""
    lengths = pc.binary_length(ends)
    is_padded = pc.and_(pc.starts_with(ends, "0"), pc.greater(lengths, 1))
    if pc.all(pc.ascii_is_decimal(ends)).as_py() and pc.max(lengths).as_py() <= 18 and not pc.any(is_padded).as_py():
        return number_integers(ends.cast(pa.int64()).to_numpy())
    coded = ends.dictionary_encode().combine_chunks()
    if pc.all(pc.string_is_ascii(coded.dictionary)).as_py():
        names, numbers = number_texts(coded.dictionary.to_pylist())
        return names, numbers[coded.indices.to_numpy()]
    # Spellings that no reader could tell apart are one label.
    labels: dict[str, int] = {}
    spellings = (unicodedata.normalize("NFC", text.replace("\xa0", " ")) for text in coded.dictionary.to_pylist())
    places = [labels.setdefault(text, len(labels)) for text in spellings]
    names, numbers = number_texts(list(labels))
    return names, numbers[places][coded.indices.to_numpy()]


def look_alikes(names: np.ndarray, pairs: np.ndarray, source: Source) -> list[str]:
    """A note if labels such as 7, 007 and 7.0 occur together."""
    if names.dtype != object:
        return []
    if len(pairs) > 10 and all(map(_DECIMAL.fullmatch, names)):
        is_plain = np.array([name.lstrip("-").isdecimal() for name in names])[pairs]
        if (is_plain == is_plain[0]).all() and is_plain[0].sum() == 1:
            first, second = names[pairs[0]]
            problem = f'has an exponent or a decimal point in only one column, as in "{first}" and "{second}"'
            raise source.error(f"{problem}; labels are text, so save both columns in the same way")
    seen: dict[str, str] = {}
    for match in filter(None, map(_WHOLE.fullmatch, names)):
        if (other := seen.setdefault(match[1] + match[2], match[0])) != match[0]:
            return [f'labels are text, so "{other}" and "{match[0]}" are different nodes']
    return []
