"""A span is a run of consecutive cells of one cohort: one slot in many lanes, or many slots in a few.

Either way a flat loop covers it, and that is the loop that LLVM vectorises.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mas.compiler.hints import apart
from mas.engine.memory import BAD_VALUE, BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec


class Span(NamedTuple):
    slot: int
    slots: int
    at: int
    """Its first lane."""
    lanes: int
    cell: int
    cells: int
    round: int
    twist: int
    """Alters the cells' keys, where one may act more than once in a round."""


class Run(NamedTuple):
    """Cells of a span whose neighbours' cells are consecutive too: one slot's, or with its followers' in a lattice."""

    slot: int
    start: int
    """Its first cell's index in the span."""
    cells: int


SpanKernel = Callable[[BlockMemory, CohortMemory, Span], Any]
KeyReader = Callable[[BlockMemory, Span, int], tuple[int, int]]
Phase = Callable[[BlockMemory, int, int, int], Any]
"""Takes the first lane, the lane after the last, and the round."""


def one_cell(block: BlockMemory, slot: int, lane: int, round_: int, twist: int) -> Span:
    return Span(slot, 1, lane, 1, slot * block.lanes + lane, 1, round_, twist)


def key_of(block: BlockMemory, span: Span, index: int) -> tuple[int, int]:
    return block.key_low[span.cell + index] ^ span.twist, block.key_high[span.cell + index]


def report_fault(block: BlockMemory, cohort: CohortMemory, faulty: bool, cause: int = BAD_VALUE) -> None:
    if faulty:
        block.fault[0], block.fault[1] = cause, cohort.role


def cohort_finder(spec: KernelSpec) -> Callable[[BlockMemory, int], CohortMemory]:
    has_one_cohort = spec.has_one_cohort

    def cohort_of(block: BlockMemory, slot: int) -> CohortMemory:
        return block.cohorts[0 if has_one_cohort else block.cohort_of[slot]]

    return cohort_of


def by_role(kernels: Sequence[Callable[..., Any]]) -> Callable[..., Any]:
    """One kernel that calls the one for its cohort's role."""
    if len(kernels) == 1:
        return kernels[0]
    role, last, others = len(kernels) - 1, kernels[-1], by_role(kernels[:-1])

    def call(block: BlockMemory, cohort: CohortMemory, *arguments: Any) -> Any:
        return last(block, cohort, *arguments) if cohort.role == role else others(block, cohort, *arguments)

    return call


def over_runs(kernel: Callable[[BlockMemory, CohortMemory, Span, Run], None]) -> SpanKernel:
    def on_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        slot, last = span.slot, span.slot + span.slots - 1
        while slot <= last:
            slots = 1 if slot == last else 1 + min(block.followers[slot], last - slot)
            kernel(block, cohort, span, Run(slot, (slot - span.slot) * span.lanes, slots * span.lanes))
            slot += slots

    return on_span


def over_spans(kernels: Sequence[SpanKernel]) -> Phase:
    """The phase that runs a kernel, one for each role, on every span."""
    kernel = by_role(kernels)

    @apart
    def phase(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        lanes = last_lane - first_lane
        for index in range(block.cohort_count):
            cohort = block.cohorts[index]
            slot = cohort.first_slot
            while slot < cohort.last_slot:
                slots = min(cohort.pack, cohort.last_slot - slot)
                cell = slot * block.lanes + first_lane
                kernel(block, cohort, Span(slot, slots, first_lane, lanes, cell, slots * lanes, round_, 0))
                slot += slots

    return phase
