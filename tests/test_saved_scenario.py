"""A result folder's scenario.yaml describes the same run."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import assert_same, local, triangle

import mas
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.results.saved_scenario import save_scenario, scenario_text
from mas.rules.generated_graphs import Ring
from mas.scenario.paths import to_data
from topologies import Graph, regular

ODD = nx.Graph([(1, "1"), ("1", "two\nlines"), ((0, 1), 1)])
ODD.add_node("NA")
LEARNER = "agents.learners.learner"


def described(scenario):
    study = Study(scenario)
    return [
        (
            {name: str(value) for name, value in swept.items()},
            study.graph(index).digest,
            to_data(point) | {"topology": 0},
        )
        for index, (swept, point) in enumerate(study.points)
    ]


@pytest.mark.parametrize(
    "overrides",
    [
        {"topology": ODD},
        {"topology": regular.lattice(4)},
        {"topology": {"kind": "edges", "edges": [["007", "7"], ["null", "7"]]}},
        {"topology": {"kind": "edges", "edges": [(node, node + 1) for node in range(80_000)]}},
        {"topology": {"kind": "networkx", "generator": "gnm_random_graph", "args": (9, 12)}},
        {"sweep": {f"{LEARNER}.alpha": {"from": 0.1, "to": 0.3, "step": 0.1}, "seed": range(2)}},
        {"sweep": {f"{LEARNER}.alpha": {"from": 0.01, "to": 1, "count": 3, "log": True}}},
        {"sweep": {f"{LEARNER}.alpha": [np.float64(0.5), {"start": 1, "decay": 0.9}], "game.T": np.arange(4, 6)}},
        {"sweep": {"agents.learners.shaping": [None, {"kind": "system_cooperation", "bonus": 1}]}},
        {"sweep": {"Topology.Kind": ["ring", "star"]}, "topology": {"kind": "ring", "n": 5}},
        {"sweep": {"topology": ["pair", Ring(n=5), {"kind": "star", "n": 4}]}},
        {"sweep": {"topology": [ODD, Graph.from_networkx(nx.path_graph(3)), "pair"]}, "topology": ODD},
        {"sweep": {"net": {"cases": {"odd": {"topology": ODD, "game.T": 4}, "007": {"topology.kind": "pair"}}}}},
        {"sweep": {"topology.path": ["a.csv", "b.csv"]}, "topology": {"kind": "file", "path": "a.csv"}},
        {"sweep": {"topology": [{"kind": "file", "path": name} for name in ("a.csv", "b.csv")]}},
    ],
)
def test_the_saved_scenario_has_the_same_points(overrides, tmp_path):
    for name, text in (("a.csv", "1,2\n2,3\n"), ("b.csv", "1,2\n1,3\n1,4\n"), ("s.yaml", scenario_text(triangle()))):
        (tmp_path / name).write_text(text)
    scenario = mas.load(tmp_path / "s.yaml", overrides)
    expected = described(scenario)
    # The second time round, it is a saved scenario that is saved.
    for folder in (tmp_path / "first", tmp_path / "second"):
        folder.mkdir()
        save_scenario(folder, scenario)
        scenario = mas.load(folder / "scenario.yaml")
        assert described(scenario) == expected


def test_a_graph_object_runs_again_from_a_folder_that_was_moved(tmp_path):
    results = mas.simulate(triangle(topology=ODD), placement="local", out=tmp_path / "run", report=False)
    folder = (tmp_path / "run").rename(tmp_path / "moved")
    assert_same(local(mas.load(folder / "scenario.yaml")), results)
    agents = pd.read_parquet(folder / "agents.parquet")
    assert dict(zip(agents.label, agents.degree, strict=True)) == {
        "1": 2,
        "'1'": 2,
        "(0, 1)": 1,
        "NA": 0,
        "two\nlines": 1,
    }


@pytest.mark.parametrize("is_swept", [False, True])
def test_a_file_that_has_changed_is_refused(tmp_path, is_swept):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    for file in (first, second):
        file.write_text("1,2\n2,3\n")
    sweep = {"topology.path": [first, second]} if is_swept else {}
    save_scenario(tmp_path, triangle(topology={"kind": "file", "path": first}, sweep=sweep))
    (second if is_swept else first).write_text("1,2\n1,3\n")
    with pytest.raises(BadInput, match=r"\.csv has changed"):
        Study(mas.load(tmp_path / "scenario.yaml"))
