"""Replays each rule that a command was given, then writes and prints the results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hannan import rules
from hannan.cli import printing
from hannan.cli.options import Run
from hannan.game.terms import checked_seed
from hannan.replaying import replay
from hannan.result import Result
from hannan.spaces import Space


def check_run(run: Run, inputs: Sequence[str | Path], also: Sequence[str] = ()) -> None:
    """Refuse bad options before a large file is read."""
    from hannan.io.writing import TABLE_SUFFIXES, check_output

    run.terms()
    for rule in run.rule:
        rules.parse(rule)
    if run.out:
        check_output(run.out, inputs, (*TABLE_SUFFIXES, *also))


def run_rules(data: Any, space: Space[Any], run: Run, **terms: Any) -> None:
    results = replay_rules(data, space, run, **terms)
    if run.out:
        write_rounds(results, run.out)
    printing.show(results, run.json)


def replay_rules(data: Any, space: Space[Any], run: Run, **terms: Any) -> list[Result[Any]]:
    seed, results = checked_seed(run.seed), []
    for rule in dict.fromkeys(map(rules.parse, run.rule)):
        with printing.progress(str(rule)) as progress:
            result = replay(data, space, rule, seed, progress=progress, **run.terms(), **terms)
        results.append(result)
    return results


def write_rounds(results: Sequence[Result[Any]], path: Path) -> None:
    from hannan.io import write_table

    frames = [each.to_frame() for each in results]
    rounds = frames[0]
    if len(results) > 1:
        rounds = rounds[:, :1].hstack(
            [
                column.alias(f"{column.name} ({result.rule})")
                for result, frame in zip(results, frames, strict=True)
                for column in frame.get_columns()[1:]
            ]
        )
    write_table(rounds, path)
