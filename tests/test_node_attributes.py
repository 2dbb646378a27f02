"""What a graph's source says of its nodes stays with the graph."""

import json
import shutil
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import assert_same, local, triangle

import mas
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.results.saved_scenario import save_scenario
from mas.rules.graph_files import File
from topologies import Graph, GraphError

PEOPLE = nx.Graph([("Cy", "Ann"), ("Ann", "Bo")])
PEOPLE.add_nodes_from(
    [
        ("Bo", {"age": 30, "club": "007", "rate": 0.5, "leads": False}),
        ("Di", {"age": 40, "club": "tea", "leads": False}),
        ("Ann", {"age": 20, "club": "NA", "rate": 0.25, "leads": True}),
        ("Cy", {"age": 50, "rate": 1.0, "leads": True}),
    ]
)
NODES = pd.DataFrame.from_dict(dict(PEOPLE.nodes), orient="index").rename_axis("Id")
EDGES = "source,target\n1,2\n2,10\n"


def assert_people(graph):
    assert (graph.labels.tolist(), graph.edges.tolist()) == (["Ann", "Bo", "Cy", "Di"], [[0, 1], [0, 2]])
    assert graph.attribute("age").dtype == np.int64
    assert graph.attribute("age").tolist() == [20, 30, 50, 40]
    assert graph.attribute("club").tolist() == ["NA", "007", None, "tea"]
    assert graph.attribute("leads").tolist() == [True, False, True, False]
    np.testing.assert_array_equal(graph.attribute("rate"), [0.25, 0.5, 1, np.nan])


def with_nodes(folder, text, **keys):
    (folder / "edges.csv").write_text(EDGES)
    (folder / "nodes.csv").write_text(text)
    return File(path=folder / "edges.csv", nodes=folder / "nodes.csv", **keys)


def test_attributes_pass_to_and_from_networkx():
    assert_people(Graph.from_networkx(PEOPLE))
    assert nx.utils.graphs_equal(Graph.from_networkx(PEOPLE).to_networkx(), PEOPLE)
    with pytest.raises(GraphError, match='no attribute "height"; they have age, club'):
        Graph.from_networkx(PEOPLE).attribute("height")


@pytest.mark.parametrize(
    "write",
    [
        nx.write_graphml,
        nx.write_gexf,
        nx.write_gml,
        lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph))),
    ],
)
def test_attributes_are_read_from_the_formats_that_have_them(write, tmp_path):
    write(PEOPLE, tmp_path / "people")
    assert_people(File(path=tmp_path / "people").graph(0))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_table_of_nodes_adds_attributes_and_isolated_nodes(suffix, tmp_path):
    nx.write_edgelist(PEOPLE, tmp_path / "edges.txt")
    getattr(NODES, f"to_{suffix.replace('xlsx', 'excel')}")(tmp_path / f"nodes.{suffix}")
    assert_people(File(path=tmp_path / "edges.txt", nodes=tmp_path / f"nodes.{suffix}").graph(0))


def test_a_table_of_nodes_is_found_in_the_same_zip_or_workbook(tmp_path):
    tables = {"Edges": nx.to_pandas_edgelist(PEOPLE), "Nodes": NODES}
    with pd.ExcelWriter(tmp_path / "people.xlsx") as workbook, zipfile.ZipFile(tmp_path / "people.zip", "w") as archive:
        for name, table in tables.items():
            table.to_excel(workbook, sheet_name=name)
            archive.writestr(f"{name}.csv", table.to_csv())
    for name in ("people.xlsx", "people.zip"):
        assert_people(File(path=tmp_path / name).graph(0))


def test_a_column_of_the_table_can_be_the_labels(tmp_path):
    graph = with_nodes(tmp_path, 'Label;Id;Note\nCy;1;"two\nlines"\nAnn;2;\nBo;10;\n', label="Label").graph(0)
    assert (graph.labels.tolist(), graph.edges.tolist()) == (["Ann", "Bo", "Cy"], [[0, 1], [0, 2]])
    assert graph.attribute("Id").tolist() == [2, 10, 1]


def test_without_a_header_attributes_go_by_their_columns_number(tmp_path):
    graph = with_nodes(tmp_path, "7\tADM\n10\tNUR\n2\tMED\n1\tMED\n").graph(0)
    assert (graph.labels.tolist(), graph.attribute("2").tolist()) == ([1, 2, 7, 10], ["MED", "MED", "ADM", "NUR"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age\n1,10\n2,1\n3,2\n", 'lacks 1 of the nodes .* "10"'),
        ("id,age\n1,5\n2,5\n10,5\n2,6\n", 'two rows for "2"'),
        ("id,age\n1,5\n2,5\n10,5\nTotal,15\n", '"Total" among its nodes'),
        ("id,name\n1,Lee, Ann\n2,Bo\n10,Cy\n", "line 2: the row has more"),
    ],
)
def test_a_table_that_does_not_fit_the_edges_is_refused(text, message, tmp_path):
    with pytest.raises(GraphError, match=message):
        with_nodes(tmp_path, text).graph(0)


def test_a_result_folder_keeps_the_attributes_of_each_graph(tmp_path):
    older = PEOPLE.copy()
    older.nodes["Ann"]["age"] = 21
    save_scenario(tmp_path, triangle(sweep={"topology": [PEOPLE, older]}))
    study = Study(mas.load(tmp_path / "scenario.yaml"))
    assert_people(study.graph(0))
    assert study.graph(1).attribute("age")[0] == 21


def test_a_table_of_nodes_that_has_changed_is_refused(tmp_path):
    save_scenario(tmp_path, triangle(topology=with_nodes(tmp_path, "id,age\n1,5\n2,6\n10,7\n")))
    assert Study(mas.load(tmp_path / "scenario.yaml")).graph(0).attribute("age").tolist() == [5, 6, 7]
    (tmp_path / "nodes.csv").write_text("id,age\n1,5\n2,6\n10,8\n")
    with pytest.raises(BadInput, match=r"nodes\.csv has changed .*nodes_sha256=null"):
        mas.load(tmp_path / "scenario.yaml")


def test_a_folder_runs_again_once_the_files_of_its_edges_and_nodes_are_gone(tmp_path):
    (inputs := tmp_path / "project").mkdir()
    scenario = triangle(topology=with_nodes(inputs, "id,age\n1,5\n2,6\n10,7\n11,8\n"))
    first = mas.simulate(scenario, "local", out=tmp_path / "run", report=False)
    shutil.rmtree(inputs)
    again = mas.load(tmp_path / "run" / "scenario.yaml")
    assert Study(again).graph(0).attribute("age").tolist() == [5, 6, 7, 8]
    assert_same(local(again), first)
