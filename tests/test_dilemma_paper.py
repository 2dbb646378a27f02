"""Suzuki and Arai's model, against the means and deviations of a separate implementation over 2,000 trials."""

import pytest
from helpers import assert_reproduces, local

import mas

METRICS = ("all_prefer_cooperation", "all_cooperate", "payoff")
BONUS, SETTING = "agents.learners.shaping.bonus", "agents.learners.shaping.kind"

# The changes to ipd_triangle, then each metric's mean as printed, and its deviation.
TABLE = [
    ({}, ("0.940", 0.06), ("0.872", 0.06), ("2.915", 0.11)),
    ({SETTING: "system_cooperation"}, ("0.457", 0.47), ("0.424", 0.43), ("1.98", 0.90)),
    ({"topology": "pair", BONUS: 0}, ("0.099", 0.13), ("0.095", 0.12), ("1.295", 0.27)),
    ({"topology": "pair", BONUS: 0.4}, ("0.507", 0.33), ("0.483", 0.31), ("2.10", 0.66)),
    ({"topology": "pair", BONUS: 0.7}, ("0.886", 0.13), ("0.843", 0.12), ("2.815", 0.25)),
    ({"topology": "pair"}, ("0.960", 0.02), ("0.913", 0.02), ("2.927", 0.05)),
    ({"topology": "pair", "schedule": "async"}, ("0.960", 0.02), ("0.913", 0.02), ("2.927", 0.05)),
    ({"schedule": "async"}, ("0.673", 0.25), ("0.578", 0.21), ("2.55", 0.42)),
    ({"topology": "ring4"}, ("0.828", 0.24), ("0.749", 0.22), ("2.77", 0.41)),
    ({"topology": "ring4", "schedule": "async"}, ("0.609", 0.30), ("0.498", 0.25), ("2.49", 0.47)),
    ({"topology": "diamond"}, ("0.868", 0.16), ("0.785", 0.15), ("2.85", 0.28)),
    ({"topology": "diamond", "schedule": "async"}, ("0.072", 0.11), ("0.056", 0.08), ("1.44", 0.28)),
    ({"topology": "complete4"}, ("0.863", 0.18), ("0.782", 0.16), ("2.85", 0.30)),
    ({"topology": "complete4", "schedule": "async"}, ("0.048", 0.08), ("0.035", 0.06), ("1.35", 0.23)),
]


@pytest.mark.parametrize("row", TABLE, ids=lambda row: "-".join(map(str, row[0].values())) or "shipped")
def test_the_computed_table_is_reproduced(row):
    changes, *expected = row
    trials = local(mas.load("ipd_triangle", changes)).trials
    for metric, (mean, sd) in zip(METRICS, expected, strict=True):
        last_digit = 10.0 ** -len(mean.partition(".")[2])
        assert_reproduces(trials[metric][trials.included], float(mean), sd, 2000, last_digit)
    if SETTING in changes:
        assert_reproduces(trials.included, 0.77, (0.77 * 0.23) ** 0.5, 2000, last_digit=0.01)
