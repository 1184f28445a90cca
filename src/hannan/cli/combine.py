"""hannan combine"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from hannan.cli import printing, standings
from hannan.cli.connecting import connected
from hannan.cli.options import Layout, Output, Source, rule_help, split_names
from hannan.cli.outputs import check_outputs, check_report, side_by_side
from hannan.cli.state import StateFile, locked, progress_of
from hannan.errors import InputError
from hannan.forecasting import combining, rules
from hannan.forecasting.losses import Loss
from hannan.forecasting.reporting.page import page
from hannan.forecasting.standing import Standing
from hannan.forecasting.table import Forecasts, as_forecasts
from hannan.forecasting.tabled import Tabled
from hannan.forecasting.timing import Timing
from hannan.rules.base import check_number
from hannan.storage.archive import refusing_damage
from hannan.storage.pages import write_page

HELP = rule_help(rules.RULES)

Columns = dict[str, Any]


def combine(
    table: Source,
    /,
    *,
    actual: str | None = None,
    series: str | None = None,
    experts: list[str] | None = None,
    rule: list[str] | None = None,
    loss: str | None = None,
    gradient: Annotated[bool, Parameter(negative="--no-gradient")] = True,
    block: str | None = None,
    delay: int | None = None,
    switches: int | None = None,
    window: int | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    output: Output | None = None,
    layout: Layout | None = None,
) -> int:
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
        square (the default), absolute, percentage or pinball:0.9.
    gradient
        Compete with all convex mixes (the default), or only with single experts.
    block
        Forecast so many rows at once; or day, to forecast each day at once.
    delay
        Outcomes come so many rows late.
    switches
        The changes of expert that the best sequence in hindsight may make; 5 by default. On a large
        table, the optima in hindsight are found only if this is given.
    window
        With --state, revised actuals are learned again within so many of each series' latest rows;
        2000 by default.
    threads
        How many series to run at once. By default, one for each core.
    cluster
        The address of a Dask scheduler, whose workers read, combine and write the Parquet files.
    """
    output, layout = output or Output(), layout or Layout()
    chosen = list(dict.fromkeys(rules.parse(each, gradient) for each in rule or ["auto"]))
    timing, score = Timing(block, delay), Loss(loss or "square").name  # type: ignore[arg-type]
    if threads is not None:
        check_number("number of threads", threads, 1, 4096, whole=True)
    if window is not None and not output.state:
        raise InputError("--window needs --state FILE.")
    if switches is not None and (cluster or output.state):
        raise InputError(
            "The optima in hindsight need the whole history in one place. Drop --switches."
        )
    if cluster and output.state:
        raise InputError("A state is kept on one machine. Drop --cluster or --state.")
    task = Task(table, output, layout, _out_folder(table, output, cluster is not None), threads)
    columns = {"actual": actual, "series": series, "experts": experts}
    with locked(output, [table], len(chosen)) as state:
        if state:
            settings = {
                "rule": str(chosen[0]),
                "loss": score,
                "block": timing.block,
                "delay": delay,
                "window": window,
            }
            given = settings | {"rule": settings["rule"] if rule else None, "loss": loss and score}
            return task.go_on(state, columns, settings, given)
        if cluster is not None:
            task.spread(cluster, columns, chosen, score, timing)
        else:
            task.backtest(columns, chosen, score, timing, switches)
    return 0


@dataclass(frozen=True)
class Task:
    table: str
    output: Output
    layout: Layout
    folder: Path | None
    threads: int | None

    def backtest(
        self,
        columns: Columns,
        chosen: Sequence[rules.Rule],
        loss: str,
        timing: Timing,
        switches: int | None,
    ) -> None:
        forecasts, results = self.read(columns, self.layout.time), []
        terms: dict[str, Any] = {"loss": loss, "threads": self.threads, **vars(timing)}
        for each in chosen:
            with printing.progress(str(each)) as progress:
                results.append(combining.combine(forecasts, rule=each, progress=progress, **terms))
        first = results[0]
        benchmarks = first.quick_benchmarks() if switches is None else first.benchmarks(switches)
        self.deliver(results, benchmarks, {})

    def go_on(
        self, state: StateFile, columns: Columns, settings: dict[str, Any], given: dict[str, Any]
    ) -> int:
        from hannan.jobs.combining import CombiningJob

        state.check_kind("combining")
        if state.record:
            with refusing_damage(state.path):
                job = CombiningJob.from_record(state.record)
            state.check_settings(job.settings(), given)
        else:
            job = CombiningJob(**settings, columns=columns)
        columns = {part: named or job.columns[part] for part, named in columns.items()}
        forecasts = self.read(columns, self.layout.time or job.ledger.memory.label_column or None)
        job.columns["experts"] = columns["experts"]
        job.ledger.memory.date_order = self.layout.date_order or job.ledger.memory.date_order
        with printing.progress(str(job.rule)) as progress:
            result = job.feed(forecasts, threads=self.threads, progress=progress, **state.delivery)
        state.save(job)
        self.deliver([result], result.benchmarks(), progress_of(job))
        return state.exit_code(job)

    def spread(
        self,
        address: str,
        columns: Columns,
        chosen: Sequence[rules.Rule],
        loss: str,
        timing: Timing,
    ) -> None:
        from hannan.io import parts

        with connected(address):
            from hannan.forecasting import cluster
            from hannan.forecasting.shards import as_shards

            frame = parts.scan_folder(Path(self.table))
            named = split_names(columns["experts"] or [], frame.columns) or None
            shards = as_shards(
                frame, columns["actual"], self.layout.time, columns["series"], named, self.table
            )
            runs = [
                cluster.Partitioned(shards, each, loss, timing, self.threads or 1)
                for each in chosen
            ]
            if self.folder:
                with parts.atomic_folder(self.folder) as draft:
                    cluster.side_by_side(runs).to_parquet(draft, write_index=False)
        self.show(runs, runs[0].benchmarks(), {})

    def read(self, columns: Columns, time: str | None) -> Forecasts:
        from hannan.io import parts, read_grid

        path = Path(self.table)
        grid = (
            parts.read_folder(path)
            if path.is_dir()
            else read_grid(self.table, **self.layout.grid_terms())
        )
        named = split_names(columns["experts"] or [], grid.header) or None
        return as_forecasts(grid, columns["actual"], time, columns["series"], named)

    def deliver(
        self, results: Sequence[Tabled], benchmarks: dict[str, Any], more: dict[str, Any]
    ) -> None:
        from hannan.io import parts, write_table

        if self.output.out:
            rows = side_by_side({each.rule: each.to_frame() for each in results}, own=1)
            if self.folder:
                with parts.atomic_folder(self.folder) as draft:
                    rows.write_parquet(draft / "part.0.parquet")
            else:
                write_table(rows, self.output.out)
        self.show(results, benchmarks, more)

    def show(
        self, results: Sequence[Standing], benchmarks: dict[str, Any], more: dict[str, Any]
    ) -> None:
        if self.output.report:
            write_page(page(results, benchmarks), self.output.report)
        standings.show(results, benchmarks, self.output.json, more)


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
            check_report(output, [table])
            if output.report and output.report.resolve().is_relative_to(out.resolve()):
                raise InputError(f"{out} holds only Parquet files. Put the report elsewhere.")
            return out
    check_outputs(output, [table])
    return None
