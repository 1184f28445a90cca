from collections import deque

import numpy as np
import pytest

import hannan as hn
from tests.structures.listing import Cheapest, all_subsets
from tests.suite.examples import EXAMPLES, pairs

SWITCHES = hn.Custom(6, lambda weights: weights < 0)
EDGES = [("s", "a"), ("a", "t"), ("s", "b"), ("b", "t"), ("a", "b"), ("b", "a")]


def replay(table, space=None, seed=0, **terms):
    return hn.replay(table, space, seed=seed, feedback="chosen", **terms)


def learner(space=None, seed=0, **terms):
    return hn.Learner(space or hn.Experts(3), seed=seed, feedback="chosen", **terms)


def play(learner, cost, rounds):
    picks = []
    for _ in range(rounds):
        picks.append(learner.decide())
        learner.update(cost(picks[-1]))
    return picks


@pairs([hn.rules.Auto], [each for each in EXAMPLES if not each.keyed], "chosen")
@pytest.mark.parametrize("scale", [1e-9, 1e9, 1e200])
def test_it_decides_alike_in_any_unit(rule, example, scale):
    for seed in range(5):
        matrix = example.random(500, seed)
        plain, scaled = (replay(each, example.space, seed) for each in (matrix, matrix * scale))
        assert example.decisions(plain) == example.decisions(scaled)


@pytest.mark.parametrize(
    "space",
    [
        hn.Experts(6),
        hn.TopK(6, 2),
        hn.Custom(6, Cheapest(all_subsets(6, 2))),
        SWITCHES,
    ],
    ids=["options", "top", "pairs", "switches"],
)
@pytest.mark.parametrize("shift", [-100, 0, 100])
@pytest.mark.parametrize("maximize", [False, True])
def test_it_learns_costs_and_rewards_of_any_sign(space, shift, maximize):
    table = np.random.default_rng(0).normal([1, -3, 3, -1, 5, -5], 1, (2000, 6)) + shift
    result = replay(table, space, maximize=maximize)
    # Where an action may hold any number of coordinates, each try of a bad one costs the shift.
    tries = 0.02 * abs(shift) * (space is SWITCHES)
    assert result.average_regret < 0.25 + tries
    assert result.bound is None


def test_alternating_costs_and_long_regimes_do_not_fool_it():
    rounds = np.arange(6000)
    assert replay(np.eye(2)[rounds % 2]).total_cost < 1000
    assert replay(1 - np.eye(3)[rounds // 1000 % 3]).total_cost < 1000


@pytest.mark.parametrize("count", [2, 10])
def test_it_beats_uniform_choice_when_the_last_choice_is_charged(count):
    player, last, total = learner(hn.Experts(count)), None, 0
    for _ in range(3000):
        pick = player.decide()
        player.update(float(pick == last))
        total, last = total + (pick == last), pick
    assert total < 3000 / count


def test_rare_spikes_count_in_full():
    rng = np.random.default_rng(0)
    table = rng.lognormal(0, 0.3, (5000, 2)) * [20, 40]
    table[:, 0] += 1000 * (rng.random(5000) < 0.1)
    assert np.mean(list(replay(table).decisions)) > 0.85


@pytest.mark.parametrize("reading", [0.0, 5.0, -5.0])
@pytest.mark.parametrize("maximize", [False, True])
def test_a_failure_is_worse_than_readings_that_are_all_equal(reading, maximize):
    for seed in range(5):
        picks = play(learner(seed=seed, maximize=maximize), lambda i: reading if i else None, 500)
        assert picks.count(0) < 15


def test_a_host_that_fails_now_and_then_is_avoided():
    rng = np.random.default_rng(0)
    picks = play(learner(), lambda i: None if i == 0 and rng.random() < 0.2 else 5.0, 2000)
    assert picks.count(0) < 200


def test_a_failed_route_is_avoided_before_any_reading():
    for seed in range(5):
        player = learner(hn.Paths(EDGES, "s", "t"), seed)
        picks = play(player, lambda r: None if "a" in r.nodes else [7.0] * len(r.edges), 500)
        assert sum("a" in route.nodes for route in picks) < 25


@pytest.mark.parametrize("trouble", [None, 500.0])
def test_a_host_that_recovers_is_found_again(trouble):
    player, costs = learner(), [10.0, 20.0, 30.0]
    assert play(player, costs.__getitem__, 300)[-100:].count(0) > 95
    assert play(player, [trouble, 20.0, 30.0].__getitem__, 1000).count(0) < 30
    assert play(player, costs.__getitem__, 1500)[-300:].count(0) > 270


@pytest.mark.parametrize("rule", ["auto", "exp3", "tsallis"])
@pytest.mark.parametrize("in_flight", [0, 10])
@pytest.mark.parametrize("healthy_for", [0, 300])
def test_a_silent_host_is_left_long_before_its_tickets_expire(rule, in_flight, healthy_for):
    player, waiting, picks = learner(rule=rule), deque(), []
    for number in range(healthy_for + 900):
        ticket = player.ask()
        picks.append(ticket.action)
        if ticket.action or number < healthy_for:
            waiting.append(ticket)
        if len(waiting) > in_flight:
            ticket = waiting.popleft()
            player.tell(ticket, [0.1, 0.2, 0.3][ticket.action])
    assert picks[-500:].count(0) < 25


def test_tickets_lost_in_an_outage_do_not_count_against_a_recovered_host():
    player, picks = learner(), []
    for number in range(4000):
        ticket = player.ask()
        picks.append(ticket.action)
        if ticket.action or not 200 < number < 1000:
            player.tell(ticket, 10.0 + 10 * ticket.action)
    assert player.open_tickets
    assert picks[-1000:].count(0) > 950


def test_an_option_that_joins_is_tried():
    player = learner(hn.Experts(list("abcdefgh")))
    play(player, lambda _: 5.0, 200)
    player.add("new")
    assert play(player, lambda name: 1.0 if name == "new" else 5.0, 100).count("new") > 90


def test_it_pays_far_less_than_uniform_choice_from_every_real_host(data):
    times = np.genfromtxt(data / "routes/seattle/times.csv", delimiter=",", skip_header=1)[:, 1:]
    for table in np.split(times, 32, axis=1):
        result = replay(table)
        assert result.total_cost < 0.8 * np.mean(list(result.totals.values()))
