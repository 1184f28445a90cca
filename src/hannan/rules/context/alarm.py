"""Tells from a model's errors that the world has changed."""

from math import log, sqrt
from typing import Annotated

from hannan.engine.fields import NonNegative, Range
from hannan.engine.struct import Struct
from hannan.rules.bandits.estimates import LONG_MEMORY

_WILD, _ENOUGH = 4.0, 15.0
"""An error is wild at so many times the usual. The evidence is a logarithm of odds."""


class Alarm(Struct):
    """Page's test of whether the share of wild errors has risen from p to √p.

    Counting them, whatever their size, suits rare sales and heavy tails alike.
    """

    usual_error: NonNegative
    wild_share: Annotated[float, Range(0, 1)]
    evidence: NonNegative

    def rings(self, error: float, rounds: int) -> bool:
        is_wild, memory = error > _WILD * self.usual_error, min(rounds, LONG_MEMORY)
        share = min(0.5, self.wild_share + 5 / LONG_MEMORY + 1 / rounds)
        odds = 1 / sqrt(share) if is_wild else 1 / (1 + sqrt(share))
        self.evidence = max(0.0, self.evidence + log(odds))
        self.usual_error += (error - self.usual_error) / memory
        self.wild_share += (is_wild - self.wild_share) / memory
        return self.evidence > _ENOUGH
