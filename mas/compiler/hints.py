"""Advice to the compiler and the processor, which changes no result."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def apart(function: Function) -> Function:
    """Compiles a function once, by itself. All others are inlined into their callers."""
    function.apart = True  # type: ignore[attr-defined]
    return function


def prefetch(array: Any, index: int) -> None:
    """Starts loading an element that is needed soon."""


def select(condition: bool, if_true: float, if_false: float) -> float:
    """A choice without a branch, and between values that are both loaded. The compiler undoes a plain `if` of that."""
    return if_true if condition else if_false


def only_if(condition: bool, count: int) -> int:
    """The count or 0, in 32 bits, of which a vector holds twice as many as of Numba's 64."""
    return count if condition else 0


def eight_bytes(array: Any, index: int) -> int:
    """As one number. Adding two such adds all eight at once, as long as none overflows."""
    return int.from_bytes(array[index : index + 8], "little")


def set_eight_bytes(array: Any, index: int, number: int) -> None:
    array[index : index + 8] = number.to_bytes(8, "little")
