"""hannan combine"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hannan.cli import printing
from hannan.cli.connecting import connected
from hannan.cli.options import Layout, Output, Source, rule_help, split_names
from hannan.cli.outputs import check_outputs, side_by_side
from hannan.errors import InputError, listing
from hannan.forecasting import combining, rules
from hannan.forecasting.hindsight import SWITCHES
from hannan.forecasting.losses import Loss
from hannan.forecasting.standing import Standing
from hannan.forecasting.table import as_forecasts
from hannan.forecasting.timing import Timing
from hannan.result.words import figure, printable
from hannan.rules.base import check_number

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
    cluster: str | None = None,
    output: Output | None = None,
    layout: Layout | None = None,
) -> None:
    """Combine several models' forecasts into one.

    Parameters
    ----------
    table
        A table with the outcomes and a column for each expert. Rows with no outcome yet get a
        forecast too. A folder of Parquet files is one table, and --out may then be a folder.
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
    cluster
        The address of a Dask scheduler, whose workers read, combine and write the Parquet files.
    """
    from hannan.io import parts, read_grid, write_table

    output, layout = output or Output(), layout or Layout()
    chosen = list(dict.fromkeys(rules.parse(each, gradient) for each in rule or ["auto"]))
    timing, loss, path = Timing(block, delay), Loss(loss).name, Path(table)  # type: ignore[arg-type]
    if threads is not None:
        check_number("number of threads", threads, 1, 4096, whole=True)
    folder = _out_folder(table, output, cluster is not None)
    if cluster is not None:
        if switches is not None:
            raise InputError("The optima in hindsight are found on one machine. Drop --switches.")
        with connected(cluster):
            from hannan.forecasting import cluster as spread
            from hannan.forecasting.shards import as_shards

            frame = parts.scan_folder(path)
            named = split_names(experts, frame.columns) if experts else None
            shards = as_shards(frame, actual, layout.time, series, named, table)
            runs = [spread.Partitioned(shards, each, loss, timing, threads or 1) for each in chosen]
            if folder:
                with parts.atomic_folder(folder) as draft:
                    spread.side_by_side(runs).to_parquet(draft, write_index=False)
        return show(runs, runs[0].benchmarks(), output.json)
    grid = parts.read_folder(path) if path.is_dir() else read_grid(table, **layout.grid_terms())
    named = split_names(experts, grid.header) if experts else None
    forecasts = as_forecasts(grid, actual, layout.time, series, named)
    terms: dict[str, Any] = {"loss": loss, "block": block, "delay": delay, "threads": threads}
    results = []
    for each in chosen:
        with printing.progress(str(each)) as progress:
            results.append(combining.combine(forecasts, rule=each, progress=progress, **terms))
    if output.out:
        rows = side_by_side({each.rule: each.to_frame() for each in results}, own=1)
        if folder:
            with parts.atomic_folder(folder) as draft:
                rows.write_parquet(draft / "part.0.parquet")
        else:
            write_table(rows, output.out)
    quick = forecasts.values.size <= _QUICK_CELLS and len(results[0].order.starts) <= _QUICK_SERIES
    return show(
        results,
        results[0].benchmarks(SWITCHES if switches is None and quick else switches),
        output.json,
    )


def _out_folder(table: str, output: Output, on_cluster: bool) -> Path | None:
    """Checks --out, and returns it if it stands for a folder of parts."""
    from hannan.io import parts
    from hannan.io.writing import TABLE_SUFFIXES

    out = output.out
    if out and (on_cluster or Path(table).is_dir()):
        parts.check_apart(out, Path(table))
        if on_cluster and out.suffix.lower() in (".csv", ".tsv"):
            raise InputError(f"A cluster writes a folder of Parquet files, not {out}. Name one.")
        if on_cluster or out.is_dir() or out.suffix.lower() not in TABLE_SUFFIXES:
            parts.check_folder(out)
            return out
    check_outputs(output, [table])
    return None


def show(results: Sequence[Any], benchmarks: dict[str, Any], as_json: bool) -> None:
    first = results[0]
    for text in dict.fromkeys(text for each in results for text in each.notes):
        printing.note(f"Note: {text}")
    if as_json:
        for each in results:
            print(json.dumps(each.to_dict() | {"benchmarks": benchmarks}, default=str))
        return
    _show_next(results)
    panel = f" in {first.series_count:,} series" if first.series_count > 1 else ""
    print(f"\n{first.rounds:,} rounds{panel}, {first.scored:,} scored. {first.outcomes}")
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


def _show_next(results: Sequence[Standing]) -> None:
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
