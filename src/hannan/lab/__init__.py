"""Runs the theory: adversaries, experiments, and checks of the theorems."""

from hannan.lab import adversaries
from hannan.lab.arenas import Arena, arena
from hannan.lab.experiment import Experiment, regret
from hannan.lab.own import Adversary, Strategy

__all__ = ["Adversary", "Arena", "Experiment", "Strategy", "adversaries", "arena", "regret"]
