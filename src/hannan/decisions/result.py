"""The result of a replay, which also knows each round."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np

from hannan.data import Roles, Table
from hannan.data.sourced import context_of
from hannan.decisions.best_sequence import BestSequence, best_sequence
from hannan.decisions.driver import Driver
from hannan.decisions.evidence import estimates_of, readings_of, trust_of
from hannan.decisions.notes import describe_filling, describe_suspects
from hannan.decisions.summary import Summary
from hannan.engine.arrays import Bools, Floats, Ints
from hannan.errors import Option
from hannan.report.records import ContextRecord, Curve, History, ReplayRecord
from hannan.report.reportable import Reportable

A = TypeVar("A")


@dataclass(frozen=True)
class Rounds:
    """What was played in each row of a table, and what it cost."""

    paid: Floats
    marks: Ints
    totals: Floats | None = None
    numbers: Ints | None = None
    """The running total and each round's number, if the rows are not the whole history."""
    closed: Bools | None = None


class Result(Summary[A], Reportable):
    """A `Summary` of a replay, with its rounds."""

    coming: Mapping[str, Any] | None = None
    """The context that `next` is for, if a command was given one."""
    whole_history: Callable[[], History] | None = None
    """All the rounds of a state, where the result has only those of one file."""

    def __init__(
        self,
        driver: Driver[A],
        table: Table,
        rounds: Rounds,
        integrate: Callable[[], float] | None = None,
        retrace: Callable[[], Curve | None] | None = None,
        without_context: Callable[[], float] | None = None,
    ) -> None:
        super().__init__(driver)
        self._retrace, self._without_context = retrace, without_context if self.context else None
        self._table, self._rounds, self._integrate = table, rounds, integrate

    def __getstate__(self) -> dict[str, Any]:
        # The closures cannot be pickled, and are of no use once the expected cost is known.
        table = replace(self._table, locate=Table.locate)
        kept = {"expected_cost": self.expected_cost, "_table": table, "_integrate": None}
        kept["cost_without_context"] = self.cost_without_context
        return self.__dict__ | kept | {"_retrace": None, "_without_context": None}

    @cached_property
    def cost_without_context(self) -> float | None:
        """The total of the same replay with no context; None if it had none."""
        return self._in_users_terms(self._without_context()) if self._without_context else None

    def next_for(self, context: Any) -> A:
        """The action for the coming round, if that has this context.

        Parameters
        ----------
        context
            A mapping with the columns that the replay had as context.

        Returns
        -------
        action
            As `next` would give it.

        Raises
        ------
        InputError
            If a value is of another kind than its column held.

        Examples
        --------
        >>> table = {"size": [1, 9] * 100, "near": [1, 9] * 100, "big": [5] * 200}
        >>> result = hn.replay(table, context=["size"], seed=1)
        >>> result.next_for({"size": 1}), result.next_for({"size": 9})
        ('near', 'big')
        """
        driver = copy.deepcopy(self._driver, {id(self.space): self.space})
        return driver.knowing(context, False, driver.decision)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints.

        Returns
        -------
        dict
            The attributes, as values that JSON can hold.

        Examples
        --------
        >>> hn.replay([[1, 5], [9, 2]], rule="leader").to_dict()["total_cost"]
        10.0
        """
        more = {"cost_without_context": self.cost_without_context} if self.context else {}
        return super().to_dict() | more

    @cached_property
    def expected_cost(self) -> float:
        return self._in_users_terms(self._integrate() if self._integrate else self._expected)

    @cached_property
    def curve(self) -> Curve | None:
        """Regret and the bound over time. None if the rounds cannot be played again."""
        return self._retrace() if self._retrace else None

    @cached_property
    def notes(self) -> list[str]:
        """What to know about how the input was read."""
        if self.space.takes_requests:
            approximate = "There are too many keys to find the best tree; this one is approximate."
            return [*self._table.notes, *([] if self.best_exact else [approximate])]
        suspects = describe_suspects(
            self._table.values, self._table.names or self.space.names, self._driver.config.failed
        )
        return [*self._table.notes, *describe_filling(self), *suspects]

    @property
    def costs(self) -> np.ndarray[Any, np.dtype[np.float64]]:
        """What the rule paid, or earned, in each round."""
        return self._driver.config.sign * self._rounds.paid + 0.0

    @property
    def decisions(self) -> list[Any]:
        """What the rule did in each round."""
        cells, picks = self._history()
        return [cells[pick] for pick in picks.tolist()]

    @property
    def roles(self) -> Roles:
        """Which column of the table took which role."""
        return self._table.roles

    @property
    def unit(self) -> str | None:
        """The unit of the costs, if the table states one."""
        return self._table.unit

    def best_sequence(self, switches: int = 5) -> BestSequence:
        """The best sequence of options in hindsight that changes at most so many times.

        Parameters
        ----------
        switches
            The most changes of option.

        Returns
        -------
        BestSequence
            Its `total_cost`, the rule's `regret` against it, and its `spells`, each with a
            `first_round` and an `option`.

        Raises
        ------
        InputError
            If the actions are not single options, or the search would be too large.

        Examples
        --------
        >>> result = hn.replay({"eu": [1, 1, 9], "us": [5, 5, 2]}, rule="leader")
        >>> result.best_sequence(1).total_cost
        4.0
        """
        return best_sequence(self._driver, self._table, switches)

    def to_frame(self) -> Any:
        """A row a round: its label, the decision, its cost and their total.

        Returns
        -------
        DataFrame
            pandas, with its index, for a pandas table; Arrow for Arrow; and otherwise Polars.

        Examples
        --------
        >>> result = hn.replay({"eu": [1, 1, 9], "us": [5, 5, 2]}, rule="leader")
        >>> result.to_frame()["total"].to_list()
        [1.0, 2.0, 11.0]
        """
        import polars as pl

        cells, picks = self._history()
        labels, rounds = self._table.labels, self._rounds
        numbers = np.arange(1, len(picks) + 1) if rounds.numbers is None else rounds.numbers
        details = [self.space.details(each) for each in cells]
        shown = {"decision": cells, **{key: [each[key] for each in details] for key in details[0]}}
        keys = self._table.values
        if keys.ndim == 1:
            names = pl.Series(list(map(_as_cell, self.space.names)), strict=False)
        columns = {
            **({"key": names.gather(keys)} if keys.ndim == 1 else {}),
            **{
                key: pl.Series(list(map(_as_cell, each)), strict=False).gather(picks)
                for key, each in shown.items()
            },
            "reward" if self.maximize else "cost": self.costs,
            "total": self.costs.cumsum()
            if rounds.totals is None
            else self._driver.config.sign * rounds.totals + 0.0,
        }
        label = self._table.label_column
        frame = pl.DataFrame(
            {
                "round" if not label or label in columns else label: (
                    numbers if labels is None else labels
                ),
                **columns,
            }
        )
        return self._table.to_native(frame)

    def _history(self) -> tuple[Any, Any]:
        return self._driver.history(self._rounds.marks)

    def _record(self, spell: Callable[[Option], str] = str) -> ReplayRecord:
        driver, table, rounds = self._driver, self._table, self._rounds

        def own_history() -> History:
            return History(self.costs, *self._history(), table.labels)

        context = ContextRecord(
            self.context,
            lambda: self.cost_without_context,
            context_of(table),
            own_history,
            self.coming,
        )
        parts: dict[str, Any] = {
            "expected_cost": lambda: self.expected_cost,
            "bound_meaning": self.describe_bound(spell),
            "curve": lambda: self.curve,
            "history": self.whole_history or own_history,
            "closed": driver.unavailable,
            "trust": trust_of(driver),
            "estimates": cache(lambda: estimates_of(driver)),
            "readings": cache(lambda: readings_of(driver, table, rounds.numbers, rounds.closed)),
            "context": context if self.context else None,
        }
        names = (each.name for each in fields(ReplayRecord) if each.name not in parts)
        return ReplayRecord(**{name: getattr(self, name) for name in names}, **parts)


def _as_cell(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(str, value))
    return value if isinstance(value, int | float) else str(value)
