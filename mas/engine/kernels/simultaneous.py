"""The steps of an agent that plays all its neighbours with one action, as under sync and random_sequential."""

from mas.engine.buffers import (
    AVOIDS_COOPERATION,
    COOPERATED,
    DEFECTED,
    EARNED_BONUS,
    MUTUAL,
    PREFERRED,
    TILE,
    BlockMemory,
    CohortMemory,
)
from mas.engine.design import Role
from mas.engine.kernels.choosing import action_reader, choosing
from mas.engine.kernels.counting import add_to_sum, is_recording
from mas.engine.kernels.learning import Played, learning, preference_reader
from mas.engine.kernels.payoffs import combining, settling
from mas.engine.kernels.role_models import finding_role_models
from mas.engine.kernels.spans import Span, SpanKernel, key_of, report_fault
from mas.engine.kernels.tallies import tallies
from mas.rules.events import COOPERATE, NONE


def choosing_span(role: Role) -> SpanKernel:
    choose = choosing(role)

    def choose_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        faults = 0
        for index in range(span.cells):
            action = choose(block, cohort, span.cell + index, span.at + index, key_of(block, span, index), span.round)
            block.actions[span.cell + index] = max(action, 0)
            faults |= action
        report_fault(block, cohort, faults < 0)

    return choose_span


def learning_span(role: Role) -> SpanKernel:
    """Leaves the tally in place, and marks the cells."""
    imitates = role.learner_class.role_model is not None
    gather, neighbours, their_action, _, times = tallies(role)
    as_action, find_role_models, settle = action_reader(role), finding_role_models(role), settling(role)
    combine, learn, avoids_cooperation = combining(role), learning(role), preference_reader(role)

    def learn_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        gather(block, span)
        find_role_models(block, cohort, span)
        faulty = False
        for index in range(span.cells):
            cell, at = span.cell + index, span.at + index
            action, count = as_action(block.actions[cell]), neighbours(block, index)
            payoff, reward, earned = settle(block, cohort, span, index)
            played = Played(
                action,
                their_action(block, index),
                combine(payoff, count),
                combine(reward, count),
                times(block, index, COOPERATE),
                count,
                int(block.models[index]) if imitates else NONE,
                block.models[TILE + index] if imitates else 0.0,
            )
            faulty |= learn(block, cohort, cell, at, key_of(block, span, index), span.round, played)
            block.marks[cell] = avoids_cooperation(block, cohort, cell, at) * AVOIDS_COOPERATION | earned * EARNED_BONUS
        report_fault(block, cohort, faulty)

    return learn_span


def counting_span(role: Role) -> SpanKernel:
    """Counts a tallied and marked span."""
    actions, is_group_game, has_preference = role.actions, role.form == "group", role.has_preference
    _, _, _, met, times = tallies(role)
    as_action, settle = action_reader(role), settling(role)

    def add_at(cohort: CohortMemory, row: int, step: int, action: int, at: int, amount: int) -> None:
        """Adds to the row `step` rows on for each action. With two, by selects: vectors cannot scatter."""
        if actions == 2:
            cohort.counts[row * cohort.width + at] += 0 if action else amount
            cohort.counts[(row + step) * cohort.width + at] += amount if action else 0
        else:
            cohort.counts[(row + step * action) * cohort.width + at] += amount

    def count_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        for index in range(span.cells):
            cell, at = span.cell + index, span.at + index
            action, marks = as_action(block.actions[cell]), block.marks[cell]
            block.marks[cell] = marks | (action != COOPERATE) * DEFECTED
            add_at(cohort, 0, 1, action, at, 1)
            if has_preference:
                cohort.counts[actions * cohort.width + at] += marks & AVOIDS_COOPERATION != 0
            if is_group_game:
                report_fault(block, cohort, add_to_sum(cohort, 0, at, block.payoffs[cell]))
            else:
                for theirs in met(block, index):
                    add_at(cohort, actions + 1 + theirs, actions, action, at, times(block, index, theirs))
        if is_recording(block, span.at, span.at + span.lanes):
            record_span(block, cohort, span)

    def record_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        for index in range(span.cells):
            cell = span.cell + index
            cooperated, cooperators = block.actions[cell] == COOPERATE, times(block, index, COOPERATE)
            block.agent_counts[COOPERATED * block.cells + cell] += cooperated
            block.agent_counts[MUTUAL * block.cells + cell] += cooperators if cooperated else 0
            block.agent_counts[PREFERRED * block.cells + cell] += block.marks[cell] & AVOIDS_COOPERATION == 0
            block.agent_payoffs[cell] += settle(block, cohort, span, index)[0]

    return count_span
