"""Turns plain Python functions into machine code. The only part of the engine that knows of Numba."""
