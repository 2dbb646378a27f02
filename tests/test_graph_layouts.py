"""A table gives the graph that it holds, or is refused with advice that leads to that graph."""

import re
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse
import yaml
from graph_writers import READ, READ_BY_NUMBER, READ_OR_REFUSED, all_pairs, contacts, random_graph

import topologies
from mas.rules.graph_files import File
from mas.rules.topologies import Topology
from topologies import Graph, GraphError
from topologies.readers import containers

GRAPHS = [random_graph(seed, has_names) for seed in range(3) for has_names in (False, True)]


def shape(graph):
    graph = graph if isinstance(graph, Graph) else Graph.from_networkx(graph)
    return graph.labels.tolist(), graph.edges.tolist()


def read(path, **keys):
    return File(path=path, **keys).graph(0)


def follow_hints(path, **keys):
    """The graph that each hint of a refusal leads to, which must have the size that the hint states."""
    with pytest.raises(GraphError) as refusal:
        read(path, **keys)
    graphs = {}
    for hint, size in re.findall(r"(?:; set|, or) (.*?) \((\d[^)]*)\)", str(refusal.value)):
        graphs[hint] = read(path, **keys, **yaml.safe_load(f"{{{hint.replace(' and ', ', ')}}}"))
        assert graphs[hint].size == size
    return graphs


@pytest.fixture
def written(tmp_path):
    def written(text, name="graph.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


@pytest.mark.parametrize("name", READ)
def test_what_the_usual_programs_write_needs_no_key(name, tmp_path):
    for graph in GRAPHS:
        READ[name](graph, tmp_path / name)
        assert shape(read(tmp_path / name)) == shape(graph)


@pytest.mark.parametrize("name", READ_BY_NUMBER)
def test_a_file_without_labels_keeps_the_order_of_its_nodes(name, tmp_path):
    for graph in GRAPHS:
        READ_BY_NUMBER[name](graph, tmp_path / name)
        assert shape(read(tmp_path / name))[1] == shape(nx.convert_node_labels_to_integers(graph))[1]


@pytest.mark.parametrize("name", READ_OR_REFUSED)
def test_a_doubtful_table_is_read_rightly_or_its_first_hint_gives_the_graph(name, tmp_path):
    for graph in GRAPHS:
        READ_OR_REFUSED[name](graph, tmp_path / name)
        try:
            found = read(tmp_path / name)
        except GraphError:
            found, *_ = follow_hints(tmp_path / name).values()
        assert shape(found) == shape(graph)


@pytest.mark.parametrize("further", ["{w}", "{w}.5", "-{w}", "1 16{w}0000000", "{row}0", "MED NUR", "10{w}0 10{w}5"])
def test_columns_behind_the_ends_need_no_key(further, written):
    star, two_modes = nx.star_graph(30), nx.bipartite.gnmk_random_graph(30, 12, 90, 0)
    for graph in (*GRAPHS, star, two_modes, nx.cycle_graph(30), nx.complete_graph(6)):
        rows = (f"{a} {b} {further.format(w=1 + row % 5, row=row)}\n" for row, (a, b) in enumerate(graph.edges))
        assert shape(read(written("".join(rows)))) == shape(Graph.from_labels(graph.edges))


@pytest.mark.parametrize("top", ["s,t,capacity", "v,w,cost", "name,friend,since", "# time,and,again", "id,boss,weight"])
def test_names_that_could_mean_something_else_do_not_move_the_ends(top, written):
    rows = "".join(f"1,{leaf},{leaf + 1}\n" for leaf in range(2, 9))
    assert shape(read(written(f"{top}\n{rows}"))) == shape(nx.star_graph(range(1, 9)))


def test_tables_longer_than_the_sample_are_judged_alike(tmp_path):
    path, graph = tmp_path / "graph.txt", nx.barabasi_albert_graph(6000, 2, 0)
    contacts(graph, lambda steps: 7 * steps // 2).to_csv(path, header=False, index=False)
    assert shape(follow_hints(path)["columns: [2, 3]"]) == shape(graph)
    path.write_text("\n".join(nx.generate_adjlist(graph)))
    assert shape(read(path)) == shape(graph)
    graph = nx.barabasi_albert_graph(350, 2, 0)
    nx.to_pandas_adjacency(graph, dtype=int).to_csv(path)
    assert shape(read(path)) == shape(graph)


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("a,b,weight\nx,y,1\ny,z,0\nz,w,2\n", {"zeros: no_edge": (4, 2), "zeros: edge": (4, 3)}),
        ("from,to,knows\nx,y,yes\ny,z,no\n", {"zeros: no_edge": (3, 1), "zeros: edge": (3, 2)}),
        ("ego,alter\n1,2\n3,NA\n4,NA\n", {"missing: no_edge": (4, 1), "missing: node": (5, 3)}),
        ("ego,alter\n1,2\n3,-9\n4,-9\n", {"missing: no_edge": (4, 1), "missing: node": (5, 3)}),
        ('"ego","alter"\n"a","b"\n"c",NA\n"d",NA\n', {"missing: no_edge": (4, 1), "missing: node": (5, 3)}),
        ("ego,alter\n1,2.0\n2,3.0\n4,\n", {"missing: no_edge": (4, 2)}),
        ("ego,f1,f2,f3\n1,2,3,4\n2,3,0,0\n3,0,0,0\n", {"missing: no_edge": (4, 4), "missing: node": (5, 6)}),
        (
            "from,to,relation\na,b,likes\nb,c,avoids\nc,d,likes\n",
            {"relation: all": (4, 3), "relation: likes": (4, 2), "relation: avoids": (4, 1)},
        ),
        (
            '*Vertices 3\n*Arcs :1 "Asks"\n1 2\n1 3\n*Edges :2\n2 3\n',
            {"relation: all": (3, 3), "relation: Asks": (3, 2), "relation: 2": (3, 1)},
        ),
        (
            "DL N=3 NM=2\nDIAGONAL ABSENT\nLEVEL LABELS:\nwork\nplay\nDATA:\n1 1\n1 0\n1 0\n0 0\n0 1\n0 1\n",
            {"relation: all": (3, 3), "relation: work": (3, 2), "relation: play": (3, 1)},
        ),
        ("1 1 0\n0 1 0\n0 1 1\n1 0 0\n", {"layout: two_mode": (7, 6)}),
        (",tea,ball\nAnn,1,0\nBo,1,1\nCy,0,1\n", {"layout: two_mode": (5, 4)}),
        (",0,1,2\n0,3,0,1\n1,0,2,0\n2,5,0,0\n3,0,0,7\n", {"layout: two_mode": (7, 5)}),
        ("1 1 0\n0 1 0\n1 1 1\n", {"layout: matrix": (3, 3), "layout: two_mode": (6, 6)}),
        (",a,b,c,d\na,0,1,2,3\nb,1,0,4,5\nc,2,4,0,6\nd,3,5,6,0\n", {"layout: matrix": (4, 6)}),
        (
            "1 2 3\n2 3 4\n3 4 5\n4 5 6\n5 6 1\n6 1 2\n",
            {"layout: edge_list": (6, 6), "layout: adjacency_list": (6, 12)},
        ),
        ("1 MED\n2 NUR\n3 MED\n", {"layout: edge_list": (5, 3)}),
        ("Id,Label\n1,Ann\n2,Bo\n", {}),
        ("id,age\n1,2\n2,3\n3,3\n", {}),
        ("1 0.5 0.25\n2 0.1 0.75\n3 0.3 0.5\n4 0.2 0.1\n", {"layout: two_mode": (6, 8)}),
    ],
)
def test_a_refusal_offers_each_reading_with_its_size(text, sizes, written):
    assert {hint: (graph.n, len(graph.edges)) for hint, graph in follow_hints(written(text)).items()} == sizes


