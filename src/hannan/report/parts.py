"""What the pages on decisions and on forecasts both have."""

from collections.abc import Collection, Iterable

from hannan.data import Roles
from hannan.data.roles import as_columns
from hannan.errors import listing
from hannan.report.blocks import Block, Section, Table
from hannan.report.text import percent
from hannan.report.timeline import Timeline

_PARTS = {
    "time": "the time",
    "clock": "the time of day",
    "cutoff": "when each forecast was made",
    "series": "the series",
    "name": "whose reading it is",
    "quantile": "the quantile",
    "actual": "the outcome",
    "values": "the numbers to learn from",
    "intervals": "the models' own intervals",
    "ignored": "nothing",
}


def changes(timeline: Timeline) -> list[Block]:
    """Spells out the signs above the charts."""
    if not (marks := timeline.latest_marks()):
        return []
    names = timeline.names([each.round for each in marks])
    rows = [[name, f"{each.sign} {each.text}"] for name, each in zip(names, marks, strict=True)]
    cut = f"These are the latest {len(marks)} of {len(timeline.marks):,} changes."
    table = Table(["When", "Marked above the charts"], rows, "<<", folds=True)
    return [table, *[cut] * (len(marks) < len(timeline.marks))]


def about(roles: Roles | None, notes: Iterable[str], context: Collection[str] = ()) -> Section:
    rows = [
        [_PARTS[role], listing(each or "(unnamed)" for each in map(str, as_columns(columns)))]
        for role, columns in (roles.to_dict() if roles else {}).items()
    ]
    rows += [["the context", listing(context)]] * bool(context)
    table = [Table(["Read as", "Columns"], rows, "<<", folds=True)] if rows else []
    return Section("About this run", [*table, *dict.fromkeys(notes)])


def versus(own: float, theirs: float, less: str = "below", more: str = "above") -> str:
    """
    >>> versus(90, 100), versus(3, 3), versus(1, 0)
    ('10% below', 'equal to', 'above')
    """
    if abs(own - theirs) <= 1e-9 * abs(own):
        return "equal to"
    side = less if own < theirs else more
    return f"{percent(abs(own / theirs - 1))} {side}" if theirs > 1e-9 * abs(own) else side
