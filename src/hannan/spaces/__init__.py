"""The sets of actions that a rule can choose from."""

from hannan.spaces.base import Space
from hannan.spaces.experts import Experts
from hannan.spaces.paths import Paths, Route

__all__ = ["Experts", "Paths", "Route", "Space"]
