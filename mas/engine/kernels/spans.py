"""A span is a run of consecutive cells of one cohort: one seat in many lanes, or many seats in a few.

Either way a flat loop covers it, and that is the loop that LLVM vectorises.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mas.engine.buffers import BAD_VALUE, BlockMemory, CohortMemory
from mas.engine.design import Design
from mas.engine.hints import apart


class Span(NamedTuple):
    seat: int
    seats: int
    at: int
    """Its first lane."""
    lanes: int
    cell: int
    cells: int
    round: int
    twist: int
    """Alters the cells' keys, where one may act more than once in a round."""


class Run(NamedTuple):
    """Cells of a span whose neighbours' cells are consecutive too: one seat's, or with its followers' in a lattice."""

    seat: int
    start: int
    """Its first cell's index in the span."""
    cells: int


SpanKernel = Callable[[BlockMemory, CohortMemory, Span], Any]
KeyReader = Callable[[BlockMemory, Span, int], tuple[int, int]]
Phase = Callable[[BlockMemory, int, int, int], Any]
"""Takes the first lane, the lane after the last, and the round."""


def one_cell(block: BlockMemory, seat: int, lane: int, round_: int, twist: int) -> Span:
    return Span(seat, 1, lane, 1, seat * block.lanes + lane, 1, round_, twist)


def key_of(block: BlockMemory, span: Span, index: int) -> tuple[int, int]:
    return block.key_low[span.cell + index] ^ span.twist, block.key_high[span.cell + index]


def report_fault(block: BlockMemory, cohort: CohortMemory, faulty: bool, cause: int = BAD_VALUE) -> None:
    if faulty:
        block.fault[0], block.fault[1] = cause, cohort.role


def cohort_finder(design: Design) -> Callable[[BlockMemory, int], CohortMemory]:
    has_one_cohort = design.has_one_cohort

    def cohort_of(block: BlockMemory, seat: int) -> CohortMemory:
        return block.cohorts[0 if has_one_cohort else block.cohort_of[seat]]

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
        seat, last = span.seat, span.seat + span.seats - 1
        while seat <= last:
            seats = 1 if seat == last else 1 + min(block.followers[seat], last - seat)
            kernel(block, cohort, span, Run(seat, (seat - span.seat) * span.lanes, seats * span.lanes))
            seat += seats

    return on_span


def over_spans(kernels: Sequence[SpanKernel]) -> Phase:
    """The phase that runs a kernel, one for each role, on every span."""
    kernel = by_role(kernels)

    @apart
    def phase(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        lanes = last_lane - first_lane
        for index in range(block.cohort_count):
            cohort = block.cohorts[index]
            seat = cohort.first_seat
            while seat < cohort.last_seat:
                seats = min(cohort.pack, cohort.last_seat - seat)
                cell = seat * block.lanes + first_lane
                kernel(block, cohort, Span(seat, seats, first_lane, lanes, cell, seats * lanes, round_, 0))
                seat += seats

    return phase
