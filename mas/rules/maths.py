"""Arithmetic for rules. The C library's `exp` and `log` differ between processors; these give the same bits on all."""

import math
from typing import Any

import numpy as np

# ln 2 in two parts, the first short enough that a whole multiple of it is exact.
_LN2_HIGH = 0.6931471803691238
_LN2_LOW = 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52


def power_of_two(exponent: float) -> float:
    return math.ldexp(1.0, int(exponent)) if exponent == exponent else exponent


def exp(x: float) -> float:
    """e^x to about one part in 10^15. It is 0 below -708, and stops growing at 709."""
    bounded = min(max(x, -708.0), 709.0)
    twos = (bounded * 1.4426950408889634 + _ROUNDER) - _ROUNDER
    r = (bounded - twos * _LN2_HIGH) - twos * _LN2_LOW
    # The (6, 6) Padé approximant: its chain of dependent operations is a third as long as the series'.
    r2 = r * r
    even = (665280.0 + 75600.0 * r2) + (840.0 + r2) * (r2 * r2)
    odd = r * ((332640.0 + 10080.0 * r2) + 42.0 * (r2 * r2))
    result = (even + odd) / (even - odd) * power_of_two(twos)
    return 0.0 if x < -708.0 else result


def log(x: float) -> float:
    """The natural logarithm of a positive number, to about one part in 10^15."""
    if not x > 0:
        return math.nan
    fraction, twos = math.frexp(x)
    if fraction < 0.7071067811865476:
        fraction, twos = 2 * fraction, twos - 1
    z = (fraction - 1) / (fraction + 1)
    series = 0.0
    for odd in range(23, 0, -2):
        series = series * z * z + 1 / odd
    return twos * _LN2_HIGH + (2 * z * series + twos * _LN2_LOW)


def argmax(values: Any) -> int:
    """The first position of the highest value."""
    best = 0
    for position in range(1, len(values)):
        best = position if values[position] > values[best] else best
    return best


def random_argmax(values: Any, draw: float) -> int:
    """A position of the highest value. A `draw` in [0, 1) picks among equals."""
    best, ties = max(values), 0
    for position in range(len(values)):
        ties += values[position] == best
    chosen, to_pass = 0, int(draw * ties)
    for position in range(len(values)):
        chosen = position if values[position] == best and to_pass == 0 else chosen
        to_pass -= values[position] == best
    return chosen


def tanh(x: float) -> float:
    """The hyperbolic tangent, to within about 10^-15."""
    return 1 - 2 / (exp(2 * x) + 1)


def scratch(rows: int, columns: int) -> Any:
    """A table of zeros that lasts for one call. Each size must be a constant, an integer parameter or a `len`."""
    return np.zeros((rows, columns))
