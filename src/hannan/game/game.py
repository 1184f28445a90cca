"""Drives the compiled loop from Python, and turns its refusals into errors."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from math import inf
from typing import Any, Generic, TypeVar

from hannan.engine.native import native
from hannan.errors import InputError
from hannan.game import status
from hannan.game.filling import LARGEST_COST, Filler
from hannan.game.loop import Loop
from hannan.game.matching import match_names
from hannan.game.readings import Readings
from hannan.game.terms import Terms
from hannan.rules import Leader
from hannan.spaces.base import Space

A = TypeVar("A")


class Game(Generic[A]):
    def __init__(self, space: Space[A], terms: Terms, integrate: bool = True) -> None:
        setting = terms.setting(space, integrate)
        player = (Leader() if space.single else terms.rule).player(setting)
        filler = Filler(space, terms.sign, terms.missing, terms.failed)
        self.space, self.terms = space, terms
        self.loop = Loop(space, player, Readings(setting.space, filler))

    def __getstate__(self) -> dict[str, Any]:
        return {"space": self.space, "terms": self.terms, "loop": self.loop}

    @cached_property
    def play(self) -> Callable[[int], int]:
        return native(self.loop.play)

    def decision(self) -> A:
        """The action for the coming round."""
        if not self.loop.decided and (outcome := self.play(0)):
            raise self.refusal(outcome)
        return self.space.present(self.loop.action)

    def close(self, names: Iterable[Hashable]) -> None:
        """Decide the coming round without these coordinates, or refuse and change nothing."""
        closed = match_names(names, self.space)
        turn = self.loop.turn
        before = turn.barred.nonzero()[0].tolist()
        if outcome := self._decide_without(closed):
            self._decide_without(before)
            raise self.refusal(outcome)

    def _decide_without(self, closed: list[int]) -> int:
        turn = self.loop.turn
        turn.barred[:] = 0.0
        turn.barred[closed] = inf
        turn.any_closed, self.loop.decided = bool(closed), False
        return self.play(0)

    def probabilities(self) -> dict[Any, float]:
        self.decision()
        if not native(self.loop.find_chances)(0):
            raise InputError(
                f"{self.terms.rule} has no formula for its probabilities on "
                f"{type(self.space).__name__}. Rules such as hedge and adahedge have one."
            )
        return dict(zip(self.space.names, self.loop.chances.tolist(), strict=True))

    def appraise(self) -> None:
        native(self.loop.appraise)(0)

    def refusal(self, outcome: int) -> InputError:
        """The error for a status."""
        if outcome == status.BLOCKED:
            return InputError(
                f"Every {self.space.action_noun} is unavailable. Leave at least one open."
            )
        column, value = self.loop.round.filler.column, self.loop.round.filler.refused
        found = f"The value of {self.space.names[column]!r} is {value:g}"
        if outcome == status.NEGATIVE:
            return InputError(
                f"{found}; it must not be negative. If that stands for a failure, say so with "
                f"--failed={value:g} (failed=[{value:g}] in Python)."
            )
        return InputError(
            f"{found}; it must be finite and within ±{LARGEST_COST:g}. "
            "Give a number, or a blank or NaN for a missing reading."
        )
