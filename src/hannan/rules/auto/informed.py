"""With full feedback, the context is one more adviser of `auto`, so its bound stands."""

from math import isnan, nan

from hannan.engine.arrays import Floats, floats
from hannan.engine.fields import FINITE, Saved
from hannan.engine.struct import Struct
from hannan.engine.vectors import copy
from hannan.feedback.records import Decision, Feedback, Turn
from hannan.rules.auto.heuristics import Heuristics
from hannan.rules.auto.memo import Memo, vector_room
from hannan.rules.base import Problem
from hannan.rules.context.forecaster import Forecaster, is_blank
from hannan.spaces.interfaces import Action, Oracle


class InformedHeuristics(Struct):
    """The plain heuristics and, after them, the best action for the costs that are guessed."""

    plain: Saved[Heuristics]
    forecaster: Saved[Forecaster]
    oracle: Saved[Oracle]
    advice: Saved[Action]
    weights: Floats
    context: Floats
    signed: bool

    def __init__(self, problem: Problem, plain: Heuristics) -> None:
        space = problem.space
        self.plain, self.forecaster = plain, Forecaster(problem)
        self.oracle, self.advice, self.signed = space.oracle(), space.action(), space.signed
        self.weights, self.context = floats(space.dimension), floats(problem.features)
        self.count = plain.count + 1
        own_room = vector_room(space.most_ones or space.dimension) + problem.features
        self.memo_room = plain.memo_room + own_room

    @property
    def restarts(self) -> int:
        return self.plain.restarts

    def place(self) -> int:
        return len(self.plain.followers)

    def describe(self) -> list[str]:
        return [*self.plain.describe(), "what is likely to be best in this context"]

    def advise(self, turn: Turn, closures: Turn) -> None:
        self.plain.advise(turn, closures)
        model = self.forecaster.model
        if is_blank(turn.context) or model.basis.size <= 2:
            self.plain.hand_over(0, self.advice)
            return
        model.forecast(turn.context)
        for i in range(len(self.weights)):
            guess = self.forecaster.guess(i)
            # A cost that cannot be negative is never guessed far below its usual level.
            floor = 0.1 * self.forecaster.scale * max(0.0, model.origins[i])
            self.weights[i] = guess if self.signed or self.forecaster.centres else max(guess, floor)
        self.oracle.best_open(self.weights, closures, self.advice)

    def calm(self) -> int:
        return self.plain.calm()

    def blend(self, out: Floats, shares: Floats) -> None:
        self.plain.blend(out, shares)
        self.advice.add_to(out, shares[self.place()])

    def hand_over(self, adviser: int, action: Action) -> None:
        if adviser < self.place():
            self.plain.hand_over(adviser, action)
        else:
            action.take(self.advice)

    def charge(self, costs: Floats, losses: Floats) -> None:
        self.plain.charge(costs, losses)
        losses[self.place()] = self.advice.cost(costs)

    def note(self, turn: Turn, memo: Memo, decision: Decision) -> None:
        self.plain.note(turn, memo, decision)
        memo.write_action(decision, self.advice)
        for cell in turn.context:
            memo.write(decision, FINITE if isnan(cell) else cell)  # a memo holds no NaN

    def learn(self, turn: Turn, feedback: Feedback, losses: Floats) -> None:
        self.plain.learn(turn, feedback, losses)
        losses[self.place()] = self.advice.cost(feedback.costs)
        self.teach(turn.context, feedback)

    def learn_late(
        self, memo: Memo, decision: Decision, feedback: Feedback, losses: Floats
    ) -> None:
        self.plain.learn_late(memo, decision, feedback, losses)
        losses[self.place()] = memo.read_cost(decision, feedback.costs)
        for j in range(len(self.context)):
            cell = memo.read(decision)
            self.context[j] = cell if abs(cell) <= 1e300 else nan
        self.teach(self.context, feedback)

    def teach(self, context: Floats, feedback: Feedback) -> None:
        if not is_blank(context):
            copy(self.forecaster.costs, feedback.costs)
            self.forecaster.learn(context, False)

    def restart(self) -> None:
        self.plain.restart()
