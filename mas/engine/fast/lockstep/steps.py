"""One turn for a span. Those who sit out play action 0, so a player's tally is its opponent's action."""

from collections.abc import Callable
from dataclasses import replace

from mas.compiler.hints import opaque
from mas.compiler.layout import Grid
from mas.engine.fast.lockstep.turns import ELSEWHERE, LockstepMemory, game_key, plays, turn_row
from mas.engine.fast.spans import choosing
from mas.engine.fast.spans.counting import each_recorded, make_count_games_in_span, make_preference_step, make_room_step
from mas.engine.fast.spans.engine import Span, SpanEngine, SpanStep
from mas.engine.fast.spans.memory import SpanGroup
from mas.engine.fast.spans.tallies import make_meeting_reader, make_tally_step
from mas.engine.plan.spec import GroupSpec
from mas.engine.schedules.asynchronous.games import make_finish_game, make_record_step
from mas.engine.steps.cells import Cell
from mas.engine.steps.counting import flags_of, raise_flags
from mas.engine.steps.gathering import Meeting
from mas.engine.steps.rewarding import make_reward
from mas.rules.events import NONE


def make_choose_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    return choosing.make_choose_step(engine, spec, game_key, plays)


def note_played(block: LockstepMemory, lanes: range, round_: int, turn: int) -> None:
    for place in range(block.recorded_before[lanes.start], block.recorded_before[lanes.stop]):
        lane = block.recorded[place]
        record = block.edge_order[turn_row(block, lanes.start, round_, turn) + lane - lanes.start]
        if record != ELSEWHERE:
            for end in range(2 * (record >> 16), 2 * (record >> 16) + 2):
                block.played[end * block.lanes + lane] = block.actions[block.ends[end] * block.lanes + lane]


def _make_rewrite(grids: list[Grid]) -> Callable[[SpanGroup, Cell], None]:
    """Storing small tables again in any case lets LLVM turn the stores under a branch into selects."""
    if not grids:
        return lambda group, cell: None
    table_of, entries, rewrite_others = (
        replace(grids[0], rows=1, columns=grids[0].size),
        grids[0].size,
        _make_rewrite(grids[1:]),
    )

    def rewrite(group: SpanGroup, cell: Cell) -> None:
        table = table_of(group.values, group.stride, cell.number - group.first_cell)[0]
        for entry in range(entries):
            table[entry] = opaque(table[entry])
        rewrite_others(group, cell)

    return rewrite


def make_play_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    cell_of, meeting_of, reward = (
        engine.make_cell_reader(game_key),
        make_meeting_reader(engine, spec),
        make_reward(spec),
    )
    tally, make_room = make_tally_step(engine, spec), make_room_step(engine)
    count_games, finish_game = make_count_games_in_span(engine, spec), make_finish_game(spec, counts=False)
    rewrite = _make_rewrite([grid for _, grid in spec.learner.tables if grid.planar])
    set_greedy_cases = choosing.make_greedy_case_step(engine, spec)

    def play_span(block: LockstepMemory, group: SpanGroup, span: Span) -> None:
        tally(block, group, span)
        make_room(block, group, span)
        for index in range(span.cells):
            cell, game, games = (
                cell_of(block, span, index),
                meeting_of(block, span, index, NONE),
                plays(block, span, index),
            )
            earnings = reward(
                block, group, cell, Meeting(game.action, game.their_action, int(games), game.cooperators, NONE)
            )
            raise_flags(block, cell, flags_of(game, earnings))
            count_games(group, cell, game, earnings, games)
        for index in range(span.cells):
            cell, game = cell_of(block, span, index), meeting_of(block, span, index, NONE)
            if plays(block, span, index):
                finish_game(block, group, cell, game.action, game.their_action)
            rewrite(group, cell)
        set_greedy_cases(block, group, span)

    return play_span


def make_census_step(engine: SpanEngine, spec: GroupSpec) -> SpanStep:
    cell_of, record_round = engine.make_cell_reader(game_key), make_record_step(spec)
    make_room, count_preferences = make_room_step(engine), make_preference_step(engine, spec)

    def record(block: LockstepMemory, group: SpanGroup, span: Span, index: int, place: int) -> None:
        record_round(block, group, cell_of(block, span, index), place)

    record_span = each_recorded(spec, record)

    def take_census(block: LockstepMemory, group: SpanGroup, span: Span) -> None:
        make_room(block, group, span)
        count_preferences(block, group, span)
        record_span(block, group, span)

    return take_census
