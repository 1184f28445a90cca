import networkx as nx
import numpy as np
import pytest

import hannan as hn

ROUNDS = 3000
SPACES = {
    "parallel": hn.Paths([("s", "t"), ("s", "t")], "s", "t"),
    "acyclic": hn.Paths(list(nx.grid_2d_graph(3, 3).edges), (0, 0), (2, 2)),
    "two-way": hn.Paths(nx.grid_2d_graph(3, 3), (0, 0), (2, 2)),
}


def against_the_leader(space):
    """Each round charges the route that has been cheapest so far, and nothing else."""
    leader, times = hn.Learner(space, "leader"), np.zeros((ROUNDS, space.dimension))
    for row in times:
        row[[space.index(name) for name in leader.decide().edges]] = 1
        leader.update(row)
    return times


@pytest.fixture(scope="module", params=SPACES)
def duel(request):
    return SPACES[request.param], against_the_leader(SPACES[request.param])


@pytest.mark.parametrize("cost_range", [None, (0, 1)])
@pytest.mark.parametrize(
    "rule",
    ["auto", "ftpl", "lazy-ftpl", "adaptive-ftpl", "hedge", "weighted-majority", "gradient"],
)
def test_mean_regret_is_under_a_bound_that_the_leader_breaks(duel, rule, cost_range):
    space, times = duel
    runs = [hn.replay(times, space, rule, seed, cost_range=cost_range) for seed in range(10)]
    regret, bound = np.mean([(each.regret, each.bound) for each in runs], axis=0)
    leader = hn.replay(times, space, "leader")
    assert regret <= bound < leader.regret <= leader.bound
