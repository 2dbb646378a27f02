"""How results draw themselves. Matplotlib is loaded only when one of these is called."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Plotting:
    """`metric` defaults to the headline. `point` is a row of `summary`, and `trial` one that was recorded."""

    def _draw(self, picture: str, **options: Any) -> "Figure":
        raise NotImplementedError

    def plot(self) -> "Figure":
        """The picture that the report leads with."""
        return self._draw("lead")

    def plot_series(self, metric: str | None = None, point: int | None = None) -> "Figure":
        """Metrics over time."""
        return self._draw("series", metric=metric, point=point)

    def plot_spread(self, metric: str | None = None, point: int | None = None) -> "Figure":
        """How the trials differ."""
        return self._draw("spread", metric=metric, point=point)

    def plot_sweep(self, metric: str | None = None, x: str | None = None) -> "Figure":
        """A metric against the swept path `x`, with lines and panels for the others."""
        return self._draw("sweep", metric=metric, x=x)

    def plot_heatmap(self, metric: str | None = None, x: str | None = None, y: str | None = None) -> "Figure":
        """A metric over two swept paths, with panels for the others."""
        return self._draw("heatmap", metric=metric, x=x, y=y)

    def plot_traces(self, point: int | None = None, trial: int | None = None) -> "Figure":
        """Agents' Q-values or actions through one trial."""
        return self._draw("traces", point=point, trial=trial)

    def plot_network(self) -> "Figure":
        """The agents of the first point's first recorded trial, coloured by what they do."""
        return self._draw("network")

    def plot_graphs(self) -> "Figure":
        """The graphs of a sweep over small topologies."""
        return self._draw("graphs")

    def plot_lattices(self) -> "Figure":
        """Where agents cooperate, at each point of a sweep on a lattice."""
        return self._draw("lattices")

    def plot_degrees(self, metric: str | None = None) -> "Figure":
        """A column of `agents` against the number of neighbours."""
        return self._draw("degrees", metric=metric)

    def plot_outcomes(self, point: int | None = None) -> "Figure":
        """How often a pair played each combination of actions."""
        return self._draw("outcomes", point=point)

    def plot_values(self, point: int | None = None, trial: int | None = None) -> "Figure":
        """What learners with several states ended up preferring in each."""
        return self._draw("values", point=point, trial=trial)

    def plot_learning(self, metric: str | None = None) -> "Figure":
        """A state game's evaluations against the steps of training."""
        return self._draw("learning", metric=metric)

    def plot_recovery(self, metric: str | None = None) -> "Figure":
        """The evaluations against the steps since `evaluate.recovery.after`."""
        return self._draw("recovery", metric=metric)

    def plot_policy(
        self, point: int | None = None, trial: int | None = None, opponent: tuple[int, int] | None = None
    ) -> "Figure":
        """Soccer: where node 0 moves from each square, with node 1 on the square `opponent`."""
        return self._draw("policy", point=point, trial=trial, opponent=opponent)
