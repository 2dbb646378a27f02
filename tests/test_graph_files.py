"""Graph files as people publish and save them."""

import bz2
import csv
import gzip
import io
from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mas.rules.graph_files import File
from topologies import Graph, GraphError
from topologies.readers.source import Options, Source
from topologies.readers.tables import layout

NUMBERS = [("1", "2"), ("2", "10"), ("10", "1"), ("10", "4")]
NAMES = [("Ann Lee", "Bo"), ("Bo", "Чехов"), ("Чехов", "Ann Lee"), ("Чехов", "李白")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="graph.txt", **keys):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return File(path=tmp_path / name, **keys).graph(0)

    return read


def edges_of(graph):
    return {frozenset(map(str, pair)) for pair in graph.labels[graph.edges].tolist()}


def rows(pairs, form):
    return "".join(form.format(*pair) for pair in pairs)


@pytest.mark.parametrize("pairs", [NUMBERS, NAMES])
@pytest.mark.parametrize(
    ("top", "form"),
    [
        ("", "{},{}\n"),
        ("", "{}\t{}\r"),
        ("\ufeffSource,Target\r\n", "{},{}\r\n"),
        ("SOURCE;TARGET;WEIGHT\n", "{};{};0,5\n"),
        ("", "{};{};0,5\n"),
        ("Who knows whom\n\nfrom,to\n", "{},{}\n\n"),
        ("Who knows whom,,\n,,\n", "{},{},1\n"),
        ("Survey, 2020\nsource,target\n", " {} , {} \n"),
        ("sep=;\nnode1;node2\n", "{};{};;\n"),
        ("Id,Weight,Target,Source\n", "e,3,{},{}\n"),
        (",source,target\n", "0,{},{}\n"),
        ('"from" "to"\n', '"{}"  "{}"\n'),
        ("who,whom,year\n", '"{}", "{}",1999\n'),
        ("source,target,note\n", '{},{},"two\nlines, ""quoted"""\n'),
        ("# Undirected graph\n# FromNodeId\tToNodeId\n", "{}\t{}\n# a remark\n"),
        ("", "{}|{}\n"),
    ],
)
def test_an_edge_list_gives_the_same_graph_however_it_was_saved(read, pairs, top, form):
    assert read(top + rows(pairs, form)).digest == Graph.from_labels(pairs).digest


@pytest.mark.parametrize(
    "text",
    [
        "% sym unweighted\n% 4 4 4\n" + rows(NUMBERS, "{} {}\t1 1234567\n"),
        "My small network\n" + rows(NUMBERS, "  {}   {} \n"),
        "Flights from Paris to Rome\n" + rows(NUMBERS, "{} {}\n"),
        "u v\n" + rows(NUMBERS, "{} {} # remark\n"),
        "1 2 {}\n2 10 {'weight': 2, 'kind': 'a'}\n10 1 {}\n10 4 {}",
        rows(NUMBERS, "{} -> {}\n"),
        "1 2\n2 10 0.5\n10 1\n10 4",
        "1 2 0.5\n2 10\n10 1\n10 4",
        "1\t2\n2\t10\n10 1\n10\t4",
        '"from" "to"\n"1" 1 2\n"2" 2 10\n"3" 10 1\n"4" 10 4\n',
        rows(NUMBERS, "{} {}.0\n"),
    ],
)
def test_spaces_separate_numbers(read, text):
    assert read(text).digest == Graph.from_labels(NUMBERS).digest


def test_labels_stay_text(read):
    graph = read("source,target\n007,7\n7,NA\nNA,null\n1e3,7.0\n")
    assert graph.labels.tolist() == ["007", "1e3", "7", "7.0", "NA", "null"]
    assert 'labels are text, so "007" and "7" are different nodes' in graph.notes


def test_spellings_that_look_the_same_are_one_node(read):
    assert read("source,target\nZoe\u0308 A,b\nZo\xeb\xa0A,c\n").labels.tolist() == ["Zo\xeb A", "b", "c"]


