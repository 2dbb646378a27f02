"""Functions whose compiled form is special, though their meaning is what is written here."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

WORD = 0xFFFFFFFF
BAD_INDEX = 1
"""The bit of a group's `fault` that an index outside a small table sets, since a vector loop cannot raise."""


def not_inlined(function: Function) -> Function:
    """A copy that is compiled once, by itself. All other functions are inlined into their callers."""
    parts = function.__code__, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    copy: Any = FunctionType(*parts)
    copy.is_not_inlined = True
    return copy


def prefetch(array: Any, index: int) -> None:
    """Starts loading an element that is needed soon."""


def select(condition: bool, if_true: float, if_false: float) -> float:
    """A choice without a branch, and between values that are both loaded. The compiler undoes a plain `if` of that."""
    return if_true if condition else if_false


def only_if(condition: bool, count: int) -> int:
    """The count or 0, in 32 bits, of which a vector holds twice as many as of Numba's 64."""
    return count if condition else 0


def xorshift_multiply(word: int, shift: int, factor: int) -> int:
    """One round of a hash, in 32 bits for the same reason. It is a bijection of the word's low 32 bits."""
    word = word & WORD
    return (word ^ word >> shift) * factor & WORD


def eight_bytes(array: Any, index: int) -> int:
    """As one number. Adding two such adds all eight at once, as long as none overflows."""
    return int.from_bytes(array[index : index + 8], "little")


def set_eight_bytes(array: Any, index: int, number: int) -> None:
    array[index : index + 8] = number.to_bytes(8, "little")
