"""Whatever is wrong with a user's rule ends in a message."""

from textwrap import indent

import pytest
from tiny import play, uncompiled  # noqa: F401

import mas

HEAD = """from typing import ClassVar
import mas, numpy as np
THREE = np.arange(3.0)
def boxed(x): return [x][0]
class Mine(mas.{}, kind="mine"):
"""
"""A class's body starts on line 6."""
Q = {"kind": "q_learning", "alpha": 0.5, "gamma": 0.5}
LEARN = "def learn(self, step):\n    "
WORLD = "def state_names(self): return ['one']\ndef start(self, chance): return 0\n"


@pytest.fixture
def run(tmp_path):
    def run(parent, body):
        (plugin := tmp_path / "mine.py").write_text(HEAD.format(parent) + indent(body, "    "))
        family, group, keys = getattr(mas, parent).family, {"learner": Q}, {}
        if family in ("game", "topology"):
            keys[family] = "mine"
        elif family == "metric":
            keys["measure"] = {"metrics": ["mine"]}
        else:
            group[family] = Q | {"kind": "mine"} if parent == "QLearning" else "mine"
        return play({"all": group}, plugins=[plugin], rounds=5, **keys)

    return run


@pytest.mark.parametrize(
    ("parent", "body", "message"),
    [
        ("QLearning", "def (", r"mine.py:6: SyntaxError"),
        ("MatrixGame", "pass", r"must define payoff\(self, mine, theirs\)"),
        ("Observation", "def state_names(self, actions, max_degree): return 'ab'", "must define observe"),
        ("Learner", "pass", "must define probability or act"),
        ("QLearning", "def lern(self, step): pass", 'mine.py:6; did you mean "learn"'),
        ("QLearning", "def learn(self): pass", r"needs learn\(self, step\)"),
        ("Learner", "def act(self, state): state + 1", "returns nothing"),
        ("MatrixGame", "def payoff(self, mine, theirs):\n    return 1 / mine", "mine.py:7: ZeroDivisionError"),
        ("MatrixGame", "def payoff(self, mine, theirs): return np.nan", r"payoff\(0, 0\) gave nan"),
        ("Topology", "def build(self, seed): return {}['x']", "mine.py:6: KeyError"),
        ("StateGame", WORLD + "def move(self, state, a, b, chance): return 0", "gave something else"),
        ("StateGame", WORLD + "def move(self, state, a, b, chance): return mas.Move(1, (0, 0))", "states from 0 to 0"),
        ("QLearning", "t = mas.Table(initial=lambda *_: [1, 2, 3])", "fit 1 rows and 2 columns"),
        ("QLearning", LEARN + "self.q[0, 0] = np.random.rand()", "random numbers of its own"),
        ("QLearning", LEARN + "super().learn(step)", "name the parent"),
        ("QLearning", LEARN + "self.q[0, 0] = boxed(1.0)", "mine.py:4: .* makes a list"),
        ("QLearning", LEARN + "self.q[0, 0] = step.rewad", "mine.py:7: .* no attribute rewad"),
        ("QLearning", LEARN + "self.alpha = 1.0", "mine.py:7: .* keep what changes in a Table"),
        ("QLearning", LEARN + "print(step.reward)", "mine.py:6: .* print"),
    ],
)
def test_a_rule_that_cannot_run_is_refused(run, parent, body, message):
    with pytest.raises(ValueError, match=message):
        run(parent, body)


@pytest.mark.parametrize(
    ("parent", "body", "message"),
    [
        ("Learner", "def act(self, state): return 2", "no valid action"),
        ("QLearning", LEARN + "self.q[0, 0] = THREE[step.round]", "IndexError"),
        ("QLearning", LEARN + "self.q[0, 0] = 1.0 if self.q[0, step.action + 2] > 0 else 2.0", "outside a table"),
        ("QLearning", LEARN + "self.q[0, 0] = 6 // (step.round - 3)", "integer division by zero"),
    ],
)
def test_a_bad_value_stops_a_compiled_run(run, parent, body, message):
    with pytest.raises(mas.RuleFailed, match=message):
        run(parent, body)


@pytest.mark.usefixtures("uncompiled")
@pytest.mark.parametrize(
    ("parent", "body", "message"),
    [
        ("QLearning", LEARN + "self.q[0, 0] = np.nan", "NaN"),
        ("Metric", "def score(self, step): return np.nan", "mine gave a number that is NaN"),
        ("Learner", "def probability(self, state, action): return -1.0 - action", "mine's probability gave no valid"),
        ("QLearning", LEARN + "self.q[0, mas.NONE] = 1", "mine.py:7: IndexError"),
        ("QLearning", LEARN + "self.alpha = 1.0", "mine.py:7: .* keep what changes in a Table"),
    ],
)
def test_a_bad_value_stops_an_uncompiled_run(run, parent, body, message):
    with pytest.raises(mas.RuleFailed, match=message):
        run(parent, body)


@pytest.mark.parametrize("is_uncompiled", "01")
def test_properties_static_methods_arrays_words_and_parents_all_work(run, monkeypatch, is_uncompiled):
    monkeypatch.setenv("MAS_UNCOMPILED", is_uncompiled)
    body = """GRID: ClassVar = np.array([[1, 2.0], [3, 4]])
mood: str = "glad"
@property
def twice(self): return 2 * self.gamma
@staticmethod
def add(a, b): return a + b
def learn(self, step):
    mas.QLearning.learn(self, step)
    self.q[0, 0] = self.add(self.GRID[1, 0], self.twice) + mas.exp(0.0) + 10 * (self.mood == "glad")
"""
    assert run("QLearning", body).q.q_C[0] == 3 + 1 + 1 + 10
