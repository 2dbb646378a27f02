"""A rival that trains against a frozen player."""

from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.rules.frozen import FixedPolicy
from mas.rules.games import Game
from mas.scenario.evaluate import Rival
from mas.scenario.model import Scenario


def challenge(game: Game, rival: Rival) -> Study:
    """The rival's training, against a node 0 whose table is still to be filled."""
    agents = {
        "frozen": {"nodes": [0], "learner": FixedPolicy()},
        "rival": {"learner": rival.learner, "exploration": rival.exploration},
    }
    data = {"game": game, "topology": "pair", "agents": agents, "rounds": rival.rounds or 1, "record": {"trials": 0}}
    try:
        return Study(Scenario.model_validate(data))
    except BadInput as error:
        raise BadInput(str(error).removeprefix("scenario: agents.rival."), ["evaluate", "against"]) from None
