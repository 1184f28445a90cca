"""Rules and adversaries as users write them, some of them broken on purpose."""

import numpy as np

import hannan as hn


class Follower(hn.lab.Strategy):
    def start(self):
        self.totals = np.zeros(self.space.dimension)

    def decide(self):
        return self.cheapest(self.totals)

    def update(self, costs):
        self.totals += costs


class Forgetful(Follower):
    """Follows the last round alone."""

    def update(self, costs):
        self.totals = costs


class Stubborn(Follower):
    def update(self, costs):
        pass


class Peeker(Stubborn):
    """Cheats: it is told the decisions that will cost nothing, across all its runs."""

    def __init__(self, answers):
        self.answers = answers

    def __deepcopy__(self, memo):
        return Peeker(self.answers)

    def decide(self):
        return self.answers[0] if self.answers else 0

    def update(self, costs):
        del self.answers[:1]


class Spite(hn.lab.Adversary):
    def costs(self, round, last):
        if last is None:
            return np.zeros(self.space.dimension)
        vector = self.space.vector(last)
        return vector / vector.max()


def recorded(adversary, space, rounds, seed=0):
    """The picks of a rule that plays at random, and the costs that it meets."""
    picks, costs = [], []

    class Recorder(hn.lab.Strategy):
        def decide(self):
            picks.append(self.cheapest(self.rng.random(self.space.dimension)))
            return picks[-1]

        def update(self, row):
            costs.append(row)

    found = hn.lab.regret(adversary, Recorder(), space, rounds, 1, seed, growth=False)
    return picks[:rounds], np.array(costs), found
