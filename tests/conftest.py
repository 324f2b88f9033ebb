import networkx
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def fig8_graph():
    """The one cubic graph on 10 nodes whose lowest eigenvalue is that of Fig. 8, -2.596."""
    graph = networkx.empty_graph(10)
    edges = "03 04 05 12 15 16 23 28 38 46 47 57 69 79 89"
    graph.add_edges_from((int(i), int(j)) for i, j in edges.split())
    return graph
