"""The sets of actions that a rule can choose from."""

from hannan.spaces.base import Space
from hannan.spaces.experts import Experts

__all__ = ["Experts", "Space"]
