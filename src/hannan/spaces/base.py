"""What every space offers."""

import inspect
import math
from abc import ABCMeta, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar

from hannan.engine.arrays import Floats, Ints, floats
from hannan.errors import InputError, listing
from hannan.feedback.records import Feedback
from hannan.spaces.frank_wolfe import FrankWolfeHull
from hannan.spaces.hindsight import Hindsight
from hannan.spaces.interfaces import Action, CostRange, Gibbs, Hull, Oracle
from hannan.spaces.naming import NameIndex, Names

A = TypeVar("A")


class _ReadOnlyOnceMade(ABCMeta):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        space = super().__call__(*args, **kwargs)
        space._made = True
        return space

    @property
    def __signature__(cls) -> inspect.Signature:
        """Or `help` would show that of `__call__`."""
        return inspect.signature(partial(cls.__init__, None))  # type: ignore[misc]


class Space(Generic[A], metaclass=_ReadOnlyOnceMade):
    """A finite set of actions, each a vector with a coordinate for every name.

    A round costs `costs · vector`. Users see an action as a value of type `A`. Compiled code trusts
    a space's sizes, so its public attributes cannot change once it is made.
    """

    names: Sequence[Hashable]
    diameter: float
    """No two actions are farther apart in the 1-norm."""
    least_norm: float = 0.0
    """The least 1-norm of any action, or 0 if vectors can be negative."""
    most_ones = 0
    """The most ones in any vector, if all hold only zeros and ones; otherwise 0."""
    single = False
    """Whether there is only one action."""
    noun = "option"
    """What a coordinate is called in messages."""
    action_noun = "option"
    missing: str | float = "auto"
    """How a blank reading is filled by default."""
    priors: Floats | None = None
    """Rough costs, in any unit or NaN, for coordinates that have had no reading yet."""
    signed = True
    """Whether costs, and the oracle's weights, may be negative."""
    cost_range: tuple[float, float] | None = None
    """The range of costs to tune for, if the user gives none."""
    closable = True
    """Whether coordinates can be unavailable. The oracle must then take infinite weights."""
    decides_ahead = True
    """Whether `update` may already make the next decision, which saves a call."""
    takes_requests = False
    """Whether a round is a request for a key, or counts of keys, as on trees and lists."""
    one_hot = False
    """Whether an action is one coordinate, which its holder keeps as `index`."""
    fixed_size = False
    """Whether all actions are sets of one size, so that a shift of all costs changes nothing."""
    grows = False
    """Whether it takes keys as they come, so that `dimension` is only the room for them."""
    joinable = False
    """Whether options can join later. It then has `with_names`."""
    archive_words = 0
    """The most that `Action.mark` adds to an archive."""
    _made = False

    def __setattr__(self, name: str, value: Any) -> None:
        self._check_open(name)
        listed = name == "names" and not isinstance(value, Names | range | tuple)
        super().__setattr__(name, Names(value) if listed else value)

    def __delattr__(self, name: str) -> None:
        self._check_open(name)
        super().__delattr__(name)

    def _check_open(self, name: str) -> None:
        if self._made and not name.startswith("_"):
            raise AttributeError(f"A space cannot change its {name}. Make a new one.")

    @abstractmethod
    def action(self) -> Action:
        """A new holder for an action."""

    @abstractmethod
    def oracle(self) -> Oracle: ...

    @abstractmethod
    def round_range(self) -> CostRange: ...

    @abstractmethod
    def present(self, action: Any) -> A:
        """The action in a holder, as users see it."""

    def history(self, marks: Ints, numbers: Floats) -> tuple[Sequence[Any], Ints]:
        """A replay's decisions, as the cells that occur and each round's index among them.

        By default they are not kept, but numbered from 1 as they are used.
        """
        return range(int(marks.max()) + 1), marks

    def hold(self, action: A, holder: Any) -> None:
        """The reverse of `present`, for rules that users write in Python."""
        raise InputError(f"{type(self).__name__} has no `hold`, so it takes no action from Python.")

    def vector(self, action: A) -> Floats:
        """An action's vector: its cost in a round is `costs · vector`.

        Parameters
        ----------
        action
            An action, as `decide` gives it.

        Returns
        -------
        ndarray
            A number for each of the space's names.

        Raises
        ------
        InputError
            If it is no action of this space.

        Examples
        --------
        >>> hn.Experts(["eu", "us"]).vector("us")
        array([0., 1.])
        """
        holder, vector = self.action(), floats(self.dimension)
        self.hold(action, holder)
        holder.add_to(vector, 1.0)
        return vector

    def gibbs(self) -> Gibbs:
        """Exponential weights over all actions. Spaces that can compute them override this."""
        raise NotImplementedError

    def for_gibbs(self, hops: int | None) -> "Space[A]":
        """The space as exponential weights see it."""
        if hops is not None:
            raise InputError(f"hops is for routes, not for {type(self).__name__}. Leave it out.")
        return self

    def for_learner(self) -> Self:
        """The space for one learner to start on: itself, unless playing on it changes it."""
        return self

    def flatten(self, costs: Any, rounds: bool = False) -> Any:
        """A round, or a history of `rounds`, with a single axis for the coordinates."""
        return costs

    def hindsight(self, totals: Floats) -> Hindsight:
        return Hindsight(self.oracle(), totals, self.action())

    def hull(self) -> Hull:
        return FrankWolfeHull(self)

    def constant_weights(self) -> Floats | None:
        """Weights of at least 1 under which all actions cost alike, for a space that is not signed.

        Adding enough of them makes any weights fit the oracle.
        """
        return None

    def entries(self, action: A) -> tuple[list[int], list[float]]:
        """The coordinates and values of an action's entries that are not zero, in its own order."""
        holder = self.action()
        self.hold(action, holder)
        coordinates = holder.chosen()
        return coordinates, self.vector(action)[coordinates].tolist()

    def from_entries(self, coordinates: Sequence[int], values: Sequence[float]) -> A:
        """The reverse of `entries`. Raises `ValueError` if they are no action."""
        inside = all(0 <= each < self.dimension for each in coordinates)
        if not inside or not len(set(coordinates)) == len(coordinates) == len(values):
            raise ValueError("an action's coordinates are out of range")
        holder = self.action()
        holder.set_entries(coordinates, values)
        holder.loaded()
        return self.present(holder)

    def details(self, action: A) -> dict[str, Any]:
        """What else to say about an action, beside `plain`."""
        return {}

    def plain(self, action: A) -> Any:
        """An action as JSON holds it."""
        return action

    def describe(self, action: A) -> str:
        """An action in a line of text."""
        return listing(action) if isinstance(action, tuple) else str(action)

    def recipe(self) -> dict[str, Any]:
        """What a state file keeps of this space: arrays, numbers, text, and lists of names."""
        return {"names": self.names}

    @classmethod
    def from_recipe(cls, recipe: dict[str, Any]) -> Self:
        return cls(**recipe)

    def with_names(self, names: Sequence[Hashable]) -> Self:
        return self.from_recipe(self.recipe() | {"names": names})

    def difference(self, other: "Space[Any]") -> str | None:
        """Why a state with this space cannot go on with the other, after "was made for"."""
        if type(self) is not type(other):
            return f"{type(self).__name__}, not {type(other).__name__}"
        return None

    def offers(self, part: str) -> bool:
        return getattr(type(self), part) is not getattr(Space, part)

    @property
    def dimension(self) -> int:
        """How many costs a round has."""
        return len(self.names)

    @property
    def euclidean_diameter(self) -> float:
        """This default is right for vectors of zeros and ones."""
        return math.sqrt(self.diameter)

    def extremes(self, low: float, high: float) -> Feedback:
        """The widest round whose costs all lie between `low` and `high`."""
        feedback = Feedback(0)
        feedback.size = self.dimension * max(abs(low), abs(high))
        self.round_range().measure(feedback, low, high)
        return feedback

    def index(self, name: Hashable) -> int:
        """The coordinate of a name.

        Parameters
        ----------
        name
            An option, edge or key.

        Returns
        -------
        int
            Its place in a round's costs, from 0.

        Raises
        ------
        InputError
            If the space has no such name.

        Examples
        --------
        >>> hn.Experts(["eu", "us"]).index("us")
        1
        """
        return self.lookup.find(name)

    @cached_property
    def lookup(self) -> NameIndex:
        return NameIndex(self.names, self.noun)


def harmonic(count: int) -> float:
    return math.fsum(1 / k for k in range(1, count + 1))
