"""Tables to files, which appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import polars as pl

from hannan.errors import InputError

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
TABLE_SUFFIXES = (*_SEPARATORS, ".parquet")


def check_output(
    path: str | Path, inputs: Iterable[str | Path] = (), suffixes: Sequence[str] = TABLE_SUFFIXES
) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    path, endings = Path(path), " or ".join(", ".join(suffixes).rsplit(", ", 1))
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell the format of {path}. End it in {endings}.")
    try:
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it.")
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a directory. Choose another name.")
        if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
            raise InputError(f"Writing {path} would overwrite an input. Choose another name.")
    except OSError as error:
        raise _cannot_write(path, error) from None


def write_table(frame: pl.DataFrame, path: str | Path) -> None:
    """Write CSV, TSV or Parquet, as the path's suffix says."""
    check_output(path)
    separator = _SEPARATORS.get(Path(path).suffix.lower())
    with atomic_write(path) as file:
        if separator is None:
            frame.write_parquet(file)
            return
        # The header goes as a row, as marking names as text could make two of them alike.
        header = pl.DataFrame([frame.columns], orient="row")
        for part in (header, frame):
            _formulas_as_text(part).write_csv(file, separator=separator, include_header=False)


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` once it is complete and on disk, and otherwise vanishes."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".hannan-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
        _sync_folder(target.parent)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, on the systems that can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _formulas_as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    texts = pl.selectors.string(include_categorical=True) | pl.selectors.enum()
    return frame.with_columns(texts.cast(pl.String).str.replace(r"^[=+\-@\t\r]", "'${0}"))


def _cannot_write(path: str | Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path}: {error.strerror or error}.")
