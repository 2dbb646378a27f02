"""Random graphs, and the ways in which the usual programs write them."""

import json
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse


def random_graph(seed, has_names=False):
    """Connected, with whole weights from 1 to 9."""
    random = np.random.default_rng(seed)
    n = int(random.integers(6, 40))
    graph = (
        nx.barabasi_albert_graph(n, 2, seed),
        nx.connected_watts_strogatz_graph(n, 4, 0.3, seed=seed),
        nx.random_labeled_tree(n, seed=seed),
    )[seed % 3]
    nx.set_edge_attributes(graph, {edge: int(random.integers(1, 10)) for edge in graph.edges}, "weight")
    if has_names:
        names = set()
        while len(names) < n:
            names.add("".join(random.choice(list("bcdklmprt"), 6)).title())
        return nx.relabel_nodes(graph, dict(enumerate(random.permutation(sorted(names)).tolist())))
    return graph


def edges(graph, *names):
    return pd.DataFrame(list(graph.edges), columns=names or None)


def contacts(graph, times):
    """Each edge is met a few times, in a random order."""
    met = edges(graph, "i", "j").sample(frac=1, random_state=0)
    met = pd.concat([met, met.sample(2 * len(met), replace=True, random_state=1)], ignore_index=True)
    met.insert(0, "t", times(np.arange(len(met)) // 3))
    return met


def dates(steps):
    return pd.Timestamp("2020-01-01") + pd.to_timedelta(steps, "h")


def all_pairs(graph, name):
    return nx.to_pandas_adjacency(graph, weight=None, dtype=int).stack().rename_axis(["a", "b"]).reset_index(name=name)


def nominations(graph):
    table = pd.DataFrame([dict(enumerate([node, *graph[node]])) for node in graph])
    return table.set_axis(["ego", *(f"friend{number}" for number in range(1, table.shape[1]))], axis=1)


def lines(path, *parts):
    path.write_text("".join(f"{line}\n" for part in parts for line in part))


def words(rows):
    return (" ".join(map(str, row)) for row in rows)


def dl(form, rows):
    def write(graph, path):
        lines(
            path,
            [f"dl n={len(graph)}", f"format = {form}", "labels:", ",".join(map(str, graph))],
            ["data:"],
            words(rows(graph)),
        )

    return write


def numbered(graph):
    return nx.convert_node_labels_to_integers(graph, 1)


def zipped(graph, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("net/README.txt", "A network.")
        archive.writestr("__MACOSX/net/._net.gml", "\0")
        archive.writestr("net/net.gml", "\n".join(nx.generate_gml(graph)))


def csv(table, **keys):
    return lambda graph, path: table(graph).to_csv(path, **keys)


def as_json(data):
    return lambda graph, path: path.write_text(json.dumps(data(graph)))


BARE = {"header": False, "index": False}

READ = {
    "edgelist.txt": nx.write_edgelist,
    "weighted.txt": nx.write_weighted_edgelist,
    "neighbours.txt": nx.write_adjlist,
    "networkx.gml": nx.write_gml,
    "networkx.graphml": nx.write_graphml,
    "networkx.gexf": nx.write_gexf,
    "networkx.net": nx.write_pajek,
    "node_link.json": as_json(nx.node_link_data),
    "adjacency.json": as_json(nx.adjacency_data),
    "cytoscape.json": as_json(nx.cytoscape_data),
    "edges.csv": csv(nx.to_pandas_edgelist),
    "edges_without_index.csv": csv(nx.to_pandas_edgelist, index=False),
    "edges.xlsx": lambda graph, path: nx.to_pandas_edgelist(graph).to_excel(path),
    "edges.parquet": lambda graph, path: nx.to_pandas_edgelist(graph).to_parquet(path),
    "unnamed_edges.csv": csv(edges),
    "unnamed_edges.parquet": lambda graph, path: edges(graph).to_parquet(path),
    "matrix.csv": csv(nx.to_pandas_adjacency),
    "matrix_with_header.csv": csv(nx.to_pandas_adjacency, index=False),
    "matrix_with_rows.csv": csv(nx.to_pandas_adjacency, header=False),
    "matrix_as_in_r.txt": csv(nx.to_pandas_adjacency, sep=" ", index_label=False),
    "matrix_with_blanks.csv": csv(lambda graph: nx.to_pandas_adjacency(graph, nonedge=np.nan)),
    "matrix_of_truths.csv": csv(lambda graph: nx.to_pandas_adjacency(graph) > 0),
    "matrix_in_another_order.csv": csv(lambda graph: nx.to_pandas_adjacency(graph).iloc[::-1]),
    "matrix.xlsx": lambda graph, path: nx.to_pandas_adjacency(graph).to_excel(path, startrow=1, startcol=1),
    "matrix.parquet": lambda graph, path: nx.to_pandas_adjacency(graph).to_parquet(path),
    "contacts.csv": csv(lambda graph: contacts(graph, lambda steps: 20 * steps), index=False),
    "dated_contacts.csv": csv(lambda graph: contacts(graph, dates), index=False),
    "nominations.csv": csv(nominations, index=False),
    "graph.sif": lambda graph, path: lines(path, (f"{a}\tpp\t{b}" for a, b in graph.edges)),
    "matrix.dl": dl("fullmatrix", lambda graph: nx.to_numpy_array(graph, dtype=int)),
    "half.dl": dl("lowerhalf", lambda graph: (row[: n + 1] for n, row in enumerate(nx.to_numpy_array(graph)))),
    "edges.dl": dl("edgelist1", lambda graph: numbered(graph).edges),
    "neighbours.dl": dl("nodelist1", lambda graph: ([node, *others] for node, others in numbered(graph).adj.items())),
    "graph.zip": zipped,
}
"""These need no key."""

READ_BY_NUMBER = {
    "numpy.txt": lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph)),
    "numpy.csv": lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph, weight=None), "%d", ","),
    "triangle.csv": lambda graph, path: np.savetxt(path, np.triu(nx.to_numpy_array(graph)), "%d", ","),
    "numpy.npy": lambda graph, path: np.save(path, nx.to_numpy_array(graph)),
    "scipy.npz": lambda graph, path: scipy.sparse.save_npz(path, nx.to_scipy_sparse_array(graph)),
    "scipy.mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_scipy_sparse_array(graph)),
    "dense.mtx": lambda graph, path: scipy.io.mmwrite(path, nx.to_numpy_array(graph)),
    "dimacs.col": lambda graph, path: lines(
        path, ["c A graph", f"p edge {len(graph)} {graph.size()}"], (f"e {a} {b}" for a, b in numbered(graph).edges)
    ),
}
"""These have no labels, and keep the nodes' order."""

