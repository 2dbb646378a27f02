"""Compares the fixed strategies' match scores with the Axelrod library's. Needs `pip install axelrod`."""

import sys
from itertools import combinations_with_replacement

import axelrod

import mas

TURNS = 200
PLAYERS = {
    "always_cooperate": (axelrod.Cooperator, {"learner": "always_cooperate"}),
    "always_defect": (axelrod.Defector, {"learner": "always_defect"}),
    "tit_for_tat": (axelrod.TitForTat, {"learner": "tit_for_tat"}),
    "win_stay_lose_shift": (axelrod.WinStayLoseShift, {"learner": "win_stay_lose_shift"}),
    "grim": (axelrod.Grudger, {"learner": "grim"}),
    "suspicious": (axelrod.SuspiciousTitForTat, {"learner": "tit_for_tat", "first_action": "D"}),
    "alternator": (axelrod.Alternator, {"learner": {"kind": "memory_one", "p": [0, 0, 1, 1]}}),
}


def own_scores(first: str, second: str) -> tuple[int, ...]:
    agents = {"first": PLAYERS[first][1] | {"nodes": [0]}, "second": PLAYERS[second][1]}
    scenario = mas.Scenario(game="prisoners_dilemma", topology="pair", agents=agents, rounds=TURNS)
    trial = mas.simulate(scenario, placement="local").trials.iloc[0]
    return tuple(round(trial[f"{side}.payoff"] * TURNS) for side in agents)


def main() -> int:
    differences = 0
    for first, second in combinations_with_replacement(PLAYERS, 2):
        match = axelrod.Match((PLAYERS[first][0](), PLAYERS[second][0]()), turns=TURNS)
        match.play()
        theirs, ours = tuple(map(int, match.final_score())), own_scores(first, second)
        differences += theirs != ours
        print(f"{first:20} {second:20} Axelrod {theirs!s:12} mas {ours}")
    print(f"{differences} matches differ from Axelrod {axelrod.__version__}")
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
