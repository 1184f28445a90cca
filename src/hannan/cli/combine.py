"""hannan combine"""

import json
from collections.abc import Sequence
from typing import Annotated, Any

from cyclopts import Parameter

from hannan.cli import printing
from hannan.cli.options import Layout, Output, Source, rule_help, split_names
from hannan.cli.running import check_outputs, side_by_side
from hannan.errors import listing
from hannan.forecasting import Combination, combining, rules
from hannan.forecasting.hindsight import SWITCHES
from hannan.forecasting.table import as_forecasts
from hannan.result.words import figure, printable

HELP = rule_help(rules.RULES)

_MOST_SHOWN = 30
# Past these, the best mixes take far longer than the combination itself.
_QUICK_CELLS, _QUICK_SERIES = 2_000_000, 1_000


def combine(
    table: Source,
    /,
    *,
    actual: str | None = None,
    series: str | None = None,
    experts: list[str] | None = None,
    rule: list[str] | None = None,
    loss: str = "square",
    gradient: Annotated[bool, Parameter(negative="--no-gradient")] = True,
    block: str | None = None,
    delay: int | None = None,
    switches: int | None = None,
    threads: int | None = None,
    output: Output | None = None,
    layout: Layout | None = None,
) -> None:
    """Combine several models' forecasts into one.

    Parameters
    ----------
    table
        A table with the outcomes and a column for each expert. Rows with no outcome yet get a
        forecast too.
    actual
        The column of outcomes, if it is not named actual or y.
    series
        The column that tells series apart. Each is learned on its own.
    experts
        The columns of forecasts, with commas between. By default, all the other numbers.
    rule
        A rule from the list below, such as mlpol or ewa:eta=0.01. Repeat it to compare.
    loss
        square, absolute, percentage or pinball:0.9.
    gradient
        Compete with all convex mixes (the default), or only with single experts.
    block
        Forecast so many rows at once; or day, to forecast each day at once.
    delay
        Outcomes come so many rows late.
    switches
        The changes of expert that the best sequence in hindsight may make; 5 by default. On a large
        table, the optima in hindsight are found only if this is given.
    threads
        How many series to run at once. By default, one for each core.
    """
    from hannan.io import read_grid, write_table

    output, layout = output or Output(), layout or Layout()
    chosen = list(dict.fromkeys(rules.parse(each, gradient) for each in rule or ["auto"]))
    check_outputs(output, [table])
    grid = read_grid(table, decimal=layout.decimal)
    named = split_names(experts, grid.header) if experts else None
    forecasts = as_forecasts(grid, actual, layout.time, series, named)
    terms: dict[str, Any] = {"loss": loss, "block": block, "delay": delay, "threads": threads}
    results = []
    for each in chosen:
        with printing.progress(str(each)) as progress:
            results.append(combining.combine(forecasts, rule=each, progress=progress, **terms))
    if output.out:
        write_table(side_by_side({r.rule: r.to_frame() for r in results}, own=1), output.out)
    quick = forecasts.values.size <= _QUICK_CELLS and len(results[0].order.starts) <= _QUICK_SERIES
    show(
        results,
        results[0].benchmarks(SWITCHES if switches is None and quick else switches),
        output.json,
    )


def show(results: Sequence[Combination], benchmarks: dict[str, Any], as_json: bool) -> None:
    first = results[0]
    for text in dict.fromkeys(text for each in results for text in each.notes):
        printing.note(f"Note: {text}")
    if as_json:
        for each in results:
            print(json.dumps(each.to_dict() | {"benchmarks": benchmarks}, default=str))
        return
    _show_next(results)
    print(f"\n{first.rounds:,} rounds, {first.scored:,} scored. {first.outcomes}")
    ranked = sorted(first.experts, key=lambda name: -first.weights[name])[:_MOST_SHOWN]
    rows = [["", f"Mean {first.loss} loss", "RMSE", f"Weight in {first.rule}"]]
    rows += [[each.rule, figure(each.mean_loss), figure(each.rmse), ""] for each in results]
    titles = {
        "mean": "plain mean",
        "best_convex": "best convex mix in hindsight",
        "best_linear": "best linear mix in hindsight",
        "best_sequence": "best sequence, {switches} switches",
    }
    lines = [
        (title.format(**benchmarks[key]), benchmarks[key], "")
        for key, title in titles.items()
        if key in benchmarks
    ]
    lines += [
        (f"  {name}", benchmarks["experts"][name], f"{first.weights[name]:.3f}") for name in ranked
    ]
    rows += [[name, figure(s["mean_loss"]), figure(s["rmse"]), weight] for name, s, weight in lines]
    printing.print_table(rows, "<>>>")
    if rest := [name for name in first.experts if name not in ranked]:
        print(printable(f"Further experts: {listing(rest)}"))
    print(printable(f"Best expert: {first.best_expert if first.scored else 'none yet'}"))


def _show_next(results: Sequence[Combination]) -> None:
    waiting = results[0].next
    if not waiting:
        print("Next: no row awaits its outcome. Add rows with a blank actual to forecast them.")
        return
    keys = [key for key in waiting[0] if key != "forecast"]
    rows = [["Next", *[""] * (len(keys) - 1), *(each.rule for each in results)]]
    for i in range(len(waiting))[-_MOST_SHOWN:]:
        forecasts = (figure(each.next[i]["forecast"]) for each in results)
        rows.append([*(str(waiting[i][key]) for key in keys), *forecasts])
    printing.print_table(rows, "<" * len(keys) + ">" * len(results))
    if len(waiting) > _MOST_SHOWN:
        print(f"These are the last of {len(waiting):,}; --out and --json have them all.")
