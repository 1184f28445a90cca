"""Repeated decisions under uncertainty, nearly as cheap as the best fixed one in hindsight."""

from hannan import rules
from hannan.errors import InputError
from hannan.learner import Learner
from hannan.replaying import replay
from hannan.result import Result, Summary
from hannan.spaces import Experts, Paths, Route, Space

__all__ = [
    "Experts",
    "InputError",
    "Learner",
    "Paths",
    "Result",
    "Route",
    "Space",
    "Summary",
    "replay",
    "rules",
]
