"""The two ways to play a history, and the histories that several tests share."""

from dataclasses import dataclass

import numpy as np

import hannan as hn

S = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [0.0, 1.0]])
"""The leader is charged in every round. Each option totals 2."""
UNIT = (0, 1)
LN2 = float(np.log(2))


@dataclass(frozen=True)
class Run:
    summary: hn.Summary
    decisions: list

    def __getattr__(self, name):
        return getattr(self.summary, name)

    @property
    def expected_regret(self):
        return (self.expected_cost - self.best_cost) * (-1 if self.maximize else 1)


def by_replay(costs, rule, seed=0, closed=None, **terms):
    result = hn.replay(np.asarray(costs, float), rule=rule, seed=seed, unavailable=closed, **terms)
    return Run(result, result.decisions)


def by_steps(costs, rule, seed=0, closed=None, **terms):
    """Like a replay, this knows the horizon unless it is given `horizon=None`."""
    costs = np.asarray(costs, float)
    learner = hn.Learner(hn.Experts(costs.shape[1]), rule, seed, **{"horizon": len(costs), **terms})
    decisions = []
    for t, row in enumerate(costs):
        decisions.append(learner.decide(None if closed is None else closed[t].nonzero()[0]))
        learner.update(row)
    return Run(learner.summary(), decisions)


def chances_by_steps(costs, rule, **terms):
    """Each option's probability in the round after `costs`."""
    learner = hn.Learner(hn.Experts(costs.shape[1]), rule, 0, **terms)
    for row in costs:
        learner.update(row)
    return np.array(list(learner.probabilities().values()))


def chances_by_replay(costs, rule, **terms):
    """The same from replays, as what a further round that charges one option adds."""
    totals = [
        by_replay([*costs, probe], rule, **terms).expected_cost
        for probe in np.eye(costs.shape[1] + 1, costs.shape[1])
    ]
    return np.array(totals[:-1]) - totals[-1]


def reaching(totals):
    """Rounds with costs in [0, 1] that sum to `totals`, with no rounding."""
    totals = np.asarray(totals, float)
    return np.clip(totals - np.arange(np.ceil(totals.max()))[:, None], 0, 1)


def alternating(rounds):
    return np.resize(S, (rounds, 2))


def harmonic(count):
    return sum(1 / k for k in range(1, count + 1))


def assert_mean(samples, expected):
    """The mean over the first axis is within 4.5 standard errors of `expected`."""
    samples = np.asarray(samples, float)
    error = samples.std(axis=0) / np.sqrt(len(samples))
    np.testing.assert_array_less(abs(samples.mean(axis=0) - expected), 4.5 * error + 1e-12)


def assert_frequencies(picks, chances):
    """Independent picks agree with their probabilities, to 4.5 standard errors."""
    chances = np.asarray(chances)
    seen = np.bincount(picks, minlength=len(chances)) / len(picks)
    error = np.sqrt(chances * (1 - chances) / len(picks))
    np.testing.assert_array_less(abs(seen - chances), 4.5 * error + 1e-12)


def duel(rule, adversary, rounds, seed=0, **terms):
    """Two options, of which `adversary` charges one, given the past and never the present pick.

    It is called with the totals, the previous pick, and the pick last made at each difference of
    the totals.
    """
    learner = hn.Learner(hn.Experts(2), rule, seed, **terms)
    totals, previous, seen = [0, 0], 0, {}
    for _ in range(rounds):
        charged = adversary(totals, previous, seen)
        previous = seen[totals[0] - totals[1]] = learner.decide()
        learner.update(S[charged])
        totals[charged] += 1
    return learner.summary()


def charge_the_leader(totals, previous, seen):
    return int(totals[1] < totals[0])


def charge_the_previous_pick(totals, previous, seen):
    return previous


def charge_the_habit(totals, previous, seen):
    return seen.get(totals[0] - totals[1], previous)
