"""What every space offers."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from hannan.engine.arrays import Floats, Ints
from hannan.errors import InputError, suggest
from hannan.spaces.parts import Action, Gauge, Gibbs, Oracle, Round

A = TypeVar("A")

MOST_COORDINATES = 20_000_000


class Space(ABC, Generic[A]):
    """A finite set of actions, each a vector with a coordinate for every name.

    A round costs `costs · vector`. Users see an action as a value of type `A`.
    """

    names: Sequence[Hashable]
    diameter: float
    """No two actions are farther apart in the 1-norm. NaN where that is unknown."""
    least_norm = 0.0
    """The least 1-norm of any action, or 0 if vectors can be negative."""
    single = False
    """Whether there is only one action."""
    noun = "option"
    """What a coordinate is called in messages."""
    action_noun = "option"
    missing = "worst"
    """How a blank reading is filled by default."""
    signed = True
    """Whether costs, and the oracle's weights, may be negative."""
    archive_words = 0
    """The most that `Action.mark` adds to an archive."""

    @abstractmethod
    def action(self) -> Action:
        """A new holder for an action."""

    @abstractmethod
    def oracle(self) -> Oracle: ...

    @abstractmethod
    def gauge(self) -> Gauge: ...

    @abstractmethod
    def present(self, action: Any) -> A:
        """The action in a holder, as users see it."""

    @abstractmethod
    def history(self, marks: Ints, numbers: Floats) -> tuple[Sequence[Any], Ints]:
        """A replay's decisions, as the cells that occur and each round's index among them."""

    def gibbs(self) -> Gibbs:
        """Exponential weights over all actions. Spaces that can compute them override this."""
        raise NotImplementedError

    def plain(self, action: A) -> Any:
        """An action as JSON holds it."""
        return action

    def describe(self, action: A) -> str:
        """An action in a line of text."""
        return str(action)

    def offers(self, part: str) -> bool:
        return getattr(type(self), part) is not getattr(Space, part)

    @property
    def dimension(self) -> int:
        return len(self.names)

    def extremes(self, low: float, high: float) -> Round:
        """The widest round whose costs all lie between `low` and `high`."""
        round = Round(0)
        round.size = self.dimension * max(abs(low), abs(high))
        self.gauge().measure(round, low, high)
        return round

    def index(self, name: Hashable) -> int:
        """The coordinate of a name, which may differ in letter case, outer spaces or type."""
        found = self._exact.get(name)
        if found is None:
            found = self._folded.get(_fold(name))
        if found is None:
            raise InputError(f"There is no {self.noun} {name!r}. {suggest(name, self.names)}")
        return found

    @cached_property
    def _exact(self) -> dict[Hashable, int]:
        return {name: i for i, name in enumerate(self.names)}

    @cached_property
    def _folded(self) -> dict[str, int]:
        uses = Counter(map(_fold, self.names))
        return {_fold(name): i for i, name in enumerate(self.names) if uses[_fold(name)] == 1}


def as_names(names: int | Iterable[Hashable], noun: str) -> Sequence[Hashable]:
    """Distinct names in a fixed order. A count stands for the integers from 0."""
    if isinstance(names, str | bytes | float | bool) or names is None:
        raise InputError(f"Give a list of {noun}s or their number, not {names!r}.")
    listed: Sequence[Hashable]
    if not isinstance(names, Iterable):
        listed = range(names)
    elif isinstance(names, set | frozenset):
        listed = sorted(names, key=repr)  # a set's own order changes from run to run
    else:
        listed = list(names.tolist() if hasattr(names, "tolist") else names)
    if not 0 < len(listed) <= MOST_COORDINATES:
        raise InputError(f"Give from 1 to {MOST_COORDINATES:,} {noun}s, not {len(listed):,}.")
    if isinstance(listed, list) and len(set(listed)) < len(listed):
        ((repeated, _),) = Counter(listed).most_common(1)
        raise InputError(f"The {noun} {repeated!r} is listed twice. Give each a name of its own.")
    return listed


def harmonic(count: int) -> float:
    return math.fsum(1 / k for k in range(1, count + 1))


def _fold(name: Hashable) -> str:
    return str(name).strip().casefold()
