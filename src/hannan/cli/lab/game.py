"""hannan lab game"""

from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from hannan import lab
from hannan.cli import console
from hannan.cli.lab.display import Display
from hannan.cli.options import Source, Whole
from hannan.report.blocks import Block, Line, Lines, Page, Section, Table
from hannan.report.text import figure, settled

_MOST_SHOWN = 10


def game(
    matrix: Source,
    /,
    *,
    row: str = "optimistic-hedge",
    column: str | None = None,
    rounds: Whole = 10_000,
    gap: float = 0.001,
    maximize: bool = False,
    seed: Whole | None = None,
    labels: str | None = None,
    ignore: list[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    display: Display | None = None,
) -> None:
    """Let two rules play a zero-sum game, and so find its value and both strategies.

    Parameters
    ----------
    matrix
        A table of what the row player pays the column player, or - for standard input. A
        header may name the columns, and a first column of text the rows.
    row
        The row player's rule, from the list below; optimistic-hedge by default.
    column
        The column player's rule; by default the same.
    rounds
        The most rounds to play; 10,000 by default.
    gap
        Stop once the duality gap is below this share of the range; 0.001 by default.
    maximize
        The entries are what the row player wins.
    seed
        Fixes all the coins. By default a fresh seed is drawn and reported.
    labels
        The column that names the rows, if it holds numbers.
    ignore
        Columns to leave out, with commas between.
    decimal
        The decimal mark, where the file leaves it in doubt.
    sheet
        The sheet to read, in a workbook that has several.
    """
    from hannan.data.formats.matrix import read_matrix

    display = (display or Display()).checked(matrix)
    table = read_matrix(matrix, labels=labels, ignore=ignore, decimal=decimal, sheet=sheet)
    for text in table.notes:
        console.note(f"Note: {text}")
    if table.label_column:
        console.note(f"Note: The column {table.label_column} names the rows.")
    with console.progress("game") as progress:
        found = lab.game(
            table, row, column, rounds, seed, gap=gap, maximize=maximize, progress=progress
        )
    display.show(_page(found), [found.to_dict()])


def _page(found: lab.Game) -> Page:
    value, low, high = (
        figure(settled(each, found.spread)) for each in (found.value, found.low, found.high)
    )
    share = f"{found.gap / (found.spread or 1.0):.2%} of the range"
    rows = [
        ["Duality gap", figure(found.gap), share],
        ["Sum of the bounds", figure(found.bound), _remark(found)],
    ]
    rounds, gaps = np.transpose(found.curve)
    lines = [Line("gap", rounds, gaps)]
    blocks: list[Block] = [
        Table(["", "Per round", ""], rows, "<><"),
        Lines("Convergence", lines, "Rounds", "Duality gap", log_x=True, log_y=gaps.min() > 0),
    ]
    return Page(
        "hannan lab game",
        f"Value {value}, and surely from {low} to {high}",
        f"What the row player {'wins' if found.maximize else 'pays'} in a {len(found.rows):,} by "
        f"{len(found.columns):,} game, after {found.rounds:,} rounds. Seed {found.seed}.",
        [
            Section("How near to the solution", blocks),
            _strategy("Row", found.row_rule, found.rows, found.row_strategy),
            _strategy("Column", found.column_rule, found.columns, found.column_strategy),
        ],
    )


def _remark(found: lab.Game) -> str:
    if found.bound is None:
        return "a rule has no bound"
    if not found.bound_applies:
        return "does not apply: a rule's bound needs an opponent that does not react"
    return "proved for the gap" + ", averaged over seeds" * found.drawn


def _strategy(side: str, rule: str, names: Sequence[Hashable], shares: list[float]) -> Section:
    order = np.argsort(np.negative(shares), kind="stable")
    rows = [[str(names[i]), f"{shares[i]:.1%}"] for i in sorted(order[:_MOST_SHOWN])]
    if len(rest := order[_MOST_SHOWN:]):
        rows.append([f"{len(rest):,} more", f"{sum(shares[i] for i in rest):.1%}"])
    return Section(f"Average strategy of {rule}", [Table([side, "Share"], rows)])
