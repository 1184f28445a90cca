"""The hour that comes twice when clocks go back. A time's second pass has its key plus one."""

import re

import numpy as np
import polars as pl

from hannan.engine.arrays import Bools, Ints
from hannan.tables import dates

SECOND_PASS = "Taken as the second pass of an hour that the clocks repeat"

_HOUR = 3_600_000_000
_ZONE = re.compile(r":\d\d(\.\d+)? ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)$", re.IGNORECASE)


def has_zone(labels: pl.Series) -> bool:
    """Times that state their zone never repeat."""
    return bool(getattr(labels.dtype, "time_zone", None) or _ZONE.search(str(labels[0])))


def may_repeat(wall: Ints) -> Bools:
    if not len(wall):
        return np.zeros(0, bool)
    return dates.may_repeat(pl.Series(wall).cast(pl.Datetime("us")))


def marking_repeats(times: Ints, doubtful: Bools, series: Ints) -> Ints:
    if not doubtful.any():
        return times
    pairs = pl.DataFrame([series[doubtful], times[doubtful]]).to_struct()
    first = pairs.is_first_distinct() if times[0] <= times[-1] else pairs.is_last_distinct()
    marked = times.copy()
    marked[doubtful] += ~first.to_numpy()
    return marked


def second_passes(
    times: Ints, doubtful: Bools, series: Ints, changed: Ints, seen_twice: Bools, latest: Ints
) -> Ints:
    """The rows that repeat an hour whose first pass came in an earlier file.

    Their series opens in that hour, their values are not those on record, and the state has either
    not left the hour (`latest` is its last time, by row) or has `seen_twice` that very time.
    """
    hours, found = times // _HOUR, []
    suspects = changed[(doubtful & (seen_twice | (latest // _HOUR == hours)))[changed]]
    for first in suspects[np.unique(series[suspects], return_index=True)[1]].tolist():
        rows = np.flatnonzero(series == series[first])
        if hours[rows].min() == hours[first]:
            repeats = rows[(rows >= first) & (hours[rows] == hours[first])]
            paired = np.isin(times[repeats] + 1, times[rows]) | (times[repeats] % 2 == 1)
            found += repeats[~paired].tolist()
    return np.array(found, np.int64)
