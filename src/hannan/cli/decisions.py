"""What choose, route, tree and rank have in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hannan import rules
from hannan.cli import console
from hannan.cli.invocation import Invocation, invoke
from hannan.cli.options import Gaps, Layout, Run, Situation, split_names
from hannan.cli.outputs import write_rows
from hannan.data import Roles, Table
from hannan.data.sourced import context_of
from hannan.decisions.config import Config, checked_seed
from hannan.decisions.contexts import ContextReader
from hannan.decisions.replay import replay
from hannan.decisions.result import Result
from hannan.errors import InputError
from hannan.spaces import Space

Writer = Callable[[Sequence[Result[Any]], Path], None]


def write_rounds(results: Sequence[Result[Any]], path: Path) -> None:
    frames = {each.rule: each.to_frame() for each in results}
    shared = 1 + ("key" in frames[results[0].rule].columns[1:2])
    write_rows(frames, -shared, path)


class DecisionCommand:
    """Replays each rule over the whole input, or with a state, learns the rounds that are new."""

    def __init__(self, invocation: Invocation, run: Run, gaps: Gaps, maximize: bool) -> None:
        self.invocation, self.run, self.gaps, self.layout = invocation, run, gaps, Layout()
        self.rules = list(dict.fromkeys(map(rules.parse, run.rule or ["auto"])))
        self.config: dict[str, Any] = run.terms() | gaps.terms()
        self.config |= {"maximize": maximize, "seed": checked_seed(run.seed)}
        self.coming: dict[str, Any] | None = None
        self.saved_space: Space[Any] | None = None
        self.job = self._resume() if run.state else None

    def read_table(
        self,
        layout: Layout,
        space: Space[Any] | None = None,
        situation: Situation | None = None,
        source: str | None = None,
    ) -> Table:
        from hannan.data.formats.reading import read_table

        known, self.layout = space or self.saved_space, layout
        options = {name: self.config[name] for name in ("maximize", "missing", "failed")}
        options |= self.invocation.recall(layout).terms()
        situation, saved = (
            situation or Situation(),
            self.job.driver.config.context if self.job else (),
        )
        options["context"] = situation.context or [name for name, _ in saved]
        if situation.next and not options["context"]:
            raise InputError("--next gives the coming context. Name its columns with --context.")
        reader = ContextReader(saved)
        options |= {"names": known.names if known else None, "kinds": reader.kinds()}
        table = read_table(source or self.invocation.source, **options)
        if situation.next:  # a mistake in it must show before a state changes
            reader = ContextReader(reader.read_frame(context_of(table))[1])
            reader.read(coming := reader.parse(situation.next))
            self.coming = coming
        elif options["context"]:
            note = "The next decision is for no context in particular. Give one with --next."
            table = replace(table, notes=(*table.notes, note))
        return table

    def read_keys(self, column: str | None, sheet: str | None) -> list[str]:
        from hannan.io import read_keys

        return read_keys(self.invocation.source, column, sheet)

    def finish_piecewise(
        self, layout: Layout, space_of: Callable[[Table], Space[Any]]
    ) -> int | None:
        """None unless the file is large, and no output or rule needs all its rounds."""
        from hannan.data.formats.pieces import is_large

        run, source = self.run, self.invocation.source
        if run.state or run.out or run.report or layout.every or not is_large(source):
            return None
        from hannan.cli.piecewise import replay_pieces

        config = Config.checked(self.rules[0], **self.config)
        if self.rules != [rules.Auto()] or config.explore:  # others are tuned to the row count
            return None

        def read(piece: str, roles: Roles | None) -> Table:
            known = roles and replace(layout, time=roles.time, columns=list(roles.values))
            return self.read_table(known or layout, source=piece)

        def closed(space: Space[Any]) -> list[str]:
            return split_names(self.gaps.unavailable, space.names)

        if (result := replay_pieces(source, read, space_of, config, closed)) is None:
            return None
        return self.invocation.deliver(None, list, partial(console.show, [result]))

    def finish(
        self,
        data: Any,
        space: Space[Any],
        write: Writer = write_rounds,
        switches: int | None = None,
    ) -> int:
        closed = split_names(self.gaps.unavailable, space.names)
        if self.run.state:
            results = [self._feed(data, space, closed)]
        else:
            results = [self._replay(data, space, each, closed) for each in self.rules]
        for each in results if self.coming else ():
            each.next, each.coming = each.next_for(self.coming), self.coming
        sequences = [each.best_sequence(switches) for each in results if switches is not None]
        return self.invocation.deliver(
            partial(write, results),
            lambda: [each._record(console.as_flag) for each in results],
            partial(console.show, results, sequences=sequences),
        )

    def _replay(self, data: Any, space: Space[Any], rule: Any, closed: list[str]) -> Result[Any]:
        config: dict[str, Any] = self.config | {"checkpoints": bool(self.run.report)}
        with console.progress(str(rule)) as progress:
            return replay(
                data, space, rule, unavailable=closed or None, progress=progress, **config
            )

    def _resume(self) -> Any:
        from hannan.jobs.learner_job import LearnerJob

        if (job := self.invocation.resume(LearnerJob)) is None:
            return None
        self.saved_space, saved = job.driver.space, job.driver.config
        given = {name for name, value in self.config.items() if _is_given(value)} - {"seed"}
        given |= {name for name in ("rule", "seed") if _is_given(getattr(self.run, name))}
        wanted = Config.checked(self.rules[0], **self.config).comparable(job.driver.space)
        self.invocation.check_settings(
            job.settings(), {name: value for name, value in wanted.items() if name in given}
        )
        self.config |= {
            "failed": saved.failed,
            "maximize": saved.maximize,
            "missing": saved.missing,
        }
        return job

    def _feed(self, data: Any, space: Space[Any], closed: list[str]) -> Any:
        from hannan.jobs.learner_job import LearnerJob

        if self.saved_space and (difference := self.saved_space.difference(space)):
            raise self.invocation.refuse(f"was made for {difference}")
        if self.job is None:
            self.job = LearnerJob.starting(
                space, Config.checked(self.rules[0], **self.config), data
            )
        return self.invocation.feed(self.job, data, self.layout, unavailable=closed)


def _is_given(option: Any) -> bool:
    return option not in (None, (), []) and option is not False


@contextmanager
def decision_command(
    run: Run | None,
    inputs: Sequence[str | Path],
    gaps: Gaps | None = None,
    maximize: bool = False,
    exports: Sequence[str] = (),
) -> Iterator[DecisionCommand]:
    run = run or Run()
    with invoke(run, inputs, len(set(run.rule)), exports) as invocation:
        yield DecisionCommand(invocation, run, gaps or Gaps(), maximize)
