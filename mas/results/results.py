"""What a run gives back."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@dataclass(eq=False, repr=False)
class Results:
    run: dict[str, Any]
    """The contents of run.json."""
    scenario: str
    """The text of scenario.yaml."""
    summary: pd.DataFrame
    trials: pd.DataFrame
    series: pd.DataFrame
    agents: pd.DataFrame
    traces: pd.DataFrame
    state_values: pd.DataFrame
    """The final Q-values of learners with several states."""
    evaluation: pd.DataFrame
    """A state game's learning curve: a row for each point, trial and evaluation."""
    tables: dict[str, np.ndarray]
    """On a pair, each recorded agent's tables, as `point/trial/agent/name`."""
    frames: dict[str, np.ndarray]
    """`actions[frame, agent]` at the `rounds` of one `trial` of the first point."""
    folder: Path | None = None

    @property
    def metrics(self) -> list[str]:
        return self.run["metrics"]

    @property
    def swept(self) -> list[str]:
        return self.run["swept"]

    @property
    def short_names(self) -> dict[str, str]:
        """Each swept path by its shortest ending that says what it is and that no other shares."""

        def shorten(path: str) -> str:
            parts = path.split(".")
            endings = (".".join(parts[start:]) for start in reversed(range(len(parts))))
            others = [f".{other}" for other in self.swept if other != path]
            telling = (end for end in endings if end != "kind" and not any(name.endswith(f".{end}") for name in others))
            return next(telling, path).removesuffix(".kind")

        return {path: shorten(path) for path in self.swept}

    @property
    def headline(self) -> str:
        return self.run.get("headline") or self.metrics[0]

    @cached_property
    def q(self) -> pd.DataFrame:
        """The final Q-values: a row for each recorded agent and state, and a column for each action."""
        values = [column for column in self.agents if column.startswith("q_")]
        if not values:
            return self.state_values
        keys = ["point", "trial", "agent", "label"]
        stateless = self.agents.dropna(subset=values, how="all").assign(state="any")[[*keys, "state", *values]]
        return pd.concat([stateless, self.state_values]).sort_values(keys[:3], kind="stable", ignore_index=True)

    def __repr__(self) -> str:
        columns = [*self.swept, "trials", self.headline, f"{self.headline}_ci95"]
        return f"Results of {self.run['name']}\n{self.summary[columns]}"
