"""YAML as people mean it: `1e6` is a number, `007` and `no` are text, and every key remembers its line."""

import re
from typing import Any

import yaml

from mas.errors import BadInput

MAX_CHARACTERS = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 32

KeyPath = tuple[str | int, ...]

_INTEGER = re.compile(r"[-+]?(0|[1-9](_?[0-9])*)")
_FLOAT = re.compile(r"[-+]?((0|[1-9](_?[0-9])*)(\.[0-9_]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS_FOR_FLOATS = (".nan", ".inf", "+.inf", "-.inf")
_LABEL_LISTS = ("nodes", "edges", "agents")


class Document:
    """The data in a YAML text, and the line of each key."""

    def __init__(self, text: str, origin: str, root: KeyPath = ()) -> None:
        self.origin = origin
        self.lines: dict[KeyPath, int] = {}
        self._values = 0
        if len(text) > MAX_CHARACTERS:
            raise BadInput(f"{origin}: is over {MAX_CHARACTERS:,} characters; give a large graph as a file topology")
        try:
            self._check_depth(text)
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "; indent with spaces, not tabs" if "\\t" in str(error.problem) else ""
            raise BadInput(f"{origin}:{line}: is not valid YAML: {error.problem}{hint}") from None
        except yaml.YAMLError as error:
            raise BadInput(f"{origin}: is not valid YAML: {str(error).splitlines()[0]}") from None
        self.data: Any = None if node is None else self._build(node, root)

    def _check_depth(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._error(event, f"nests more than {MAX_DEPTH} deep")

    def _error(self, node: Any, message: str) -> BadInput:
        return BadInput(f"{self.origin}:{node.start_mark.line + 1}: {message}")

    def _build(self, node: yaml.Node, path: KeyPath, depth: int = 0) -> Any:
        self._values += 1
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            raise self._error(node, f"expands to more than {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _scalar(node.value, _is_label(path))
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*path, index), depth + 1) for index, item in enumerate(node.value)]
        return self._mapping(node, path, depth + 1)

    def _mapping(self, node: yaml.Node, path: KeyPath, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a name")
            here = (*path, key.value)
            if key.value in own:
                raise self._error(key, f"{'.'.join(map(str, here))} is given twice, first on line {self.lines[here]}")
            if key.value == "<<":
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(base, yaml.MappingNode):
                        raise self._error(key, "<< merges only mappings")
                    merged = self._build(base, path, depth) | merged
            else:
                self.lines[here] = key.start_mark.line + 1
                own[key.value] = self._build(value, here, depth)
        return merged | own


def _is_label(path: KeyPath) -> bool:
    names = [str(step).rpartition(".")[2].casefold() for step in path if isinstance(step, str)]
    return bool(names) and isinstance(path[-1], int) and names[-1] in _LABEL_LISTS


def _scalar(text: str, is_label: bool) -> Any:
    if is_label:
        return text
    if text.casefold() in _WORDS:
        return _WORDS[text.casefold()]
    if text.casefold() in _WORDS_FOR_FLOATS:
        return float(text.replace(".", ""))
    if len(text) < 100 and _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        number = float(text.replace("_", ""))
        return int(number) if "e" in text.casefold() and number.is_integer() and abs(number) < 2**53 else number
    return text


class _Dumper(yaml.SafeDumper):
    """Quotes any text that `Document` would read as something else."""

    def represent_text(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if _scalar(text, False) is text else "'")

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(data: Any, inline: bool = False) -> str:
    style, width = (True, 10**9) if inline else (None, 120)
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=style, width=width)
