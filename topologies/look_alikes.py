"""Labels that are different nodes, though a reader would take them for one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_TRAILING = " \t\xa0.,;:!?*'\"`\u200b\u200c\u200d\u200e\u200f\u2060\ufeff。、"


def look_alikes(names: np.ndarray) -> list[str]:
    """A note if labels differ only in case, width, marks at their end, or the spelling of a number (7, 007, 7.0)."""
    keys = texts = pa.array(names, pa.large_string())
    if not pc.all(pc.string_is_ascii(keys), min_count=0).as_py():
        keys = pc.utf8_normalize(keys, "NFKC")
    keys = pc.utf8_rtrim(pc.utf8_lower(keys), _TRAILING)
    if any(
        pc.any(marks).as_py()
        for marks in (pc.starts_with(keys, "0"), pc.starts_with(keys, "-0"), pc.ends_with(keys, ".0"))
    ):
        keys = pc.replace_substring_regex(keys, r"^(-?)0*([0-9]+?)(\.0+)?$", r"\1\2")
    if keys.equals(texts):
        return []
    codes = keys.dictionary_encode().indices.to_numpy()
    counts = np.bincount(codes)
    if not (groups := np.flatnonzero(counts > 1)).size:
        return []
    first, second = names[codes == groups[0]][:2]
    more = f", as are those of {len(groups) - 1:,} more such sets" * (len(groups) > 1)
    return [f'labels are text, so "{first}" and "{second}" are different nodes{more}']
