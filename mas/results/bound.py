"""Moriyama's bound: the bonus from which one round of mutual cooperation makes two Q-learners prefer it."""

from typing import Any, NamedTuple

from mas.results.settings import kind, rule
from mas.rules.matrix_games import PrisonersDilemma


class Bound(NamedTuple):
    alpha: float
    bonus: float


def moriyama_bound(scenario: dict[str, Any]) -> Bound | None:
    """None unless all agents are stateless Q-learners in a dilemma, with a bonus and one constant α."""
    groups = scenario["agents"].values()
    if kind(scenario, "game") not in ("prisoners_dilemma", "two_by_two") or not all(map(_learns_from_a_bonus, groups)):
        return None
    game = rule(scenario, "game")
    R, S, T, P = (float(game.get(name, PrisonersDilemma.model_fields[name].default)) for name in "RSTP")
    alpha, *others = (rule(group, "learner").get("alpha") for group in groups)
    if not (T > R > P > S and isinstance(alpha, int | float)) or any(other != alpha for other in others):
        return None
    return Bound(alpha, max((P - (alpha * R + (1 - alpha) * S)) / alpha, 0.0))


def moves_the_bound(path: list[str]) -> bool:
    """Whether a change at this path might."""
    is_other_parameter = len(path) > 3 and path[3] in ("bonus", "gamma", "epsilon", "temperature")
    return path[0] in ("game", "agents") and not is_other_parameter


def _learns_from_a_bonus(group: dict[str, Any]) -> bool:
    return (
        kind(group, "learner") == "q_learning"
        and kind(group, "observation") == "none"
        and kind(group, "shaping") in ("mutual_cooperation", "system_cooperation")
    )
