"""hannan lab regret"""

from contextlib import nullcontext
from math import nan
from typing import Any

import numpy as np

from hannan import lab
from hannan.cli import console
from hannan.cli.cluster import connected
from hannan.cli.lab.display import Display
from hannan.cli.options import Whole
from hannan.decisions.config import checked_seed
from hannan.report.blocks import Block, Line, Lines, Page, Section, Table
from hannan.report.text import figure


def regret(
    *,
    adversary: str = "coins",
    rule: list[str] | None = None,
    space: str = "experts",
    options: Whole = 10,
    rounds: Whole = 10_000,
    runs: Whole = 100,
    seed: Whole | None = None,
    delay: Whole = 0,
    unknown_horizon: bool = False,
    cluster: str | None = None,
    display: Display | None = None,
) -> None:
    """Measure a rule's mean regret against an adversary, beside its bound.

    Parameters
    ----------
    adversary
        One from the list below, such as smoothed:noise=0.3. By default, coins.
    rule
        A rule from the list below. Repeat it to compare.
    space
        experts (the default), paths, trees, rankings or topk.
    options
        How many options or keys; for paths, the nodes along the side of a grid. By default 10.
    rounds
        The length of a run; 10,000 by default. Shorter runs are added to fit the growth.
    runs
        How many runs to average; 100 by default.
    seed
        Fixes all the coins. By default a fresh seed is drawn and reported.
    delay
        Hide each round's costs from the rule for so many rounds.
    unknown_horizon
        Do not tell the rule the number of rounds.
    cluster
        The address of a Dask scheduler, whose workers do the runs.
    """
    display = (display or Display()).checked()
    arena, seed, found = lab.arena(space.lower(), options), checked_seed(seed), []
    with connected(cluster) if cluster else nullcontext() as client:
        config: dict[str, Any] = {
            "delay": delay,
            "known_horizon": not unknown_horizon,
            "executor": client and client.get_executor(),
        }
        for each in rule or ["auto"]:
            with console.progress(each) as progress:
                found.append(
                    lab.regret(
                        adversary,
                        each,
                        arena.space,
                        rounds,
                        runs,
                        seed,
                        progress=progress,
                        **config,
                    )
                )
    more = {"space": space.lower(), "actions": arena.actions}
    display.show(_page(found, arena), (each.to_dict() | more for each in found))


def _page(found: list[lab.Experiment], arena: lab.Arena) -> Page:
    rows = [
        [
            run.rule,
            figure(run.mean_regret),
            " to ".join(map(figure, run.interval or ())),
            "*" * (not run.bound_applies) + figure(run.bound),
            "none" if run.exponent is None else f"T^{run.exponent:.2f}",
        ]
        for run in found
    ]
    blocks: list[Block] = [Table(["Rule", "Mean regret", "95% interval", "Bound", "Growth"], rows)]
    if not all(run.bound_applies for run in found):
        blocks.append("* This bound does not apply: it needs costs that do not react to decisions.")
    lines = [line for run in found for line in _lines(run)]
    positive = all(point.mean_regret > 0 for run in found for point in run.curve)
    blocks.append(Lines("Growth", lines, "Rounds", "Mean regret", log_x=True, log_y=positive))
    first = found[0]
    late = f", learning {first.delay:,} round{'s' * (first.delay > 1)} late" * bool(first.delay)
    return Page(
        "hannan lab regret",
        f"{first.adversary} on {_count(arena.actions)} {arena.description}",
        f"{first.runs:,} runs of {first.rounds:,} rounds, seed {first.seed}{late}",
        [Section("Regret against the best fixed action", blocks)],
    )


def _lines(run: lab.Experiment) -> list[Line]:
    rounds, means = zip(*((each.rounds, each.mean_regret) for each in run.curve), strict=True)
    low, high = np.transpose([each.interval or (nan, nan) for each in run.curve])
    lines = [Line(run.rule, rounds, means, band=(low, high) if run.interval else None)]
    if run.bound is not None and run.bound_applies:
        bounds = [nan if each.bound is None else each.bound for each in run.curve]
        lines.append(Line(f"bound of {run.rule}", rounds, bounds, reference=True))
    return lines


def _count(actions: int) -> str:
    digits = str(actions)
    return f"{actions:,}" if len(digits) < 16 else f"{digits[0]}.{digits[1:3]}e{len(digits) - 1}"
