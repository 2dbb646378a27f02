"""From plain Python to machine code. Only this package uses Numba.

`layout`, `hints`, `references` and `uncompiled` do not load it, so checking a scenario stays quick.
"""

from collections.abc import Callable
from typing import Any


def compile_kernel(kernel: Callable[[Any, int, int, int], Any], struct: type) -> Callable[[Any], Callable[..., None]]:
    """Loads Numba, and calls `compilation.compile_kernel`."""
    from mas.compiler import compilation

    return compilation.compile_kernel(kernel, struct)
