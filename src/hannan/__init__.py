"""Repeated decisions under uncertainty, nearly as cheap as the best fixed one in hindsight."""

from hannan import forecasting, lab, rules
from hannan.errors import InputError
from hannan.forecasting import Combination, Combiner, combine
from hannan.game.tickets import Ticket
from hannan.learner import Learner
from hannan.loading import load
from hannan.replaying import replay
from hannan.result import Result, Summary
from hannan.spaces import Custom, Experts, Paths, Rankings, Route, SearchTree, Space, TopK, Trees

__all__ = [
    "Combination",
    "Combiner",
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
    "Ticket",
    "TopK",
    "Trees",
    "combine",
    "forecasting",
    "lab",
    "load",
    "replay",
    "rules",
]
