from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from helpers import local, triangle
from matplotlib.figure import Figure
from reporting import ALPHA, BONUS, GAMMA, LABELS, four_paths, hostile, hubs, lattice, members, single, soccer

import mas
from mas.report.layout import scene

pytestmark = pytest.mark.filterwarnings("error")


def texts(figure):
    svg = ElementTree.fromstring(figure.rendered("svg"))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def test_a_sweep_has_a_line_for_each_bonus_and_a_panel_for_the_rest():
    results = four_paths()
    figure = results.plot_sweep("payoff")
    assert isinstance(figure, Figure)
    titles = [axes.get_title("left") for axes in figure.axes]
    assert [title.replace("\xa0", " ") for title in titles] == [
        "pair, γ = 0.5",
        "pair, γ = 0.9",
        "triangle, γ = 0.5",
        "triangle, γ = 0.9",
    ]
    trials, axes = results.trials, figure.axes[2]
    own = trials[(trials["topology"] == "triangle") & (trials[GAMMA] == 0.5) & (trials[BONUS] == 1.9)]
    np.testing.assert_allclose(axes.lines[2].get_xydata(), own.groupby(ALPHA)["payoff"].mean().reset_index())
    first = results.summary.iloc[own.loc[own[ALPHA] == 0.1, "point"].iloc[0]]
    band = axes.collections[2].get_paths()[0].vertices
    np.testing.assert_allclose(np.unique(band[band[:, 0] == 0.1, 1]), [first.payoff_low, first.payoff_high])


def test_a_heat_map_puts_each_mean_in_its_cell_whatever_the_order_of_the_values():
    results = local(triangle(sweep={ALPHA: [0.6, 0.1, 0.3], BONUS: [1.9, 0, 1, 0.5]}))
    axes = results.plot_heatmap("payoff", x="alpha").axes[0]
    np.testing.assert_allclose(axes.images[0].get_array(), results.trials.pivot_table("payoff", BONUS, ALPHA))
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0.1", "0.3", "0.6"]


def test_a_sweep_over_the_bonus_marks_moriyamas_bound():
    lines = local(triangle(sweep={BONUS: [0, 1, 1.9]})).plot_sweep().axes[0].lines
    assert lines[-1].get_xdata() == pytest.approx([1 / 3, 1 / 3])


def test_the_spread_counts_every_trial_once():
    counts, edges, _ = single().plot_spread("payoff").axes[0].patches[0].get_data()
    assert counts.sum() == 30
    assert (edges[0], edges[-1]) == (single().trials["payoff"].min(), single().trials["payoff"].max())


def test_traces_show_the_trial_asked_for_and_mark_its_rounds_of_full_cooperation():
    traces = single().traces.query("trial == 2")
    strip, _, second, _ = single().plot_traces(trial=2).axes
    np.testing.assert_array_equal(second.lines[1].get_ydata(), traces.query("agent == 1")["q_D"])
    together = (traces.pivot(index="round", columns="agent", values="action") == "C").all(axis=1)
    np.testing.assert_array_equal(strip.images[0].get_array()[0] > 0, together)


def test_a_sweep_over_topologies_draws_its_graphs():
    results = local(triangle(rounds=2, sweep={"topology": ["pair", "triangle", "ring4", "diamond", "complete4"]}))
    assert [len(axes.collections[0].get_segments()) for axes in results.plot_graphs().axes] == [1, 3, 4, 5, 6]


def test_behaviour_by_degree_averages_the_agents_of_each_degree():
    line = hubs().plot_degrees("payoff").axes[0].lines[0]
    assert line.get_xydata()[0] == pytest.approx([2, hubs().agents.query("degree == 2")["payoff"].mean()])


def test_a_lattice_is_drawn_row_by_row():
    blue = lattice().plot_network().axes[0].images[0].get_array()[..., 0] == 0
    np.testing.assert_array_equal(blue.ravel(), lattice().frames["actions"][0] == 0)


def test_a_sweep_on_lattices_shows_each_points_own_agents():
    grids = {"topology": {"kind": "lattice", "side": 3}, "sweep": {"topology.side": [12, 5]}}
    results = local(triangle(trials=2, record={"trials": 2}, **grids))
    expected = results.agents.query("point == 1 and trial == 0")["cooperation"].to_numpy().reshape(5, 5)
    np.testing.assert_array_equal(results.plot_lattices().axes[1].images[0].get_array(), expected)


