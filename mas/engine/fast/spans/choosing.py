"""A span's choices, and the greedy cases that they follow from."""

from mas.compiler.hints import only_if
from mas.engine.draws import CHOICE
from mas.engine.fast.choice_masks import FIRST_BETTER, SECOND_BETTER, TIED, choice_mask, uses_masks
from mas.engine.fast.spans.draw_cache import SPAN, entry_of
from mas.engine.fast.spans.engine import Span, SpanEngine, SpanStep
from mas.engine.fast.spans.memory import SpanGroup, SpanMemory
from mas.engine.plan.spec import GroupSpec
from mas.engine.steps.cells import BAD_ODDS, Cell, cell_draw, make_state_reader, report_fault
from mas.engine.steps.choosing import Choice, make_choose, make_decide
from mas.engine.steps.counting import make_preference_reader


def keeps_greedy_cases(spec: GroupSpec) -> bool:
    return uses_masks(spec) and spec.form != "state"


def make_greedy_case_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    """Brings `greedy_cases` up to date. With more than two actions, the second is the best of the others."""
    cell_of, learner_of, state_of = engine.make_cell_reader(), spec.learner, make_state_reader(spec)
    avoids_cooperation, needs_ties = make_preference_reader(spec), keeps_greedy_cases(spec)

    def is_tied(block: SpanMemory, group: SpanGroup, cell: Cell) -> bool:
        values = learner_of(group, cell).q[state_of(block, cell)]
        return values[0] == values[1]

    def set_greedy_cases(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        ties = False
        for index in range(span.cells):
            cell = cell_of(block, span, index)
            block.greedy_cases[cell.number] = SECOND_BETTER if avoids_cooperation(block, group, cell) else FIRST_BETTER
            # Ties are rare, and looking out for one is cheaper than narrowing a second comparison to bytes.
            ties |= is_tied(block, group, cell)
        if needs_ties and ties:
            for index in range(span.cells):
                cell = cell_of(block, span, index)
                block.greedy_cases[cell.number] += is_tied(block, group, cell) * (TIED - FIRST_BETTER)

    return set_greedy_cases if needs_ties or spec.has_preference else lambda block, group, span: None


def _decide_by_mask(block: SpanMemory, group: SpanGroup, cell: Cell, state: int, mask: int) -> Choice:
    return int(mask & block.greedy_cases[cell.number] != 0), False


def make_choose_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    cell_of, plays, by_masks = engine.make_cell_reader(), engine.plays, keeps_greedy_cases(spec)
    choose = make_choose(spec, _decide_by_mask if by_masks else make_decide(spec))
    # A branch keeps the loop from vectorising, but a user's rule is never asked about a cell that sits out.
    is_built_in = spec.exploration.rule.is_built_in() and (spec.learner.rule.is_built_in() or by_masks)

    def choose_span(block: SpanMemory, group: SpanGroup, span: Span) -> None:
        cache, any_faulty = block.cache, False
        masks = ((entry_of(cache, span.lane, span.round) * cache.turns + span.turn) * block.slots + span.slot) * SPAN
        masks *= cache.is_shared
        if not by_masks or cache.fills[span.lane]:
            for index in range(span.cells):
                cell = cell_of(block, span, index)
                bits = cell_draw(cell, CHOICE)
                block.draws[index] = choice_mask(group, cell.point, bits) if by_masks else bits
            for index in range(span.cells if by_masks else 0):
                cache.masks[masks + index] = block.draws[index]
        for index in range(span.cells):
            draw = cache.masks[masks + index] if by_masks else block.draws[index]
            action, faulty = 0, False
            if is_built_in or plays(block, span, index):
                action, faulty = choose(block, group, cell_of(block, span, index), draw)
            block.actions[span.cell + index] = only_if(plays(block, span, index), action)
            any_faulty |= faulty & plays(block, span, index)
        report_fault(group, any_faulty, BAD_ODDS)

    return choose_span
