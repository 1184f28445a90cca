import numpy as np

from hannan.rules import LazyFtpl
from tests.rules.playing import UNIT, assert_frequencies, by_replay, by_steps


def test_each_pick_is_distributed_as_under_uniform_noise(play):
    picks = [play([[1, 0], [1, 1]], LazyFtpl(epsilon=0.25), seed).next for seed in range(1500)]
    assert_frequencies(picks, (9 / 32, 23 / 32))


def test_switches_are_rare_where_the_leader_changes_every_round():
    costs = np.resize([[1.0, 0.0], [0.0, 1.0]], (400, 2))
    switches = [by_replay(costs, LazyFtpl(epsilon=0.05), seed).switches for seed in range(200)]
    assert 0 < np.mean(switches) <= 0.05 * costs.sum()
    # The grid moves once for each 20 that an option is charged, whatever the draw.
    assert max(switches) <= 20


def test_with_no_horizon_the_grid_is_redrawn_only_after_a_power_of_two():
    runs = (
        by_steps(np.zeros((70, 5)), "lazy-ftpl", seed, horizon=None, cost_range=UNIT)
        for seed in range(10)
    )
    changes = {int(t) + 1 for run in runs for t in np.flatnonzero(np.diff(run.decisions))}
    assert changes == {1, 2, 4, 8, 16, 32, 64}
