"""The rules with nothing to set, and the plain mean."""

from dataclasses import dataclass
from math import log

from hannan.engine.arrays import Floats
from hannan.forecasting.case import Case
from hannan.forecasting.rules import formulas
from hannan.forecasting.rules.base import Mixer, Panel, RegretRule, Rule


@dataclass(frozen=True)
class Mean(Rule):
    """For comparison: equal weights."""

    name = "mean"

    def mixer(self, panel: Panel) -> Mixer:
        return FormulaMixer(panel, formulas.Formula(), True)


@dataclass(frozen=True)
class MLpol(RegretRule):
    """A sound choice on steady data; opera's default.

    Weights are proportional to each expert's positive regret over the sum of its squared regrets
    (Gaillard, Stoltz and van Erven 2014).
    """

    name = "mlpol"

    def mixer(self, panel: Panel) -> Mixer:
        return FormulaMixer(panel, formulas.Polynomial(), self.gradient)


@dataclass(frozen=True)
class MLewa(RegretRule):
    """Exponential weights with a rate for each expert."""

    name = "mlewa"

    def mixer(self, panel: Panel) -> Mixer:
        return FormulaMixer(panel, formulas.Exponential(log(panel.experts)), self.gradient)


@dataclass(frozen=True)
class MLprod(RegretRule):
    """Like mlewa, but cautious after a large regret.

    Adapt-ML-Prod of Gaillard, Stoltz and van Erven (2014).
    """

    name = "mlprod"

    def mixer(self, panel: Panel) -> Mixer:
        return FormulaMixer(panel, formulas.Product(log(panel.experts)), self.gradient)


@dataclass(frozen=True)
class Boa(RegretRule):
    """Favours experts whose regrets vary little.

    Bernstein online aggregation (Wintenberger 2017).
    """

    name = "boa"

    def mixer(self, panel: Panel) -> Mixer:
        return FormulaMixer(panel, formulas.Bernstein(), self.gradient)


class FormulaMixer(Mixer):
    formula: formulas.Formula
    gradient: bool

    def __init__(self, panel: Panel, formula: formulas.Formula, gradient: bool) -> None:
        super().__init__(panel, formula.rows)
        self.formula, self.gradient = formula, gradient

    def issue(self, case: Case, memo: Floats) -> None:
        self.forecast = case.blend(
            self.weights, self.formula.weigh(self.vectors, case, self.weights)
        )

    def learn(self, case: Case, memo: Floats, actual: float) -> None:
        self.loss.regrets(self.regrets, case, self.forecast, actual, self.gradient)
        self.formula.absorb(self.vectors, self.regrets)
