"""Readies a user's rules for a run."""

from collections.abc import Sequence

from mas.compiler.references import forget_code
from mas.engine.plan.transitions import check_size, transitions_of
from mas.errors import BadInput
from mas.rules.games import StateGame
from mas.scenario.coherence import rules_of
from mas.scenario.points import Point
from mas.scenario.user_code import blame


def read_afresh(points: Sequence[Point]) -> None:
    """Drops all that was worked out from them before, since a helper or a constant may have changed."""
    if all(rule.is_built_in() for point in points for _, rule in rules_of(point.scenario)):
        return
    forget_code()
    transitions_of.cache_clear()
    for point in points:
        if isinstance(game := point.scenario.game, StateGame) and not game.is_built_in():
            _tabulate(game)


def _tabulate(game: StateGame) -> None:
    """Here, a fault in the game is found before any actor starts."""
    try:
        check_size(game, len(game.state_names()))
        transitions_of(game)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        if isinstance(error, BadInput) or blame(error):
            raise
        wanted = "a state's number from start, and Move(state, (reward, reward), over) from move"
        raise BadInput(f"needs {wanted}, but {type(game).__name__} gave something else: {error}", ["game"]) from error
