"""Replays each rule that a command was given, then writes and prints the results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hannan import rules
from hannan.cli import printing
from hannan.cli.options import Output, Run
from hannan.game.terms import checked_seed
from hannan.replaying import replay
from hannan.result import Result
from hannan.spaces import Space


def check_run(run: Run, inputs: Sequence[str | Path], also: Sequence[str] = ()) -> None:
    """Refuse bad options before a large file is read."""
    run.terms()
    for rule in run.rule:
        rules.parse(rule)
    check_outputs(run, inputs, also)


def check_outputs(output: Output, inputs: Sequence[str | Path], also: Sequence[str] = ()) -> None:
    from hannan.io.writing import TABLE_SUFFIXES, check_output

    if output.out:
        check_output(output.out, inputs, (*TABLE_SUFFIXES, *also))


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

    frames = {each.rule: each.to_frame() for each in results}
    shared = 1 + ("key" in frames[results[0].rule].columns[1:2])
    write_table(side_by_side(frames, own=-shared), path)


def side_by_side(frames: dict[str, Any], own: int) -> Any:
    """One frame for several rules, each with its `own` last columns, or all but the first few."""
    first = next(iter(frames.values()))
    if len(frames) == 1:
        return first
    columns = (
        column.alias(f"{column.name} ({rule})")
        for rule, frame in frames.items()
        for column in frame.get_columns()[-own:]
    )
    return first[:, :-own].hstack(list(columns))
