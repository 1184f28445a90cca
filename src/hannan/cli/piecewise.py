"""Replays a large file piece by piece, where only the totals are wanted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hannan.cli import console
from hannan.data import Table
from hannan.data.formats.pieces import IrregularError, Reader, read_pieces
from hannan.decisions.config import Config
from hannan.decisions.driver import Driver
from hannan.decisions.notes import telling_rows
from hannan.decisions.result import Result, Rounds
from hannan.errors import InputError
from hannan.spaces import Space


def replay_pieces(
    path: str,
    read: Reader,
    space_of: Callable[[Table], Space[Any]],
    config: Config,
    closed: Callable[[Space[Any]], Sequence[str]],
) -> Result[Any] | None:
    """A result with no rounds; or None, if the file must be read whole after all."""
    driver, rows = None, []
    try:
        with console.progress(str(config.rule)) as progress:
            for table, share in read_pieces(path, read):
                driver = driver or Driver(space_of(table), config, integrate=False)
                driver.play(table)
                rows.append(telling_rows(table.values))
                if progress:
                    progress(round(1000 * share), 1000)
    except (IrregularError, InputError):
        return None
    if driver is None:
        return None
    if names := closed(driver.space):
        driver.close(names)
    table = replace(table, values=np.vstack(rows), labels=None)
    return Result(driver, table, Rounds(np.zeros(0), np.zeros(0, np.int64)))