@given(
    st.lists(
        st.tuples(*[st.text("ab 0,;\"'é李", min_size=1).map(str.strip).filter(str.isalnum) | st.just('a, "b";')] * 2),
        min_size=1,
    )
)
def test_what_a_csv_writer_wrote_is_read_back(pairs):
    text = io.StringIO()
    csv.writer(text).writerows([("source", "target"), *pairs])
    graph = layout.read(Source("g.csv", text.getvalue().encode(), Options()))
    assert graph.digest == Graph.from_labels(pairs).digest


def test_the_notes_say_what_was_done(read):
    assert read("# Directed graph\n1 2 5\n2 1 5\n3 3 1\n").notes == (
        "directions were dropped",
        "weights and other further columns were ignored",
        "1 repeated or reversed edge was merged",
        "1 self-loop was dropped",
        "1 isolated node was kept, without playing or counting",
    )


def test_the_sides_of_a_bipartite_network_stay_apart(read):
    assert edges_of(read("% bip unweighted\n1 1\n2 1\n")) == {frozenset(("right 1", f"left {i}")) for i in (1, 2)}
    matrix = read("%%MatrixMarket matrix coordinate pattern general\n2 1 2\n1 1\n2 1\n")
    assert edges_of(matrix) == {frozenset(("column 1", f"row {i}")) for i in (1, 2)}


@pytest.mark.parametrize(
    ("text", "key", "value", "edges"),
    [
        ("wer,wen\nAnn,Bo\nBo,Cy\n", "header", True, 2),
        ("wer,wen\nAnn,Bo\nBo,Cy\n", "header", False, 3),
        ("a,b;c,d\nc,d;e,f\n", "separator", ";", 2),
        ("#vote,tax\ntax,law\nlaw,#vote\n", "comments", False, 3),
        ("id,wer,wen\n1,Ann,Bo\n2,Bo,Cy\n3,Cy,Ann\n", "columns", ["wer", "wen"], 3),
        ("id,wer,wen\n1,Ann,Bo\n2,Bo,Cy\n3,Cy,Ann\n", "columns", [2, 3], 3),
        ("3\n1 2\n2 3\n", "skip", 1, 2),
        ("Zoë,Bo\nBo,Cy\n".encode("cp1252"), "encoding", "cp1252", 2),
        ("Zoë,Bo\nBo,Cy\n".encode("utf-16"), "encoding", "utf-16", 2),
        ("13 12\n" + rows(zip(range(1, 13), range(2, 14), strict=True), "{} {}\n"), "header", True, 12),
    ],
)
def test_an_ambiguous_file_names_the_key_that_settles_it(read, text, key, value, edges):
    with pytest.raises(GraphError, match=f"set {key}"):
        read(text)
    assert len(read(text, **{key: value}).edges) == edges


MATRIX = "%%MatrixMarket matrix coordinate real symmetric\n% remark\n4 4 3\n2 1 1\n3 2 2.5\n3 1 0\n"
PAJEK = (
    '% remark\n*Vertices 4\n 1 "Ann Lee" 0.1 0.2\n 2 "O\'Neil"\n\n 3 007\n 4 NA\n*Arcs\n*Edges\n1 2 1\n2 3 1 c Red\n'
)
GML = """Creator "x" graph [ node [ id 0 label "Ann Lee" ] node [ id 1 label "O'Neil" ] node [ id 2 label 007 ]
node [ id 3 label "NA" ] edge [ source 0 target 1 ] edge [ source 1 target 0 ] edge [ source 1 target 2 ] ]"""
_NODES = "".join(f'<node id="{name}" label="n{name}"/>' for name in ("Ann Lee", "O'Neil", "007", "NA"))
_EDGES = """<edge source="Ann Lee" target="O'Neil"/>\n<edge source="O'Neil" target="007" directed="true"/>"""
GRAPHML = f'<?xml version="1.0"?>\n<graphml><graph edgedefault="undirected">{_NODES}{_EDGES}</graph></graphml>'
GEXF = f'<gexf xmlns="http://gexf.net/1.3"><graph><nodes>{_NODES}</nodes><edges>{_EDGES}</edges></graph></gexf>'
SAVINGS = {
    "": str.encode,
    ".windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    ".gz": lambda text: gzip.compress(text.encode()),
    ".bz2": lambda text: bz2.compress(text.encode()),
}


