"""A step of a state game. Each player's cell advances its own copy of the world from the two actions."""

from mas.engine.draws import KICK_OFF, LEARNING, MOVE, NEXT_CHOICE, below, draw, uniform
from mas.engine.kernels.choosing import deciding, weighing
from mas.engine.kernels.counting import flag_row, scoring
from mas.engine.kernels.dice import rolling
from mas.engine.kernels.learning import looking_ahead, shaper
from mas.engine.kernels.phases import CHOOSE, LEARN, POLICY, RATES, SCRIPT
from mas.engine.kernels.simultaneous import choosing_span
from mas.engine.kernels.spans import Span, SpanKernel, key_of, over_spans, report_fault
from mas.engine.kernels.sync import Round
from mas.engine.memory import NO_ACTION, BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role
from mas.rules.events import NONE, Outcome, Step
from mas.rules.maths import scratch

ENDING = 3
"""An ending is the two rewards, and whether the game is over."""
MIRROR, SWAP = 1, 2


def _moving(role: Role) -> SpanKernel:
    actions, states, learner_of = role.actions, role.states, role.learner
    looks_ahead, has_shaping, decide = role.learner_class.looks_ahead, bool(role.shaping), deciding(role)
    allowed, roll = MIRROR * role.mirrors | SWAP * role.swaps, rolling(role)
    imagines, shape, look_ahead, score = bool(allowed), shaper(role), looking_ahead(role), scoring(role.metrics)

    def state_as(block: BlockMemory, view: int, state: int) -> int:
        return block.symmetries[view * (states + actions) + state] if imagines else state

    def action_as(block: BlockMemory, view: int, action: int) -> int:
        return block.symmetries[view * (states + actions) + states + action] if imagines else action

    def move(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        player, opponent = cohort.player, block.neighbours[block.offsets[span.slot]] * block.lanes
        for index in range(span.cells):
            cell, lane, key, round_ = span.cell + index, span.at + index, key_of(block, span, index), span.round
            low, high = block.lane_low[lane], block.lane_high[lane]
            state, action, theirs = block.states[cell], block.actions[cell], block.actions[opponent + lane]
            joint = theirs * actions + action if player else action * actions + theirs
            chance = below(draw(low, high, round_, MOVE), block.chances)
            entry = 2 * ((state * actions * actions + joint) * block.chances + chance)
            after, ending = block.world[entry], block.world[entry + 1]
            payoff, their_payoff = block.endings[ENDING * ending + player], block.endings[ENDING * ending + 1 - player]
            over = block.endings[ENDING * ending + 2] != 0
            next_action = look_ahead(block, cohort, cell, lane, after, key, round_)
            for view in range(allowed + 1):
                if view & ~allowed:
                    continue
                swapped, seen = view & SWAP != 0, state_as(block, view, state)
                outcome = Outcome(
                    action_as(block, view, theirs if swapped else action),
                    action_as(block, view, action if swapped else theirs),
                    their_payoff if swapped else payoff,
                    payoff if swapped else their_payoff,
                    seen,
                    False,
                )
                reward, earned = shape(cohort, cell, lane, outcome)
                following = action_as(block, view, next_action) if looks_ahead else NONE
                if looks_ahead and swapped:
                    # Its plan is for its own place. In the opponent's, it has to choose anew.
                    lot = roll(cohort, lane, draw(key[0], key[1] ^ view, round_, NEXT_CHOICE))
                    following = decide(cohort, cell, lane, state_as(block, view, after), lot)[0]
                step = Step(
                    seen,
                    outcome.action,
                    outcome.their_action,
                    outcome.payoff,
                    reward,
                    state_as(block, view, after),
                    over,
                    following,
                    NONE,
                    0.0,
                    view != 0,
                    round_,
                    uniform(draw(key[0], key[1] ^ view, round_, LEARNING)),
                )
                learner_of(cohort, cell, lane).learn(step)
                if view == 0:
                    report_fault(block, cohort, score(cohort, cell, lane, step))
                    if has_shaping:
                        cohort.counts[actions * cohort.width + lane] += earned
            block.clock[cell] += 1
            cohort.counts[action * cohort.width + lane] += 1
            cohort.counts[(actions + 2 + ending) * cohort.width + lane] += 1
            if over or block.clock[cell] == block.step_limit:
                cohort.counts[(actions + 1) * cohort.width + lane] += not over
                after = block.starts[below(draw(low, high, round_, KICK_OFF), block.chances)]
                block.clock[cell] = 0
                if looks_ahead:
                    block.planned[cell] = NO_ACTION
            block.states[cell] = after

    return move


def _writing_policy(role: Role) -> SpanKernel:
    actions, states, weigh = role.actions, role.states, weighing(role)

    def write_policy(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        """In place of a round, the span says whether to explore."""
        weights = scratch(1, actions)[0]
        for index in range(span.cells):
            cell = span.cell + index
            for state in range(states):
                weigh(cohort, cell, span.at + index, state, span.round != 0, weights)
                total = sum(weights)
                for action in range(actions):
                    block.policies[(cell * states + state) * actions + action] = weights[action] / total

    return write_policy


def _swap_with_script(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
    """Takes the ghost's action from the script, and leaves the own slot's in its place."""
    row = flag_row(block, round_)
    for lane in range(first_lane, last_lane):
        block.actions[block.lanes + lane], block.script[row + lane] = block.script[row + lane], block.actions[lane]


def state_game_round(spec: KernelSpec) -> Round:
    choose, move = over_spans(list(map(choosing_span, spec.roles))), over_spans(list(map(_moving, spec.roles)))
    write_policies = over_spans(list(map(_writing_policy, spec.roles)))

    def play(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        if phases & CHOOSE:
            choose(block, first_lane, last_lane, round_)
        if phases & SCRIPT:
            _swap_with_script(block, first_lane, last_lane, round_)
        if phases & LEARN:
            move(block, first_lane, last_lane, round_)
        if phases & POLICY:
            write_policies(block, first_lane, last_lane, phases & RATES)

    return play
