"""The files that a command writes, and what they must not replace."""

import os
import sys
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hannan.atomic import atomic_folder, cannot_write, check_file, check_folder
from hannan.errors import InputError

_PAGE_SUFFIXES = (".html", ".htm")


def check_outputs(
    inputs: Sequence[str | Path],
    *,
    out: Path | None = None,
    report: Path | None = None,
    state: Path | None = None,
    exports: Sequence[str] = (),
    folder: bool = False,
) -> None:
    """Refuse, before any work is done, whatever would lose a file.

    `exports` are further suffixes for `out`; with `folder`, it names a folder of parts.
    """
    if not (out or report or state):
        return
    from hannan.data.formats.writing import TABLE_SUFFIXES, check_output, check_target

    taken = [*inputs]
    for target in filter(None, (state, state and lock_of(state), out, report)):
        try:
            if target is out and folder:
                _check_apart(target, [*taken, *filter(None, [report])])
                check_target(target, [], check_folder)
            elif target is out or target is report:
                suffixes = (*TABLE_SUFFIXES, *exports) if target is out else _PAGE_SUFFIXES
                check_output(target, taken, suffixes)
                _check_no_state(target)
            else:
                # A state that is read-only can still be read, and a lock is never replaced.
                check_target(target, taken, None if target.is_file() else check_file)
            _check_streams(target)
        except OSError as error:
            raise cannot_write(target, error) from None
        taken.append(target)
    if state and lock_of(state).is_file() and lock_of(state).stat().st_size:
        raise InputError(
            f"{lock_of(state)} is not empty, and locking {state} would overwrite it. "
            "Give the state another name."
        )


def lock_of(state: Path) -> Path:
    return Path(f"{os.path.realpath(state)}.lock")


def check_not_piped(out: Path, piped: Any) -> None:
    """A pipe hides the file that feeds it, so `cat f.csv |` is known by how it begins."""
    start = bytes(piped[:4096])
    if out.suffix.lower() != ".parquet":
        start = start[: start.find(b"\n") + 1] or start
    with suppress(OSError), out.open("rb") as file:
        if start and file.read(len(start)) == start:
            raise InputError(
                f"{out} begins as standard input does, so writing it may overwrite an input. "
                "Choose another name."
            )


def _check_apart(folder: Path, others: Sequence[str | Path]) -> None:
    from hannan.data.formats.writing import files_of

    inside = Path(os.path.realpath(folder))
    for other in others:
        places = [Path(os.path.realpath(each)) for each in files_of(other)]
        if any(each.is_relative_to(inside) or inside.is_relative_to(each) for each in places):
            raise InputError(
                f"Writing {folder} would overwrite or alter an input or another output, {other}. "
                "Keep the two apart."
            )


def _check_no_state(target: Path) -> None:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(target) as archive:
        if "state.json" in archive.namelist():
            raise InputError(f"Writing {target} would overwrite a state. Choose another name.")


def _check_streams(target: Path) -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            if os.path.samestat(os.fstat(stream.fileno()), target.stat()):
                raise InputError(
                    f"Writing {target} would overwrite what the command prints. "
                    "Choose another name."
                )


def write_rows(frames: dict[str, Any], own: int, path: Path, folder: bool = False) -> None:
    """One table for several rules, each with its `own` last columns, or all but the first few."""
    from hannan.io import write_table

    rows = next(iter(frames.values()))
    if len(frames) > 1:
        columns = (
            column.alias(f"{column.name} ({rule})")
            for rule, frame in frames.items()
            for column in frame.get_columns()[-own:]
        )
        rows = rows[:, :-own].hstack(list(columns))
    if folder:
        with atomic_folder(path) as draft:
            rows.write_parquet(draft / "part.0.parquet")
    else:
        write_table(rows, path)
