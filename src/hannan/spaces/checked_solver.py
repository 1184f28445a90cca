"""Calls a user's solver, and holds its answers to what the bounds assume of it."""

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from hannan.engine.arrays import Floats
from hannan.errors import InputError

LARGEST_ENTRY = 1e15
"""Times the largest cost, it is still finite."""

_MOST_KEPT, _MOST_NUMBERS_KEPT, _MOST_PROBES = 8, 100_000, 3
_ALL_COMPARED, _THEN_ONE_IN = 256, 16
"""A comparison takes longer than many a solver."""
_TOLERANCE = 1e-6


class CheckedSolver:
    """Keeps the first few distinct answers and the latest few, to compare each new one with.

    What they show is true of the solver itself, so all learners on a space share it.
    """

    def __init__(
        self,
        solve: Callable[[Floats], Any],
        names: Sequence[Hashable],
        shape: tuple[int, ...],
        diameter: float,
    ) -> None:
        self._solve, self._names, self._shape, self._diameter = solve, names, shape, diameter
        self._room = min(_MOST_KEPT, 1 + _MOST_NUMBERS_KEPT // len(names))
        self._first: list[bytes] = []
        self._latest: deque[bytes] = deque(maxlen=self._room)
        self._probes, self._new_answers = _MOST_PROBES, 0
        self._last: tuple[Any, Floats] = None, np.zeros(0)
        self.widest, self.exact = 0.0, True
        self.sound = np.ones(1, bool)
        """Whether nothing speaks against a bound, for compiled code to read."""

    def __call__(self, weights: Floats) -> Floats:
        given = self._ask(weights)
        form = (given.dtype, given.shape, given.tobytes()) if type(given) is np.ndarray else None
        last_form, answer = self._last
        if form and form == last_form and not self._probes:  # most answers repeat the last
            return answer
        answer = self.as_vector(given)
        if self._probes and weights.any():
            self._probe(weights, answer)
        self._compare(weights, answer)
        self._last = form, answer
        return answer

    def as_vector(self, given: Any, demand: str = "The oracle must return") -> Floats:
        """An action as flat floats. A Series or a mapping is matched by name."""
        plain = type(given) is np.ndarray
        try:
            array = given if plain else np.ma.filled(np.ma.asarray(self._in_order(given)), np.nan)
        except (ValueError, TypeError):  # ragged, or masked whole numbers
            array = np.array(None)
        fits = array.shape == self._shape or array.shape == (len(self._names),)
        if not fits or array.dtype.kind not in "biuf":
            wanted = f"a vector of {len(self._names):,} numbers"
            wanted = f"an array of numbers of shape {self._shape}" if self._shape[1:] else wanted
            reshaped = not self._shape[1:] and array.ndim > 1 and array.size == len(self._names)
            raise InputError(
                f"{demand} {wanted}, not {given!r:.60} of shape {array.shape}."
                + f" For actions of that shape, use Custom({array.shape}, ...)." * reshaped
            )
        vector: Floats = array.ravel().astype(np.float64)
        if array.dtype.kind != "b" and not abs(vector).max() <= LARGEST_ENTRY:
            raise InputError(
                f"{demand} finite numbers within ±{LARGEST_ENTRY:g}, not {given!r:.60}."
            )
        return vector

    def check_least(self, weights: Floats, cost: float) -> None:
        """Take note if a kept answer costs less than what the solver found."""
        kept = self._kept()
        if (kept @ weights + _TOLERANCE * (abs(kept) @ abs(weights) + abs(cost)) < cost).any():
            self.exact = False
        self.sound[0] = not self.objection()

    def objection(self) -> str | None:
        if self.widest > self._diameter * (1 + _TOLERANCE):
            return (
                f"There is no bound: two of the oracle's answers are {self.widest:g} apart in the "
                f"1-norm, which is more than the diameter of {self._diameter:g}. Raise it."
            )
        if not self.exact:
            return (
                "There is no bound, and `best` may not be the best: one of the oracle's answers "
                "cost more than another that it had given. A bound needs an exact oracle."
            )
        return None

    def evidence(self) -> dict[str, Any]:
        """What a state keeps. `recall` is the reverse."""
        found = {"widest": self.widest, "exact": self.exact, "new_answers": self._new_answers}
        return {"answers": self._kept(), **found}

    def recall(self, evidence: Mapping[str, Any]) -> None:
        self.widest, self.exact = float(evidence.get("widest", 0)), bool(evidence.get("exact", 1))
        self._new_answers = int(evidence.get("new_answers", 0))
        for answer in evidence.get("answers", ()):
            self._keep(self.as_vector(answer, "A saved answer must be").tobytes())
        self.sound[0] = not self.objection()

    def _ask(self, weights: Floats) -> Any:
        return self._solve(weights.reshape(self._shape).copy())

    def _in_order(self, given: Any) -> Any:
        if hasattr(given, "toarray"):  # sparse
            return given.toarray()
        if hasattr(given, "keys") and set(given.keys()) == set(self._names):
            return [given[name] for name in self._names]
        return given

    def _probe(self, weights: Floats, answer: Floats) -> None:
        """Under opposite weights, a solver that maximises gives each the other's right answer."""
        low, high = weights.min(), weights.max()
        opposite = -weights if low < 0 else (high - weights) + low
        other = self.as_vector(self._ask(opposite))
        change = answer - other
        margin = _TOLERANCE * (abs(change) @ (abs(weights) + abs(opposite)))
        if change @ weights > margin and change @ opposite < -margin:
            raise InputError(
                "The oracle returns the action with the greatest weights · x, but must return the "
                "least, also with maximize=True, which negates the rewards for it. Give it "
                "-weights, as in lambda weights: solver(-weights)."
            )
        self._probes = 0 if change.any() else max(0, self._probes - 1)
        self._compare(opposite, other)

    def _compare(self, weights: Floats, answer: Floats) -> None:
        key = answer.tobytes()
        if key in self._latest or key in self._first:
            return
        self._new_answers += 1
        if self._new_answers <= _ALL_COMPARED or not self._new_answers % _THEN_ONE_IN:
            self.widest = float(abs(self._kept() - answer).sum(axis=1).max(initial=self.widest))
            self.check_least(weights, float(answer @ weights))
            self._keep(key)

    def _keep(self, key: bytes) -> None:
        (self._first if len(self._first) < self._room else self._latest).append(key)

    def _kept(self) -> Floats:
        return np.frombuffer(b"".join([*self._first, *self._latest])).reshape(-1, len(self._names))
