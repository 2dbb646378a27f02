"""The random_sequential schedule: n times a round, a random agent updates against its neighbours' standing actions."""

from collections.abc import Callable

from mas.engine.buffers import EARNED_BONUS, BlockMemory, CohortMemory
from mas.engine.design import Design, Role
from mas.engine.draws import PICK, SECOND_PICK, WORD, below, draw, rank, scramble
from mas.engine.hints import apart
from mas.engine.kernels.counting import raise_flags
from mas.engine.kernels.payoffs import member, paying, pooling, settling
from mas.engine.kernels.phases import LEARN
from mas.engine.kernels.role_models import random_neighbour, role_model_bits
from mas.engine.kernels.simultaneous import choosing_span, closing_span, counting_span, learning_span
from mas.engine.kernels.spans import Span, SpanKernel, by_role, one_cell, over_spans
from mas.engine.kernels.sync import Round
from mas.engine.kernels.tallies import tallies
from mas.rules.exploration import Greedy
from mas.rules.imitation import Imitator

SeatKernel = Callable[[BlockMemory, int, int], None]


def _on_seat(kernels: list[SpanKernel]) -> SeatKernel:
    kernel = by_role(kernels)

    @apart
    def on_seat(block: BlockMemory, seat: int, lane: int) -> None:
        kernel(block, block.cohorts[block.cohort_of[seat]], one_cell(block, seat, lane, 0, 0))

    return on_seat


def _only_copies(role: Role) -> bool:
    """Whether a turn changes nothing if its random role model plays the same action, as it mostly does in clusters."""
    learner = role.learner_class
    is_plain = learner.learn is Imitator.learn and learner.probability is Imitator.probability
    has_extras = role.noise or role.shaping or role.observation or role.metrics or learner.looks_ahead
    return is_plain and learner.role_model == "random" and role.exploration.rule is Greedy and not has_extras


def _revising(role: Role, pool: SeatKernel, pay: SeatKernel) -> SpanKernel:
    pools, kind = role.form == "group", role.learner_class.role_model
    imitates, takes_best = kind is not None, kind == "best"
    choose_span, learn_span, gather = choosing_span(role), learning_span(role), tallies(role).gather
    has_shaping, settle, only_copies = bool(role.shaping), settling(role), _only_copies(role)

    def take_stand(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        before = block.actions[span.cell]
        choose_span(block, cohort, span)
        if pools and block.actions[span.cell] != before:
            for place in range(block.offsets[span.seat] - 1, block.offsets[span.seat + 1]):
                pool(block, member(block, span.seat, place), span.at)

    def revise(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        """A learner tries an action and learns from it. An imitator compares first, and then stands by the result."""
        seat, lane = span.seat, span.at
        if not imitates:
            take_stand(block, cohort, span)
        elif takes_best:
            for place in range(block.offsets[seat], block.offsets[seat + 1]):
                pay(block, block.neighbours[place], lane)
        else:
            model = random_neighbour(block, seat, role_model_bits(block, span, 0))
            if only_copies and block.actions[model * block.lanes + lane] == block.actions[span.cell]:
                return
            pay(block, model, lane)
        if pools:
            pay(block, seat, lane)
        gather(block, cohort, span)
        if has_shaping and settle(block, cohort, span, 0)[2]:
            block.marks[lane] |= EARNED_BONUS
        learn_span(block, cohort, span)
        if imitates:
            # What it has just adopted is no longer its first action, even in round 1.
            take_stand(block, cohort, one_cell(block, seat, lane, span.round + 1, span.twist))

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


def random_sequential_round(design: Design) -> Round:
    roles, pools = design.roles, design.form == "group"
    pool_kernels = list(map(pooling, roles))
    pool, pay = _on_seat(pool_kernels), _on_seat(list(map(paying, roles)))
    choose_all, pool_all = over_spans(list(map(choosing_span, roles))), over_spans(pool_kernels)
    revise = by_role([_revising(role, pool, pay) for role in roles])
    take_census = over_spans(list(map(_taking_census, roles)))

    def play(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        if not phases & LEARN:
            return
        if round_ == 1:
            choose_all(block, first_lane, last_lane, 0)
        if pools:
            pool_all(block, first_lane, last_lane, round_)
        for lane in range(first_lane, last_lane):
            low, high = block.lane_low[lane], block.lane_high[lane]
            first, second = draw(low, high, round_, PICK), draw(low, high, round_, SECOND_PICK)
            for turn in range(block.seats):
                twist = rank(turn, first, second)
                seat = block.seat_by_number[below(scramble(twist + first & WORD), block.seats)]
                revise(block, block.cohorts[block.cohort_of[seat]], one_cell(block, seat, lane, round_, twist))
        take_census(block, first_lane, last_lane, round_)
        raise_flags(block, first_lane, last_lane, round_)

    return play
