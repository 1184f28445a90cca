"""What makes a round the same round in another export of a file."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hannan.engine.arrays import Bools, Ints
from hannan.errors import InputError
from hannan.jobs import clocks
from hannan.tables import dates
from hannan.tables.date_order import by_date_order
from hannan.tables.words import fold

_MIXER = np.int64(0x2545F4914F6CDD1D)


def text_keys(texts: Iterable[Any]) -> Ints:
    """The same numbers in every process and release."""
    digests = (
        hashlib.blake2b(fold(each).encode(errors="replace"), digest_size=8).digest()
        for each in texts
    )
    return np.frombuffer(b"".join(digests), "<i8").astype(np.int64)


def mixed(first: Ints, second: Ints) -> Ints:
    """One key for a pair."""
    return (first ^ (first >> 29)) * _MIXER + second


def is_label(labels: pl.Series | None, column: str | None) -> bool:
    """An unnamed count of the rows is none, as each export starts it again."""
    return labels is not None and bool(column or not labels.dtype.is_numeric())


def settled(labels: pl.Series, date_order: str | None) -> tuple[pl.Series, str | None]:
    """The labels with no doubt about day and month, and the order to remember for later files."""
    readings = by_date_order(labels)
    if len(readings) == 1:
        ((date_order, labels),) = readings.items()
    elif readings and date_order:
        labels = readings[date_order]
    elif readings and not readings["dmy"].equals(readings["mdy"]):
        example = labels.filter(readings["dmy"] != readings["mdy"])[0]
        raise InputError(
            f"Dates such as {example!r} are ambiguous, and a state knows rounds by their dates. "
            "Say --date-order dmy or --date-order mdy once, or write them like 2024-12-31."
        )
    return labels, date_order


class Keys(NamedTuple):
    numbers: Ints
    kind: str
    doubtful: Bools | None = None
    """For dates, the rows in an hour that a clock change may repeat."""


def label_keys(labels: pl.Series, place: str, series: Ints | None = None) -> Keys:
    """A number for each label, whatever its spelling. With `series`, an hour may come twice."""
    if labels.dtype.is_integer():
        return Keys(labels.cast(int, wrap_numerical=True).to_numpy(), "numbers")
    cast = None if labels.dtype.is_temporal() else labels.cast(float, strict=False)
    if cast is not None and not cast.has_nulls():
        whole, numbers = cast.cast(int, strict=False).fill_null(0).to_numpy(), cast.to_numpy()
        return Keys(np.where(whole == numbers, whole, numbers.view(np.int64)), "numbers")
    times, wall = dates.read_times(labels, None, place)
    if times is None:
        return Keys(text_keys(labels), "text")
    if series is None or wall is None or clocks.has_zone(labels):
        return Keys(times, "dates")
    doubtful = clocks.may_repeat(wall)
    return Keys(clocks.marking_repeats(times, doubtful, series), "dates", doubtful)
