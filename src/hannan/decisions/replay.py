"""Decisions over a whole history, made as they would have been at the time."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, Literal, TypeVar, cast

import numpy as np

from hannan.data import Table, as_table
from hannan.data.sourced import with_context
from hannan.decisions.config import Config, own_space
from hannan.decisions.driver import Driver, Played, Progress
from hannan.decisions.evidence import estimates_of
from hannan.decisions.inputs import check_closable, match_columns, merge_directions
from hannan.decisions.result import Result, Rounds
from hannan.decisions.streams import as_stream
from hannan.engine.arrays import Bools
from hannan.errors import InputError
from hannan.report.records import Curve
from hannan.report.text import settled
from hannan.rules import Rule
from hannan.spaces import Experts, Space

A = TypeVar("A")

_CELLS_WORTH_COPYING, _MOST_ESTIMATES = 100_000, 200
_CHANGED = "The array has changed since its replay. Replay a copy of it."


def replay(
    table: Any,
    space: Space[A] | None = None,
    rule: str | Rule = "auto",
    seed: int | None = None,
    *,
    maximize: bool = False,
    horizon: int | None = None,
    cost_range: tuple[float, float] | None = None,
    missing: str | float | None = None,
    failed: Collection[str | float] = (),
    unavailable: Any = None,
    feedback: Literal["full", "chosen"] | None = None,
    delay: int | None = None,
    explore: float | None = None,
    context: Any = None,
    time: str | None = None,
    columns: Sequence[Hashable] | None = None,
    ignore: Sequence[Hashable] | None = None,
    progress: Progress | None = None,
    checkpoints: bool = False,
) -> Result[A]:
    """Run a rule over past rounds. It makes the same decisions as a `Learner` would have.

    Parameters
    ----------
    table
        A pandas, Polars or Arrow table, or a 2-D array, with a row a round. For trees and lists,
        a sequence of requested keys.
    space
        The actions. By default, `Experts` over the table's columns.
    rule
        An object from `hannan.rules`, or text such as "ftpl:epsilon=0.1".
    seed
        Fixes the rule's random draws. By default a fresh one is drawn, and reported.
    maximize
        The numbers are rewards.
    horizon
        The number of rounds to tune for; by default the table's.
    cost_range
        The least and greatest reading, for the textbook tunings.
    missing
        What stands in for a blank reading: "auto", "worst", "last" or a number.
    failed
        Values that stand for a failure, such as "timeout" or -1.
    unavailable
        A table of booleans like `table`, true where something was closed; or a list of the names
        that are closed in the coming round.
    feedback, delay
        Hide from the rule all but the costs that it chose ("chosen", a bandit), or all costs for so
        many rounds.
    explore
        With chosen feedback, the share of decisions that are made uniformly at random.
    context
        What was known before each round: the names of some of the table's columns, or a frame.
    time
        The column that labels the rounds, where that is not evident.
    columns, ignore
        The columns of readings to use, or those to leave out. By default text is left out.
    progress
        Called now and then with the rounds done and the rounds in all.
    checkpoints
        Note regret and the bound along the way, which spares `report` and `plot` a second pass.

    Returns
    -------
    Result
        The decisions, the `next` one, the totals, the regret and any bound.

    Raises
    ------
    InputError
        If a cell is no number, a column's role is in doubt, a setting is out of range, or the rule
        does not run on the space.

    Examples
    --------
    >>> result = hn.replay({"eu": [31, 35, 30], "us": [88, 90, 29]}, rule="leader")
    >>> result.next, result.total_cost, result.regret
    ('eu', 96.0, 0.0)
    """
    config = Config.checked(
        rule, seed, maximize, horizon, cost_range, missing, failed, feedback, delay, explore
    )
    space = None if space is None else own_space(space)
    readings = _as_history(table, space, config, context, time=time, columns=columns, ignore=ignore)
    if space is None:
        names = readings.values.shape[1] if readings.names is None else readings.names
        space = cast(Space[A], Experts(names))
    readings = merge_directions(readings, space)
    is_mask = _is_mask(unavailable)
    mask = _as_mask(unavailable, space, readings, time) if is_mask else None

    run = _Run(space, config, readings, mask, progress, checkpoints)
    if unavailable is not None and not is_mask:
        run.driver.close(unavailable)
    integrate = run.integrate if config.rule.slow_to_integrate(space) else None
    return Result(
        run.driver,
        run.table,
        Rounds(*run.played, closed=run.mask),
        integrate,
        run.retrace,
        run.cost_without_context,
    )


def _as_history(
    data: Any, space: Space[Any] | None, config: Config, context: Any, **named: Any
) -> Table:
    if context is not None and not (isinstance(context, list | tuple) and not context):
        from hannan.data.context_tables import as_table_with_context

        if space is not None and space.takes_requests:
            raise InputError("Trees and lists take no context. Leave it out.")
        data, names = (data, None) if space is None else (space.flatten(data, True), space.names)
        return as_table_with_context(data, context, config.failed, names, **named)
    if space and space.takes_requests and (stream := as_stream(data, cast(Any, space))) is not None:
        return Table(cast(Any, stream))
    if space is not None and space.grows:
        raise InputError(
            f"A growing {space.action_noun} takes a list of the keys requested, not a table."
        )
    data = data if space is None else space.flatten(data, rounds=True)
    return as_table(data, failed=config.failed, names=space.names if space else None, **named)


class _Run(Generic[A]):
    """A replay, and the second passes that only some of its results need."""

    def __init__(
        self,
        space: Space[A],
        config: Config,
        table: Table,
        mask: Bools | None,
        progress: Progress | None,
        checkpoints: bool,
    ) -> None:
        # The caller may reuse the array before a result is read.
        if checkpoints or table.values.size <= _CELLS_WORTH_COPYING:
            table = replace(table, values=table.values.copy())
        self.table, self.mask, self.curve = table, mask, None
        while True:
            horizon = config.horizon or len(self.table.values)
            self.driver = Driver(space, replace(config, horizon=horizon), integrate=False)
            played, self.curve = self._play(self.driver, checkpoints, progress)
            if played is not None:
                self.played = played
                return
            if mask is not None:
                self.mask = mask[~np.isnan(table.values).all(axis=1)]
            self.table = table.without_empty_rows()

    def _play(
        self, driver: Driver[A], traces: bool, progress: Progress | None = None
    ) -> tuple[Played | None, Curve | None]:
        if not traces:
            return driver.play(self.table, self.mask, progress), None
        from hannan.report.views import view_of

        rounds, regrets, bounds, estimates = [0], [0.0], [0.0], []

        def look(done: int) -> None:
            found = driver.appraise()
            rounds.append(done)
            regrets.append(settled(found.regret, found.best_cost))
            bounds.append(found.guarantee.bound)
            if (
                driver.space.dimension <= _MOST_ESTIMATES
                and (now := estimates_of(driver)) is not None
            ):
                estimates.append(now)

        stops = np.linspace(0, len(self.table.values), view_of(driver.space).checkpoints() + 1)
        stops = np.unique(stops.round().astype(int))[1:-1]
        played = driver.play(self.table, self.mask, progress, stops.tolist(), look)
        return played, Curve(rounds, regrets, bounds, estimates)

    def integrate(self) -> float:
        """Averaging over the coins takes many times as long as deciding."""
        return self._again(integrate=True)[0].loop.expected_cost

    def cost_without_context(self) -> float:
        plain = Driver(self.driver.space, replace(self.driver.config, context=()), integrate=False)
        plain.play(with_context(self.table, None), self.mask)
        if not np.array_equal(plain.loop.totals, self.driver.loop.totals):
            raise InputError(_CHANGED)
        return plain.loop.total_cost

    def retrace(self) -> Curve | None:
        return self.curve or self._again(integrate=False)[1]

    def _again(self, integrate: bool) -> tuple[Driver[A], Curve | None]:
        again = Driver(self.driver.space, self.driver.config, integrate)
        played, curve = self._play(again, not integrate)
        same = played is not None and np.array_equal(played.paid, self.played.paid)
        if not (same and np.array_equal(again.loop.totals, self.driver.loop.totals)):
            raise InputError(_CHANGED)
        return again, curve


def _is_mask(unavailable: Any) -> bool:
    """Whether this is a table, and not a list of names."""
    if isinstance(unavailable, list | tuple) and unavailable:
        first = unavailable[0]
        if isinstance(first, tuple):  # a name can be a tuple too
            return all(isinstance(each, bool | np.bool_) for each in first)
        return isinstance(first, list | Mapping | np.ndarray)
    named = hasattr(unavailable, "columns") or isinstance(unavailable, Mapping)
    return named or getattr(unavailable, "ndim", 1) == 2


def _as_mask(unavailable: Any, space: Space[Any], table: Table, time: str | None) -> Bools:
    check_closable(space)
    header = getattr(unavailable, "column_names", getattr(unavailable, "columns", unavailable))
    labelled = (
        time if time and any(isinstance(name, str) and name == time for name in header) else None
    )
    try:
        flags = as_table(unavailable, time=labelled, names=space.names)
        values, columns = flags.values, match_columns(flags, space)
    except InputError as error:
        raise InputError(f"unavailable must be a table of true or false. {error}") from None
    if len(values) != len(table.values) or not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise InputError(
            f"unavailable must hold true or false for each of the {len(table.values):,} rounds, "
            "or be a list of names."
        )
    if flags.has_other_rounds_than(table):
        raise InputError(
            "The rows of unavailable are labelled otherwise than the table's.",
            "Give it the same labels in the same order, or pass an array to match by position.",
        )
    if flags.labels is None and table.order is not None:
        values = values[table.order]
    mask = np.zeros((len(values), space.dimension), bool)
    mask[:, columns if len(columns) else slice(None)] = values == 1
    return mask
