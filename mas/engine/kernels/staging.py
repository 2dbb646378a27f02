"""Async games that share no player, played side by side.

A vector cannot reach players that sit at random places. So the games are listed in `block.bill`, their players are
copied onto a stage, play there, and are copied back.
"""

from collections.abc import Callable
from dataclasses import replace

from mas.engine.buffers import STAGE_CELLS, TILE, BlockMemory
from mas.engine.design import Role
from mas.engine.draws import rank
from mas.engine.hints import apart, only_if
from mas.engine.kernels.choosing import Key, action_reader
from mas.engine.kernels.pairwise import choice_bits, choosing_end, learning_end, lot_of
from mas.engine.kernels.spans import Phase

ACROSS_LANES = 16
ACROSS_EDGES = 128
"""A graph this small, in that many lanes, takes one game from each lane: ordering them compares all pairs of edges."""

# The rows of `block.bill`: a game's rank and edge, and its lane's draws.
BILL_ROWS = 6
RANK, EDGE, SIDE, OTHER_SIDE, FIRST, SECOND = range(BILL_ROWS)

Performance = Callable[[BlockMemory, int, int, int, int], None]


def put_on_bill(block: BlockMemory, game: int, edge: int, edge_rank: int, lane: int) -> None:
    low, high = block.ends[2 * edge], block.ends[2 * edge + 1]
    block.bill[EDGE * TILE + game], block.bill[RANK * TILE + game] = edge, edge_rank
    block.homes[game], block.homes[TILE + game] = low * block.lanes + lane, high * block.lanes + lane


def _key(block: BlockMemory, game: int, side: int) -> Key:
    return block.bill[RANK * TILE + game], block.bill[(SIDE + side) * TILE + game]


def performing(role: Role) -> Performance:
    entries, as_action = role.table_entries, action_reader(role)
    on_stage = replace(
        role,
        learner=replace(
            role.learner, tables=tuple((name, replace(grid, planar=True)) for name, grid in role.learner.tables)
        ),
        own_payoffs=role.own_payoffs and replace(role.own_payoffs, planar=True),
        their_payoffs=role.their_payoffs and replace(role.their_payoffs, planar=True),
    )
    choose, learn = choosing_end(on_stage), learning_end(on_stage)

    @apart
    def perform(block: BlockMemory, games: int, first_lane: int, lane_step: int, round_: int) -> None:
        """The games are in consecutive lanes, or with a step of 0 and shared parameters, all in one."""
        stage, lanes = block.stages[0], block.lanes
        for side in range(2):
            for cell in range(side * TILE, side * TILE + games):
                for entry in range(entries):
                    stage.values[entry * STAGE_CELLS + cell] = block.values[block.homes[cell] * entries + entry]
            for game in range(games):
                block.lots[game] = choice_bits(_key(block, game, side), round_)
            for game in range(games):
                cell, key = side * TILE + game, _key(block, game, side)
                block.tally[cell] = choose(block, stage, cell, first_lane + game, key, round_, block.lots[game])
        for side in range(2):
            for game in range(games):
                cell, key = side * TILE + game, _key(block, game, side)
                action, theirs = as_action(block.tally[cell]), as_action(block.tally[(1 - side) * TILE + game])
                block.lots[game] = learn(block, stage, cell, first_lane + game, key, round_, action, theirs)
            for game in range(games):
                cell, end = side * TILE + game, 2 * block.bill[EDGE * TILE + game] + side
                block.played[end * lanes + first_lane + game * lane_step] = block.lots[game]
                for entry in range(entries):
                    block.values[block.homes[cell] * entries + entry] = stage.values[entry * STAGE_CELLS + cell]

    return perform


def _order_lanes(block: BlockMemory, first_lane: int, lanes: int, round_: int) -> None:
    """Fills a row of `block.ranks` for each edge, and a row of `block.turns` with the edge of each turn."""
    bill, ranks = block.bill, block.ranks
    for index in range(lanes):
        lot = lot_of(block, first_lane + index, round_)
        bill[FIRST * TILE + index], bill[SECOND * TILE + index] = lot.first, lot.second
        bill[SIDE * TILE + index], bill[OTHER_SIDE * TILE + index] = lot.side, lot.other_side
    for edge in range(block.edges):
        for index in range(lanes):
            ranks[edge * TILE + index] = rank(edge, bill[FIRST * TILE + index], bill[SECOND * TILE + index])
    for edge in range(block.edges):
        for index in range(lanes):
            block.tally[index] = 0
        for other in range(block.edges):
            for index in range(lanes):
                block.tally[index] += only_if(ranks[other * TILE + index] < ranks[edge * TILE + index], 1)
        for index in range(lanes):
            block.turns[block.tally[index] * TILE + index] = edge


def across_lanes(perform: Performance) -> Phase:
    def play_across_lanes(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        lanes = last_lane - first_lane
        _order_lanes(block, first_lane, lanes, round_)
        for turn in range(block.edges):
            for index in range(lanes):
                edge = block.turns[turn * TILE + index]
                put_on_bill(block, index, edge, block.ranks[edge * TILE + index], first_lane + index)
            perform(block, lanes, first_lane, 1, round_)

    return play_across_lanes
