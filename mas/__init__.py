"""Agents that learn games on networks, as Ray actors with compiled kernels."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that the commands start quickly.
_MODULES = {
    "mas.api": ("resume", "simulate"),
    "mas.errors": ("BadInput", "RunFailed"),
    "mas.interactive": ("start",),
    "mas.results.folder": ("read_results",),
    "mas.results.results": ("Results",),
    "mas.rules.events": ("COOPERATE", "DEFECT", "NONE", "Neighbourhood", "Option", "Outcome", "Seen", "Step"),
    "mas.rules.exploration": ("Exploration",),
    "mas.rules.games": ("GroupGame", "MatrixGame", "Move", "Relabelling", "StateGame"),
    "mas.rules.learners": ("Learner", "ValueLearner"),
    "mas.rules.maths": ("argmax", "exp", "log", "scratch"),
    "mas.rules.metrics": ("Metric",),
    "mas.rules.observations": ("Observation",),
    "mas.rules.parameters": (
        *("AnyRate", "Count", "Decay", "Discount", "Limits", "Linear", "Number", "Positive", "Probability"),
        *("ProbabilityRate", "Rate", "Temperature"),
    ),
    "mas.rules.shaping": ("Shaping",),
    "mas.rules.tables": ("Setting", "Table"),
    "mas.rules.topologies": ("Topology",),
    "mas.scenario.loading": ("load",),
    "mas.scenario.model": ("Evaluate", "Group", "Measure", "Record", "Scenario"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mas' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
