"""What a column seems to hold, to judge by its name and its first cells."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise

from hannan.data.dates import looks_dated
from hannan.data.grid import Grid, refuse_repeated_names
from hannan.data.numbers import is_reading
from hannan.data.roles import Remembered, Roles
from hannan.data.words import BLANKS, fold
from hannan.errors import InputError
from hannan.spaces.naming import NameIndex

_SUFFIX = r"([ _.-]*\(?(no\.?|nr|number|id|index|utc|gmt|local|#)\)?)?"
_LABEL = re.compile(rf"(rounds?|ds|date|time|date[ _/]?time|time[ _]?stamp){_SUFFIX}")
# These can name an option too ("day" beside "night"), so their cells must also be in order.
_PERIOD = re.compile(rf"(t|ts|step|period|index|hour|day|week|month|quarter|year){_SUFFIX}")
_COUNTER = re.compile(
    r"(id|no\.?|nr|#|row|run|iter|iteration|epoch|seq|sequence|trial|sample|episode|tick|request|"
    rf"when|\w+[ _]at|unix[ _]?time){_SUFFIX}"
)
_UNIX_TIME = re.compile(r"1[0-9]{9}([0-9]{3}){0,3}(\.[0-9]*)?")
_OPTION = re.compile(rf"(name|option|expert|model|host|server|edge|arm|variable){_SUFFIX}")
_UNNAMED = re.compile(r"(unnamed: [\d.]+|\.\.\.1|__index_level_0__)?")
_REMARK = re.compile(r"(note|remark|comment|annotation)s?|description|memo|status|reason")
_FAILURE = re.compile(
    r"timed?[ _-]?out|err(or)?|fail(ed|ure)?|down|dead|lost|offline|unreachable|closed"
)
_CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}")
_SHORTEST_COUNT = 5


def is_unnamed(name: Hashable) -> bool:
    """Whether a header is empty, or is what pandas or R calls an empty one."""
    return _UNNAMED.fullmatch(fold(name)) is not None


def is_label_name(name: Hashable) -> bool:
    """Whether a header says that its column counts rounds or tells the time."""
    return bool(_LABEL.fullmatch(fold(name)) or _PERIOD.fullmatch(fold(name)))


def is_option_name(name: Hashable) -> bool:
    """Whether a header says that its column lists the options."""
    return _OPTION.fullmatch(fold(name)) is not None


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2... or 1, 2, 3..."""
    numbers = _floats(cells)
    return bool(numbers) and numbers[0] in (0, 1) and all(b == a + 1 for a, b in pairwise(numbers))


def named_twice(name: Hashable) -> InputError:
    return InputError(
        f"Column {name!r} is named for two parts.", "Name different columns for them."
    )


