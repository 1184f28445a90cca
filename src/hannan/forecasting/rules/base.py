"""What every combining rule is made of: a frozen description, and a compiled mixer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hannan.engine.arrays import WIDTH, Floats, floats
from hannan.engine.struct import Struct
from hannan.forecasting.case import Case
from hannan.forecasting.losses import Loss
from hannan.rules.base import Described

MEMO = 16
"""How many numbers a mixer may note when it issues a forecast, to have back with the outcome."""


@dataclass(frozen=True)
class Panel:
    """What a rule is told before the first round."""

    experts: int
    loss: Loss
    slots: int
    """The places in a block; 0 if there are no blocks."""


class Mixer(Struct):
    """All that it has learned is in `vectors` and `scalars`, which are zero at the start.

    So one mixer serves many series in turn, and experts and slots join as zeros.
    """

    vectors: Floats
    """Rows with a number for each expert, and room up to the end of a block of lanes."""
    scalars: Floats
    loss: Loss
    weights: Floats
    forecast: float
    regrets: Floats

    def __init__(self, panel: Panel, vectors: int, scalars: int = 0) -> None:
        self.vectors = np.zeros((vectors, -(-panel.experts // WIDTH) * WIDTH))
        self.scalars, self.loss = floats(scalars), panel.loss
        self.weights, self.regrets = floats(panel.experts), floats(panel.experts)

    def issue(self, case: Case, memo: Floats) -> None:
        """Set `weights` and `forecast`, and learn nothing. At least one expert is awake."""
        raise NotImplementedError

    def recall(self, case: Case, memo: Floats) -> None:
        """Get ready to learn from a round, when others have come between its issue and now."""
        self.issue(case, memo)

    def learn(self, case: Case, memo: Floats, actual: float) -> None:
        """Follows straight on `issue` or `recall` for the same round."""

    def welcome(self, known: int) -> None:
        """Adjust the state, now that experts after the first `known` have joined."""


@dataclass(frozen=True)
class Rule(Described, ABC):
    """A rule and its parameters. The docstring's first line says when to use it."""

    takes_blanks: ClassVar[bool] = True

    @abstractmethod
    def mixer(self, panel: Panel) -> Mixer: ...


@dataclass(frozen=True, kw_only=True)
class RegretRule(Rule):
    gradient: bool = True
    """Compete with every fixed convex mix. Without this trick, only with single experts."""
