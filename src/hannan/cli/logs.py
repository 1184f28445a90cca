"""What learn and evaluate have in common: reading a log of decisions."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

from cyclopts import Parameter

from hannan.cli.options import Signed
from hannan.data.decision_log import DecisionLog, LogColumns, as_decision_log
from hannan.data.formats.source import Preloaded
from hannan.data.grid import Grid
from hannan.errors import InputError
from hannan.io import read_grid
from hannan.jobs.log_job import LogJob


@Parameter(name="*")
@dataclass(kw_only=True)
class LogOptions:
    action: str
    """The column with the option that was chosen."""
    value: str
    """The column with its cost, or with --maximize its reward."""
    probability: str | None = None
    """The column with the chance that the choice had."""
    context: list[str] | None = None
    """The columns, with commas between, that were known before each decision."""
    maximize: bool = False
    """The values are rewards, so more is better."""
    missing: Signed = None
    """What a blank value means: a number, or worst for a failure."""
    failed: Signed = None
    """Values that stand for a failure, such as timeout,-1."""
    unit: str | None = None
    """Convert the values to this unit, such as ms or s. Bare numbers are taken to be in it."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves it in doubt."""
    date_order: Literal["dmy", "mdy"] | None = None
    """Whether the day or the month comes first in dates such as 03/04/2024."""
    sheet: str | None = None
    """The sheet to read, in a workbook that has several."""

    def columns(self) -> LogColumns:
        return LogColumns(
            self.action, self.value, self.probability, context=(*(self.context or ()),)
        )

    def open(self, source: str) -> Grid:
        names = ("decimal", "date_order", "unit", "sheet")
        return read_grid(source, **{name: getattr(self, name) for name in names})


def read_growing_log(
    source: Any,
    unfinished: bool,
    options: LogOptions,
    columns: LogColumns,
    job: LogJob | None,
    failed: Collection[Any],
) -> tuple[DecisionLog, bool]:
    """Also whether its last row may yet grow. One that is plainly cut short is left out."""

    def read(source: str) -> DecisionLog:
        kinds = job.driver.context_reader.kinds() if job else None
        return as_decision_log(options.open(source), columns, failed, kinds)

    if not unfinished:
        return read(source), False
    try:
        log = read(source)
        if log.values[-1] == log.values[-1] and _ends_in_known_option(log):
            return log, True
    except InputError:
        pass  # if the fault is in an earlier line, it is met again below
    log = read(Preloaded(source, source.data[: source.data.rfind(b"\n") + 1] or source.data))
    note = "The last line seems half written, so it waits for the next run."
    return replace(log, notes=(*log.notes, note)), False


def _ends_in_known_option(log: DecisionLog) -> bool:
    """Not if the last action is new, and the start of another's name."""
    name, others = str(log.options[log.actions[-1]]), map(str, log.options[:-1])
    is_new = log.actions[-1] not in log.actions[:-1]
    return not (is_new and any(other.startswith(name) for other in others))