READ_OR_REFUSED = {
    "numbered_rows.csv": csv(edges, header=False),
    "contacts.dat": csv(lambda graph: contacts(graph, lambda steps: 140 + 20 * steps), sep="\t", **BARE),
    "contacts_from_zero.dat": csv(lambda graph: contacts(graph, lambda steps: 20 * steps), sep="\t", **BARE),
    "contacts_with_classes.dat": csv(
        lambda graph: contacts(graph, lambda steps: 140 + 20 * steps).assign(a="MED", b="NUR"), **BARE
    ),
    "dated_contacts.txt": csv(lambda graph: contacts(graph, dates), sep=" ", date_format="%FT%T", **BARE),
    "timed_contacts.txt": csv(lambda graph: contacts(graph, lambda steps: steps / 8), sep=" ", **BARE),
    "constant_in_front.txt": csv(lambda graph: edges(graph).assign(e="e")[["e", 0, 1]], sep=" ", **BARE),
    "constant_between.txt": csv(lambda graph: edges(graph).assign(r="pp")[[0, "r", 1]], sep=" ", **BARE),
    "layer_in_front.txt": csv(lambda graph: edges(graph).assign(layer=1, w=1)[["layer", 0, 1, "w"]], sep=" ", **BARE),
    "plain_neighbours.txt": lambda graph, path: lines(path, words([node, *graph[node]] for node in graph)),
    "later_neighbours.txt": lambda graph, path: lines(path, nx.generate_adjlist(graph)),
    "bare_nominations.csv": csv(nominations, **BARE),
    "all_pairs.csv": csv(lambda graph: all_pairs(graph, "friends"), index=False),
    "bare_pairs.txt": csv(lambda graph: all_pairs(graph, "friends"), sep=" ", **BARE),
}
"""The first hint of a refusal gives the graph."""
