"""The memory that a kernel works on: flat arrays, read as Python ints and floats whatever their stored width.

A cell is one slot in one lane, at `slot * lanes + lane`. A block numbers its own slots first, then its ghosts: the
slots elsewhere that its own play against.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

Bytes = Annotated[Any, np.uint8]
Shorts = Annotated[Any, np.uint16]
Words = Annotated[Any, np.uint32]
Ints = Annotated[Any, np.int32]
Longs = Annotated[Any, np.int64]
Floats = Annotated[Any, np.float64]

TILE = 512
"""The most cells in a span, which is what one vector loop covers."""
TALLY_ROW = TILE + 64
"""With room for the last slot's lanes to be written eight at a time."""
STAGE_CELLS = TILE + 16
SORTED_DEGREE = 64
"""Within a cohort, a block's slots ascend by degree up to this one."""
TABULATED_DEGREE = 15
"""Up to this one, a whole round's reward is looked up."""
BYTE = NO_ACTION = 255
FRACTION = 2**28
"""The unit of a fixed-point sum's fraction."""

# The bits of a cell's marks, and of their union over a round's cells: its flags.
DEFECTED, AVOIDS_COOPERATION, EARNED_BONUS = 1, 2, 4
FLAGS = (DEFECTED, AVOIDS_COOPERATION, EARNED_BONUS)

BAD_ODDS, BAD_VALUE = 1, 2

AGENT_COUNTS = ("cooperated", "mutual", "preferred")


@dataclass(slots=True)
class CohortMemory:
    """A run of slots with the same rules. Its per-lane arrays repeat `pack` times, so that a span needs no modulo."""

    number: int
    role: int
    player: int
    first_slot: int
    last_slot: int
    first_cell: int
    pack: int
    """The slots in a span: several where lanes are few."""
    width: int
    """The stride of the per-lane arrays."""
    parameter_rows: int
    settings: Floats
    parameters: Floats
    """The same as `settings`, or where a spec shares parameters, the current window's column of it."""
    rate_count: int
    rate_rows: Ints
    rates: Floats
    limits: Ints
    rewards: Floats
    stride: int
    """The stride of `values`."""
    values: Floats
    counts: Ints
    tick_rows: int
    ticks: Bytes
    ticked: Longs
    """The most that any tick can have reached."""
    most_games: int
    """Of a slot in one step."""
    sums: Longs


@dataclass(slots=True)
class BlockMemory:
    lanes: int
    windows: int
    window_starts: Ints
    """A window's lanes play many rounds together before the next one's start, so that they stay in the cache."""
    pack: int
    slots: int
    cells: int
    cohort_count: int
    cohorts: Annotated[Any, CohortMemory]
    stages: Annotated[Any, CohortMemory]
    """Each cohort again, but with a few cells' worth of values, where copies can lie side by side."""
    cohort_of: Ints
    offsets: Longs
    neighbours: Ints
    followers: Bytes
    degrees: Ints
    cell_degrees: Ints
    lane_low: Words
    lane_high: Words
    key_low: Words
    key_high: Words
    fault: Longs
    """What a rule gave that was unusable, or 0; and in which role."""

    actions: Bytes
    states: Ints
    planned: Bytes
    payoffs: Floats
    pools: Floats
    lots: Words
    leanings: Bytes
    tally: Ints
    narrow_tally: Bytes
    codes: Shorts
    model_payoffs: Floats
    model_actions: Bytes
    united: Bytes

    marks: Bytes
    """For each lane, repeated `pack` times."""
    flag_rows: int
    flags: Bytes
    flag_ticks: Bytes
    flag_counts: Ints
    measuring: Longs
    recorded: Longs
    recorded_before: Ints
    """How many of the lanes before each one are recorded."""
    cooperated: Ints
    mutual: Ints
    preferred: Ints
    agent_payoffs: Floats

    # Sheets
    cursor: Longs
    stint: int
    shares_sheets: int
    first_sheets: Longs
    fills_sheets: Bytes
    turns: int
    dice: Bytes

    # random_sequential
    slot_by_number: Ints
    queue: Words
    revised: Bytes

    # async
    edges: int
    ends: Ints
    own_ends: Ints
    """For each place in `neighbours`, the slot's end of that edge."""
    edge_numbers: Words
    played: Bytes

    # async, lane by lane
    framed_round: Longs
    watched: Bytes
    """Whether a trace reads any edge with this remainder."""
    patches: int
    held_slots: int
    first_held: Shorts
    held: Shorts
    carried: Words
    cards: Words
    pile_ends: Ints
    unsorted: Longs
    buckets: Ints
    order: Longs
    period: int
    """Lanes this far apart have the same key."""
    bill: Words
    is_large: int
    values: Floats
    """All cohorts' values, one after another."""
    woken: Ints
    first_waiting: Ints
    last_waiting: Ints
    next_waiting: Ints
    link_count: int
    link_starts: Longs
    link_of: Ints
    cut_of: Ints
    cut_ends: Ints
    outbox: Longs
    posted: Longs
    inbox: Longs
    received: Longs

    # async, abreast
    fixtures: Words
    ranks: Words
    lineup: Words
    """The fixtures in the order of their ranks."""
    low_slots: Bytes
    high_slots: Bytes
    sides: Words

    # State games
    chances: int
    step_limit: int
    world: Ints
    endings: Floats
    starts: Ints
    symmetries: Ints
    clock: Ints
    policies: Floats
    script: Bytes
