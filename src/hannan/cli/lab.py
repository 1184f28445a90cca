"""hannan lab regret"""

import json as json_text
from contextlib import nullcontext
from typing import Any

from cyclopts import App

from hannan import lab, rules
from hannan.cli import printing
from hannan.cli.connecting import connected
from hannan.cli.options import rule_help
from hannan.game.terms import checked_seed
from hannan.result.words import figure


def build_lab() -> App:
    app = App(
        name="lab",
        help="Run the theory: watch each theorem hold, and each assumption matter.",
        help_epilogue="",
    )
    adversaries = rule_help(lab.adversaries.ADVERSARIES).replace("Rules", "Adversaries", 1)
    app.command(regret, help_epilogue=f"{adversaries}\n\n{rule_help(rules.RULES)}")
    return app


def regret(
    *,
    adversary: str = "coins",
    rule: list[str] | None = None,
    space: str = "experts",
    options: int = 10,
    rounds: int = 10_000,
    runs: int = 100,
    seed: int | None = None,
    unknown_horizon: bool = False,
    cluster: str | None = None,
    json: bool = False,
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
    unknown_horizon
        Do not tell the rule the number of rounds.
    cluster
        The address of a Dask scheduler, whose workers do the runs.
    json
        Print a JSON object for each rule, one a line.
    """
    arena, seed, found = lab.arena(space.lower(), options), checked_seed(seed), []
    with connected(cluster) if cluster else nullcontext() as client:
        terms: dict[str, Any] = {
            "known_horizon": not unknown_horizon,
            "executor": client and client.get_executor(),
        }
        for each in rule or ["auto"]:
            with printing.progress(each) as progress:
                found.append(
                    lab.regret(
                        adversary, each, arena.space, rounds, runs, seed, progress=progress, **terms
                    )
                )
    if json:
        for experiment in found:
            print(
                json_text.dumps(
                    experiment.to_dict() | {"space": space.lower(), "actions": arena.actions}
                )
            )
        return
    print(f"{found[0].adversary} on {_count(arena.actions)} {arena.description}")
    print(f"{runs:,} runs of {rounds:,} rounds, seed {seed}\n")
    rows = [["Rule", "Mean regret", "95% interval", "Bound", "Growth"]]
    for run in found:
        interval = " to ".join(map(figure, run.interval or ()))
        growth = "none" if run.exponent is None else f"T^{run.exponent:.2f}"
        rows.append(
            [
                run.rule,
                figure(run.mean_regret),
                interval,
                "*" * (not run.bound_applies) + figure(run.bound),
                growth,
            ]
        )
    printing.print_table(rows, "<>>>>")
    if not all(run.bound_applies for run in found):
        print("* This bound does not apply: it needs costs that do not react to the decisions.")


def _count(actions: int) -> str:
    digits = str(actions)
    return f"{actions:,}" if len(digits) < 16 else f"{digits[0]}.{digits[1:3]}e{len(digits) - 1}"
