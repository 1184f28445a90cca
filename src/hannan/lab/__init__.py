"""Runs the theory: adversaries, experiments, and checks of the theorems."""

from hannan.lab import adversaries, checks
from hannan.lab.arenas import Arena, arena
from hannan.lab.checks import Claim, Finding, claims
from hannan.lab.experiment import Experiment, regret
from hannan.lab.flipping import Coins, coins
from hannan.lab.own import Adversary, Strategy
from hannan.lab.recovering import Recovery, recover
from hannan.lab.scatters import point_sets
from hannan.lab.staircase import Maxima, maxima
from hannan.lab.thought import Standing, Thought, thought_experiment
from hannan.lab.tracing import Trace, trace

__all__ = [
    "Adversary",
    "Arena",
    "Claim",
    "Coins",
    "Experiment",
    "Finding",
    "Maxima",
    "Recovery",
    "Standing",
    "Strategy",
    "Thought",
    "Trace",
    "adversaries",
    "arena",
    "checks",
    "claims",
    "coins",
    "maxima",
    "point_sets",
    "recover",
    "regret",
    "thought_experiment",
    "trace",
]
