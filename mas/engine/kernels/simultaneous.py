"""The steps of an agent that plays all its neighbours with one action, as under sync and random_sequential."""

from dataclasses import replace

from mas.compiler.hints import only_if
from mas.compiler.layout import Binding, Grid
from mas.engine.draws import CHOICE, draw
from mas.engine.kernels.choosing import action_reader, choosing, state_reader
from mas.engine.kernels.counting import add_to_sum, adding, making_room, outcome_row, recorded_in
from mas.engine.kernels.dice import rolling
from mas.engine.kernels.learning import Played, learning
from mas.engine.kernels.payoffs import combining, settling, unity_reader
from mas.engine.kernels.preferences import avoids_cooperation, counting_preferences, leaning_span
from mas.engine.kernels.reward_tables import round_code
from mas.engine.kernels.role_models import finding_role_models
from mas.engine.kernels.sheets import IS_BLANK, dice_of
from mas.engine.kernels.spans import KeyReader, Span, SpanKernel, key_of, report_fault
from mas.engine.kernels.tallies import tallies
from mas.engine.memory import (
    BAD_ODDS,
    DEFECTED,
    EARNED_BONUS,
    BlockMemory,
    CohortMemory,
)
from mas.engine.plan.spec import Role
from mas.rules.events import COOPERATE, NONE


def choosing_span(role: Role, key_of: KeyReader = key_of) -> SpanKernel:
    if not role.first_odds:
        return _choosing_span(role, key_of)
    # Apart, because one loop that holds both is too large to vectorise.
    choose_first, choose_later = _choosing_span(role, key_of), _choosing_span(replace(role, first_odds=None), key_of)

    def choose_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if span.round <= 1:
            choose_first(block, cohort, span)
        else:
            choose_later(block, cohort, span)

    return choose_span


def _choosing_span(role: Role, key_of: KeyReader) -> SpanKernel:
    # Cells are in different states, so a vector cannot load their values. Copied side by side onto a stage, it can.
    learner, keeps_dice, roll = role.learner_class, role.keeps_leanings, rolling(role)
    stages = role.states > 1 and learner.is_greedy() and not learner.looks_ahead and not keeps_dice
    actions, learner_of, state_of, row = role.actions, role.learner, state_reader(role), Grid(0, 1, role.actions, True)
    on_stage = replace(role, states=1, learner=Binding(role.learner.rule, (), (), (), (("q", row),)))
    choose = choosing(on_stage if stages else role)

    def choose_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        dice = dice_of(block, span.slot)
        if not keeps_dice or block.cursor[IS_BLANK]:
            # A loop of its own, because a vector holds twice as many words as floats.
            for index in range(span.cells):
                low, high = key_of(block, span, index)
                block.lots[index] = roll(cohort, span.at + index, draw(low, high, span.round, CHOICE))
            for index in range(span.cells if keeps_dice else 0):
                block.dice[dice + index] = block.lots[index]
        chooser, first = (block.stages[cohort.number], 0) if stages else (cohort, span.cell)
        if stages:
            for index in range(span.cells):
                values = learner_of(cohort, span.cell + index, span.at + index).q[state_of(block, span.cell + index)]
                for action in range(actions):
                    chooser.values[action * chooser.stride + index] = values[action]
        any_faulty = False
        for index in range(span.cells):
            key, lot = key_of(block, span, index), block.dice[dice + index] if keeps_dice else block.lots[index]
            action, faulty = choose(block, chooser, first + index, span.at + index, key, span.round, lot)
            block.actions[span.cell + index] = action
            any_faulty |= faulty
        report_fault(block, cohort, any_faulty, BAD_ODDS)

    return choose_span


