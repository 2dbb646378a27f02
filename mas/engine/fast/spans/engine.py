"""The loops around a span's steps: windows of lanes, chunks of rounds, groups and spans."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from mas.compiler.hints import not_inlined
from mas.engine.fast.choice_masks import make_parameter_setter
from mas.engine.fast.spans.memory import ROW, SpanGroup, SpanMemory
from mas.engine.plain import Engine, Kernel, close_round
from mas.engine.plan.point_sets import Batching
from mas.engine.plan.spec import GroupSpec, Workload
from mas.engine.schedules.phases import Phase
from mas.engine.steps.cells import Cell, CellStep, by_group
from mas.engine.steps.rates import points_of

FULL_POINT = 160
"""With this many trials, a point fills vectors by itself."""
RESTART = 0
"""In place of the phases' bits."""


class Span(NamedTuple):
    slot: int
    slots: int
    lane: int
    lanes: int
    cell: int
    cells: int
    point: int
    round: int
    turn: int


SpanStep = Callable[[Any, SpanGroup, Span], None]


def unite_repeats(block: SpanMemory, lanes: range, round_: int) -> None:
    """Moves the flags of each lane's repeats into its first."""
    repeats = block.span_slots
    while repeats > 1:
        kept = (repeats + 1) // 2
        for at in range((repeats - kept) * block.lanes):
            block.flags[at] |= block.flags[kept * block.lanes + at]
        repeats = kept
    for at in range(block.lanes, block.span_slots * block.lanes):
        block.flags[at] = 0


def _close_round(block: SpanMemory, lanes: range, round_: int) -> None:
    unite_repeats(block, lanes, round_)
    close_round(block, lanes, round_)


def has_full_points(workload: Workload) -> bool:
    return workload.points == 1 or workload.trials >= FULL_POINT


@dataclass(frozen=True)
class SpanEngine(Engine):
    one_point: bool
    """Each window holds a single point, whose parameters then stay in registers."""
    is_narrow: bool
    """Its tallies and counts fit in bytes."""

    make_restart_step: ClassVar[Callable[[Any, GroupSpec], SpanStep]]

    def span_phases(self) -> list[Phase]:
        raise NotImplementedError

    @staticmethod
    def key_of(block: Any, span: Span, index: int) -> tuple[int, int]:
        return block.key_low[span.cell + index], block.key_high[span.cell + index]

    @staticmethod
    def plays(block: Any, span: Span, index: int) -> bool:
        """A cell that sits out gets action 0."""
        return True

    def make_cell_reader(self) -> Callable[[Any, Span, int], Cell]:
        one_point, key_of = self.one_point, self.key_of

        def cell_of(block: SpanMemory, span: Span, index: int) -> Cell:
            (low, high), lane = key_of(block, span, index), span.lane + index
            return Cell(span.cell + index, span.slot, lane, span.point if one_point else lane, low, high, span.round)

        return cell_of

    def make_count_reader(self) -> Callable[[SpanGroup], Any]:
        return (lambda group: group.narrow_counts) if self.is_narrow else (lambda group: group.wide_counts)

    def make_count_emptier(self) -> Callable[[SpanGroup, int, int], None]:
        span_counts = self.make_count_reader()

        @not_inlined
        def empty_counts(group: SpanGroup, first_lane: int, lanes: int) -> None:
            for row in range(group.span_rows if group.highest_count[0] else 0):
                for index in range(lanes):
                    group.counts[row * group.width + first_lane + index] += span_counts(group)[row * ROW + index]
                    span_counts(group)[row * ROW + index] = 0
            group.highest_count[0] = 0

        return empty_counts

    def each_index(self, step: CellStep) -> SpanStep:
        """A plain step in a flat loop. It must not look at neighbours where a span may hold several slots."""
        cell_of = self.make_cell_reader()

        def step_span(block: SpanMemory, group: SpanGroup, span: Span) -> None:
            for index in range(span.cells):
                step(block, group, cell_of(block, span, index))

        return step_span

    def each_span(self, make_step: Callable[[Any, GroupSpec], SpanStep]) -> Callable[..., None]:
        step = by_group(self.spec, lambda group: make_step(self, group))

        def each_span(block: SpanMemory, lanes: range, round_: int, turn: int = 0) -> None:
            first, count, point = lanes.start, lanes.stop - lanes.start, block.point_of[lanes.start]
            for index in range(block.group_count):
                group = block.groups[index]
                slot = group.first_slot
                while slot < group.last_slot:
                    slots, cell = min(block.span_slots, group.last_slot - slot), slot * block.lanes + first
                    step(block, group, Span(slot, slots, first, count, cell, slots * count, point, round_, turn))
                    slot += slots

        return each_span

    def _make_parameter_kernel(self) -> Callable[[SpanMemory, range, int], None]:
        one_point, set_parameters = self.one_point, make_parameter_setter(self.spec)

        @not_inlined
        def set_window_parameters(block: SpanMemory, lanes: range, round_: int) -> None:
            repeated = range(lanes.start, lanes.stop + (block.span_slots - 1) * block.lanes)
            set_parameters(block, points_of(block, lanes) if one_point else repeated, round_)

        return set_window_parameters

    def all_phases(self) -> list[Phase]:
        rates = Phase(lambda spec: self._make_parameter_kernel(), when=lambda spec: spec.has_rates)
        return [rates, *self.span_phases(), Phase(lambda spec: _close_round)]

    def make_kernel(self) -> Callable[[Any, int, int, int], None]:
        play_round, set_parameters = self.make_round_kernel(), self._make_parameter_kernel()
        restart, empty_counts = self.each_span(type(self).make_restart_step), self.make_count_emptier()

        def play_rounds(block: SpanMemory, first_round: int, last_round: int, phases: int) -> None:
            while first_round <= last_round:
                last = min(first_round | block.cache.last_in_chunk, last_round) if block.cache.is_shared else last_round
                for window in range(block.windows):
                    lanes = range(block.window_starts[window], block.window_starts[window + 1])
                    if phases == RESTART:
                        set_parameters(block, lanes, first_round)
                        restart(block, lanes, first_round)
                        continue
                    for round_ in range(first_round, last + 1):
                        play_round(block, lanes, round_, phases)
                    for index in range(block.group_count):
                        empty_counts(block.groups[index], lanes.start, len(lanes) * block.span_slots)
                first_round = last + 1

        return play_rounds

    def restart(self, kernel: Kernel, round_: int) -> None:
        kernel(round_, round_, RESTART)

    def flush(self, block: SpanMemory) -> None:
        for group in block.groups if block.span_slots > 1 else ():
            repeats = group.counts[:, : block.span_slots * block.lanes].reshape(-1, block.span_slots, block.lanes)
            group.block_counts[:, : block.lanes] += repeats.sum(axis=1)
            group.counts[:] = 0

    def batching(self, workload: Workload, lanes: int) -> Batching:
        return Batching(lanes, keeps_points_apart=self.one_point)
