"""With chosen feedback, says whether the model or the plain rule decides."""

from math import sqrt

from hannan.engine.fields import Finite, NonNegative, Saved
from hannan.engine.struct import Struct

_OPENS_AT, _CLOSES_AT, _MOST_EVIDENCE = 1.5, 0.75, 4.0
"""In standard errors."""
_ALLOWANCE, _TRIAL_SHARE = 0.005, 0.4


class Gate(Struct):
    """It opens once the context clearly improves the guesses, and closes if that ends.

    The plain rule may settle on an option that no context affects, and the gate would then never
    open. So a small share of what the plain rule pays funds trials of the model.
    """

    is_open: Saved[bool]
    evidence: NonNegative
    energy: NonNegative
    """The sum of the savings, kept within limits, and that of their squares."""
    fund: Finite
    usual: Finite
    """What the plain rule last paid."""

    def share(self, stake: float) -> float:
        """The chance that the model decides. A trial puts up a `stake` until its cost comes."""
        return 1.0 if self.is_open else _TRIAL_SHARE if self.fund > stake > 0.0 else 0.0

    def weigh(self, saving: float) -> None:
        # Fading lets the past go, so that a context can prove useful, or useless, at any age.
        self.energy = self.energy * (1 - 1e-4) + saving * saving
        root = sqrt(self.energy)
        self.evidence = min(max(0.0, self.evidence + saving), _MOST_EVIDENCE * root)
        self.is_open = self.evidence > (_CLOSES_AT if self.is_open else _OPENS_AT) * root

    def account(self, paid: float, is_trial: bool) -> None:
        if is_trial:
            self.fund -= paid - self.usual
        elif not self.is_open:
            self.fund, self.usual = self.fund + _ALLOWANCE * abs(paid), paid
