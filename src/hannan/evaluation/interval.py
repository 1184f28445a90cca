"""An interval for a policy's mean, by betting against each value (Waudby-Smith and others 2022).

With weights w = target ÷ logged probability and values s from 0 to 1, w·s has at most the policy's
mean, and w·(1 − s) at most 1 less that. A bettor who stakes a share of his wealth on each row
exceeding a mean m is unlikely ever to grow rich if m is true, however the log was collected.
"""

from typing import NamedTuple

import numpy as np

from hannan.engine.arrays import Floats

LEVEL = 0.95
_STAKES, _HALVINGS, _NEGLIGIBLE = 12, 40, 1e-8
_DROPPED_BITS = 47
_ROWS_AT_ONCE = 1 << 18


class Outcomes(NamedTuple):
    """What one kind of bet pays in each row, as distinct values and their counts."""

    values: Floats
    counts: Floats
    floor: float
    """No row could have paid less."""

    def mirrored(self, floor: float) -> "Outcomes":
        return Outcomes(1 - self.values, self.counts, floor)


def betting_interval(weights: Floats, shares: Floats, cap: float | None) -> tuple[float, float]:
    """`cap` is the most that any weight could have been, if the log could take every action.

    The weights then average 1, so c + w·(s − c) has the policy's mean too, and varies far less.
    """
    rows, taken = len(weights), weights.nonzero()[0]
    ours, theirs = (weights, shares) if len(taken) == rows else (weights[taken], shares[taken])
    gains = ours * theirs
    lower = [_tally(gains, 0.0, rows - len(taken), 0.0)]
    upper = [_tally(ours - gains, 0.0, rows - len(taken), 0.0)]
    if cap is not None:
        # The centre may depend only on earlier rows, so the first few go without.
        start = max(1, rows // 100)
        centre, early = float(shares[:start].mean()), int(np.searchsorted(taken, start))
        centred = gains + centre * (1 - ours)
        centred[:early] = gains[:early] + 0.5 * (1 - ours[:early])
        idle = _tally(np.full(start - early, 0.5), 0.5, 0, 0.0)
        rest = _tally(centred, centre, rows - len(taken) - start + early, 1 - cap)
        both = Outcomes(np.r_[idle.values, rest.values], np.r_[idle.counts, rest.counts], 1 - cap)
        lower, upper = [*lower, both], [*upper, both.mirrored(1 - cap)]
    return _least_mean(lower, rows), 1 - _least_mean(upper, rows)


def _tally(values: Floats, centre: float, at_centre: int, floor: float) -> Outcomes:
    """Each value is split between the ends of a narrow bin. That can only lose a bettor money."""
    bins = 1 << (64 - _DROPPED_BITS)
    counts, sums = np.zeros(bins), np.zeros(bins)
    for start in range(0, len(values), _ROWS_AT_ONCE):
        part = values[start : start + _ROWS_AT_ONCE] - centre
        keys = (part.view(np.uint64) >> np.uint64(_DROPPED_BITS)).view(np.int64)
        counts += np.bincount(keys, minlength=bins)
        sums += np.bincount(keys, part, bins)
    keys = counts.nonzero()[0]
    limits = values.min(initial=np.inf) - centre, values.max(initial=-np.inf) - centre
    near, far = (
        (each.astype(np.uint64) << np.uint64(_DROPPED_BITS)).view(np.float64).clip(*limits)
        for each in (keys, keys + 1)
    )
    beyond = (sums[keys] - near * counts[keys]) / np.where(far == near, np.inf, far - near)
    beyond = beyond.clip(0, counts[keys])
    return Outcomes(
        centre + np.r_[0.0, near, far], np.r_[at_centre, counts[keys] - beyond, beyond], floor
    )


def _least_mean(bets: list[Outcomes], rows: int) -> float:
    """Below it, a bettor who spreads his money over all bets and stakes wins too much."""
    stakes = np.geomspace(0.1 / np.sqrt(rows), 0.9, _STAKES)[:, None]
    too_much = np.log(2 / (1 - LEVEL) * _STAKES * len(bets))
    below, above = 0.0, 1.0
    for _ in range(_HALVINGS):
        mean = (below + above) / 2
        wealths = [
            np.log1p(stakes * ((bet.values - mean) / (mean - bet.floor))) @ bet.counts
            for bet in bets
        ]
        won = np.logaddexp.reduce(np.concatenate(wealths)) > too_much
        below, above = (mean, above) if won else (below, mean)
    return below if below > _NEGLIGIBLE else 0.0
