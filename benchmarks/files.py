"""What reading a graph, saving a checkpoint and drawing a report cost, at a usual size and at ten times that."""

import time

import networkx as nx
import pandas as pd

import mas
from benchmarks.runners import product, scratch_path
from mas.report import write_report
from topologies import random_graphs


def _seconds(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def _numbers(edges, path):
    pd.DataFrame(edges).to_csv(path, sep="\t", header=False, index=False)


def _quoted(edges, path):
    ("user " + pd.DataFrame(edges, columns=["source", "target"]).astype(str)).to_csv(path, index=False, quoting=1)


def _matrix_market(edges, path):
    size = edges.max() + 1
    path.write_text(f"%%MatrixMarket matrix coordinate pattern symmetric\n{size} {size} {len(edges)}\n")
    pd.DataFrame(edges[:, ::-1] + 1).to_csv(path, sep=" ", header=False, index=False, mode="a")


def _graphml(edges, path):
    nx.write_graphml(nx.Graph(edges.tolist()), path)


def _loading(write, suffix, edges):
    path = scratch_path(f"graph.{suffix}")
    write(random_graphs.barabasi_albert(edges // 5, 5, 1).edges, path)
    scenario = mas.load("ipd_triangle", {"topology": {"kind": "file", "path": str(path)}})
    return _seconds(scenario.topology.graph, 0)


def _lattice(agents, updates, *flags):
    changes = f"topology.side={round(agents**0.5)}", f"rounds={updates // agents}"
    return product("ipd_lattice", *changes, flags=["--no-report", *flags])


def _checkpoint(agents):
    """With an interval that the run passes just once."""
    interval = 0.55 * _lattice(agents, 10**10).seconds
    return _lattice(agents, 10**10, f"--checkpoint-every={interval}").results.run["seconds"]["checkpoints"]


def _report(agents):
    return _seconds(write_report, _lattice(agents, 2 * 10**9).results)


def files():
    yield "work", "size", "time", "at ten times the size"
    for work, unit, size, measure in (
        ("reading an edge list of numbers", "edges", 10**6, lambda size: _loading(_numbers, "tsv", size)),
        ("reading a CSV file of quoted names", "edges", 10**6, lambda size: _loading(_quoted, "csv", size)),
        ("reading Matrix Market", "edges", 10**6, lambda size: _loading(_matrix_market, "mtx", size)),
        ("reading GraphML", "edges", 30_000, lambda size: _loading(_graphml, "graphml", size)),
        ("a checkpoint of ipd_lattice", "agents", 10**6, _checkpoint),
        ("the report of ipd_lattice", "agents", 10**6, _report),
    ):
        yield work, f"{size:,} {unit}", *(f"{measure(size * times):.2f} s" for times in (1, 10))
