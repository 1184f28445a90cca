"""A log with a row a decision: what was done, what came of it, and perhaps with what chance."""

import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from hannan.data.columns import Columns, is_label_name, is_option_name, named_twice
from hannan.data.contexts import Kinds, locate_context, read_context
from hannan.data.frames import as_grid
from hannan.data.grid import Grid
from hannan.data.roles import Roles
from hannan.data.rows import read_rows, refuse_blank, whole_numbers
from hannan.data.table import FAILED, place_among
from hannan.data.words import failure_words, fold, stray_text_cured
from hannan.engine.arrays import Floats, Ints
from hannan.errors import InputError, Option

MOST_OPTIONS = 5_000

_TICKET = re.compile(r"ticket([ _.-]?id)?")
_LEAST_TICKET = 2**42
_ACTION = re.compile(r"(action|variant|choice|chosen|decision|treatment)([ _.-]?(id|name))?")
_PROBABILITY = re.compile(r"p|prob|probability|propensity([ _]score)?|pscore")
_VALUE = re.compile(r"value|cost|loss|reward|sold|click(ed)?|conver(ted|sion)|revenue|outcome")
_WIDEST_LOG = 1_100


@dataclass(frozen=True)
class LogColumns:
    """The columns of a log, by their role."""

    action: Any
    value: Any
    probability: Any = None
    id: Any = None
    context: tuple[Any, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {role: each for role, each in vars(self).items() if each not in (None, ())}

    def __str__(self) -> str:
        named = self.to_dict() | ({"context": ", ".join(self.context)} if self.context else {})
        return "; ".join(f"{role} {each}" for role, each in named.items())


@dataclass(frozen=True)
class DecisionLog:
    options: list[Hashable]
    """As spelled, in order of first appearance."""
    actions: Ints
    """Each row's option."""
    values: Floats
    """NaN for a blank, and `FAILED` for a failure."""
    probabilities: Floats
    """NaN where the log has none."""
    ids: pl.Series | None
    context: pl.DataFrame | None
    columns: LogColumns
    place: Callable[[int], str]
    unit: str | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> "DecisionLog":
        """Some rows, by their rising numbers."""
        if len(rows) == len(self):
            return self
        return replace(
            self,
            actions=self.actions[rows],
            values=self.values[rows],
            probabilities=self.probabilities[rows],
            ids=None if self.ids is None else self.ids.gather(rows),
            context=None if self.context is None else self.context[rows],
            place=partial(place_among, self.place, rows),
        )

    def commonest(self, count: int) -> list[Hashable]:
        order = np.argsort(-np.bincount(self.actions), kind="stable")
        return [self.options[at] for at in sorted(order[:count])]

    def refuse_blanks(self) -> None:
        """A blank may be no sale, a failure or an answer yet to come."""
        if (blank := np.isnan(self.values)).any():
            raise InputError(
                f"column {self.columns.value!r} is empty.",
                "Say what that means: {} for no sale, say, or {} for a failure. Leave out the rows "
                "whose outcome is yet to come.",
                Option("missing", 0),
                Option("missing", "worst"),
                place=self.place(int(blank.argmax())),
            )


def as_decision_log(
    data: Any, given: LogColumns, failed: Collection[Any] = (), kinds: Kinds | None = None
) -> DecisionLog:
    """From a grid or any frame. Where logs were joined, their further headers are left out."""
    grid = data if isinstance(data, Grid) else as_grid(data)
    columns = Columns(grid, set(), ())
    action, value, chance, id = (
        None if name is None else columns.lookup.find(name)
        for name in (given.action, given.value, given.probability, given.id)
    )
    if action is None or value is None:
        raise InputError("Name the log's columns.", "Give {} and {}.", *map(Option, vars(given)))
    context = locate_context(columns, given.context) if given.context else []
    taken = [at for at in (action, value, chance, id, *context) if at is not None]
    if len(set(taken)) < len(taken):
        raise named_twice(grid.header[max(taken, key=taken.count)])
    id = _find_id(columns, taken) if id is None else id

    headings = {mark + fold(grid.header[at]) for at in taken for mark in ("", "\ufeff")}
    words = failure_words(failed) | headings
    keys = [action] if id is None else [action, id]
    rows = read_rows(grid, Roles(name=keys, values=[value]), words)
    actions, values, numbers = rows.names[0], rows.values[:, 0], rows.numbers
    kept = np.arange(len(values))
    if actions.dtype == pl.String and (suspect := values == FAILED).any():
        heading = actions.str.strip_chars("\ufeff") == str(grid.header[action])
        kept = np.flatnonzero(~(suspect & heading.fill_null(False).to_numpy()))
    if not len(kept):
        raise InputError(f"{grid.source} has no decisions.", "Give at least one row.")
    chances = np.broadcast_to(np.nan, len(values))
    if chance is not None:
        with stray_text_cured("Write a probability, above 0 and at most 1."):
            read = grid.read([], np.array([chance]), headings)
        if read.units:
            raise InputError(f"Write {grid.header[chance]!r} as plain numbers from 0 to 1.")
        chances = read.values[:, 0] if len(read.values) == len(values) else read.values[numbers, 0]
    named: Any = (None if at is None else grid.header[at] for at in (action, value, chance, id))
    log = DecisionLog(
        [],
        np.broadcast_to(0, len(values)),
        values,
        chances,
        None if id is None else rows.names[1],
        None,
        LogColumns(*named),
        rows.place,
        rows.unit,
        rows.notes,
    ).take(kept)
    _check_probabilities(log)
    actions = actions if len(kept) == len(actions) else actions.gather(kept)
    options, codes = _number_options(actions, log.place)
    if context:
        frame = read_context(grid, context, kinds or {}, numbers[kept])
        log = replace(log, context=frame, columns=replace(log.columns, context=(*frame.columns,)))
    return replace(log, options=options, actions=codes)


def refuse_decision_log(columns: Columns, given: Roles) -> None:
    """Read as a table of costs, a log's value and probability would be taken for two options."""
    if given.name or given.values or len(columns.header) > _WIDEST_LOG:
        return
    free = [at for at in columns.without(columns.locate(given)) if not columns.is_known(at)]
    action, chance, value = (
        next((at for at in free if pattern.fullmatch(columns.name(at))), None)
        for pattern in (_ACTION, _PROBABILITY, _VALUE)
    )
    if action is None and chance is not None:
        action = next((at for at in free if is_option_name(columns.header[at])), None)
    if action is None:
        return
    numbers = [at for at in free if at != action and not columns.is_text(at)]
    readings = [at for at in numbers if not columns.is_label(at) and at != _find_id(columns, [])]
    if chance is None:
        # A long table has several rows a round, and a wide one may note which column was chosen.
        is_long = any(columns.repeats(at) for at in free if is_label_name(columns.header[at]))
        names_columns = {*map(fold, columns.filled(action))} & {*map(fold, columns.header)}
        is_plain = value is not None or (len(readings) == 1 and columns.is_text(action))
        if is_long or names_columns or not is_plain:
            return
    value = next((at for at in readings if at != chance), None) if value is None else value
    named = {"action": action, "value": value, "probability": chance}
    options = [Option(role, columns.header[at]) for role, at in named.items() if at is not None]
    raise InputError(
        f"{columns.grid.source} seems to be a log with a row a decision, and not a table of every "
        "option's cost.",
        f"Give it to hannan learn or hannan evaluate, with {' '.join(['{}'] * len(options))}. "
        "If it is such a table, name its readings with {}.",
        *options,
        Option("columns"),
    )


def _find_id(columns: Columns, taken: list[int]) -> int | None:
    """A plain "id" may be a user's, so it counts only if it holds what look like tickets."""
    for at in range(len(columns.header)):
        if at not in taken and _TICKET.fullmatch(columns.name(at)):
            return at
    at = columns.lookup.get("id")  # type: ignore[assignment]
    if at is None or at in taken:
        return None
    cells = [cell for cell in columns.filled(at) if fold(cell) != "id"]
    ours = all(cell.isdecimal() and _LEAST_TICKET <= int(cell) < 2**53 for cell in cells)
    return at if cells and ours else None


def _check_probabilities(log: DecisionLog) -> None:
    chances = log.probabilities
    if log.columns.probability is not None and (wrong := (chances <= 0) | (chances > 1)).any():
        raise InputError(
            f"{chances[wrong.argmax()]:g} in column {log.columns.probability!r} is no probability "
            "of an action that was taken.",
            "Write it above 0 and at most 1, without rounding.",
            place=log.place(int(wrong.argmax())),
        )


def _number_options(actions: pl.Series, place: Callable[[int], str]) -> tuple[list[Any], Ints]:
    """Names that differ only in letter case are one option."""
    refuse_blank(actions, place)
    distinct = actions.unique(maintain_order=True)
    if len(distinct) > MOST_OPTIONS:
        raise InputError(
            f"Column {actions.name!r} has {len(distinct):,} different actions, and the limit is "
            f"{MOST_OPTIONS:,}.",
            "Name the column of options with {}.",
            Option("action"),
        )
    names = whole_numbers(distinct.cast(str) if distinct.dtype.is_float() else distinct).to_list()
    spellings: dict[str, Any] = {}
    for name in names:
        spellings.setdefault(fold(name), name)
    order = {folded: at for at, folded in enumerate(spellings)}
    numbers = np.array([order[fold(name)] for name in names])
    if actions.dtype == pl.String:
        return [*spellings.values()], numbers.take(
            actions.cast(pl.Enum(distinct)).to_physical().to_numpy()
        )
    codes = actions.replace_strict(distinct, numbers, return_dtype=pl.Int64)
    return [*spellings.values()], codes.to_numpy()
