"""Which action a learner prefers, once it has learned."""

from mas.engine.kernels.choosing import state_reader
from mas.engine.kernels.counting import adding
from mas.engine.kernels.dice import FIRST_BETTER, SECOND_BETTER, TIED
from mas.engine.kernels.spans import Span, SpanKernel
from mas.engine.memory import AVOIDS_COOPERATION, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import COOPERATE


def avoids_cooperation(block: BlockMemory, cell: int) -> bool:
    return block.leanings[cell] == SECOND_BETTER


def leaning_span(role: Role) -> SpanKernel:
    """Brings `block.leanings` up to date. With more than two actions, the second is the best of the others."""
    actions, learner_of, state_of = role.actions, role.learner, state_reader(role)
    chooses_by_them, is_needed = role.keeps_leanings, role.keeps_leanings or role.has_preference

    def lean(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if is_needed:
            ties = 0
            for index in range(span.cells):
                cell, is_second = span.cell + index, False
                values = learner_of(cohort, cell, span.at + index).q[state_of(block, cell)]
                for action in range(1, actions):
                    is_second |= values[action] > values[COOPERATE]
                block.leanings[cell] = SECOND_BETTER if is_second else FIRST_BETTER
                # Ties are rare, and counting them is cheaper than narrowing a second comparison to bytes.
                ties += values[0] == values[1]
            if chooses_by_them and ties:
                for index in range(span.cells):
                    cell = span.cell + index
                    values = learner_of(cohort, cell, span.at + index).q[state_of(block, cell)]
                    block.leanings[cell] += (values[0] == values[1]) * (TIED - FIRST_BETTER)

    return lean


def counting_preferences(role: Role) -> SpanKernel:
    """For a span whose leanings are up to date."""
    row, has_preference, add = role.actions, role.has_preference, adding(role)

    def count_preferences(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if has_preference:
            for index in range(span.cells):
                avoids = avoids_cooperation(block, span.cell + index)
                add(cohort, row, span, index, avoids)
                block.marks[span.at + index] |= avoids * AVOIDS_COOPERATION

    return count_preferences
