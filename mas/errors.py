"""The ways in which a run can end badly, each with a message meant for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class BadInput(ValueError):
    """A scenario, option or file that cannot be run. `path` leads to the key at fault, where there is one."""

    def __init__(self, message: str, path: Iterable[str | int] = ()) -> None:
        super().__init__(message)
        self.path = tuple(path)


class RunFailed(RuntimeError):
    """A run that started and could not finish."""


class RuleFailed(RunFailed):
    """A rule gave a value that the model cannot use. Running again would give the same."""


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    known = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(str(word).casefold(), known, n=1):
        return f'did you mean "{known[near[0]]}"?'
    return f"choose from {', '.join(known.values())}" if known else "none is allowed here"
