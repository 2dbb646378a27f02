"""What one cell does in a round: choose, gather, reward, learn and count. `mas.compiler` compiles them.

A `make_` function takes a spec and returns a plain function. Each test of a value that it closes over is settled when
the kernel is compiled, so a scenario pays only for what it uses. A step writes only to its own cell, except through
`add`, `raise_flags` and `report_fault`, so the cells of a phase can take their steps in any order.
"""
