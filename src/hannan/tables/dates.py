"""The order in time of rounds labelled by dates, in their usual spellings."""

import re
from bisect import bisect_left
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hannan.errors import InputError

_PART = "[0-9]{1,4}|[a-z]{3,9}"
_DATE = re.compile(
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>{_PART})[-/., ]+(?P<b>{_PART})(?:[-/., ]+(?P<c>[0-9]{{1,4}}))?"
    r"(?:[t, ]+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:\.[0-9]+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?$"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Years, spreadsheet day numbers, 20240131 and Unix times lie above this; a countdown ends below.
_EARLIEST_NUMBER = 1900
_UNIX_TIMES = 10**9, 19 * 10**8  # 2001 to 2030; above lie numbers such as 2024013123
_HOUR = 3_600_000_000
_ZONE = r"(:\d\d(?:\.\d+)?) ?[-+]\d\d:?(?:\d\d)?$"
_DAY_AND_MONTH = r"^(?:[A-Za-z]+,? )?\d{1,2}[-/. ]+\d{1,2}[-/., ]+(?:\d{4}|\d{2})"
_SAY_ORDER = "Say --date-order dmy or --date-order mdy (date_order= in read_table)."
_ISO_FORMATS = {10: "%Y-%m-%d", 16: "%Y-%m-%d %H:%M", 19: "%Y-%m-%d %H:%M:%S"}


def order_by_time(
    labels: pl.Series, arrange: Callable[[pl.Series], NDArray[Any]], place: str
) -> NDArray[Any] | None:
    """What `arrange` makes of the moments that the labels stand for; None if they are not dates.

    03/04/2024 can be read in two ways, which matters only if the outcomes differ.
    """
    orders = [arrange(moments) for moments in _readings(labels)]
    if any(not np.array_equal(orders[0], other) for other in orders[1:]):
        raise InputError(
            f"{place}: dates such as {labels[0]!r} are ambiguous, and the order of the rounds "
            f"depends on whether the day or the month comes first. {_SAY_ORDER}"
        )
    return orders[0] if orders else None


def read_times(
    labels: pl.Series, series: NDArray[Any] | None, place: str
) -> tuple[NDArray[np.int64] | None, NDArray[np.int64] | None]:
    """Numbers that rise with the time, and the local clock in microseconds, where they exist.

    Given each row's `series`, an hour that a clock change repeats gets numbers of its own.
    """
    if labels.dtype == pl.String and not labels.cast(float, strict=False).has_nulls():
        labels = labels.cast(float)
    if labels.dtype.is_numeric():
        seconds = labels.is_between(*_UNIX_TIMES).all()
        numbers = (labels * 1e6).round() if labels.dtype.is_float() else labels
        wall = (labels * 10**6).cast(int).to_numpy() if seconds else None
        whole = labels.dtype.is_float() and (labels % 1 == 0).all()
        return (labels if whole else numbers).cast(int, strict=False).fill_null(0).to_numpy(), wall
    if labels.dtype in (pl.Time, pl.Duration):
        return labels.to_physical().to_numpy(), None
    if labels.dtype.is_temporal():
        moments = labels if labels.dtype == pl.Datetime else labels.cast(pl.Datetime("us"))
        local = moments.dt.replace_time_zone(None)
    else:
        distinct = labels.unique(maintain_order=True)
        readings = _readings(distinct)
        if not readings:
            return None, None
        if len(readings) > 1:
            order_by_time(distinct, lambda each: each.rank("dense").to_numpy(), place)
        codes = labels.cast(pl.Enum(distinct)).to_physical()
        zoneless = distinct.str.replace(_ZONE, "${1}")
        moments = readings[0].gather(codes)
        local = moments if zoneless.equals(distinct) else _readings(zoneless)[0].gather(codes)
    times, wall = (each.dt.epoch("us").to_numpy() for each in (moments, local))
    if series is not None and np.array_equal(times, wall):
        times = _part_repeated_hours(times, may_repeat(local), series)
    return times, wall


def _part_repeated_hours(times: Any, doubtful: NDArray[np.bool_], series: Any) -> Any:
    """Squeezes an hour that may repeat into its first half, leaving the second for its repeat."""
    if not doubtful.any():
        return times
    pairs = pl.DataFrame([series[doubtful], times[doubtful]]).to_struct()
    first = pairs.is_first_distinct() if times[0] <= times[-1] else pairs.is_last_distinct()
    parted = times.copy()
    parted[doubtful] += (_HOUR * ~first.to_numpy() - times[doubtful] % _HOUR) // 2
    return parted


def by_date_order(labels: pl.Series) -> dict[str, pl.Series]:
    """For dates such as 03/04/2024, their ISO text under each order, dmy or mdy, that fits all."""
    first = _DATE.match(labels[0].lower()) if labels.dtype == pl.String and labels[0] else None
    if not (first and first["c"] and (first["a"] + first["b"]).isdigit() and len(first["a"]) < 3):
        return {}
    parts = labels.str.to_lowercase().str.extract_groups(_DATE.pattern).struct.unnest()
    clocks = labels.str.replace(r"^\D*\d+\D+\d+\D+\d+", "")
    found = {}
    for name, order in ("dmy", "cba"), ("mdy", "cab"):
        days = parts.select(_midnight(*order)).to_series()
        if days.null_count() == labels.null_count():
            found[name] = (days.dt.to_string("%F") + clocks).alias(labels.name)
    return {"dmy": found["dmy"]} if "dmy" in found and labels[0][first.end("a")] == "." else found