def test_the_policy_map_shows_the_move_of_each_state():
    # C on (2, 3) with the ball and P on (1, 2) is state 400 + 20·11 + 17. Only there does C move, and it goes up.
    play = np.tile([0.0, 0, 0, 0, 1], (800, 1))
    play[637] = [1, 0, 0, 0, 0]
    results = replace(soccer(), tables=soccer().tables | {"0/0/0/play": play})
    arrows = next(drawn for drawn in results.plot_policy().axes[0].collections if hasattr(drawn, "U"))
    assert (arrows.X.tolist(), arrows.Y.tolist(), arrows.U.tolist()) == ([2], [3], [0])
    assert arrows.V[0] < 0


def test_the_learning_curve_ends_at_the_summary():
    won = soccer().plot().axes[0].lines[0]
    assert won.get_xydata()[-1] == pytest.approx([20_000, soccer().summary["eval_win"][0]])


def test_recovery_counts_steps_from_the_change():
    evaluate = {"games": 10, "best_reply": False, "recovery": {"after": 100}}
    results = local(mas.load("soccer", {"rounds": 130, "trials": 2, "evaluate": evaluate}))
    assert results.plot_learning().axes[0].lines[0].get_xdata().max() == 99
    won = results.plot_recovery().axes[0].lines[0].get_xydata()
    assert won[0] == pytest.approx([0, results.evaluation.query("round == 100")["eval_win"].mean()])
    assert won[-1, 0] == 30


def test_labels_are_drawn_as_typed():
    assert {"$5 or $6", "_=1+1", "$why^{$ <i>"} <= set(texts(hostile().plot_series()))
    assert {f"agent {label}" for label in LABELS} <= {
        text.partition(" (")[0] for text in texts(hostile().plot_traces())
    }
    assert "$x^{$: payoff" in texts(hostile().plot_series(point=0))


def test_a_users_own_style_neither_reaches_a_figure_nor_is_changed():
    def drawn():
        figure = single().plot()
        figure.settle()
        return figure.rendered("svg")

    expected = drawn()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert drawn() == expected
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: single().plot_series("payof"), 'did you mean "payoff"'),
        (lambda: single().plot_sweep(), "no sweep"),
        (lambda: single().plot_traces(trial=9), "trial 9 was not recorded"),
        (lambda: single().plot_spread(point=1), "from 0 to 0, but is 1"),
        (lambda: single().plot_policy(), "soccer"),
        (lambda: four_paths().plot_sweep(x="alfa"), 'did you mean "alpha"'),
        (lambda: soccer().plot_policy(opponent=(5, 0)), r"to \(4, 3\)"),
        (lambda: single().write_report(), "no folder"),
    ],
)
def test_asking_for_what_is_not_there_says_so(call, message):
    with pytest.raises(mas.BadInput, match=message):
        call()


def test_components_lie_apart():
    order = members().agents["label"].str.extract(r"(\d+)")[0].astype(int).argsort()
    for first, second in combinations(np.split(scene(members()).positions[order], [34, 43, 48]), 2):
        direction = second.mean(axis=0) - first.mean(axis=0)
        assert (first @ direction).max() < (second @ direction).min()


def test_an_action_has_one_colour_in_every_picture():
    keys = (figure.legends[0].legend_handles for figure in (hubs().plot_traces(), hubs().plot_network()))
    traces, network = ([patch.get_facecolor() for patch in key] for key in keys)
    np.testing.assert_allclose(traces, network)


def test_a_colour_bar_does_not_round_a_discount_to_one():
    gammas = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.999, 0.9999]
    bar = local(triangle(rounds=2, sweep={GAMMA: gammas})).plot_series().axes[-1]
    assert sorted(float(label.get_text()) for label in bar.get_yticklabels()) == gammas


def test_trials_that_are_all_0_are_one_thin_bar_at_0():
    axes = replace(single(), trials=single().trials.assign(cooperation=0.0)).plot_spread().axes[0]
    counts, edges, _ = axes.patches[0].get_data()
    assert (counts[0], *edges[:2], edges[-1]) == pytest.approx((30, -0.01, 0.01, 1.01))
