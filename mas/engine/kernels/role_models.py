"""Whom an imitator looks at."""

import math

from mas.compiler.hints import only_if
from mas.engine.draws import ROLE_MODEL, below, draw, scramble
from mas.engine.kernels.payoffs import combining
from mas.engine.kernels.spans import Run, Span, SpanKernel, key_of, over_runs
from mas.engine.memory import TILE, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role


def random_neighbour(block: BlockMemory, slot: int, bits: int) -> int:
    return block.neighbours[block.offsets[slot] + below(bits, block.degrees[slot])]


def role_model_bits(block: BlockMemory, span: Span, index: int) -> int:
    low, high = key_of(block, span, index)
    return draw(low, high, span.round, ROLE_MODEL)


def finding_role_models(role: Role) -> SpanKernel:
    """Fills `block.model_actions` and `block.model_payoffs` for a span."""
    combine = combining(role)

    def payoff_of(block: BlockMemory, cell: int) -> float:
        return combine(block.payoffs[cell], block.cell_degrees[cell])

    def best_by_lot(block: BlockMemory, slot: int, lane: int, bits: int) -> int:
        """Among equals, the one whose place draws the highest lot."""
        first = block.offsets[slot]
        best, best_payoff, best_lot = 0, 0.0, -1
        for place in range(block.degrees[slot]):
            other = block.neighbours[first + place]
            payoff, lot = payoff_of(block, other * block.lanes + lane), scramble(bits ^ place)
            better = (place == 0) | (payoff > best_payoff) | ((payoff == best_payoff) & (lot > best_lot))
            best, best_payoff, best_lot = (other, payoff, lot) if better else (best, best_payoff, best_lot)
        return best

    def find_best(block: BlockMemory, cohort: CohortMemory, span: Span, run: Run) -> None:
        """The second row of actions has the bits in which the best paid disagree. Only there are lots drawn."""
        actions, top = block.model_actions, block.model_payoffs
        for index in range(run.start, run.start + run.cells):
            top[index] = -math.inf
        for place in range(block.offsets[run.slot], block.offsets[run.slot + 1]):
            other = block.neighbours[place] * block.lanes + span.at - run.start
            for index in range(run.start, run.start + run.cells):
                payoff, change = payoff_of(block, other + index), block.actions[other + index] ^ actions[index]
                disputed = actions[TILE + index] | only_if(payoff == top[index], change)
                actions[TILE + index] = only_if(payoff <= top[index], disputed)
                actions[index] ^= only_if(payoff > top[index], change)
                top[index] = max(top[index], payoff)
        for index in range(run.start, run.start + run.cells):
            if actions[TILE + index]:
                slot, lane = span.slot + index // span.lanes, span.at + index % span.lanes
                model = best_by_lot(block, slot, lane, role_model_bits(block, span, index))
                actions[index] = block.actions[model * block.lanes + lane]

    def find_at_random(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        for index in range(span.cells):
            block.lots[index] = role_model_bits(block, span, index)
        slot, offset = span.slot, 0
        for index in range(span.cells):
            model = random_neighbour(block, slot, block.lots[index]) * block.lanes + span.at + offset
            block.model_actions[index], block.model_payoffs[index] = block.actions[model], payoff_of(block, model)
            is_last = offset + 1 == span.lanes
            slot, offset = slot + is_last, only_if(not is_last, offset + 1)

    finders = {"best": over_runs(find_best), "random": find_at_random, None: lambda block, cohort, span: None}
    return finders[role.learner_class.role_model]
