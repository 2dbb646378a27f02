"""Steps for a span at a time, in loops that LLVM vectorises.

A span is a run of consecutive cells of one group: one slot in many lanes, or many slots in a few. Either way one flat
loop covers it. Each step gets a short loop of its own, since processors overlap the iterations of a short loop but not
of a long chain of dependent operations.
"""
