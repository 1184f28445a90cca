"""Combines several models' forecasts into one nearly as good as the best mix in hindsight."""

from hannan.forecasting import rules
from hannan.forecasting.combination import Combination
from hannan.forecasting.combiner import Combiner
from hannan.forecasting.combining import combine

__all__ = ["Combination", "Combiner", "combine", "rules"]
