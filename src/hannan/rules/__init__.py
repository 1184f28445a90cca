"""The rules, as typed objects. `parse` reads the same from text such as "ftpl:epsilon=0.1"."""

from typing import Any

from hannan.rules.adahedge import AdaHedge, FlipFlop
from hannan.rules.adaptive_ftpl import AdaptiveFtpl
from hannan.rules.auto import Auto
from hannan.rules.bandits.on_experts import Exp3, Tsallis
from hannan.rules.bandits.resampling import Resampling
from hannan.rules.base import Rule
from hannan.rules.baselines import Balanced, MoveToFront, Splay
from hannan.rules.fixed_share import FixedShare
from hannan.rules.ftpl import Ftpl, LazyFtpl
from hannan.rules.gradient import Gradient
from hannan.rules.hedge import Hedge
from hannan.rules.leader import Leader
from hannan.rules.majority import Dartboard, WeightedMajority
from hannan.rules.parsing import parse_rule
from hannan.spaces.base import Space

RULES: list[type[Rule]] = [
    Auto,
    Leader,
    Ftpl,
    LazyFtpl,
    AdaptiveFtpl,
    Hedge,
    WeightedMajority,
    Dartboard,
    AdaHedge,
    FlipFlop,
    FixedShare,
    Gradient,
    Exp3,
    Tsallis,
    Resampling,
    Splay,
    Balanced,
    MoveToFront,
]
_ALIASES: dict[str, type[Rule]] = {"frequency-count": Leader, "pfc": Ftpl}


def parse(rule: str | Rule) -> Rule:
    """The rule that a text names. A rule object is returned as it is.

    >>> parse("ftpl:epsilon=0.1,redraw=true") == Ftpl(epsilon=0.1, redraw=True)
    True
    """
    if isinstance(rule, Rule):
        return rule
    return parse_rule(rule, {each.name: each for each in RULES} | _ALIASES)


def fitting(space: Space[Any], feedback: str = "full") -> list[str]:
    """The names of the rules that run on a space."""
    return [each.name for each in RULES if feedback in each.feedback and each().fits(space)]


__all__ = [
    "RULES",
    "AdaHedge",
    "AdaptiveFtpl",
    "Auto",
    "Balanced",
    "Dartboard",
    "Exp3",
    "FixedShare",
    "FlipFlop",
    "Ftpl",
    "Gradient",
    "Hedge",
    "LazyFtpl",
    "Leader",
    "MoveToFront",
    "Resampling",
    "Rule",
    "Splay",
    "Tsallis",
    "WeightedMajority",
    "fitting",
    "parse",
]
