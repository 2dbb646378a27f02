"""Which point and trial a picture of only one should show."""

import pandas as pd

from mas.errors import BadInput
from mas.report.style import NothingToDraw
from mas.results.results import Results


def checked_point(results: Results, point: int) -> int:
    if point not in range(len(results.summary)):
        raise BadInput(f"point must be a row of the summary, from 0 to {len(results.summary) - 1}, but is {point}")
    return point


def best_point(results: Results, point: int | None = None) -> int:
    """The one asked for, or else where the headline is highest."""
    if point is not None:
        return checked_point(results, point)
    return int(results.summary[results.headline].fillna(float("-inf")).idxmax())


def recorded(results: Results, table: pd.DataFrame, point: int | None = None) -> pd.DataFrame:
    """The rows of `trials` that `table` has something on."""
    if table.empty:
        raise NothingToDraw("nothing of this kind was recorded; see `record` in the scenario")
    keys = table[["point", "trial"]].drop_duplicates()
    rows = results.trials[results.trials["trial"].isin(keys["trial"])].merge(keys.astype(int))
    return rows if point is None else rows[rows["point"] == checked_point(results, point)]


def one_trial(
    results: Results, table: pd.DataFrame, point: int | None, trial: int | None, lowest: bool = False
) -> pd.Series:
    """Unless told: the recorded trial with the highest headline at the point with the highest mean, or the lowest."""
    rows, sign = recorded(results, table, point), 1 if lowest else -1
    if trial is not None:
        rows = rows[rows["trial"] == trial]
    if rows.empty:
        raise BadInput(f"{'that point' if trial is None else f'trial {trial}'} was not recorded; see `record`")
    order = pd.DataFrame(
        {
            "mean": sign * results.summary[results.headline].to_numpy()[rows["point"]],
            "point": rows["point"],
            "left_out": ~rows["included"],
            "own": sign * rows[results.headline],
        }
    )
    return rows.loc[order.sort_values(list(order), kind="stable").index[0]]


def rows_of(table: pd.DataFrame, trial: pd.Series) -> pd.DataFrame:
    return table[(table["point"] == trial["point"]) & (table["trial"] == trial["trial"])]
