"""The coin-flipping argument that the perturbed leader keeps its lead."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hannan.errors import InputError
from hannan.game.terms import checked_seed
from hannan.learner import Learner
from hannan.rules import Ftpl
from hannan.rules.base import check_number
from hannan.spaces import Experts

MOST_OPTIONS, MOST_TOTAL, MOST_FLIPS = 20, 10_000, 10**7


@dataclass(frozen=True)
class Flip:
    option: int
    heads: bool
    standing: float
    """The option's total less its bonus, after the flip."""
    rivals: int
    """How many others are still flipping."""


@dataclass(frozen=True)
class Coins:
    totals: list[float]
    epsilon: float
    runs: int
    seed: int
    flips: list[Flip]
    """The first run."""
    tails: float
    """The share of runs in which the last option left flips tails next: 1 − epsilon, by theory."""
    keeps_lead: float
    """The share in which the leader still leads after it alone is charged 1: at least `tails`."""
    clear_lead: float
    """The share in which it leads by more than 1. With ties that can be below 1 − epsilon."""
    leads: list[float]
    chances: list[float]
    """Each option's share of the leads, and its exact probability under `ftpl`."""


def coins(
    totals: Sequence[float] = (0, 1, 2),
    epsilon: float = 0.25,
    runs: int = 10_000,
    seed: int | None = None,
) -> Coins:
    """Draw the bonuses a flip at a time, always for the option that is furthest behind.

    Tails adds 1 to its bonus, and heads, which has probability epsilon, ends its flipping. The last
    option left is the leader and has yet to see heads, so with probability 1 − epsilon its next
    flip gives it a lead that no round can take away.
    """
    check_number("number of totals", len(totals), 2, MOST_OPTIONS, whole=True)
    for total in totals:
        check_number("total", total, 0, MOST_TOTAL)
    check_number("epsilon", epsilon, 0.001, 1)
    check_number("number of runs", runs, 1, MOST_FLIPS, whole=True)
    if runs * len(totals) / epsilon > MOST_FLIPS:
        most = int(MOST_FLIPS * epsilon / len(totals))
        raise InputError(f"That is too many flips. At this epsilon, ask for at most {most:,} runs.")
    seed, starts = checked_seed(seed), [float(total) for total in totals]
    rng, first = random.Random(seed), list[Flip]()
    leads, tails, keeps, clear = [0] * len(starts), 0, 0, 0
    for _ in range(runs):
        flips = list(_flips(starts, epsilon, rng))
        first = first or flips
        final = {flip.option: flip.standing for flip in flips}
        (standing, leader), second = sorted((each, option) for option, each in final.items())[:2]
        leads[leader] += 1
        tails += not next(flip for flip in flips if not flip.rivals).heads
        keeps += (standing + 1, leader) < second
        clear += standing + 1 < second[0]
    shares, chances = [each / runs for each in leads], _chances(starts, epsilon)
    return Coins(
        starts,
        epsilon,
        runs,
        seed,
        first,
        tails / runs,
        keeps / runs,
        clear / runs,
        shares,
        chances,
    )


def _flips(totals: list[float], epsilon: float, rng: random.Random) -> Iterator[Flip]:
    # Pairs compare as the rule does: of two that are level, the later option is behind.
    flipping = [(total, option) for option, total in enumerate(totals)]
    while flipping:
        flipping.sort()
        (standing, option), heads = flipping.pop(), rng.random() < epsilon
        yield Flip(option, heads, standing - (not heads), len(flipping))
        if not heads:
            flipping.append((standing - 1, option))


def _chances(totals: list[float], epsilon: float) -> list[float]:
    learner = Learner(Experts(len(totals)), Ftpl(epsilon=epsilon), 0, cost_range=(0, 1))
    for spent in range(int(max(totals)) + 1):
        learner.update(np.clip(np.array(totals) - spent, 0.0, 1.0))
    return list(learner.probabilities().values())