def learning_span(role: Role) -> SpanKernel:
    """For a tallied span."""
    imitates = role.learner_class.role_model is not None
    _, _, neighbours, their_action, _, times = tallies(role)
    as_action, find_role_models, settle = action_reader(role), finding_role_models(role), settling(role)
    combine, learn, is_united, looks_up = combining(role), learning(role), unity_reader(role), role.tabulates == "round"

    def learn_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        find_role_models(block, cohort, span)
        if looks_up:
            for index in range(span.cells):
                action, united = block.actions[span.cell + index], is_united(block, span.at + index)
                block.codes[index] = round_code(action, united, times(block, index, 1), neighbours(block, index))
        faulty = False
        for index in range(span.cells):
            cell, at = span.cell + index, span.at + index
            action, count = as_action(block.actions[cell]), neighbours(block, index)
            payoff, reward, _ = settle(block, cohort, span, index)
            played = Played(
                action,
                their_action(block, index),
                combine(payoff, count),
                cohort.rewards[block.codes[index]] if looks_up else combine(reward, count),
                times(block, index, COOPERATE),
                count,
                as_action(block.model_actions[index]) if imitates else NONE,
                block.model_payoffs[index] if imitates else 0.0,
            )
            faulty |= learn(block, cohort, cell, at, key_of(block, span, index), span.round, played)
        report_fault(block, cohort, faulty)

    return learn_span


def counting_span(role: Role, marks_bonus: bool = True) -> SpanKernel:
    """Counts and marks what a tallied span played. Its narrow integers fill vectors better apart from the learning."""
    actions, is_group_game, (*_, met, times) = role.actions, role.form == "group", tallies(role)
    as_action, settle, marks_bonus = action_reader(role), settling(role), marks_bonus and bool(role.shaping)
    add, make_room = adding(role), making_room(role)

    def count_outcomes(block: BlockMemory, cohort: CohortMemory, span: Span, index: int, action: int) -> None:
        if actions == 2:
            # By masks, since vectors cannot scatter.
            cooperators, defectors = times(block, index, 0), times(block, index, 1)
            add(cohort, outcome_row(2, 0, 1), span, index, only_if(action == 0, defectors))
            add(cohort, outcome_row(2, 1, 0), span, index, only_if(action == 1, cooperators))
            add(cohort, outcome_row(2, 1, 1), span, index, only_if(action == 1, defectors))
        else:
            for theirs in met(block, index):
                add(cohort, outcome_row(actions, action, theirs), span, index, times(block, index, theirs))

    def count_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        make_room(block, cohort, span)
        for index in range(span.cells):
            cell, at = span.cell + index, span.at + index
            action, earned = as_action(block.actions[cell]), marks_bonus and settle(block, cohort, span, index)[2]
            block.marks[at] |= (action != COOPERATE) * DEFECTED | earned * EARNED_BONUS
            add(cohort, 1 if actions == 2 else action, span, index, action if actions == 2 else 1)
            if is_group_game:
                report_fault(block, cohort, add_to_sum(cohort, 0, at, block.payoffs[cell]))
            else:
                count_outcomes(block, cohort, span, index, action)

    return count_span


def closing_span(role: Role) -> SpanKernel:
    """Counts the preferences after learning, and keeps the recorded agents' own counts."""
    has_preference, times, settle = role.has_preference, tallies(role).times, settling(role)
    lean, count_preferences = leaning_span(role), counting_preferences(role)

    def close_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        lean(block, cohort, span)
        count_preferences(block, cohort, span)
        recorded = recorded_in(block, span.at, span.at + span.lanes)
        if block.measuring[0] and len(recorded):
            # Usually only a window's first lane is recorded.
            last = block.recorded[recorded.stop - 1]
            cells = span.cells - (span.at + span.lanes - 1 - last)
            for index in range(cells):
                cell = span.cell + index
                cooperated = block.actions[cell] == COOPERATE
                block.cooperated[cell] += cooperated
                block.mutual[cell] += only_if(cooperated, times(block, index, COOPERATE))
                block.preferred[cell] += has_preference and not avoids_cooperation(block, cell)
            for index in range(cells):
                block.agent_payoffs[span.cell + index] += settle(block, cohort, span, index)[0]

    return close_span
