"""The default rule: cheap heuristics and one safe rule advise, and `flipflop` picks among them."""

from dataclasses import dataclass

from hannan.rules.auto.on_experts import AutoOnExperts
from hannan.rules.auto.on_oracle import AutoOnOracle
from hannan.rules.base import Player, Rule, Setting
from hannan.spaces.experts import Experts


@dataclass(frozen=True)
class Auto(Rule):
    """The default: best on real data, safe on any.

    Follows whichever of several heuristics works, with a safe rule behind them.
    The advisers are the leader, restarted when the world changes; the leader of recent rounds;
    the last round's best; and `adahedge` or `adaptive-ftpl`. The bound is the master's regret to
    its advisers plus the safe adviser's own. It needs no horizon, range or unit.

    Parameters
    ----------
    sticky
        Change the decision as seldom as possible, for when a change has a price.
    """

    name = "auto"
    sticky: bool = False

    @property
    def oblivious(self) -> bool:
        return self.sticky

    def player(self, setting: Setting) -> Player:
        if isinstance(setting.space, Experts):
            return AutoOnExperts(setting, self.sticky)
        return AutoOnOracle(setting, self.sticky)
