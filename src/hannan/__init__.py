"""Repeated decisions under uncertainty, nearly as cheap as the best fixed one in hindsight."""

from hannan import rules
from hannan.errors import InputError
from hannan.learner import Learner
from hannan.replaying import replay
from hannan.result import Result, Summary
from hannan.spaces import Custom, Experts, Paths, Rankings, Route, SearchTree, Space, TopK, Trees

__all__ = [
    "Custom",
    "Experts",
    "InputError",
    "Learner",
    "Paths",
    "Rankings",
    "Result",
    "Route",
    "SearchTree",
    "Space",
    "Summary",
    "TopK",
    "Trees",
    "replay",
    "rules",
]
