"""Scenarios as plain data, and dotted paths into them."""

from pathlib import Path
from typing import Any

from mas.errors import BadInput, suggestion
from mas.rules.base import Rule, Section, plain


def to_data(value: Any, defaults: bool = True) -> Any:
    """Mappings, lists and scalars that read back as `value`."""
    if isinstance(value, Section):
        fields = type(value).model_fields
        names = [name for name in fields if defaults or name in value.model_fields_set]
        data = {fields[name].alias or name: to_data(getattr(value, name), defaults) for name in names}
        if isinstance(value, Rule):
            return {"kind": value.kind, **data} if value.kind else value
        return data
    if isinstance(value, dict):
        return {key: to_data(item, defaults) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_data(item, defaults) for item in value]
    if isinstance(value, type) and issubclass(value, Rule):
        return value.kind or value.__name__
    return str(value) if isinstance(value, Path) else value


def key_like(mapping: dict[Any, Any], name: str) -> Any:
    """The mapping's own spelling of a key, or `name` if it has none."""
    return name if name in mapping else next((key for key in mapping if plain(key) == plain(name)), name)


def with_value(data: Any, path: str, value: Any, walked: tuple[str, ...] = ()) -> Any:
    """`data` with `value` at `path`. Only what lies on the path is copied."""
    if not path:
        return value
    name, _, rest = path.partition(".")
    if isinstance(data, list | tuple) and name.isdecimal() and int(name) < len(data):
        items = list(data)
        items[int(name)] = with_value(items[int(name)], rest, value, (*walked, name))
        return items
    if isinstance(data, Section):
        fields = {key: getattr(data, key) for key in data.model_fields_set}
        data = {"kind": type(data), **fields} if isinstance(data, Rule) else fields
    mapping = {} if data is None else {"kind": data} if isinstance(data, str) else data
    if not isinstance(mapping, dict):
        raise BadInput(f'is {data}, which has no "{name}"', walked)
    key = key_like(mapping, name)
    if walked == ("agents",) and rest and key not in mapping:
        raise BadInput(f'has no group "{name}"; {suggestion(name, map(str, mapping))}', walked)
    if walked == ("sweep",):
        key, rest = path, ""
    return {**mapping, key: with_value(mapping.get(key), rest, value, (*walked, plain(name)))}


def has_value(data: Any, path: str) -> bool:
    for name in path.split("."):
        if not isinstance(data, dict):
            return data is not None and not isinstance(data, str)
        data = data.get(key_like(data, name))
    return data is not None


def within(path: str, outer: str) -> bool:
    """Whether `path` is `outer` or lies below it."""
    return f"{plain(path)}.".startswith(f"{plain(outer)}.")
