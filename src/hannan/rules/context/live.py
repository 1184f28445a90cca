"""With chosen feedback, the model's guesses take the place of the plain rule's means.

The plain rule still learns every cost, and still prices load, failures and silence.
"""

from math import inf, nan, sqrt
from typing import Any

from hannan.engine.arrays import Floats, floats
from hannan.engine.elementary import square
from hannan.engine.fields import Key, Saved
from hannan.engine.random import derive, draw, uniform
from hannan.engine.vectors import add_scaled, affine, argmin, copy, fill, total_of
from hannan.feedback.records import Decision, Feedback, IssuedDecision, Turn
from hannan.rules.bandits.estimates import Sizes
from hannan.rules.bandits.live import CROWDING
from hannan.rules.bandits.live_choice import bell
from hannan.rules.base import Policy, Problem
from hannan.rules.context.forecaster import Forecaster, is_blank
from hannan.rules.context.gate import Gate
from hannan.spaces.interfaces import Action

_OPTIMISM, _BOLDNESS = 0.25, 0.25
"""In standard errors: of hope on options, and of noise before an oracle."""
_GREED, _CURIOSITY = 30.0, 10.0
"""The second multiplies the chances of options that are little known in a context."""
_LEAST_UPSIDE, _MOST_UPSIDE = 0.1, 3.0
_FIRST = -1e100


class InformedLive(Policy):
    """A trial's memo holds its stake."""

    plain: Saved[Any]
    forecaster: Saved[Forecaster]
    gate: Saved[Gate]
    is_trial: Saved[bool]
    weights: Floats
    key: Key

    memo_room = 1

    def __init__(self, problem: Problem, plain: Policy) -> None:
        self.plain, self.forecaster, self.gate = plain, Forecaster(problem), Gate()
        self.weights, self.key = floats(problem.space.dimension), problem.key("context")

    def share(self, turn: Turn) -> float:
        """The chance that the model decides. If there is any, it has made its guesses."""
        forecaster = self.forecaster
        share = self.gate.share(forecaster.deviation())
        if not (self.gate.is_open or forecaster.rounds >= 2 * len(self.weights)):
            share = 0.0
        if not (share and self.heeds(turn.context)):
            return 0.0
        forecaster.model.forecast(turn.context)
        return share

    def heeds(self, context: Floats) -> bool:
        """Once the model chooses, the plain rule's means flatter what suits only some contexts."""
        return self.gate.is_open or not is_blank(context)

    def burden(self, i: int, guess: float) -> float:
        """What load, failures and silence add to a guess."""
        plain, estimates, load = self.plain, self.plain.estimates, self.plain.open[i]
        if not estimates.weight[i]:  # its first answer is on the way
            return 0.0 if estimates.are_counts() else float(abs(guess) * load)
        risk = plain.health.risk(i, 0.0 if estimates.are_counts() else load, plain.clock())
        queue = estimates.slope[i] * (CROWDING * load - estimates.load[i])
        # The model has learned the failures themselves, and where they happen.
        return float(
            queue + (risk - plain.health.flakiness[i]) * (abs(guess) + estimates.spread(i))
        )

    def is_barred(self, i: int) -> bool:
        return bool(self.plain.health.bars(i, self.plain.open[i], self.plain.now + 1))

    def tosses_for_model(self, turn: Turn, share: float) -> bool:
        chosen = uniform(self.key, 3 * turn.number) < share
        self.is_trial = chosen and share < 1.0
        return chosen

    def issue(self, turn: Turn, decision: IssuedDecision) -> None:
        self.plain.issue(turn, decision)
        if self.is_trial:
            decision.memo[0], decision.memo_length = self.forecaster.deviation(), 1
            self.gate.fund -= decision.memo[0]

    def adopt(self, decision: IssuedDecision) -> None:
        self.plain.adopt(decision)

    def withdraw(self, decision: IssuedDecision) -> None:
        self.gate.fund += decision.memo[0] if decision.memo_length else 0.0
        self.plain.withdraw(decision)

    def patience(self, usual_wait: float) -> float:
        return float(self.plain.patience(usual_wait))

    def mark_overdue(self, decision: IssuedDecision, weight: float) -> None:
        self.plain.mark_overdue(decision, weight)

    def learn(self, decision: Decision, feedback: Feedback) -> float:
        forecaster, estimates, action = self.forecaster, self.plain.estimates, decision.action
        fill(forecaster.costs, nan)
        paid, is_ours, any_read = 0.0, False, False
        for i in action.coordinates[: action.count]:
            cost = feedback.costs[i]
            paid, is_ours = paid + action.values[i] * cost, action.notes[i] >= 1.0
            # A failure costs the worst so far, which means nothing before the first reading.
            if estimates.count or not (feedback.failed and feedback.blanks[i]):
                queue = action.notes[i] - 1 - estimates.load[i] if is_ours else 0.0
                forecaster.costs[i], any_read = cost - estimates.slope[i] * queue, True
        self.gate.fund += decision.memo[0] if decision.memo_length else 0.0
        if is_ours:
            self.gate.account(paid, decision.memo_length > 0)
        if any_read and self.heeds(decision.turn.context):
            forecaster.learn(decision.turn.context, self.gate.is_open)
            self.gate.weigh(forecaster.model.saving)
        return float(self.plain.learn(decision, feedback))

    def beliefs(self) -> dict[str, Floats] | None:
        return self.plain.beliefs()  # type: ignore[no-any-return]

    def tuning(self) -> dict[str, float]:
        return self.plain.tuning()  # type: ignore[no-any-return]