@pytest.mark.parametrize("suffix", SAVINGS)
@pytest.mark.parametrize("text", [MATRIX, PAJEK, GML, GRAPHML, GEXF], ids=["mtx", "pajek", "gml", "graphml", "gexf"])
def test_every_format_gives_a_path_of_three_and_an_isolated_node(read, text, suffix):
    first, middle, last, alone = "1234" if text is MATRIX else ("Ann Lee", "O'Neil", "007", "NA")
    graph = read(SAVINGS[suffix](text), f"graph{suffix}")
    assert replace(graph, attributes={}).digest == Graph.from_labels([(first, middle), (middle, last)], [alone]).digest


@pytest.mark.parametrize("name", ["edgelist", "gml", "graphml", "gexf", "pajek"])
def test_what_networkx_wrote_is_read_back(read, tmp_path, name):
    original = nx.les_miserables_graph()
    getattr(nx, f"write_{name}")(original, tmp_path / "written")
    assert read((tmp_path / "written").read_bytes()).digest == Graph.from_networkx(original).digest


@pytest.mark.parametrize(
    "edges", ["*Edgeslist\n2 1 3", '*Arcs :1 "likes"\n1 2\n*Edges\n3 2', "*Matrix\n0 1 0\n0 0 1\n0 0 0"]
)
def test_pajek_has_several_ways_to_list_edges(read, edges):
    assert read(f"*Network x\n*Vertices 3\n{edges}\n").digest == Graph.from_labels(["12", "23"]).digest


def test_nodes_with_the_same_label_stay_apart(read):
    graph = read('*Vertices 3\n1 "a"\n2 "a"\n3 "b"\n*Edges\n1 3\n2 3\n')
    assert (graph.labels.tolist(), len(graph.edges)) == ([1, 2, 3], 2)
    assert read(GEXF, label="label").labels[0] == "n007"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.txt", "# top\n1 2\n\n3 2\n3\n3 4\n", "line 5: .* does not name two nodes"),
        ("g.csv", "source,target\na,b\nb,\n", "line 3: .* does not name two nodes"),
        ("g.csv", "source,target\nLee, Ann,Bo\nBo,Cy\n", "line 2: .* has 3 fields"),
        ("g.csv", 'source,target,note\na,b,"x\nb,c,y\n', "line 2: a quote"),
        ("g.txt", "Ann Bo\nBo Cy\nCy van Dyk Ann\nBo Di\n", "line 3: .* has 4 fields"),
        ("g.csv", rows(enumerate(range(1, 20)), "{:.1E},{}\n"), "an exponent .* in only one column"),
        ("g.csv", "source,target\n", "has no edges"),
        ("g.csv", rows(enumerate(range(8)), "{}/{}\n") + "8,9\n" * 20, "line 1: .* set separator"),
        ("g.csv", "", "has no edges"),
        ("g.csv.gz", gzip.compress(b"1,2\n" * 99)[:-9], "cannot be read"),
        ("g.xlsx", "PK", "cannot be read"),
        ("g.mtx", MATRIX.replace("3 2 2.5", "3 x 2.5"), "Line 5"),
        ("g.mtx", MATRIX.replace("4 4 3", "4 4 4"), "Truncated"),
        ("g.mtx", MATRIX.replace("4 4 3", "4 4 4000000000"), "at most 500,000,000"),
        ("g.net", PAJEK + "1 5\n", "line 12: .* from 1 to 4"),
        ("g.gml", GML[:-20], "damaged: .* at \\(3, 1\\)"),
        ("g.graphml", GRAPHML[:-20], "damaged: .* line 3"),
        ("g.gexf", GEXF.replace('target="007"', 'target="7"'), '"7", which is not a node'),
        ("g.npz", "not an archive", "cannot be read"),
    ],
    ids=lambda value: value if str(value).startswith("g.") else "",
)
def test_a_damaged_file_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(GraphError, match=message):
        read(content, name)
