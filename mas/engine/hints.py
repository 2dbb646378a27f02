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