class InformedOnOptions(InformedLive):
    chances: Sizes
    doubts: Floats

    def __init__(self, problem: Problem, plain: Policy) -> None:
        super().__init__(problem, plain)
        count = problem.space.dimension
        self.chances, self.doubts = floats(count), floats(count)

    def decide(self, turn: Turn, action: Any) -> None:
        self.plain.decide(turn, action)
        share = self.share(turn)
        affine(self.chances, 1 - share, self.plain.chances, 0.0)
        if share:
            self.weigh(turn)
            add_scaled(self.chances, self.chances, share, self.weights)
        if self.tosses_for_model(turn, share):
            action.index = draw(self.weights, 1.0, uniform(self.key, 3 * turn.number + 1))

    def weigh(self, turn: Turn) -> None:
        """Inverse-gap weighting (Foster and Rakhlin 2020) of optimistic guesses.

        Both go by the upside, as a trial can gain little where the best guess is near the least
        cost ever seen.
        """
        forecaster, plain, weights = self.forecaster, self.plain, self.weights
        unit, count, least = max(forecaster.deviation(), 1e-300), len(weights), inf
        upside = min(max(forecaster.model.upside(), _LEAST_UPSIDE), _MOST_UPSIDE)
        period = plain.period()
        for i in range(count):
            guess, self.doubts[i] = forecaster.guess(i), forecaster.model.doubt(i)
            gap = (guess + self.burden(i, guess)) / unit - _OPTIMISM * upside * self.doubts[i]
            gap = _FIRST if plain.is_neglected(i, period) else gap
            weights[i] = inf if turn.unavailable[i] or self.is_barred(i) else gap
            least = min(least, weights[i])
        if not abs(least) < inf:  # all that is open is failing
            copy(weights, plain.chances)
            return
        best, greed = argmin(weights), _GREED / upside * sqrt(count * (forecaster.model.now + 1.0))
        for i, gap in enumerate(weights):
            behind = min(1.0, gap - least) / (1 + _CURIOSITY / count * square(self.doubts[i]))
            weights[i] = 1 / (count + greed * behind) if gap < inf else 0.0
        weights[best] += 1 - total_of(weights)

    def probabilities(self, turn: Turn, out: Floats) -> bool:
        copy(out, self.chances)
        return True


class InformedOnOracle(InformedLive):
    def decide(self, turn: Turn, action: Action) -> None:
        """Thompson sampling, with the plain rule's noise too, which brings back the neglected."""
        plain, forecaster, weights = self.plain, self.forecaster, self.weights
        plain.weigh(turn)
        copy(weights, plain.weights)
        if self.tosses_for_model(turn, self.share(turn)):
            model, key = forecaster.model, derive(self.key, 3 * turn.number + 2)
            period = plain.period()
            for i in range(len(weights)):
                overdue = plain.size and plain.is_neglected(i, period)
                if model.misses.count[i] and not (overdue or self.is_barred(i)):
                    guess, sense = forecaster.guess(i), -1.0 if plain.signs[i] < 0.0 else 1.0
                    error = forecaster.scale * sqrt(model.misses.variance[i]) * model.doubt(i)
                    noise = _BOLDNESS * error * bell(key, i) + weights[i] - plain.prices[i]
                    weight = guess + sense * self.burden(i, guess) + noise
                    floor = max(0.1 * abs(plain.estimates.mean[i]), 1e-9 * forecaster.scale)
                    weights[i] = weight if plain.signed else max(weight, floor)
        plain.oracle.best_open(weights, turn, action)
