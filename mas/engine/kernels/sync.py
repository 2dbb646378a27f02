"""The sync schedule: everyone chooses, then everyone learns."""

from collections.abc import Callable

from mas.engine.kernels.counting import flag_row, raise_flags
from mas.engine.kernels.payoffs import paying, pooling
from mas.engine.kernels.phases import CHOOSE, LEARN, PAY, POOL, SIGNAL
from mas.engine.kernels.simultaneous import choosing_span, closing_span, counting_span, learning_span
from mas.engine.kernels.spans import Span, SpanKernel, over_spans
from mas.engine.kernels.tallies import tallies
from mas.engine.memory import DEFECTED, BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role
from mas.rules.events import COOPERATE

Round = Callable[[BlockMemory, int, int, int, int], None]
"""Takes the first lane, the lane after the last, the round, and the phases to run."""


def _learning_and_counting(role: Role) -> SpanKernel:
    gather, count_span = tallies(role).gather, counting_span(role)
    learn_span, close_span = learning_span(role), closing_span(role)

    def learn_and_count(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        gather(block, cohort, span)
        count_span(block, cohort, span)
        learn_span(block, cohort, span)
        close_span(block, cohort, span)

    return learn_and_count


def _mark_defectors(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
    for index in range(span.cells):
        block.marks[span.at + index] |= (block.actions[span.cell + index] != COOPERATE) * DEFECTED


def _note_unity(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
    row = flag_row(block, round_)
    for repeat in range(block.pack):
        for lane in range(first_lane, last_lane):
            block.united[repeat * block.lanes + lane] = block.flags[row + lane] & DEFECTED == 0


def sync_round(spec: KernelSpec) -> Round:
    roles, sees_everyone = spec.roles, spec.sees_everyone
    pools, stores_payoffs = spec.form == "group", roles[0].stores_payoffs
    choose, mark_defectors = over_spans(list(map(choosing_span, roles))), over_spans([_mark_defectors])
    pool, pay = over_spans(list(map(pooling, roles))), over_spans(list(map(paying, roles)))
    learn = over_spans(list(map(_learning_and_counting, roles)))

    def play(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        if phases & CHOOSE:
            choose(block, first_lane, last_lane, round_)
        if sees_everyone and phases & SIGNAL:
            mark_defectors(block, first_lane, last_lane, round_)
            raise_flags(block, first_lane, last_lane, round_)
        if pools and phases & POOL:
            pool(block, first_lane, last_lane, round_)
        if stores_payoffs and phases & PAY:
            pay(block, first_lane, last_lane, round_)
        if phases & LEARN:
            if sees_everyone:
                _note_unity(block, first_lane, last_lane, round_)
            learn(block, first_lane, last_lane, round_)
            raise_flags(block, first_lane, last_lane, round_)

    return play