def test_a_table_of_all_pairs_is_not_taken_for_a_complete_graph(tmp_path):
    table = all_pairs(GRAPHS[1], "knows")
    table.insert(2, "distance", np.arange(len(table)) % 7 + 1)
    table.to_csv(tmp_path / "pairs.csv", index=False)
    assert shape(follow_hints(tmp_path / "pairs.csv")["weight: knows and zeros: no_edge"]) == shape(GRAPHS[1])


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("# time,who,whom,signal\n0,1,2,-70\n0,2,3,-60\n300,1,3,-65\n", ["12", "23", "13"]),
        ("Who likes whom\n,a,b,c\na,-,x,\nb,,-,x\nc,,,-\n", ["ab", "bc"]),
        ("a b c\na 0\nb 1 0\nc 0 1 0\n", ["ab", "bc"]),
        (",a,b.c,d\na,0,1,0\nb c,1,0,1\nd,0,1,0\n", [("a", "b c"), ("b c", "d")]),
        ("c A path\rp edge 3 2\re 1 2\re 2 3\r", ["12", "23"]),
        ("1: 2 3 4\n2: 1\n3: 1\n4: 1\n", ["12", "13", "14"]),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n% 3 3 2\n2 1\n3 2\n", ["12", "23"]),
        ('*Vertices 4 2\n1 "a"\n2 "b"\n3 "x"\n4 "y"\n*Matrix\n1 0\n1 1\n', ["ax", "bx", "by"]),
        ("dl nr=2, nc=2\nlabels embedded\ndata:\nx y\na 1 0\nb 1 1\n", ["ax", "bx", "by"]),
        ("dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b 2\nb c 1\na c 0\n", ["ab", "bc"]),
        ('{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]}', ["ab"]),
    ],
)
def test_a_shape_that_the_field_publishes_is_read(text, pairs, written):
    assert shape(read(written(text))) == shape(Graph.from_labels(pairs))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("0,1,0\n1,0,1\n0,1,0\n", {"zeros": "edge"}, "read as matrix, to which zeros does not apply"),
        ("1,2\n2,3\n", {"sheet": "a"}, "sheet does not apply"),
        ("1,2\n2,3\n", {"relation": "a"}, "no column of relations"),
        ("1,2\n2,3\n", {"zeros": "no_edge"}, "set weight"),
        ("1,2\n2,3\n3,4\n", {"layout": "matrix"}, "is not square"),
        ("a,b\nb,c\n", {"layout": "matrix"}, "is not a matrix"),
        ("Ann Lee Bo Chan {}\nBo Chan Cy Dale {}\n", {}, "spaces both within its labels"),
        ("0 2\n1 {}\n2 {}\n1 1\n2 {}\n2 0\n", {}, "NetworkX's multiline"),
        ("#a\n# GMT Mon\n# \n0 1\n1 {}\n1 0\n", {}, "NetworkX's multiline"),
        ("0,1,0,0,0,0,0\n" * 3 + "0,1,0,#REF!,0,0,0\n" * 4, {}, 'line 4: "#REF!" is not a number'),
        ("ego,f1,f2,f3\n1,2,3,4\n2,1,moved,\n3,1,4,\n4,1,,\n", {}, 'line 3: "moved" is not a whole number'),
        ("p edge 3 3\ne 1 2\ne 2 3\n", {}, "cut short"),
        ("p edge 3 1\ne 1 4\n", {}, "line 2: .* not from 1 to 3"),
        ("dl n=3\ndata:\n0 1 0\n1 0 1\n", {}, "fewer values"),
        ("dl n=2\ndata:\n0 1 0\n1 0 1\n", {}, "more values"),
        ('{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 2}]}', {}, "ends at 2, which is not a node"),
        ('{"a": ["b"]}', {}, "not node-link JSON"),
        ('{"nodes": ' + "[" * 100_000, {}, "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_key_that_does_not_fit_or_a_damaged_file_is_refused(text, keys, message, written):
    with pytest.raises(GraphError, match=message):
        read(written(text), **keys)


@pytest.mark.parametrize("other", ["ann", "Ａnn", "Ann.", "Ann\u200b"])
def test_labels_that_look_alike_get_a_remark(other, written):
    graph = read(written(f"source,target\nAnn,Bo\nBo,{other}\n"))
    assert graph.n == 3
    assert f'labels are text, so "Ann" and "{other}" are different nodes' in graph.notes


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_a_zip_or_workbook_with_several_graphs_offers_each(tmp_path):
    graphs = follow_hints(zip_of(tmp_path / "two.zip", {"a.txt": "1 2\n", "b.txt": "1 2\n2 3\n"}))
    assert {hint: graph.n for hint, graph in graphs.items()} == {"member: a.txt": 2, "member: b.txt": 3}
    with pd.ExcelWriter(tmp_path / "two.xlsx") as workbook:
        for n in (4, 5):
            nx.to_pandas_edgelist(nx.path_graph(n)).to_excel(workbook, sheet_name=f"wave {n}")
    graphs = follow_hints(tmp_path / "two.xlsx")
    assert {hint: graph.n for hint, graph in graphs.items()} == {'sheet: "wave 4"': 4, 'sheet: "wave 5"': 5}


def test_a_file_that_would_unpack_past_its_limit_is_refused(tmp_path, monkeypatch):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(tmp_path / "wide.xlsx")
    with pytest.raises(GraphError, match="a sheet may have 20,000,000 cells"):
        read(tmp_path / "wide.xlsx")
    pd.DataFrame({"source": pd.Categorical(["a" * 10**5]).repeat(30_000), "target": 1}).to_parquet(
        tmp_path / "g.parquet"
    )
    with pytest.raises(GraphError, match="unpacks to 3,000 MB"):
        read(tmp_path / "g.parquet")
    monkeypatch.setattr(containers, "MAX_UNPACKED", 10**6)
    with pytest.raises(GraphError, match="unpacks to 4 MB, but may hold at most 1 MB"):
        read(zip_of(tmp_path / "g.zip", {"g.txt": "1 2\n" * 10**6}))


@pytest.mark.parametrize(
    "convert",
    [
        nx.to_numpy_array,
        nx.to_scipy_sparse_array,
        lambda graph: scipy.sparse.lil_matrix(nx.to_numpy_array(graph) > 0),
        lambda graph: np.array(graph.edges),
        nx.to_pandas_adjacency,
        nx.to_pandas_edgelist,
        lambda graph: nx.to_pandas_edgelist(graph).set_index(["source", "target"]),
        lambda graph: pd.DataFrame(graph.edges).iloc[::-1],
        lambda graph: graph.edges,
        lambda graph: graph.edges(data=True),
        lambda graph: nx.MultiGraph(graph).edges,
    ],
)
def test_an_object_of_python_is_a_topology(convert):
    for graph in map(nx.convert_node_labels_to_integers, GRAPHS[::2]):
        assert shape(Topology.model_validate(convert(graph)).graph(0)) == shape(graph)


def test_a_doubtful_object_is_refused_with_the_call_that_settles_it():
    pairs = all_pairs(GRAPHS[1], "knows")
    with pytest.raises(ValueError, match=r"use topologies\.from_frame\(frame, zeros='no_edge'\)"):
        Topology.model_validate(pairs)
    assert shape(topologies.from_frame(pairs, zeros="no_edge")) == shape(GRAPHS[1])
    with pytest.raises(ValueError, match="neither pairs nor a square"):
        Topology.model_validate(np.ones((5, 3)))
