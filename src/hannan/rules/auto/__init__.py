"""The default rule: cheap heuristics and one safe rule advise, and `flipflop` picks among them."""

from dataclasses import dataclass
from typing import Any

from hannan.engine.state import Snapshot
from hannan.errors import InputError
from hannan.rules.auto.heuristics import Heuristics
from hannan.rules.auto.informed import InformedHeuristics
from hannan.rules.auto.on_experts import AutoOnExperts
from hannan.rules.auto.on_keys import AutoOnKeys, AutoOnStructures
from hannan.rules.auto.on_oracle import AutoOnOracle
from hannan.rules.auto.resting import RestingHeuristics
from hannan.rules.bandits.live import from_thompson_sampling
from hannan.rules.bandits.live_choice import LiveOnOptions, LiveOnOracle
from hannan.rules.base import Policy, Problem, Rule
from hannan.rules.context.live import InformedOnOptions, InformedOnOracle
from hannan.spaces.base import Space


@dataclass(frozen=True)
class Auto(Rule):
    """The default: follows changes, and needs no tuning.

    Follows whichever of several heuristics works, with a safe rule behind them.
    The advisers are the leader, restarted when the world changes; the leader of recent rounds;
    the last round's best; and `adahedge` or `adaptive-ftpl`. The bound is the master's regret to
    its advisers plus the safe adviser's own. It needs no horizon, range or unit.

    Parameters
    ----------
    sticky
        Change the decision as seldom as possible, for when a change has a price.
    move_cost
        On trees and lists, the price of each rotation or key moved. There is then no bound.

    Raises
    ------
    InputError
        If `move_cost` is negative.

    Examples
    --------
    >>> costs = [[0, 1]] * 60 + [[1, 0]] * 40
    >>> result = hn.replay(costs, rule=hn.rules.Auto(), seed=1)
    >>> result.best, result.next  # the best overall, and the best now
    (0, 1)
    """

    name, feedback = "auto", ("full", "chosen")
    version = 2
    sticky: bool = False
    move_cost: float = 0.0

    def __post_init__(self) -> None:
        self.require("move_cost", 0, 1e100)

    def fits(self, space: Space[Any]) -> bool:
        return True

    @property
    def oblivious(self) -> bool:
        return self.sticky

    def upgrade(self, version: int, old: Snapshot, fresh: Snapshot) -> Snapshot:
        if "levels.counts" in old:
            return fresh | old | from_thompson_sampling(old)
        if (totals := old.get("master.softmax.totals")) is not None:
            # What the safe adviser has lost was not kept. This much keeps the bound true.
            fresh = fresh | {"master.safe_excess": totals[-1] - totals.min()}
        return fresh | old

    def policy(self, problem: Problem) -> Policy:
        if problem.feedback == "chosen":
            if self != Auto():
                raise InputError("With chosen feedback, auto takes no parameters. Leave them out.")
            live = (LiveOnOptions if problem.space.one_hot else LiveOnOracle)(problem)
            informed = InformedOnOptions if problem.space.one_hot else InformedOnOracle
            return informed(problem, live) if problem.kinds else live
        if problem.space.takes_requests:
            space: Any = problem.space
            kind = AutoOnKeys if space.exact else AutoOnStructures
            return kind(problem, self.sticky, self.move_cost)
        if self.move_cost:
            raise InputError("move_cost is for trees and lists. Use auto:sticky=true here.")
        space = problem.space
        on_options = space.one_hot and space.offers("gibbs")
        rests = not (on_options or self.sticky)
        heuristics: Any = RestingHeuristics(space) if rests else Heuristics(space, self.sticky)
        if problem.kinds:
            heuristics = InformedHeuristics(problem, heuristics)
        if on_options:
            return AutoOnExperts(problem, heuristics, self.sticky)
        return AutoOnOracle(problem, heuristics, self.sticky)
