"""hannan lab trace and hannan lab coins"""

from dataclasses import asdict

import numpy as np

from hannan import lab
from hannan.cli import console
from hannan.cli.lab.display import Display, numbers
from hannan.cli.options import Layout, Source, Whole
from hannan.report.blocks import Bars, Line, Lines, Page, Section, Table
from hannan.report.text import figure

_MOST_LINES, _MOST_FLIPS = 12, 60


def trace(
    costs: Source,
    /,
    *,
    bonuses: str,
    maximize: bool = False,
    layout: Layout | None = None,
    display: Display | None = None,
) -> None:
    """Show the proof for the perturbed leader on a small table, round by round.

    Parameters
    ----------
    costs
        A table with a row a round and a column an option, or - for standard input.
    bonuses
        A bonus for each option, such as 3,0,1.
    maximize
        The numbers are rewards, and the highest total plus bonus leads.
    """
    from hannan.io import read_table

    display, given = (display or Display()).checked(costs), numbers(bonuses, "--bonuses")
    table = read_table(costs, **(layout or Layout()).terms())
    for text in table.notes:
        console.note(f"Note: {text}")
    found = lab.trace(table, given, maximize=maximize)
    display.show(_trace_page(found), [asdict(found)])


def _trace_page(found: lab.Trace) -> Page:
    names, largest = list(map(str, found.names)), figure(max(found.bonuses))
    rows = [
        [
            str(number),
            *map(figure, step.standings),
            *(str(step.choice), figure(step.paid), str(step.ahead), figure(step.paid_ahead)),
            "differ" * (step.choice != step.ahead),
        ]
        for number, step in enumerate(found.steps, 1)
    ]
    pays, costs, more, lowest, less = (
        ("Earns", "earns", "less", "highest", "plus")
        if found.maximize
        else ("Pays", "costs", "more", "lowest", "less")
    )
    header = ["Round", *names, "Choice", pays, "One ahead", pays, ""]
    rounds, standings = np.arange(len(rows)) + 1, np.array([s.standings for s in found.steps])
    standings *= -1 if found.maximize else 1
    behind = (standings - standings.min(axis=1, keepdims=True)).T
    lines = [Line(name, rounds, each) for name, each in zip(names, behind, strict=True)]
    blocks = (
        Table(header, rows, ">" * (1 + len(names)) + "<><><"),
        Lines("The race", lines[:_MOST_LINES], "Round", "Behind the leader"),
    )
    proof = [
        f"The best option, {found.best}, {costs} {figure(found.best_cost)}.",
        f"The one-step-ahead leader's regret is {figure(found.regret_ahead)}: at most the largest "
        f"bonus, {largest}.",
        f"The rule differs from it in {found.differences:,} of {len(rows):,} rounds, and "
        f"{pays.lower()} at most {figure(found.spread)} {more} in each.",
    ]
    return Page(
        "hannan lab trace",
        f"Regret {figure(found.regret)}, at most {figure(found.bound)}",
        f"The rule plays the {lowest} standing: an option's total so far, {less} its bonus.",
        [Section("Standings before each round", blocks), Section("The proof", proof)],
    )


def coins(
    *,
    totals: str = "0,1,2",
    epsilon: float = 0.25,
    runs: Whole = 10_000,
    seed: Whole | None = None,
    display: Display | None = None,
) -> None:
    """Play out the argument that the perturbed leader keeps its lead with probability 1 - epsilon.

    Parameters
    ----------
    totals
        Each option's cost so far; 0,1,2 by default.
    epsilon
        The chance of heads; 0.25 by default.
    runs
        How often to play it out; 10,000 by default. The first time is shown.
    seed
        Fixes all the coins. By default a fresh seed is drawn and reported.
    """
    display = (display or Display()).checked()
    found = lab.coins(numbers(totals, "--totals"), epsilon, runs, seed)
    display.show(_coins_page(found), [asdict(found)])


def _coins_page(found: lab.Coins) -> Page:
    flips = [
        [
            str(number),
            str(flip.option),
            "heads" if flip.heads else "tails",
            figure(flip.standing),
            ("stops" * flip.heads if flip.rivals else "the leader, flipping alone"),
        ]
        for number, flip in enumerate(found.flips, 1)
    ]
    if len(flips) > _MOST_FLIPS:
        flips[_MOST_FLIPS // 2 : -_MOST_FLIPS // 2] = [["...", "", "", "", ""]]
    q = figure(1 - found.epsilon)
    shares = [
        ["The last option left flips tails", figure(found.tails), q],
        ["The leader, alone charged 1, still leads", figure(found.keeps_lead), f"at least {q}"],
        ["It leads by more than 1", figure(found.clear_lead), "less, with ties"],
        *(
            [f"Option {option} leads", figure(share), figure(found.chances[option])]
            for option, share in enumerate(found.leads)
        ),
    ]
    chart = Bars(
        "Who leads", [f"option {i}" for i in range(len(found.leads))], found.leads, "Share"
    )
    return Page(
        "hannan lab coins",
        f"The leader kept its lead in {found.keeps_lead:.1%} of {found.runs:,} runs",
        "The option furthest behind flips: tails adds 1 to its bonus, and heads stops it. The last "
        f"one left is the leader, and one more tails makes its lead safe. Seed {found.seed}.",
        [
            Section("One run", [Table(["Flip", "Option", "Coin", "Standing", ""], flips, ">><><")]),
            Section("All runs", [Table(["Event", "Measured", "Predicted"], shares), chart]),
        ],
    )
