"""The names of a study's metrics, before it runs."""

import numpy as np

from mas.engine.counters import Counters
from mas.engine.study import Study
from mas.errors import BadInput, suggestion
from mas.results.metrics import Gauge, Metrics, evaluation_metrics
from mas.scenario.messages import located


def check_headline(study: Study) -> None:
    headline = study.scenario.measure.headline
    names: Metrics = {}
    for family in study.families if headline else ():
        batch, seating = study.batch(study.row_starts[family.points[:1]])
        names |= Gauge(family.scenario, batch, seating).read(np.ones((Counters.of(batch).rows, 1), int), 1)
        names |= evaluation_metrics(np.ones(3)) if batch.evaluate else {}
        if headline in names:
            return
    if headline:
        with located(study.scenario._source):
            problem = f'is "{headline}", which this scenario does not measure; {suggestion(headline, names)}'
            raise BadInput(problem, ["measure", "headline"])
