"""Several models of a network under the same two parameters, so that one sweep can cross them with size and degree."""

from typing import Annotated

from mas.rules.generated_graphs import Size
from mas.rules.parameters import Probability, one_of
from mas.rules.topologies import RandomTopology
from topologies import Graph, GraphError, random_graphs, regular

_MODELS = ("ring", "watts_strogatz", "random_regular", "erdos_renyi", "barabasi_albert")


class Comparable(RandomTopology, kind="comparable"):
    """A network of one of five models, given by its size and mean degree."""

    model: Annotated[str, one_of(*_MODELS)]
    """ring, watts_strogatz, random_regular, erdos_renyi or barabasi_albert."""
    n: Size
    degree: Size
    """The mean degree, which is even."""
    p: Probability = 0.1
    """The share of edges that watts_strogatz rewires."""

    def build(self, seed: int) -> Graph:
        n, degree = self.n, self.degree
        if degree % 2 or degree >= n:
            raise GraphError(f"degree must be even and below n ({n:,}), but is {degree:,}")
        match self.model:
            case "ring":
                return regular.ring(n, degree)
            case "watts_strogatz":
                return random_graphs.watts_strogatz(n, degree, self.p, seed)
            case "random_regular":
                return random_graphs.random_regular(n, degree, seed)
            case "erdos_renyi":
                return random_graphs.erdos_renyi(n, degree, seed)
        return random_graphs.barabasi_albert(n, degree // 2, seed)
