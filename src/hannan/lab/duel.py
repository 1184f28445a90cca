"""One run of a rule against an adversary, in the same loop as every replay."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from hannan.engine.arrays import Floats, floats
from hannan.engine.native import native
from hannan.engine.random import derive, stream, uniform
from hannan.engine.vectors import fill
from hannan.game.game import Game
from hannan.game.readings import Readings
from hannan.game.requests import Requests
from hannan.game.terms import Terms
from hannan.lab.adversaries import Charger, Opponent
from hannan.spaces import Space
from hannan.spaces.keyed import Keyed
from hannan.spaces.parts import Action

_ROUNDS_A_CALL = 100_000


class Charges(Readings):
    charger: Charger
    previous: Action
    charges: Floats

    def count(self) -> int:
        return -1

    def load(self, row: int) -> int:
        self.charger.charge(row, self.previous, self.charges)
        return self.load_values(self.charges, 0)


class ChargedRequests(Requests):
    charger: Charger
    previous: Action
    charges: Floats
    key: int

    def count(self) -> int:
        return -1

    def load(self, row: int) -> int:
        charges, coins, dearest, highest = self.charges, derive(self.key, row), 0, -1.0
        self.charger.charge(row, self.previous, charges)
        for key in range(len(charges)):
            charge = charges[key] + 1e-9 * uniform(coins, key)  # ties are broken at random
            dearest, highest = (key, charge) if charge > highest else (dearest, highest)
        fill(charges, 0.0)
        charges[dearest] = 1.0
        return self.load_key(dearest)


class Duel(Game[Any]):
    def __init__(self, space: Space[Any], terms: Terms, opponent: Opponent, rounds: int) -> None:
        self.feed = ChargedRequests if isinstance(space, Keyed) else Charges
        super().__init__(space, terms, integrate=False)
        round: Any = self.loop.round
        round.charger = opponent.charger(space, rounds, terms.seed)
        round.previous, round.charges = self.loop.previous, floats(space.dimension)
        round.key, self.rounds = stream(terms.seed, "ties"), rounds
        round.charger.watch(self.loop.previous)

    @cached_property
    def find_bound(self) -> Callable[[int], int]:
        return native(self.loop.find_bound)

    def fight(self) -> tuple[float, float]:
        """The regret, and the bound or NaN."""
        for stop in (*range(_ROUNDS_A_CALL, self.rounds, _ROUNDS_A_CALL), self.rounds):
            if outcome := self.play(stop):
                raise self.refusal(outcome)
        loop = self.loop
        hindsight = self.space.hindsight(loop.totals)
        loop.best = hindsight.best
        self.find_bound(0)
        return loop.total_cost - hindsight.cost, loop.bound
