"""Finds the parts of a policy that deal with context, and carries a plain one over to it."""

from typing import Any

import numpy as np

from hannan.engine.fields import Resize
from hannan.engine.struct import walk
from hannan.rules.auto.informed import InformedHeuristics
from hannan.rules.bandits.exploring import Exploring
from hannan.rules.bandits.live import LivePolicy
from hannan.rules.base import Policy
from hannan.rules.context.forecaster import Forecaster
from hannan.rules.context.gate import Gate
from hannan.rules.context.live import InformedLive, InformedOnOptions

DOWN = 1e200


def inherit(new: Any, old: Any, change: Resize) -> None:
    """Give a policy with context what `resize` could not take from one without."""
    if isinstance(new, Exploring):
        inherit(new.inner, old.inner, change)
    elif isinstance(new, InformedLive):
        new.plain.resize(old, change)
        if isinstance(new, InformedOnOptions):
            new.chances[:] = old.chances
    elif isinstance(getattr(new, "heuristics", None), InformedHeuristics):
        new.heuristics.plain.resize(old.heuristics, change)
        new.outliers.past_bounds += old.master.tuner.bound()  # the master starts again


def forecaster_of(policy: Policy) -> Forecaster | None:
    return next((each for _, each in walk(policy) if isinstance(each, Forecaster)), None)


def failure_prices(policy: Policy) -> Any:
    """What failures add to each option's mean; or `DOWN`, if it has stopped answering."""
    live = next((each for _, each in walk(policy) if isinstance(each, LivePolicy)), None)
    if live is None:
        return 0.0
    health, means = live.health, live.estimates.mean
    is_down = list(map(health.seems_down, range(len(means))))
    return np.where(is_down, DOWN, health.flakiness * (abs(means) + live.estimates.deviation))


def heeds_context(policy: Policy) -> bool:
    """With chosen feedback, not until the context has proved useful."""
    return all(each.is_open for _, each in walk(policy) if isinstance(each, Gate))
