"""What is drawn once for all windows with the same trials and odds, since a sweep's points share their draws.

Such windows take turns to play a stint of rounds. The first fills a sheet for each round, and the others read it.
"""

from mas.engine.memory import TILE, BlockMemory

# The entries of `block.cursor`.
SHEET, IS_BLANK, TURN = range(3)


def open_sheet(block: BlockMemory, window: int, step: int) -> None:
    block.cursor[SHEET] = block.first_sheets[window] + step * block.shares_sheets
    block.cursor[IS_BLANK] = block.fills_sheets[window]


def turn_row(block: BlockMemory) -> int:
    """Counts the turns of all sheets. A round is one turn, unless async games are played abreast."""
    return block.cursor[SHEET] * block.turns + block.cursor[TURN]


def dice_of(block: BlockMemory, slot: int) -> int:
    """Where a span's dice start. Without sharing they are used at once, and always lie in the same place."""
    return (turn_row(block) * block.slots + slot) * TILE * block.shares_sheets
