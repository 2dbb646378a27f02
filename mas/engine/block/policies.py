"""The probability of each action in each state, as the cells of a block would choose now."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mas.compiler import compile_kernel
from mas.compiler.references import cached_for_a_run
from mas.engine.memory import BlockMemory, Floats, GroupMemory, extended
from mas.engine.plan.spec import GroupSpec, KernelSpec
from mas.engine.schedules.phases import EachCell
from mas.engine.steps.cells import Cell, CellStep
from mas.engine.steps.choosing import make_weigher
from mas.engine.steps.rates import set_rates
from mas.rules.maths import scratch


@dataclass
class _PolicyMemory(BlockMemory):
    explores: int
    policies: Floats


def _make_policy_step(spec: GroupSpec) -> CellStep:
    actions, states, weigh = spec.actions, spec.states, make_weigher(spec)

    def write_policy(block: _PolicyMemory, group: GroupMemory, cell: Cell) -> None:
        weights = scratch(1, actions)[0]
        for state in range(states):
            weigh(group, cell, state, block.explores != 0, weights)
            total = sum(weights)
            for action in range(actions):
                block.policies[(cell.number * states + state) * actions + action] = weights[action] / total

    return write_policy


@cached_for_a_run(64)
def compile_policies(spec: KernelSpec) -> Callable[[Any], Callable[..., None]]:
    each_cell = EachCell(_make_policy_step)(spec)

    def write_policies(block: _PolicyMemory, round_: int, _: int, __: int) -> None:
        set_rates(block, range(block.lanes), round_)
        each_cell(block, range(block.lanes), round_)

    return compile_kernel(write_policies, _PolicyMemory)


def policies_of(spec: KernelSpec, block: BlockMemory, round_: int, explores: bool) -> np.ndarray:
    """For a state game, as [slot, lane, state, action]."""
    policies = np.zeros((block.slots, block.lanes, block.transitions.states, spec.actions))
    compile_policies(spec)(extended(_PolicyMemory, block, explores=explores, policies=policies))(round_, 0, 0)
    return policies
