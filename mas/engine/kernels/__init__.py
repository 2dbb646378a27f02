"""The code that plays rounds, as plain Python that `mas.compiler` compiles.

A function here takes a role or a spec and returns the kernel for it. Every test of the closure's values is settled
when the kernel is compiled, so a scenario pays only for what it uses. Throughout, `cell` indexes a block's per-cell
arrays, and `at` a cohort's per-lane ones.
"""
