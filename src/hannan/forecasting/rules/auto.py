"""The default rule."""

from dataclasses import dataclass
from math import sqrt

from hannan.engine.arrays import Floats, floats
from hannan.engine.lanes import blocks, load, store, where_less
from hannan.engine.sorting import median, select
from hannan.engine.vectors import add, add_scaled, copy, fill, total_of
from hannan.forecasting.case import Case
from hannan.forecasting.rules.base import Mixer, Panel, Rule
from hannan.forecasting.rules.formulas import Bernstein, Polynomial

_PAIR_ROWS = Polynomial.rows + Bernstein.rows
_EXCESS, _SQUARES, _WIDTH, _COUNT, _LAST = range(5)
_CENTRE, _RADIUS, _MAIN, _ANCHOR, _ISSUED = range(5)


@dataclass(frozen=True)
class Auto(Rule):
    """The default: follows changes, screens typos, keeps a guarantee."""

    name = "auto"

    def mixer(self, panel: Panel) -> Mixer:
        return AutoMixer(panel)


class AutoMixer(Mixer):
    steady: Polynomial
    quick: Bernstein
    pairs: int
    screened: Case
    own: Floats
    part: Floats
    values: Floats

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel, 1 + _PAIR_ROWS * (1 + panel.slots), 5)
        self.steady, self.quick = Polynomial(), Bernstein(0.8, 1e-6)
        self.pairs, self.screened = 2 if panel.slots else 1, Case(panel.experts)
        self.own, self.part, self.values = (
            floats(4),
            floats(panel.experts),
            floats(panel.experts + 1),
        )

    def issue(self, case: Case, memo: Floats) -> None:
        self.find_screen(case, memo)
        self.recall(case, memo)
        memo[_MAIN] = total_of(self.own) / (2 * self.pairs)
        for i in blocks(self.part):
            regret = load(self.vectors[0], i) * load(self.screened.awake, i)
            store(self.part, i, where_less(0.0, regret, regret, 0.0))
        memo[_ANCHOR] = self.screened.blend(self.part, total_of(self.part))
        trusted = self.scalars[_EXCESS] <= 2 * sqrt(self.scalars[_SQUARES])
        if not trusted:
            copy(self.weights, self.part)
        memo[_ISSUED] = self.forecast = memo[_MAIN if trusted else _ANCHOR]

    def find_screen(self, case: Case, memo: Floats) -> None:
        values, scalars, count = self.values, self.scalars, 0
        for k in range(len(case.awake)):
            values[count] = case.forecasts[k]
            count += case.awake[k] > 0.0
        values[count] = scalars[_LAST]
        centre, count = median(values[: count + (scalars[_COUNT] > 0)]), 0
        for k in range(len(case.awake)):
            values[count] = abs(case.forecasts[k] - centre)
            count += case.awake[k] > 0.0
        usual = select(values[:count], (count - 1) // 2)
        early = abs(centre) * 0.5 ** min(scalars[_COUNT], 1000.0)
        memo[_CENTRE], memo[_RADIUS] = centre, 10 * max(scalars[_WIDTH], early, usual)

    def recall(self, case: Case, memo: Floats) -> None:
        screened, part = self.screened, self.part
        for k in range(len(case.awake)):
            far = case.awake[k] and 0.0 < memo[_RADIUS] < abs(case.forecasts[k] - memo[_CENTRE])
            screened.awake[k] = 0.0 if far else case.awake[k]
            case.suspect = k + 1 if far else case.suspect
        copy(screened.forecasts, case.forecasts)
        screened.awake_count = total_of(screened.awake)
        fill(self.weights, 0.0)
        for pair in range(self.pairs):
            state = self.vectors[1 + pair * (1 + case.slot) * _PAIR_ROWS :]
            self.own[2 * pair] = screened.blend(part, self.steady.weigh(state, screened, part))
            add_scaled(self.weights, self.weights, 0.5 / self.pairs, part)
            self.own[2 * pair + 1] = screened.blend(
                part, self.quick.weigh(state[3:], screened, part)
            )
            add_scaled(self.weights, self.weights, 0.5 / self.pairs, part)

    def learn(self, case: Case, memo: Floats, actual: float) -> None:
        loss, screened, regrets, scalars = self.loss, self.screened, self.regrets, self.scalars
        for pair in range(self.pairs):
            state = self.vectors[1 + pair * (1 + case.slot) * _PAIR_ROWS :]
            loss.regrets(regrets, screened, self.own[2 * pair], actual, True)
            self.steady.absorb(state, regrets)
            loss.regrets(regrets, screened, self.own[2 * pair + 1], actual, True)
            self.quick.absorb(state[3:], regrets)
        # The anchor is taken as it was issued: the guarantee needs that.
        loss.regrets(regrets, screened, memo[_ANCHOR], actual, True)
        add(self.vectors[0, : len(regrets)], regrets)
        anchor = loss.value(memo[_ANCHOR], actual)
        scalars[_EXCESS] += loss.value(memo[_ISSUED], actual) - anchor
        scalars[_SQUARES] += (loss.value(memo[_MAIN], actual) - anchor) ** 2
        scalars[_WIDTH] = max(scalars[_WIDTH], abs(actual - memo[_CENTRE]))
        for k in range(len(regrets)):
            if case.awake[k] > screened.awake[k] and loss.value(case.forecasts[k], actual) < anchor:
                scalars[_WIDTH] = max(scalars[_WIDTH], abs(case.forecasts[k] - memo[_CENTRE]))
        scalars[_COUNT], scalars[_LAST] = scalars[_COUNT] + 1, actual
