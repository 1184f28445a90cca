"""The sets of actions that a rule can choose from."""

from hannan.spaces.base import Space
from hannan.spaces.custom import Custom
from hannan.spaces.experts import Experts
from hannan.spaces.paths import Paths, Route
from hannan.spaces.rankings import Rankings
from hannan.spaces.top_k import TopK
from hannan.spaces.trees import Trees
from hannan.spaces.trees.search_tree import SearchTree

__all__ = [
    "Custom",
    "Experts",
    "Paths",
    "Rankings",
    "Route",
    "SearchTree",
    "Space",
    "TopK",
    "Trees",
]
