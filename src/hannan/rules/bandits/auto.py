"""`auto` when only the chosen costs are seen."""

from math import sqrt

from hannan.engine.arrays import Floats, floats
from hannan.engine.random import derive, uniforms
from hannan.engine.vectors import fill
from hannan.rules.bandits.base import Bandit
from hannan.rules.base import Setting
from hannan.spaces.parts import Action, Oracle, Round, Turn


class AutoOnChosen(Bandit):
    """Plays the cheapest action under each coordinate's mean, less a random bonus that shrinks."""

    oracle: Oracle
    counts: Floats
    means: Floats
    weights: Floats
    key: int
    signed: bool

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        space = setting.space
        self.counts, self.means, self.weights = (floats(space.dimension) for _ in range(3))
        self.oracle, self.key, self.signed = space.oracle(), setting.key("noise"), space.signed

    def decide(self, turn: Turn, action: Action) -> None:
        uniforms(self.weights, derive(self.key, turn.number))
        for i in range(len(self.weights)):
            bonus = abs(self.means[i]) * self.weights[i] / sqrt(self.counts[i] + 1)
            self.weights[i] = self.means[i] - bonus
        self.oracle.best_open(self.weights, turn, action)

    def mark(self, turn: Turn, action: Action, marks: Floats) -> None:
        fill(marks, 0.0)
        action.add_to(marks, 1.0)

    def learn(self, round: Round, marks: Floats) -> None:
        for i in range(len(marks)):
            if marks[i]:
                self.counts[i] += 1
                self.means[i] += (round.costs[i] - self.means[i]) / self.counts[i]
