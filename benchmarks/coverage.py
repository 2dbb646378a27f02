"""How often the 95% intervals hold the true mean.

A large pool of trials stands for the truth. Runs of each size are drawn from it with replacement, and their intervals
are worked out as the summary's are.
"""

from dataclasses import replace
from itertools import product

import numpy as np

import mas
from mas.results.intervals import estimates, half_width
from mas.results.metric_kinds import counts_actions, is_share, split_group
from mas.results.summary import scale_of

SIZES = (10, 20, 50, 100, 200, 500)
RUNS = 4000
PAPER_GRAPHS = ("pair", "triangle", "ring4", "diamond", "complete4")
SHAPING = "agents.learners.shaping"
ROUNDING = 1e-12


def covered(pool, point, metric, trials, runs=RUNS):
    """The shares of runs whose interval, and whose Student's interval, hold the pool's mean; and the widths' ratio."""
    group, name = split_group(metric)
    columns = list({metric, f"{group}.cooperation" if group else "cooperation"})
    kept = pool.trials.loc[(pool.trials["point"] == point) & pool.trials["included"], columns]
    sample = _as_runs(kept, np.random.default_rng([point, trials]).integers(len(kept), size=(runs, trials)))
    # A trial's own course over time is not kept, so each run gets the pool's. A share needs none.
    course = pool.series.loc[(pool.series["point"] == point) & (not is_share(metric)), columns]
    series = _as_runs(course, np.tile(np.arange(len(course)), (runs, 1)))
    scale = scale_of(metric, pool.facts.iloc[[point] * runs], sample, series)
    table, truth = estimates(sample[metric], sample["point"], scale, name != "payoff"), kept[metric].mean()
    margin = half_width(table["sd"], trials)
    return (
        ((table["low"] - ROUNDING <= truth) & (truth <= table["high"] + ROUNDING)).mean(),
        (abs(table["mean"] - truth) <= margin + ROUNDING).mean(),
        (table["high"] - table["low"]).mean() / max(2 * margin.mean(), ROUNDING),
    )


def _as_runs(table, rows):
    """`rows` is [run, row], and each run becomes a point."""
    return table.iloc[rows.ravel()].reset_index(drop=True).assign(point=np.repeat(np.arange(len(rows)), rows.shape[1]))


def without_payoff_limits(pool):
    """So that `payoff` is treated as a plug-in's metric is."""
    return replace(pool, run=pool.run | {"points": {"agents": pool.run["agents"]}})


def _row(name, pools, metrics=None):
    """Each cell is the worst over all points and metrics: ours, and in brackets Student's."""
    metrics = metrics or [metric for metric in pools[0].metrics if not counts_actions(metric)]
    cases = [(pool, *case) for pool in pools for case in product(pool.summary.index, metrics)]
    worst = [np.min([covered(*case, trials)[:2] for case in cases], axis=0) for trials in SIZES]
    width = covered(pools[-1], pools[-1].summary.index[-1], metrics[0], SIZES[-1])[2]
    return name, *(f"{ours:.1%} ({students:.0%})" for ours, students in worst), f"{width:.2f}"


def _pool(name, overrides):
    return mas.simulate(mas.load(name, overrides | {"record.trials": 0}), placement="local")


def coverage():
    yield "scenario", *(f"{trials} trials" for trials in SIZES), f"width at {SIZES[-1]}, over Student's"
    cases = {"setting 1": {f"{SHAPING}.kind": "system_cooperation"}}
    for schedule, bonus in product(("async", "sync"), (0, 0.4, 1, 1.9)):
        cases[f"{schedule}, bonus {bonus}"] = {"schedule": schedule, f"{SHAPING}.bonus": bonus}
    sweep, pools = {"case": {"cases": cases}}, []
    for graph in PAPER_GRAPHS:
        pools.append(_pool("ipd_triangle", {"topology": graph, "trials": 4000, "sweep": sweep}))
        yield _row(graph, pools[-1:])
    yield _row("all five: `payoff` with its limits unknown", list(map(without_payoff_limits, pools)), ["payoff"])
    yield _row("ring of 30", [_pool("ipd_triangle", {"topology": {"kind": "ring", "n": 30}, "trials": 2000})])
    groups = {
        "defectors": {"share": 0.2, "learner": {"kind": "always", "action": "D"}},
        "learners": mas.load("ipd_triangle").agents["learners"],
    }
    hubs = {"topology": {"kind": "barabasi_albert", "n": 100, "m": 2}, "agents": groups, "measure": {"last": 0.25}}
    yield _row("20% defectors on a scale-free graph of 100", [_pool("ipd_triangle", hubs | {"trials": 1000})])
    for side in (10, 32):
        lattice = {"topology.side": side, "game.T": 1.4, "rounds": 200, "trials": 1000}
        yield _row(f"Fermi on a {side} × {side} lattice", [_pool("fermi_lattice", lattice)])
