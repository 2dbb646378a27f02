"""Stored results of small scenarios, which any change in behaviour breaks. Only the public interface is used here.

A stored result changes only with a fix that the changelog names. To store some anew, from the folder `tests`:
`python -m playthroughs NAME...`.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import yaml

import mas

FOLDER = Path(__file__).parent
STORED = FOLDER / "results.json"
# The summary follows from the trials, and the last bits of its intervals from the version of SciPy.
FRAMES = ("trials", "series", "agents", "traces", "state_values", "evaluation")

CASES = yaml.safe_load((FOLDER / "cases.yaml").read_text())["cases"]


def scenario(name):
    return mas.load(FOLDER / "defaults.yaml", CASES[name])


def stored():
    return json.loads(STORED.read_text())


def _digest(arrays):
    digest = hashlib.sha256()
    for array in map(np.asarray, arrays):
        if array.dtype.kind in "biuf":
            # One NaN and one zero, whatever their sign.
            digest.update(np.where(np.isnan(array), np.nan, array + 0.0).astype("<f8").tobytes())
        else:
            digest.update(repr(array.tolist()).encode())
    return digest.hexdigest()[:16]


def essence(results, like=None):
    """An exact digest of each table, and the first point's means to read. Columns that `like` lacks are left out."""
    tables = {name: getattr(results, name) for name in (*FRAMES, "tables", "frames")}
    found = {"means": {name: f"{results.summary[name][0]:.12g}" for name in results.metrics if "." not in name}}
    for name, table in tables.items():
        columns = like[name]["columns"].split("|") if like and like[name]["columns"] else list(table)
        found[name] = {"columns": "|".join(columns), "digest": _digest(table[column] for column in columns)}
    return found
