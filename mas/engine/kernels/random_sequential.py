"""The random_sequential schedule: n times a round, a random agent updates against its neighbours' standing actions."""

from collections.abc import Callable
from typing import Any

from mas.compiler.hints import apart, prefetch
from mas.engine.draws import PICK, SECOND_PICK, WORD, below, draw, rank, scramble
from mas.engine.kernels.counting import raise_flags
from mas.engine.kernels.payoffs import member, paying, pooling, settling
from mas.engine.kernels.phases import LEARN
from mas.engine.kernels.role_models import random_neighbour, role_model_bits
from mas.engine.kernels.simultaneous import choosing_span, closing_span, counting_span, learning_span
from mas.engine.kernels.spans import Span, SpanKernel, by_role, cohort_finder, one_cell, over_spans
from mas.engine.kernels.sync import Round
from mas.engine.kernels.tallies import tallies
from mas.engine.memory import EARNED_BONUS, TILE, BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role

AHEAD = 8
"""How many turns ahead memory is fetched."""
# Where the rows of `block.queue` start, and its length.
TWIST, SEAT, MODEL, QUEUE = range(0, 4 * (TILE + 2 * AHEAD), TILE + 2 * AHEAD)

SlotKernel = Callable[[BlockMemory, int, int], None]


def _on_slot(kernels: list[SpanKernel]) -> SlotKernel:
    kernel = by_role(kernels)

    @apart
    def on_slot(block: BlockMemory, slot: int, lane: int) -> None:
        kernel(block, block.cohorts[block.cohort_of[slot]], one_cell(block, slot, lane, 0, 0))

    return on_slot


def _only_copies(role: Role) -> bool:
    """Whether a turn changes nothing if its random role model plays the same action, as it mostly does in clusters."""
    has_extras = role.noise or role.shaping or role.observation or role.metrics or role.learner_class.looks_ahead
    exploration: Any = role.exploration.rule
    return (
        role.learner_class.role_model == "random"
        and role.learner_class.only_copies()
        and not exploration.explores()
        and not has_extras
    )


def _revising(role: Role, pool: SlotKernel, pay: SlotKernel) -> Callable[[BlockMemory, CohortMemory, Span, int], None]:
    pools, kind = role.form == "group", role.learner_class.role_model
    imitates, takes_best = kind is not None, kind == "best"
    choose_span, learn_span, gather = choosing_span(role), learning_span(role), tallies(role).gather
    has_shaping, settle, only_copies = bool(role.shaping), settling(role), _only_copies(role)

    def take_stand(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        before = block.actions[span.cell]
        choose_span(block, cohort, span)
        if pools and block.actions[span.cell] != before:
            for place in range(block.offsets[span.slot] - 1, block.offsets[span.slot + 1]):
                pool(block, member(block, span.slot, place), span.at)

    def revise(block: BlockMemory, cohort: CohortMemory, span: Span, model: int) -> None:
        """A learner tries an action and learns from it. An imitator compares first, and then stands by the result."""
        slot, lane = span.slot, span.at
        if not imitates:
            take_stand(block, cohort, span)
        elif takes_best:
            for place in range(block.offsets[slot], block.offsets[slot + 1]):
                pay(block, block.neighbours[place], lane)
        else:
            if only_copies:
                # Its first turn makes its action its strategy.
                if block.revised[span.cell] & (block.actions[model * block.lanes + lane] == block.actions[span.cell]):
                    return
                block.revised[span.cell] = True
            pay(block, model, lane)
        if pools:
            pay(block, slot, lane)
        gather(block, cohort, span)
        if has_shaping and settle(block, cohort, span, 0)[2]:
            block.marks[lane] |= EARNED_BONUS
        learn_span(block, cohort, span)
        if imitates:
            # What it has just adopted is no longer its first action, even in round 1.
            take_stand(block, cohort, one_cell(block, slot, lane, span.round + 1, span.twist))

    return revise


def _taking_census(role: Role) -> SpanKernel:
    pools, gather, pay_span = role.form == "group", tallies(role).gather, paying(role)
    # Standing actions that nobody was rewarded for earn no bonus.
    count_span, close_span = counting_span(role, marks_bonus=False), closing_span(role)

    def take_census(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if pools:
            pay_span(block, cohort, span)
        gather(block, cohort, span)
        count_span(block, cohort, span)
        close_span(block, cohort, span)

    return take_census


def _lining_up(spec: KernelSpec) -> Callable[[BlockMemory, range, int, int], None]:
    draws_models = any(role.learner_class.role_model == "random" for role in spec.roles)

    def line_up(block: BlockMemory, turns: range, lane: int, round_: int) -> None:
        """Draws some turns ahead, which leaves a turn's unpredictable branches nothing to wait for."""
        low, high, queue = block.lane_low[lane], block.lane_high[lane], block.queue
        first, second = draw(low, high, round_, PICK), draw(low, high, round_, SECOND_PICK)
        for index in range(len(turns)):
            queue[TWIST + index] = rank(turns.start + index, first, second)
            queue[SEAT + index] = below(scramble(queue[TWIST + index] + first & WORD), block.slots)
        for index in range(len(turns)):
            queue[SEAT + index] = block.slot_by_number[queue[SEAT + index]]
        if draws_models:
            for index in range(len(turns)):
                span = one_cell(block, queue[SEAT + index], lane, round_, queue[TWIST + index])
                queue[MODEL + index] = role_model_bits(block, span, 0)
            for index in range(len(turns)):
                queue[MODEL + index] = random_neighbour(block, queue[SEAT + index], queue[MODEL + index])

    return line_up


def random_sequential_round(spec: KernelSpec) -> Round:
    roles, pools = spec.roles, spec.form == "group"
    pool_kernels = list(map(pooling, roles))
    pool, pay = _on_slot(pool_kernels), _on_slot(list(map(paying, roles)))
    choose_all, pool_all = over_spans(list(map(choosing_span, roles))), over_spans(pool_kernels)
    revise = by_role([_revising(role, pool, pay) for role in roles])
    take_census = over_spans(list(map(_taking_census, roles)))

    line_up, cohort_of, entries = _lining_up(spec), cohort_finder(spec), max(role.table_entries for role in roles)
    fetches = not all(map(_only_copies, roles))

    def fetch_ahead(block: BlockMemory, index: int, lane: int) -> None:
        prefetch(block.offsets, block.queue[SEAT + index + 2 * AHEAD])
        slot = block.queue[SEAT + index + AHEAD]
        prefetch(block.neighbours, block.offsets[slot])
        prefetch(block.values, (slot * block.lanes + lane) * entries)
        prefetch(block.key_low, slot * block.lanes + lane)
        prefetch(block.key_high, slot * block.lanes + lane)

    def play(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        if not phases & LEARN:
            return
        if round_ == 1:
            choose_all(block, first_lane, last_lane, 0)
        if pools:
            pool_all(block, first_lane, last_lane, round_)
        for lane in range(first_lane, last_lane):
            for start in range(0, block.slots, TILE):
                turns = range(start, min(start + TILE, block.slots))
                line_up(block, turns, lane, round_)
                for index in range(len(turns)):
                    if fetches:
                        fetch_ahead(block, index, lane)
                    span = one_cell(block, block.queue[SEAT + index], lane, round_, block.queue[TWIST + index])
                    revise(block, cohort_of(block, span.slot), span, block.queue[MODEL + index])
        take_census(block, first_lane, last_lane, round_)
        raise_flags(block, first_lane, last_lane, round_)

    return play
