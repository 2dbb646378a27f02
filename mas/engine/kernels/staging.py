"""Async on a small graph, across lanes.

Each lane plays its edges in another order, so a vector cannot reach the players where they sit. For each turn, every
lane's two players are copied onto a stage, play there side by side, and are copied back.
"""

from dataclasses import replace

from mas.engine.buffers import STAGE_CELLS, TILE, BlockMemory
from mas.engine.design import Role
from mas.engine.draws import CHOICE, draw, rank
from mas.engine.hints import apart, only_if
from mas.engine.kernels.choosing import action_reader
from mas.engine.kernels.pairwise import choosing_end, learning_end, lot_of
from mas.engine.kernels.spans import Phase

STAGE_LANES = 8
STAGE_EDGES = 128
"""Ordering across lanes compares all pairs of edges."""

# `block.ranks` has these rows, and then one for each edge. `block.turns` has one to count in, and one for each turn.
FIRST, SECOND, SIDES, TURN_RANK, LOT_ROWS = 0, 1, 2, 4, 5


def _order_lanes(block: BlockMemory, first_lane: int, lanes: int, round_: int) -> None:
    ranks, turns = block.ranks, block.turns
    for index in range(lanes):
        lot = lot_of(block, first_lane + index, round_)
        ranks[FIRST * TILE + index], ranks[SECOND * TILE + index] = lot.first, lot.second
        ranks[SIDES * TILE + index], ranks[(SIDES + 1) * TILE + index] = lot.side, lot.other_side
    for edge in range(block.edges):
        for index in range(lanes):
            ranks[(LOT_ROWS + edge) * TILE + index] = rank(
                edge, ranks[FIRST * TILE + index], ranks[SECOND * TILE + index]
            )
    for edge in range(block.edges):
        for index in range(lanes):
            turns[index] = 1
        for other in range(block.edges):
            for index in range(lanes):
                turns[index] += only_if(
                    ranks[(LOT_ROWS + other) * TILE + index] < ranks[(LOT_ROWS + edge) * TILE + index], 1
                )
        for index in range(lanes):
            turns[turns[index] * TILE + index] = edge


def staging(role: Role) -> Phase:
    entries, as_action = role.table_entries, action_reader(role)
    tables = tuple((name, replace(grid, planar=True)) for name, grid in role.learner.tables)
    on_stage = replace(role, learner=replace(role.learner, tables=tables))
    choose, learn = choosing_end(on_stage), learning_end(on_stage)

    def home_of(block: BlockMemory, end: int, lane: int) -> int:
        return block.homes[end] + lane * entries

    @apart
    def play_on_stage(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        stage, ranks, lanes = block.stages[0], block.ranks, last_lane - first_lane
        _order_lanes(block, first_lane, lanes, round_)
        for turn in range(1, block.edges + 1):
            for index in range(lanes):
                edge = block.turns[turn * TILE + index]
                ranks[TURN_RANK * TILE + index] = ranks[(LOT_ROWS + edge) * TILE + index]
                for side in range(2):
                    home = home_of(block, 2 * edge + side, first_lane + index)
                    for entry in range(entries):
                        stage.values[entry * STAGE_CELLS + side * TILE + index] = block.values[home + entry]
            for side in range(2):
                for index in range(lanes):
                    key = ranks[TURN_RANK * TILE + index], ranks[(SIDES + side) * TILE + index]
                    block.lots[index] = draw(key[0], key[1], round_, CHOICE)
                for index in range(lanes):
                    cell, key = (
                        side * TILE + index,
                        (ranks[TURN_RANK * TILE + index], ranks[(SIDES + side) * TILE + index]),
                    )
                    block.tally[cell] = choose(block, stage, cell, first_lane + index, key, round_, block.lots[index])
            for side in range(2):
                for index in range(lanes):
                    cell, key = (
                        side * TILE + index,
                        (ranks[TURN_RANK * TILE + index], ranks[(SIDES + side) * TILE + index]),
                    )
                    action, theirs = as_action(block.tally[cell]), as_action(block.tally[(1 - side) * TILE + index])
                    block.staged_play[cell] = learn(block, stage, cell, first_lane + index, key, round_, action, theirs)
            for index in range(lanes):
                edge = block.turns[turn * TILE + index]
                for side in range(2):
                    home = home_of(block, 2 * edge + side, first_lane + index)
                    block.played[(2 * edge + side) * block.lanes + first_lane + index] = block.staged_play[
                        side * TILE + index
                    ]
                    for entry in range(entries):
                        block.values[home + entry] = stage.values[entry * STAGE_CELLS + side * TILE + index]

    return play_on_stage
