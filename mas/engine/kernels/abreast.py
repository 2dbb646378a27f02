"""Async on a small graph, in many lanes at once.

A round has a turn for each edge. In a turn every lane plays a game of its own, and every slot takes the same steps in
all lanes, which count only where it is one of the two players. That wastes work, but needs no gather or scatter.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mas.compiler.hints import apart, only_if, select
from mas.compiler.layout import Grid
from mas.engine.draws import rank
from mas.engine.kernels.async_closing import closing
from mas.engine.kernels.choosing import Key, action_reader
from mas.engine.kernels.counting import recorded_in
from mas.engine.kernels.pairwise import learning_end, shuffle_of
from mas.engine.kernels.phases import CHOOSE, CLOSE, LEARN, TURN_BITS
from mas.engine.kernels.preferences import leaning_span
from mas.engine.kernels.sheets import IS_BLANK, SHEET, TURN, turn_row
from mas.engine.kernels.simultaneous import choosing_span, counting_span
from mas.engine.kernels.spans import Span, SpanKernel, over_spans
from mas.engine.kernels.sync import Round
from mas.engine.kernels.tallies import tallies
from mas.engine.memory import TILE, BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role
from mas.rules.maths import scratch

ELSEWHERE = 0xFFFFFFFF
"""A fixture is the low slot, the high slot and the edge, a byte each; or this, for an edge that the block lacks."""


@apart
def _order_turns(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
    """An insertion sort that takes the same steps in every lane."""
    lanes, sheet, ranks, lineup = last_lane - first_lane, block.cursor[SHEET], block.ranks, block.lineup
    first, sides = sheet * block.turns * TILE, 2 * sheet * TILE
    for index in range(lanes):
        shuffle = shuffle_of(block, first_lane + index, round_)
        block.lots[index], block.lots[TILE + index] = shuffle.first, shuffle.second
        block.sides[sides + index], block.sides[sides + TILE + index] = shuffle.side, shuffle.other_side
    for edge in range(block.turns):
        last = first + edge * TILE
        for index in range(lanes):
            ranks[last + index] = rank(edge, block.lots[index], block.lots[TILE + index])
            lineup[last + index] = block.fixtures[edge]
        for row in range(last - TILE, first - TILE, -TILE):
            for at in range(row, row + lanes):
                change = only_if(ranks[at] > ranks[at + TILE], lineup[at] ^ lineup[at + TILE])
                lineup[at], lineup[at + TILE] = lineup[at] ^ change, lineup[at + TILE] ^ change
                ranks[at], ranks[at + TILE] = min(ranks[at], ranks[at + TILE]), max(ranks[at], ranks[at + TILE])
    for row in range(first, first + block.turns * TILE, TILE):
        for at in range(row, row + lanes):
            block.low_slots[at], block.high_slots[at] = lineup[at] & 0xFF, lineup[at] >> 8 & 0xFF


def _plays(block: BlockMemory, span: Span, index: int) -> bool:
    at, slot = turn_row(block) * TILE + index, span.slot & 0xFF
    return (block.low_slots[at] == slot) | (block.high_slots[at] == slot)


def _key_of(block: BlockMemory, span: Span, index: int) -> Key:
    at, sides = turn_row(block) * TILE + index, 2 * block.cursor[SHEET] * TILE + index
    is_high, low_side = block.high_slots[at] == span.slot & 0xFF, block.sides[sides]
    return block.ranks[at], low_side ^ only_if(is_high, low_side ^ block.sides[sides + TILE])


def _choosing(role: Role) -> SpanKernel:
    choose_span = choosing_span(role, _key_of)

    def choose(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        """Those who sit out get 0, so that a player's tally of its neighbours is its opponent's action."""
        choose_span(block, cohort, span)
        for index in range(span.cells):
            block.actions[span.cell + index] = only_if(_plays(block, span, index), block.actions[span.cell + index])

    return choose


def _undoing(learn: Callable[..., Any], grids: list[Grid]) -> Callable[..., None]:
    """Learns in any case, and puts the tables back where the slot sat out: vectors cannot branch."""
    if not grids:
        return learn
    (grid, *others), entries = grids, grids[0].size
    table_of, learn_others = replace(grid, rows=1, columns=entries), _undoing(learn, others)

    def learn_or_undo(block: BlockMemory, cohort: CohortMemory, span: Span, index: int, plays: bool) -> None:
        table = table_of(cohort.values, cohort.stride, span.cell + index - cohort.first_cell)[0]
        before = scratch(1, entries)[0]
        for entry in range(entries):
            before[entry] = table[entry]
        learn_others(block, cohort, span, index, plays)
        for entry in range(entries):
            table[entry] = select(plays, table[entry], before[entry])

    return learn_or_undo


def _learning(role: Role) -> SpanKernel:
    tally, count_span, lean, learn_end = tallies(role), counting_span(role), leaning_span(role), learning_end(role)
    gather, tally_of, their_action, as_action = tally.gather, tally.of, tally.their_action, action_reader(role)
    grids = [grid for _, grid in role.learner.tables]
    changes_more = role.states > 1 or role.metrics or role.learner_class.looks_ahead
    undoes = not changes_more and all(grid.planar for grid in grids)

    def learn_cell(block: BlockMemory, cohort: CohortMemory, span: Span, index: int, plays: bool) -> None:
        if undoes or plays:
            cell, key = span.cell + index, _key_of(block, span, index)
            action, theirs = as_action(block.actions[cell]), their_action(block, index)
            learn_end(block, cohort, cell, span.at + index, key, span.round, action, theirs)

    learn = _undoing(learn_cell, grids if undoes else [])

    def learn_span(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        gather(block, cohort, span)
        for index in range(span.cells):
            tally_of(block)[index] = _plays(block, span, index)
        count_span(block, cohort, span)
        for index in range(span.cells):
            learn(block, cohort, span, index, tally_of(block)[index] != 0)
        lean(block, cohort, span)

    return learn_span


def _note_played(block: BlockMemory, first_lane: int, last_lane: int) -> None:
    for place in recorded_in(block, first_lane, last_lane):
        lane = block.recorded[place]
        fixture = block.lineup[turn_row(block) * TILE + lane - first_lane]
        if fixture != ELSEWHERE:
            for end in range(2 * (fixture >> 16), 2 * (fixture >> 16) + 2):
                block.played[end * block.lanes + lane] = block.actions[block.ends[end] * block.lanes + lane]


def abreast_round(spec: KernelSpec) -> Round:
    choose, learn = over_spans(list(map(_choosing, spec.roles))), over_spans(list(map(_learning, spec.roles)))
    close = closing(spec)

    def play(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        """A block that exchanges between choosing and learning names the turn, above the phases."""
        first_turn = phases >> TURN_BITS
        for turn in range(first_turn, block.turns if phases & CLOSE else first_turn + 1):
            block.cursor[TURN] = turn
            if phases & CHOOSE:
                if turn == 0 and block.cursor[IS_BLANK]:
                    _order_turns(block, first_lane, last_lane, round_)
                choose(block, first_lane, last_lane, round_)
            if phases & LEARN:
                _note_played(block, first_lane, last_lane)
                learn(block, first_lane, last_lane, round_)
        if phases & CLOSE:
            close(block, first_lane, last_lane, round_)

    return play
