"""What no rule can do."""

from collections.abc import Sequence

import numpy as np

from hannan.lab.checks.findings import Claim, Finding
from hannan.lab.checks.playing import learner, least_total, play, tosses
from hannan.lab.own import AnyRule, as_rule

_TOSSES, _ROUNDS, _OPTIONS = 8, 1000, 4


def limits(
    rules: Sequence[AnyRule] = ("leader", "ftpl", "hedge"),
    deterministic: Sequence[AnyRule] = ("leader", "ftpl:epsilon=1"),
    seed: int = 0,
) -> Claim:
    """Claim 1, for any `rules` and for `deterministic` ones."""
    return Claim(
        1,
        "No rule competes with the best sequence of actions, and every deterministic rule has "
        "linear regret.",
        (
            *(_behind_the_best_sequence(rule, seed) for rule in rules),
            *(_foreseen(rule, seed) for rule in deterministic),
        ),
    )


def _behind_the_best_sequence(rule: AnyRule, seed: int) -> Finding:
    gaps = [play(each, rule, seed).total_cost - each.min(axis=1).sum() for each in tosses(_TOSSES)]
    what = f"{as_rule(rule)}: cost above the best sequence, over all tosses of {_TOSSES} coins"
    return Finding(what, float(np.mean(gaps)), "=", _TOSSES / 2)


def _foreseen(rule: AnyRule, seed: int) -> Finding:
    # The adversary runs its own copy of the rule. That foresees everything but the coins.
    twin, costs = learner(_OPTIONS, rule, seed + 1, _ROUNDS), np.zeros((_ROUNDS, _OPTIONS))
    for row in costs:
        row[twin.decide()] = 1.0
        twin.update(row)
    regret = play(costs, rule, seed).total_cost - least_total(costs)
    what = f"{as_rule(rule)}: regret in {_ROUNDS:,} rounds that charge its foreseen choice of 4"
    return Finding(what, regret, ">=", _ROUNDS * (1 - 1 / _OPTIONS))
