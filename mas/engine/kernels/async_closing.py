"""The end of an async round: the preferences, the flags, and the recorded agents' own counts.

Those counts are made afterwards and slot by slot, since in the order of play each would miss the cache.
"""

from collections.abc import Callable

from mas.compiler.hints import apart
from mas.engine.kernels.choosing import action_reader
from mas.engine.kernels.counting import making_room, raise_flags, recorded_in
from mas.engine.kernels.learning import outcome_reader
from mas.engine.kernels.payoffs import as_float
from mas.engine.kernels.preferences import avoids_cooperation, counting_preferences, leaning_span
from mas.engine.kernels.spans import Phase, Span, SpanKernel, by_role, over_spans
from mas.engine.memory import BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role
from mas.rules.events import COOPERATE


def _recording_cohort(role: Role) -> Callable[[BlockMemory, CohortMemory, int], None]:
    actions, has_preference = role.actions, role.has_preference
    as_action, outcome_of = action_reader(role), outcome_reader(role)

    def add(block: BlockMemory, cohort: CohortMemory, cell: int, lane: int, mine: int, theirs: int, games: int) -> None:
        block.cooperated[cell] += games * (mine == COOPERATE)
        block.mutual[cell] += games * (mine | theirs == COOPERATE)
        block.agent_payoffs[cell] += as_float(games) * outcome_of(cohort, lane, mine, theirs, 0, False).payoff

    def record_cohort(block: BlockMemory, cohort: CohortMemory, lane: int) -> None:
        for slot in range(cohort.first_slot, cohort.last_slot):
            cell, own, other, both = slot * block.lanes + lane, 0, 0, 0
            for place in range(block.offsets[slot], block.offsets[slot + 1]):
                end = block.own_ends[place]
                mine = as_action(block.played[end * block.lanes + lane])
                theirs = as_action(block.played[(end ^ 1) * block.lanes + lane])
                own, other, both = own + mine, other + theirs, both + (mine & theirs)
                if actions > 2:
                    add(block, cohort, cell, lane, mine, theirs, 1)
            if actions == 2:
                add(block, cohort, cell, lane, 0, 0, block.degrees[slot] - own - other + both)
                add(block, cohort, cell, lane, 0, 1, other - both)
                add(block, cohort, cell, lane, 1, 0, own - both)
                add(block, cohort, cell, lane, 1, 1, both)
            block.preferred[cell] += has_preference and not avoids_cooperation(block, cell)

    return record_cohort


def _closing_span(role: Role) -> SpanKernel:
    lean, make_room, count_preferences = leaning_span(role), making_room(role), counting_preferences(role)
    has_leant = role.abreast

    def close_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if not has_leant:
            lean(block, cohort, span)
        make_room(block, cohort, span)
        count_preferences(block, cohort, span)

    return close_span


def closing(spec: KernelSpec) -> Phase:
    close_spans = over_spans(list(map(_closing_span, spec.roles)))
    record_cohort = by_role(list(map(_recording_cohort, spec.roles)))

    @apart
    def close(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        close_spans(block, first_lane, last_lane, round_)
        if block.measuring[0]:
            for place in recorded_in(block, first_lane, last_lane):
                for index in range(block.cohort_count):
                    record_cohort(block, block.cohorts[index], block.recorded[place])
        raise_flags(block, first_lane, last_lane, round_)

    return close
