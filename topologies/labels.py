"""Labels: the order in which they number the nodes, and the text that stands for any Python object."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from topologies.codes import distinct

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,999}")


def as_texts(labels: Sequence[object]) -> list[str]:
    """A different text for each. Where two print alike, such as 1 and "1", they are told apart as Python would."""
    texts = list(map(str, labels))
    counts = Counter(texts)
    if len(counts) == len(texts):
        return texts
    taken = {text for text, count in counts.items() if count == 1}
    for index, label in enumerate(labels):
        if counts[texts[index]] > 1:
            text, copy = repr(label), 1
            while text in taken:
                copy += 1
                text = f"{label!r} #{copy}"
            taken.add(text)
            texts[index] = text
    return texts


def two_mode_labels(rows: list[str], columns: list[str]) -> tuple[list[str], list[str]]:
    """A matrix's rows and columns as different nodes."""
    if set(rows).isdisjoint(columns) and not all(map(PLAIN_INTEGER.fullmatch, rows + columns)):
        return rows, columns
    return [f"row {label}" for label in rows], [f"column {label}" for label in columns]


def number_texts(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Different texts in the nodes' order, and each one's node. Plain integers are ordered, and held, as numbers."""
    keys: Sequence[str] | list[int] = list(map(int, texts)) if all(map(PLAIN_INTEGER.fullmatch, texts)) else texts
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    fits = keys is not texts and max(map(len, texts), default=0) <= 18
    return (np.array(keys, np.int64) if fits else np.array(texts, object))[order], numbers


def number_integers(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different labels, ascending, and the node of each of `labels`."""
    if labels.min() >= 0 and labels.max() < 8 * len(labels):
        present = np.zeros(labels.max() + 1, bool)
        present[labels] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[labels]
    import pandas as pd

    names = distinct(labels.copy())
    return names, pd.Index(names).get_indexer(labels).astype(np.int32)
