"""One run of a command: it checks its outputs, reads, runs, saves, writes and prints, in order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from hannan.cli import console
from hannan.cli.options import Layout, Output
from hannan.cli.outputs import check_not_piped, check_outputs, lock_of
from hannan.errors import InputError, Option
from hannan.report.reportable import write_report

if TYPE_CHECKING:
    from hannan.jobs.job import Job
    from hannan.jobs.state_file import StateFile

J = TypeVar("J", bound="Job")

NOTHING_NEW = 3


class Invocation:
    """`source`, the last input, holds the rounds. With --state, the state's lock is held."""

    def __init__(self, output: Output, inputs: Sequence[str | Path]) -> None:
        self.output, self.inputs = output, inputs
        self.source = source = str(inputs[-1])
        self.state: StateFile | None = None
        self.job: Job | None = None
        if (output.state or source == "-") and not Path(source).is_dir():
            self.source = self.preload(source)
        if output.state:
            from hannan.jobs import state_file

            self.state = state_file.StateFile(output.state, self.source)

    def preload(self, path: str) -> str:
        """The path with its bytes, once it is clear that --out is not what feeds a pipe."""
        from hannan.data.formats.source import Preloaded, read_bytes

        loaded = Preloaded(path, read_bytes(path))
        if self.output.out and path == "-":
            check_not_piped(self.output.out, loaded.data)
        return loaded

    def resume(self, kind: type[J]) -> J | None:
        """The job in the state, if there is one yet."""
        self.job = job = self.state.load(kind) if self.state else None
        return job

    def refuse(self, difference: str) -> InputError:
        return InputError(
            f"{self.output.state} {difference}. Use it as it was made, or name a new state."
        )

    def check_settings(self, saved: Mapping[str, Any], given: Mapping[str, Any]) -> None:
        """Options left out are taken from the state. Those given must agree with it."""
        for name, value in given.items():
            if value is not None and value != saved[name]:
                was, now = (_setting(name, each) for each in (saved[name], value))
                raise self.refuse(f"was made with {was}, but this run has {now}")

    def recall(self, layout: Layout) -> Layout:
        """What the options leave open about the file is as the job last met it."""
        if self.job is None:
            return layout
        from hannan.data.labels import Presumed
        from hannan.data.roles import Remembered

        memory = self.job.ledger.memory
        order: Any = layout.date_order or (memory.date_order and Presumed(memory.date_order))
        time, unit = layout.time or memory.label_column or None, layout.unit or memory.unit
        aggregate: Any = layout.aggregate or (memory.aggregate if layout.every else None)
        if not (layout.columns or layout.ignore):
            columns, ignore = (
                [*map(Remembered, each)] for each in (memory.columns, memory.ignored)
            )
            layout = replace(layout, columns=columns or None, ignore=ignore or None)  # type: ignore[arg-type]
        return replace(layout, time=time, date_order=order, unit=unit, aggregate=aggregate)

    def feed(self, job: "Job", data: Any, layout: Layout, **options: Any) -> Any:
        """The state is saved first: a rerun can make the outputs from it, but not the reverse."""
        assert self.state is not None
        self.job, memory = job, job.ledger.memory
        memory.date_order = layout.date_order or memory.date_order
        if memory.unit and layout.unit not in (None, memory.unit):
            raise self.refuse(f"counts in {memory.unit}, but this run in {layout.unit}")
        unit = getattr(data, "unit", None)
        if unit and len(job.ledger) and not (memory.unit or layout.unit or _names_unit(data)):
            raise InputError(
                f"{self.output.state} has learned bare numbers, but this file's are in {unit}.",
                "Name the unit of the earlier ones, as with {}.",
                Option("unit", unit),
            )
        memory.unit = unit
        memory.aggregate = layout.aggregate or memory.aggregate
        if layout.columns or layout.ignore:
            memory.columns = list(map(str, data.roles.values if layout.columns else ()))
            memory.ignored = list(map(str, data.roles.ignored if layout.ignore else ()))
        with console.progress(str(job.settings()["rule"])) as progress:
            return self.state.feed(
                job, data, append=self.output.append, progress=progress, **options
            )

    def deliver(
        self,
        write: Callable[[Path], None] | None,
        records: Callable[[], Sequence[Any]],
        show: Callable[[bool, dict[str, Any]], None],
    ) -> int:
        """Write --out and --report, print, and return the exit code."""
        output, job = self.output, self.job
        if output.out and write:
            write(output.out)
        if output.report:
            from hannan.data.formats.source import source_name

            source = ", ".join(dict.fromkeys(map(source_name, reversed(self.inputs))))
            kept = f" with the state {output.state}" * bool(output.state)
            write_report(records(), output.report, source + kept)
        show(output.json, job.position() if job else {})
        return NOTHING_NEW if job and output.require_new and not job.new_rounds else 0


@contextmanager
def invoke(
    output: Output,
    inputs: Sequence[str | Path],
    rules: int,
    exports: Sequence[str] = (),
    folder: bool = False,
) -> Iterator[Invocation]:
    """Refuses bad options before a large file is read. The last of the inputs holds the rounds."""
    state = output.state
    if state is None and (output.append or output.require_new):
        raise InputError("--append and --require-new need --state FILE.")
    if state and rules > 1:
        raise InputError("A state holds one rule. Give each --rule a run and a state of its own.")
    check_outputs(
        inputs, out=output.out, report=output.report, state=state, exports=exports, folder=folder
    )
    with ExitStack() as held:
        if state:
            held.callback(_lock(state).release)
        yield Invocation(output, inputs)


def _lock(state: Path) -> Any:
    """Runs on one state take turns."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_of(state))
    try:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            console.note(f"Waiting for another run on {state} to end.")
            lock.acquire()
    except OSError as error:
        raise InputError(f"Cannot lock {state}: {error.strerror}.") from None
    return lock


def _names_unit(data: Any) -> bool:
    """A unit in a column's name was there when the state met that column."""
    from hannan.data.units import unit_in_name

    return hasattr(data, "roles") and any(map(unit_in_name, data.roles.columns()))


def _setting(name: str, value: Any) -> str:
    name = name.replace("_", "-")
    if value is None or value is False:
        return f"no {name}"
    return name if value is True else f"{name} {value}"