def to_iso(labels: pl.Series, order: str, place: Callable[[int], str]) -> pl.Series:
    """Dates such as 03/04/2024 as ISO text, read as dmy or mdy. Other labels stay as they are."""
    if labels.dtype != pl.String:
        return labels
    written = labels.str.extract(f"({_DAY_AND_MONTH})(?:$|[Tt, ])")
    distinct = written.drop_nulls().unique(maintain_order=True)
    if distinct.is_empty():
        return labels
    parts = distinct.str.extract_groups(r"(?P<a>\d+)\D+(?P<b>\d+)\D+(?P<c>\d+)").struct.unnest()
    days = parts.select(_midnight(*("cba" if order == "dmy" else "cab"))).to_series()
    if days.has_nulls():
        row = (written == distinct.filter(days.is_null())[0]).arg_true()[0]
        raise InputError(
            f"{place(row)}: {labels[row]!r} is no date under --date-order {order}. "
            "Correct the date or the option."
        )
    iso = written.replace(distinct, days.dt.to_string("%F"))
    return (iso + labels.str.replace(_DAY_AND_MONTH, "")).fill_null(labels)


def refuse_ambiguous(labels: pl.Series, place: str) -> None:
    """Stop where the dates themselves matter, and could be read in two ways."""
    readings = list(by_date_order(labels).values())
    if len(readings) > 1 and not readings[0].equals(readings[1]):
        example = labels.filter(readings[0] != readings[1])[0]
        raise InputError(
            f"{place}: dates such as {example!r} are ambiguous, as either the day or the month "
            f"may come first. {_SAY_ORDER}"
        )


def first_undated(labels: pl.Series) -> int:
    """Of labels that are not all dates, the first that cannot be read as those before it are."""
    return bisect_left(
        range(len(labels) - 1), True, key=lambda row: not _readings(labels[: row + 1])
    )


def are_timestamps(labels: pl.Series) -> bool:
    """Whether labels tell the time, and do not just count the rounds."""
    first = labels[0]
    if labels.dtype.is_temporal() or _DATE.match(str(first).lower()):
        return True
    return re.match(r"\d{10}|\d+[.,:]\d", str(first)) is not None


def may_repeat(moments: pl.Series) -> NDArray[np.bool_]:
    """Which local times fall where clocks are put back: the small hours of an autumn Sunday."""
    if not isinstance(moments.dtype, pl.Datetime) or moments.dtype.time_zone:
        return np.zeros(len(moments), dtype=bool)
    autumn = moments.dt.month().is_in([4, 9, 10, 11])  # April, south of the equator
    return (autumn & (moments.dt.weekday() == 7) & moments.dt.hour().is_between(1, 3)).to_numpy()


def is_newest_first(labels: pl.Series, place: str) -> bool:
    """Whether every round is dated before the one above it, clock changes aside."""
    if len(labels) < 2 or labels.has_nulls() or _ends_later(labels):
        return False
    return bool(order_by_time(labels, _runs_backwards, place))


def _ends_later(labels: pl.Series) -> bool:
    """The two ends clear nearly every table, so that its dates need not all be parsed."""
    try:
        return datetime.fromisoformat(labels[0]) < datetime.fromisoformat(labels[-1])
    except (TypeError, ValueError):
        return all(ends[0] < ends[1] for ends in _readings(labels.gather([0, -1])))


def _runs_backwards(moments: pl.Series) -> NDArray[np.bool_]:
    earlier = (moments[1:] < moments[:-1]).to_numpy()
    repeated = may_repeat(moments)
    return np.array(earlier.any() and (earlier | (repeated[1:] & repeated[:-1])).all())


def _readings(labels: pl.Series) -> list[pl.Series]:
    """Every way to read all the labels as moments."""
    if labels.dtype.is_temporal():
        return [labels]
    if labels.dtype.is_numeric():
        return [labels] if (labels >= _EARLIEST_NUMBER).all() else []
    first = _DATE.match(labels[0].lower()) if labels.dtype == pl.String else None
    if first is None:
        return []
    if len(first["a"]) == 4 and first["a"].isdigit():
        orders = ["abc"]
        # Polars reads the commonest spellings ten times as fast as the pattern does.
        spelling = _ISO_FORMATS.get(len(labels[0]), "%F").replace(" ", labels[0][10:11])
        if not (
            moments := labels.str.to_datetime(spelling, time_unit="us", strict=False)
        ).has_nulls():
            return [moments]
    elif first["c"] is None:
        orders = ["bac"] if len(first["b"]) == 4 else []
    else:
        orders = ["cba"] if labels[0][first.end("a")] == "." else ["cba", "cab"]
    parts = labels.str.to_lowercase().str.extract_groups(_DATE.pattern).struct.unnest()
    readings = (parts.select(_moment(*order)).to_series() for order in orders)
    return [moments for moments in readings if not moments.has_nulls()]


def _midnight(year: str, month: str, day: str) -> pl.Expr:
    named = pl.col(month).str.head(3).replace(_MONTHS, [str(n + 1) for n in range(12)])
    short = pl.when(_number(year) < 69).then(2000).otherwise(1900)
    century = pl.when(pl.col(year).str.len_bytes() > 2).then(0).otherwise(short)
    date = pl.format(
        "{}-{}-{}",
        century + pl.col(year).cast(int, strict=False),
        named,
        pl.col(day).fill_null("1"),
    )
    return date.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)


def _moment(year: str, month: str, day: str) -> pl.Expr:
    """The moment in UTC, given which parts of the date hold what; null if there is none such."""
    of_twelve = _number("hour") % 12 + 12 * (pl.col("half") == "pm")
    hour = of_twelve.fill_null(_number("hour"))
    east = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset = east * (60 * _number("zone_hour") + _number("zone_minute"))
    seconds = 60 * (60 * hour + _number("minute") - offset) + _number("second")
    return _midnight(year, month, day) + pl.duration(microseconds=(1e6 * seconds).cast(int))


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(float, strict=False).fill_null(0)
