"""Random numbers from integer arithmetic alone, so that a seed gives one graph on any machine and library version."""

import numpy as np


def mix64(x: np.ndarray) -> np.ndarray:
    """SplitMix64's output function."""
    x = x + np.uint64(0x9E3779B97F4A7C15)
    x ^= x >> 30
    x *= np.uint64(0xBF58476D1CE4E5B9)
    x ^= x >> 27
    x *= np.uint64(0x94D049BB133111EB)
    x ^= x >> 31
    return x


class Stream:
    """SplitMix64 (Steele, Lea and Flood 2014), an array at a time."""

    def __init__(self, seed: int) -> None:
        self._start, self._used = mix64(np.array([seed], np.uint64)), 0

    def bits(self, count: int) -> np.ndarray:
        states = np.arange(self._used, self._used + count, dtype=np.uint64)
        self._used += count
        states *= np.uint64(0x9E3779B97F4A7C15)
        states += self._start
        return mix64(states)

    def below(self, bound: int | np.ndarray, count: int) -> np.ndarray:
        """Each from 0 to its bound - 1. With 64 bits, the remainder's bias is below one in a billion."""
        return (self.bits(count) % np.asarray(bound, np.uint64)).astype(np.int32)

    def chance(self, probability: float, count: int) -> np.ndarray:
        return self.bits(count) >> 11 < round(probability * 2**53)

    def shuffled(self, values: np.ndarray) -> np.ndarray:
        """Each value rides in the low bits of its random key, so any sorting algorithm gives the same order."""
        width = int(values.max(initial=0)).bit_length()
        keys = self.bits(len(values))
        keys <<= width
        keys |= values.astype(np.uint32)
        keys.sort()
        keys &= 2**width - 1
        return keys.astype(np.int32)
