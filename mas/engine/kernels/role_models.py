"""Whom an imitator looks at."""

import math

from mas.engine.buffers import TILE, BlockMemory, CohortMemory
from mas.engine.design import Role
from mas.engine.draws import ROLE_MODEL, below, draw, scramble
from mas.engine.kernels.payoffs import combining
from mas.engine.kernels.spans import Span, SpanKernel, key_of


def random_neighbour(block: BlockMemory, seat: int, bits: int) -> int:
    return block.neighbours[block.offsets[seat] + below(bits, block.degrees[seat])]


def role_model_bits(block: BlockMemory, span: Span, index: int) -> int:
    low, high = key_of(block, span, index)
    return draw(low, high, span.round, ROLE_MODEL)


def finding_role_models(role: Role) -> SpanKernel:
    """Puts each cell's role model's action and payoff into `block.models`."""
    kind, combine = role.learner_class.role_model, combining(role)
    imitates, takes_best = kind is not None, kind == "best"

    def payoff_of(block: BlockMemory, seat: int, lane: int) -> float:
        return combine(block.payoffs[seat * block.lanes + lane], block.degrees[seat])

    def best_by_lot(block: BlockMemory, seat: int, lane: int, bits: int) -> int:
        """Among equals, the one whose place draws the highest lot."""
        first = block.offsets[seat]
        best, best_payoff, best_lot = 0, 0.0, -1
        for place in range(block.degrees[seat]):
            other = block.neighbours[first + place]
            payoff, lot = payoff_of(block, other, lane), scramble(bits ^ place)
            better = (place == 0) | (payoff > best_payoff) | ((payoff == best_payoff) & (lot > best_lot))
            best, best_payoff, best_lot = (other, payoff, lot) if better else (best, best_payoff, best_lot)
        return best

    def best_neighbour(block: BlockMemory, seat: int, lane: int, bits: int) -> int:
        """Lots are drawn only where the best paid disagree."""
        first, last = block.offsets[seat], block.offsets[seat + 1]
        top = -math.inf
        for place in range(first, last):
            top = max(top, payoff_of(block, block.neighbours[place], lane))
        best, in_any, in_all = block.neighbours[first], 0, -1
        for place in range(first, last):
            other = block.neighbours[place]
            action, mask = block.actions[other * block.lanes + lane], -int(payoff_of(block, other, lane) == top)
            best, in_any, in_all = best ^ (best ^ other) & mask, in_any | action & mask, in_all & (action | ~mask)
        return best if in_any == in_all else best_by_lot(block, seat, lane, bits)

    def find(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        if imitates:
            for row in range(span.seats):
                for offset in range(span.lanes):
                    index, seat, lane = row * span.lanes + offset, span.seat + row, span.at + offset
                    bits = role_model_bits(block, span, index)
                    model = (
                        best_neighbour(block, seat, lane, bits) if takes_best else random_neighbour(block, seat, bits)
                    )
                    block.models[index] = float(block.actions[model * block.lanes + lane])
                    block.models[TILE + index] = payoff_of(block, model, lane)

    return find
