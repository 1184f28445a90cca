"""Keeps a model fit for the rounds so far, in bounded memory."""

from math import isnan, nan, sqrt
from typing import Annotated, Self

from hannan.engine.arrays import Floats, floats
from hannan.engine.elementary import square
from hannan.engine.fields import Count, NonNegative, Range, Resize, Saved
from hannan.engine.kernels import kernel
from hannan.engine.struct import Struct
from hannan.errors import InputError
from hannan.rules.bandits.estimates import clip
from hannan.rules.base import Problem
from hannan.rules.context.alarm import Alarm
from hannan.rules.context.model import Model
from hannan.rules.context.past import Past
from hannan.rules.context.survey import Survey

_FIRST_REFIT, _LAST_DOUBLING = 16, 1024
MOST_COORDINATES = 20_000
_WIDTHS, _MOST_CELLS = (96, 64, 32, 16), 2**21


@kernel
def is_blank(context: Floats) -> bool:
    blank = True
    for cell in context:
        blank &= isnan(cell)
    return blank


class Forecaster(Struct):
    """Whenever the past has doubled, a draft is built from it, with new features and landmarks.

    The draft takes over if it has learned all that the model has, or else if it guessed better. So
    the past can be dropped at no risk when the world seems to have changed.
    """

    model: Saved[Model]
    draft: Model
    past: Saved[Past]
    survey: Survey
    due: Count
    rounds: Count
    scale: NonNegative
    """The model counts in this unit, so that no square overflows or vanishes."""
    alarm: Saved[Alarm]
    first_cells: Annotated[Floats, Range(nan=True)]
    has_varied: Annotated[Floats, Range(0, 1)]
    costs: Floats
    """Where the caller puts a round's costs before `learn`, with NaN for those unread."""
    centres: bool
    """Whether to take off each round's mean, as what moves all options alike decides nothing."""

    def __init__(self, problem: Problem) -> None:
        size, columns, full = (
            problem.space.dimension,
            len(problem.kinds),
            problem.feedback == "full",
        )
        if size > MOST_COORDINATES:
            raise InputError(
                f"Context is for at most {MOST_COORDINATES:,} {problem.space.noun}s, not {size:,}."
            )
        cells = (size * width * (1 if full else width) for width in _WIDTHS)
        width = next((w for w, each in zip(_WIDTHS, cells, strict=True) if each <= _MOST_CELLS), 16)
        self.model, self.draft = Model(problem, width), Model(problem, width)
        self.model.regression.start_afresh()
        self.past, self.survey, self.costs = Past(columns, size), Survey(size), floats(size)
        self.first_cells, self.has_varied = floats(columns, nan), floats(columns)
        self.due, self.centres = _FIRST_REFIT, full and problem.space.fixed_size
        self.alarm = Alarm()

    def resize(self, old: Self, change: Resize) -> None:
        known = len(old.has_varied)
        self.first_cells[:known], self.has_varied[:known] = old.first_cells, old.has_varied
        self.past.resize(old.past, change)
        self.due, self.rounds, self.scale = old.due, old.rounds, old.scale
        self.alarm.resize(old.alarm, change)
        if len(self.model.typical) != len(old.model.typical):
            self.due = 0  # with other room for landmarks, it must be built from the past
        else:
            self.model.resize(old.model, change)
            if change.added and self.model.regression.shared:
                self.renew()  # the shared covariance is too sure for a newcomer

    def relevance(self) -> Floats:
        return self.model.basis.features.relevance(len(self.has_varied))

    def guess(self, i: int) -> float:
        """After the model's `forecast`."""
        return float(self.scale * self.model.guesses[i])

    def deviation(self) -> float:
        return self.scale * self.model.deviation()

    def learn(self, context: Floats, hopeful: bool) -> None:
        self.watch_columns(context)
        self.admit_costs()
        error = self.model.learn(context, self.costs, hopeful)
        self.past.offer(context, self.costs, error, self.rounds)
        self.rounds += 1
        if self.alarm.rings(error, self.rounds):
            self.renew()
            if not self.model.regression.shared:
                # Its own choices cannot show what else is now wrong, so the next draft takes over.
                self.model.now = 0
        elif self.past.count >= self.due or self.past.is_full():
            self.refit()

    def renew(self) -> None:
        self.past.clear()
        self.due, self.alarm.evidence = _FIRST_REFIT, 0.0

    def watch_columns(self, context: Floats) -> None:
        """A column that comes to life late would wait long for its turn in a thinned past."""
        for j, cell in enumerate(context):
            if not self.rounds:
                self.first_cells[j] = cell
            elif not self.has_varied[j] and not isnan(cell) and cell != self.first_cells[j]:
                self.has_varied[j] = 1.0
                if self.past.stride > 1:
                    self.renew()

    def admit_costs(self) -> None:
        costs, model, total = self.costs, self.model, 0.0
        for i in range(len(costs) * (self.scale == 0.0)):
            if abs(costs[i]) > self.scale:
                self.scale = abs(costs[i])
        for i, cost in enumerate(costs):
            if not isnan(cost):
                costs[i] = clip(cost / self.scale, 1e60) if self.scale else 0.0
                total += costs[i]
        # One absurd cost can at most double the mean square, once that is well known.
        size = sqrt(model.mean * model.mean + model.squares / max(1, model.readings))
        limit = size * max(30.0, sqrt(model.readings)) if size > 0.0 else 1e61
        for i, cost in enumerate(costs):
            if not isnan(cost):
                costs[i] = clip(cost - self.centres * total / len(costs), limit)

    def refit(self) -> None:
        model, draft, past = self.model, self.draft, self.past
        past.tame()
        self.survey.prepare(draft, past)
        draft.clear(model.regression.likeliest_prior(model.basis.size))
        # Rows at random, as the first ones may all be from one day.
        for k in range(min(past.count, 2 * len(draft.typical))):
            if draft.basis.has_room():
                draft.basis.expand(past.contexts[past.random_row(past.count + k)])
                draft.basis.mark_if_novel()
        gain = squares = 0.0
        for row in range(past.count):
            error = draft.learn(past.contexts[row], past.costs[row], False)
            if 2 * row >= past.count:
                gain, squares = (
                    gain + past.errors[row] - error,
                    squares + square(past.errors[row] - error),
                )
        forgone = 1 - past.count / max(model.now, 1)
        if forgone <= 0.0 or gain > 3 * forgone * forgone * sqrt(squares):
            model.take(draft)
        self.due = max(_FIRST_REFIT, (2 if past.count < _LAST_DOUBLING else 4) * past.count)
        if past.is_full():
            past.thin()
            self.due = 2 * past.count if past.count else _FIRST_REFIT
