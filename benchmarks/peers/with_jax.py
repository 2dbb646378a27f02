"""jit and scan, over a batch of trials in float32, on all cores. The faster of two generators counts."""

from time import perf_counter

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.peers import ALPHA, EPSILON, GAMMA, REWARDS, answer, arcs, read_task

edges, agents, trials, rounds = read_task()
sources, targets = arcs(edges)
degrees = np.bincount(sources)
is_regular = degrees.min() == degrees.max()
(R, S), (T, P) = REWARDS


def count_defectors(defects):
    if is_regular:
        return sum(defects[column].astype(jnp.float32) for column in targets.reshape(agents, -1).T)
    return jax.ops.segment_sum(defects[targets].astype(jnp.float32), sources, agents, indices_are_sorted=True)


@jax.jit
def run(key):
    games = float(degrees[0]) if is_regular else jnp.asarray(degrees[:, None], jnp.float32)

    def one_round(values, key):
        cooperate, defect = values
        bits = jax.random.bits(key, cooperate.shape, jnp.uint32)
        at_random = (bits < np.uint32(EPSILON * 2**32)) | (cooperate == defect)
        defects = jnp.where(at_random, (bits & 1).astype(bool), defect > cooperate)
        defectors = count_defectors(defects)
        reward = jnp.where(defects, T * games + (P - T) * defectors, R * games + (S - R) * defectors)
        target = reward + GAMMA * jnp.maximum(cooperate, defect)
        moved = [value + ALPHA * (target - value) for value in values]
        return (jnp.where(defects, cooperate, moved[0]), jnp.where(defects, moved[1], defect)), None

    start = jnp.zeros((agents, trials), jnp.float32)
    cooperate, defect = jax.lax.scan(one_round, (start, start), jax.random.split(key, rounds))[0]
    return (cooperate >= defect).mean(axis=0)


timings = []
for generator in ("rbg", "threefry2x32"):
    key = jax.random.key(1, impl=generator)
    compiled = run.lower(key).compile()
    began = perf_counter()
    shares = np.asarray(compiled(key))
    timings.append(perf_counter() - began)
answer(min(timings), agents * trials * rounds, shares)
