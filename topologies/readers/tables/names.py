"""What the name of a column says about it."""

import re
from collections.abc import Sequence

_END_NAMES = (
    "source|src|from|sender|ego|origin|start|citing|follower|tail|head",
    "target|tgt|trg|dst|dest|destination|to|receiver|recipient|alter|end|sink|cited|followee|head|tail",
)
_ENDS = [re.compile(f"(node|id)?({names})(node|vertex|n)?(id|name|label)?") for names in _END_NAMES]
_NUMBERED = re.compile(r"(node|vertex|id|name|user|person|actor|agent|author|character|protein|gene)(id)?[12ab]")
_MEANINGS = {
    "row": r"|index|idx|row(id|n|no|number)?|unnamed0|edge(id)?|key",
    "id": r"(node|vertex)?(id|name|label)|node|vertex",
    "time": r"t|ts|(contact|start|end|unix)?(date|time|datetime)(stamp|step)?s?|day|year|month|week|wave|round|step",
    "weight": r"w|(edge|tie)?(weight|value|strength)s?|count|freq(uency)?|tie|link|connected",
    "relation": r"relation(ship)?(type|id)?|layer(id)?|network|(edge|tie|link)type",
    "type": r"type|kind|interaction",
    "attribute": r"age|sex|gender|group|class|club|community|role|status|colou?r|size|x|y|lat(itude)?|lon(gitude)?",
}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def meaning(name: str) -> str | None:
    return next((meaning for meaning, names in _MEANINGS.items() if re.fullmatch(names, _letters(name))), None)


def are_nominations(row: Sequence[str]) -> bool:
    """As in ego, friend1, friend2, friend3."""
    stem = _letters(row[1]).removesuffix("1") if len(row) > 2 else ""
    is_series = list(map(_letters, row[1:])) == [f"{stem}{number}" for number in range(1, len(row))]
    return is_series and stem.isalpha() and _letters(row[0]) != f"{stem}0"


def named_ends(row: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the two ends, if this row is a header that calls them by names such as source and target."""
    names = list(map(_letters, row))
    if "source" in names and "target" in names:
        return names.index("source"), names.index("target")
    firsts, seconds = ([place for place, name in enumerate(names) if end.fullmatch(name)] for end in _ENDS)
    # Further right, names such as start and end are more often times.
    pairs = ((first, second) for first in firsts for second in seconds if first != second)
    return next(
        (pair for pair in pairs if min(pair) <= 1 or names[pair[0]].startswith(("from", "source", "src"))), None
    )


def numbered_ends(row: Sequence[str], others: Sequence[Sequence[str]]) -> tuple[int, int] | None:
    """The same for names such as node1 and node2, unless the nodes below are named like that too."""
    matches = [(place, match[1]) for place, name in enumerate(row) if (match := _NUMBERED.fullmatch(_letters(name)))]
    if len(matches) < 2 or matches[0][1] != matches[1][1]:
        return None
    is_data = any(_NUMBERED.fullmatch(_letters(field)) or field in row for other in others for field in other)
    is_alike = any(re.fullmatch(rf"{matches[0][1]}(\d+|\w)", _letters(field)) for other in others for field in other)
    return None if is_data or is_alike else (matches[0][0], matches[1][0])