class Columns:
    """The columns of a grid, by position. `known` has the options or experts met before."""

    def __init__(self, grid: Grid, failures: set[str], known: Iterable[Hashable]) -> None:
        refuse_repeated_names(grid.source, grid.header)
        self.grid, self.header, self.sample = grid, grid.header, cache(grid.sample)
        self.known = {fold(name) for name in known}
        self._no_reading = BLANKS | failures
        # A cached method would make a cycle, and hold the file's bytes until that is collected.
        self._filled: dict[int, list[str]] = {}

    @cached_property
    def lookup(self) -> NameIndex:
        return NameIndex(self.header, "column")

    @cached_property
    def worded(self) -> list[int]:
        """The columns of text or dates."""
        return list(filter(self.is_text, self.grid.worded()))

    def locate(self, given: Roles) -> Roles:
        """The positions of the columns that the user has named, perhaps with commas between."""

        def each(names: Sequence[Hashable]) -> list[Hashable]:
            split = (
                filter(str.strip, name.split(","))
                if isinstance(name, str) and self.lookup.get(name) is None
                else [name]
                for name in names
            )
            return list({self.lookup.find(name): name for part in split for name in part}.values())

        if not given.columns():
            return given
        named = {self.lookup.get(c) for c in each([c for c in given.columns() if _is_asked(c)])}

        def present(names: Sequence[Hashable]) -> list[Hashable]:
            return [c for c in names if _is_asked(c) or self.lookup.get(c) not in {None, *named}]

        given = replace(given, values=present(given.values), ignored=present(given.ignored))
        if given.cutoff is not None and not present([given.cutoff]):
            given = replace(given, cutoff=None)
        listed = replace(given, series=each(given.series), name=each(given.name))
        listed = replace(listed, values=each(given.values), ignored=each(given.ignored))
        found = listed.map(self.lookup.find)
        if len(set(taken := found.columns())) < len(taken):
            raise named_twice(self.header[max(taken, key=taken.count)])
        return replace(found, values=sorted(found.values))

    def without(self, roles: Roles) -> list[int]:
        """The columns that have no role yet."""
        taken = set(roles.columns())
        return [column for column in range(len(self.header)) if column not in taken]

    def name(self, column: int) -> str:
        return fold(self.header[column])

    def filled(self, column: int) -> list[str]:
        if column not in self._filled:
            cells = self.sample(column)
            self._filled[column] = [cell for cell in cells if cell.lower() not in self._no_reading]
        return self._filled[column]

    def is_known(self, column: int) -> bool:
        return self.name(column) in self.known

    def is_text(self, column: int) -> bool:
        cells = self.filled(column)
        return bool(cells) and not any(map(is_reading, cells))

    def is_whole(self, column: int) -> bool:
        numbers = _floats(self.filled(column))
        return bool(numbers) and all(number.is_integer() for number in numbers)

    def is_ordered(self, column: int) -> bool:
        numbers = _floats(self.filled(column))
        return self.is_whole(column) and sorted(numbers) in (numbers, numbers[::-1])

    def counts(self, column: int) -> bool:
        cells = self.filled(column)
        return len(cells) >= _SHORTEST_COUNT and counts_up(cells)

    def is_counter(self, column: int) -> bool:
        """Whether numbers tell the rows apart: under a name such as "run", or as Unix times."""
        if self.is_known(column):
            return False
        cells = self.filled(column)
        if _COUNTER.fullmatch(self.name(column)):
            return self.is_ordered(column)
        if len(cells) < _SHORTEST_COUNT or not all(map(_UNIX_TIME.fullmatch, cells)):
            return False
        return self.is_ordered(column) and self.varies(column)

    def varies(self, column: int) -> bool:
        return len(set(self.filled(column))) > 1

    def repeats(self, column: int) -> bool:
        cells = self.filled(column)
        return 3 * len(set(cells)) <= 2 * len(cells)

    def is_label(self, column: int) -> bool:
        """Whether a column could label the rounds, were it the first."""
        name = self.name(column)
        return not self.is_known(column) and bool(
            _LABEL.fullmatch(name)
            or is_unnamed(name)
            or self.is_text(column)
            or self.counts(column)
            or self.is_counter(column)
            or (_PERIOD.fullmatch(name) and self.is_ordered(column))
        )

    def tells_time(self, column: int) -> bool:
        """Whether a column is a label wherever it stands. Numbers under "time" may be readings."""
        name = self.name(column)
        named = _LABEL.fullmatch(name) and not self.is_known(column)
        return bool(named) and (name != "time" or self.is_text(column))

    def numbers_rows(self, column: int) -> bool:
        """Whether a column is the row numbers, or row names, that pandas and R export."""
        if not is_unnamed(self.header[column]) or self.is_known(column):
            return False
        if all(cell.isdigit() for cell in self.filled(column)):
            return True
        return column + 1 < len(self.header) and self.tells_time(column + 1)

    def holds_dates(self, column: int) -> bool:
        cells = self.filled(column)[:20]
        return 2 * sum(looks_dated(cell) and not is_reading(cell) for cell in cells) > len(cells)

    def holds_clock(self, column: int, date: int) -> bool:
        """Whether a column has the times of day that go with another's dates."""
        cells, dates = self.filled(column), self.filled(date)
        timely = is_label_name(self.header[column]) and cells and _CLOCK.match(cells[0])
        return bool(timely) and self.holds_dates(date) and not any(map(_CLOCK.search, dates))

    def is_remark_name(self, column: int) -> bool:
        if not _REMARK.fullmatch(self.name(column)) or self.is_known(column):
            return False
        cells = self.filled(column)
        return 2 * sum(map(is_reading, cells)) <= len(cells)

    def holds_remarks(self, column: int) -> bool:
        """Whether a column of text is other than an option's failures or odd readings."""
        cells = self.filled(column)
        suspect = sum(bool(_FAILURE.fullmatch(c.lower()) or re.match(r"\W*\d", c)) for c in cells)
        if self.is_known(column):
            return False
        timely = self.holds_dates(column) or is_label_name(self.header[column])
        return timely or suspect < len(cells)


def _is_asked(name: Hashable) -> bool:
    return not isinstance(name, Remembered)


def _floats(cells: Sequence[str]) -> list[float]:
    try:
        return [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []
