"""A learner that is fed files, and learns each round once."""

import dataclasses
from copy import deepcopy
from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl

from hannan.data import Table, fold, labels
from hannan.data.clocks import has_zone
from hannan.data.sourced import context_of, with_context
from hannan.decisions.config import Config
from hannan.decisions.driver import Driver, Progress
from hannan.decisions.inputs import merge_directions
from hannan.decisions.result import Result, Rounds
from hannan.decisions.saving import driver_record, record_driver
from hannan.decisions.streams import as_stream
from hannan.decisions.summary import Summary
from hannan.engine.arrays import Ints
from hannan.errors import InputError, listing
from hannan.jobs.intervals import OpenIntervals
from hannan.jobs.job import Job, earlier_record, store_earlier
from hannan.jobs.latest_round import LatestRound
from hannan.jobs.ledger import RESTARTED, Delivery, Ledger, Stamp, describe_rows
from hannan.jobs.regret_curve import RegretCurve
from hannan.report.records import Event, History
from hannan.spaces import Space
from hannan.storage.archive import Record, refusing_damage
from hannan.storage.names import encode


class LearnerJob(Job):
    kind = "learner"

    def __init__(self, driver: Driver[Any]) -> None:
        super().__init__(Ledger(paid=np.float64, mark=np.int32))
        self.driver = driver
        self.plain: Driver[Any] | None = None
        """The same learner without context, which plays the same rounds for comparison."""
        self.latest: LatestRound | None = None
        self.intervals, self.curve = OpenIntervals(), RegretCurve()

    @classmethod
    def starting(cls, space: Space[Any], config: Config, data: Any) -> "LearnerJob":
        """A long table's options join as they appear, just as they would over several runs."""
        if space.joinable and data.is_long:
            blank = np.isnan(data.without_empty_rows().values[0]).tolist()
            space = space.with_names(
                [name for name, late in zip(data.names, blank, strict=True) if not late]
            )
        return cls(Driver(space, config))

    @classmethod
    def from_record(cls, record: Record, driver: Driver[Any] | None = None) -> Self:
        if driver is None and record.facts["space"] == "Custom":
            raise InputError("This state holds a Custom learner, which needs its oracle in Python.")
        job = cls(driver or record_driver(record))
        job.changed = False
        if "ledger" in record.facts:
            job.ledger.restore(record)
            saved = record.get("archive")
            job.driver.load_archive(saved["numbers"], int(saved["latest"]))
            job._check_history()
            job.curve.restore(record)
        if "plain" in record.facts:
            job.plain = record_driver(earlier_record(record, "plain"))
        job.intervals, job.latest = OpenIntervals.restore(record), LatestRound.restore(record)
        return job

    def _check_history(self) -> None:
        """Raises if the ledger and the archive do not describe rounds that the learner played."""
        driver, (paid, marks) = self.driver, (self.ledger.notes[each] for each in ("paid", "mark"))
        rounds, archive = driver.decisions_made, driver.archive()
        fits = len(marks) <= rounds and np.isfinite(paid).all() and marks.min(initial=0) >= 0
        fits &= marks.max(initial=0) <= max(rounds, driver.space.dimension, len(archive["numbers"]))
        if fits and len(marks):
            with np.errstate(all="raise"):
                actions, picks = driver.history(marks)
            fits = picks.max() < len(actions)
        if not fits or archive["latest"] not in (0, *marks[-1:]):
            raise ValueError("the ledger does not fit the learner")

    def to_record(self) -> Record:
        record = driver_record(self.driver)
        self.ledger.store(record)
        record.put("archive", self.driver.archive())
        self.intervals.store(record)
        self.curve.store(record)
        if self.plain and self.plain.decisions_made == self.driver.decisions_made:
            store_earlier(record, "plain", driver_record(self.plain))
        if self.latest:
            self.latest.store(record)
        return record

    def settings(self) -> dict[str, Any]:
        return self.driver.config.comparable(self.driver.space)

    def _history(self, table: Table, entries: Ints) -> History:
        """All the rounds on record, of which the table has these `entries`."""
        driver, notes = self.driver, self.ledger.notes
        costs = driver.config.sign * notes["paid"] + 0.0
        named, events = self._labels(table, entries), self._events(table, entries)
        return History(costs, *driver.history(notes["mark"]), named, events)

    def _labels(self, table: Table, entries: Ints) -> Any:
        """The ledger keeps dates and whole numbers, but only a digest of other labels."""
        keys, kind = self.ledger.notes["key"], self.ledger.memory.label_kind
        if kind is None:
            return None
        if len(entries) == len(keys):
            return table.labels.gather(np.argsort(entries))
        if kind == "dates":
            zone = "UTC" if has_zone(table.labels) else None
            return pl.Series(keys).cast(pl.Datetime("us", zone))
        if kind == "numbers" and np.abs(keys).max() < 2**53:
            return pl.Series(keys)
        numbers = np.arange(1, len(keys) + 1) + self.driver.decisions_made - len(keys)
        return ("round " + pl.Series(numbers).cast(str)).scatter(entries, table.labels.cast(str))

    def _events(self, table: Table, entries: Ints) -> list[Event]:
        space, memory, count = self.driver.space, self.ledger.memory, len(self.ledger)
        first, gone = self.driver.decisions_made - count + 1, self._gone(table)
        events = [Event(first + at, "revised", "the round's readings") for at in memory.revised]
        columns = {fold(name): at for at, name in enumerate(table.names or ())}
        for i, name in enumerate(space.names if space.joinable else ()):
            start, end = memory.spans.get(fold(name), (0, count))
            if table.is_long and start in entries and fold(name) in columns:
                start = int(
                    entries[~np.isnan(table.values[:, columns[fold(name)]])].min(initial=end)
                )
            events += [Event(first + start, "joined", str(name))] * (0 < start < count)
            events += [Event(first + min(end, count - 1), "left", str(name))] * (i in gone)
        return events

    def feed(
        self,
        data: Any,
        *,
        unavailable: list[Any] | None = None,
        append: bool = False,
        stamp: Stamp | None = None,
        progress: Progress | None = None,
    ) -> Result[Any]:
        """Learn the new rounds of a table or a list of keys. The result has all its rows."""
        driver, ledger = self.driver, self.ledger
        if driver.space.takes_requests:
            table, delivery = self._requests(data)
        else:
            table = merge_directions(self._closed_rounds(data).without_empty_rows(), driver.space)
            delivery = self._readings(table)
        if not len(ledger) and driver.decisions_made and not append:
            self._check_unrecorded(table, delivery)
        revises = self.latest is not None
        delivery = dataclasses.replace(delivery, append=append, stamp=stamp, revises=revises)
        entries, changed = ledger.recognise(delivery)
        _refuse_restart(delivery, entries, changed)
        rows, at = np.flatnonzero(entries < 0), np.flatnonzero(entries == len(ledger) - 1)
        self._note_late(delivery, rows, table)
        self.new_rounds = len(rows)
        # A log may open in the midst of its first interval, which then tells less than is known.
        whole = len(at) and not (at[0] == 0 and getattr(data, "log", None))
        if self.latest and whole and self.latest.is_comparable(table, delivery.names):
            changed = changed[changed != at[0]]
            if revised := self.latest.revise(table, delivery.names, int(at[0])):
                names = [*delivery.names, *(revised.names or ())[len(delivery.names) :]]
                table = revised
                delivery = dataclasses.replace(delivery, values=table.values, names=names)
                self._relearn(self.latest, table, delivery, entries, at)
        what, outcome = "Changed since it was learned", "What was learned is kept."
        self.notes += describe_rows(what, changed, delivery.place, table.labels, outcome)
        self._learn(table, delivery, entries, rows[:-1], progress, last=False)
        self._learn(table, delivery, entries, rows[-1:], progress, last=True)
        if unavailable or entries.max() == len(self.ledger) - 1:
            self._close(table, unavailable or [])
        return self._result(table, entries, labelled=delivery.keys is not None)

    def _result(self, table: Table, entries: Ints, labelled: bool) -> Result[Any]:
        driver, ledger = self.driver, self.ledger
        paid = ledger.notes["paid"]
        totals = paid.cumsum()[entries]
        numbers = entries + (1 + driver.decisions_made - len(ledger))
        if not labelled:
            table = dataclasses.replace(table, labels=None, label_column=None)
        rounds = Rounds(paid[entries], ledger.notes["mark"][entries], totals, numbers)
        table = dataclasses.replace(table, notes=(*table.notes, *self.notes))
        retrace = partial(self.curve.before, driver.decisions_made)
        without = partial(float, self.plain.loop.total_cost) if self.plain else None
        result = Result(driver, table, rounds, retrace=retrace, without_context=without)
        result.whole_history = partial(self._history, table, entries)
        return result

    def _check_unrecorded(self, table: Table, delivery: Delivery) -> None:
        """With no ledger, only the learner's totals can tell that a file holds its past."""
        unknown = "This state was saved from Python, and has no record of its rounds."
        if delivery.keys is None:
            raise InputError(f"{unknown} If these are new, say --append.")
        summary = Summary(self.driver)
        past, totals = table.values[: summary.rounds].sum(axis=0), summary.totals
        theirs = np.array([totals.get(name, np.nan) for name in delivery.names])
        agree = np.isclose(past, theirs, rtol=1e-9, atol=0)[np.isfinite(past + theirs)]
        if len(table.values) >= summary.rounds and len(agree) and agree.all():
            raise InputError(
                f"{unknown} Its totals are those of this file's first {summary.rounds:,}. Give "
                "only the rounds after those; or if all are new, say --append."
            )
        self.notes.append(f"{unknown} All in this file are taken as new.")

    def _learn(
        self,
        table: Table,
        delivery: Delivery,
        entries: Ints,
        rows: Ints,
        progress: Progress | None,
        last: bool,
    ) -> None:
        """Play some rows and enter them in the ledger. The `last` one can be learned again."""
        if not len(rows):
            return
        self.latest, self.changed = None, True
        if last and table.values.ndim == 2:
            readings = dict(zip(delivery.names, table.values[rows[0]].tolist(), strict=True))
            self.latest = LatestRound(deepcopy(self.to_record()), readings)
        paid, marks = self._play(table.take(rows), progress)
        self.ledger.enter(delivery, entries, rows, paid=paid, mark=marks)
        if not last and (gone := self._gone(table)):
            self._shut([self.driver.space.names[i] for i in gone])
        number = self.driver.decisions_made
        label = number if delivery.keys is None else table.labels[int(rows[-1])]
        self.ledger.memory.last_round = encode(label)

    def _relearn(
        self, latest: LatestRound, table: Table, delivery: Delivery, entries: Ints, rows: Ints
    ) -> None:
        """Go back to before the latest round, and play it as the one row in `rows` has it."""
        closed, memory = self.driver.unavailable, self.ledger.memory
        with refusing_damage("The state"):
            earlier = LearnerJob.from_record(latest.before)
        self.driver, self.ledger, self.curve = earlier.driver, earlier.ledger, earlier.curve
        self.plain = earlier.plain
        memory.note_revised(entries[rows])
        for name in "date_order", "unit", "aggregate", "columns", "ignored", "revised":
            setattr(self.ledger.memory, name, getattr(memory, name))
        self._learn(table, delivery, entries, rows, None, last=not self.new_rounds)
        if closed:
            self._shut(closed)
        what, outcome = "The latest round has changed", "It was learned again."
        self.notes += describe_rows(what, rows, delivery.place, table.labels, outcome)

    def _closed_rounds(self, table: Table) -> Table:
        if not table.log:
            return table
        note = f"The round {table.labels[-1]} may still be filling, so it waits for the next run."
        if len(table.values) == 1:
            raise InputError(f"{note} Give a log that runs past its end.")
        self.notes.append(note)
        self.changed |= self.intervals.take_in(table)
        return self.intervals.complete(table).take(slice(-1))

    def _requests(self, keys: list[Any]) -> tuple[Table, Delivery]:
        stream: Any = as_stream(keys, self.driver.space)  # type: ignore[arg-type]
        self.driver.make_room()
        # Two small numbers for each key, as a digest keeps only seven digits.
        values = np.column_stack(np.divmod(stream, 4096)).astype(float)
        return Table(stream), Delivery(values, ["high", "low"], lambda row: f"Request {row + 1}")

    def _readings(self, table: Table) -> Delivery:
        memory, space = self.ledger.memory, self.driver.space
        names = [
            name
            if space.joinable and space.lookup.get(name) is None
            else space.names[space.index(name)]
            for name in table.names or ()
        ]
        if (
            space.joinable
            and all(space.lookup.get(name) is None for name in names)
            and not table.is_long
        ):
            raise InputError(
                f"The state's options are {listing(space.names)}; this table has none of them."
            )
        delivery = Delivery(table.values, names, lambda row: table.locate(row, 0))
        if not labels.is_label(table.labels, table.label_column):
            return delivery
        if table.labels.has_nulls():
            place = delivery.place(table.labels.is_null().arg_true()[0])
            raise InputError(f"{place} has no label, and a state knows rounds by theirs. Add it.")
        plain, memory.date_order = labels.settled(table.labels, memory.date_order)
        series = np.zeros(len(plain), np.int64)
        keys, kind, doubtful = labels.label_keys(plain, delivery.place(0), series)
        memory.label_column = table.label_column
        delivery = dataclasses.replace(delivery, keys=keys, label_kind=kind)
        if doubtful is None or not doubtful[0] or not len(self.ledger):
            return delivery
        changed, twice = self.ledger.recognise(delivery)[1], self.ledger.find(keys + 1) >= 0
        latest = series + self.ledger.notes["key"][-1]
        rows = labels.second_passes(keys, doubtful, series, changed, twice, latest)
        keys = keys.copy()
        keys[rows] += 1
        self.notes += describe_rows(
            labels.SECOND_PASS, rows[~twice[rows]], delivery.place, table.labels, "It is new."
        )
        return dataclasses.replace(delivery, keys=keys)

    def _note_late(self, delivery: Delivery, rows: Ints, table: Table) -> None:
        if len(self.ledger) and delivery.keys is not None and delivery.label_kind != "text":
            late = rows[delivery.keys[rows] < self.ledger.notes["key"][-1]]
            if delivery.label_kind == "dates":
                late = late[~labels.may_repeat(delivery.keys[late])]
            self.notes += describe_rows(
                "New, but earlier than the last round",
                late,
                delivery.place,
                table.labels,
                "It is learned now.",
            )

    def _play(self, table: Table, progress: Progress | None) -> tuple[Any, Any]:
        """New options join with the file, or if it is long, at their first reading."""
        driver, paid, marks = self.driver, [], []
        if context_of(table) is not None and not driver.config.context:
            self.plain = deepcopy(driver)
        names = list(table.names or ()) if driver.space.joinable else []
        firsts = np.zeros(len(names), np.int64)
        if names and table.is_long:
            blank = np.isnan(table.values)
            firsts = np.where(blank.all(axis=0), len(blank), blank.argmin(axis=0))
        joins = {
            name: int(at)
            for name, at in zip(names, firsts, strict=True)
            if driver.space.lookup.get(name) is None
        }
        for start, stop in pairwise(sorted({0, *joins.values(), len(table.values)})):
            if newcomers := [name for name, at in joins.items() if at == start]:
                for each in self._drivers():
                    each.add(newcomers)
                self.notes.append(f"Joined, level with the worst so far: {listing(newcomers)}.")
            part = table.take(slice(start, stop))
            if waiting := {name for name, at in joins.items() if at > start}:
                part = part.without(waiting)
            mask = None
            if gone := self._gone(table):
                mask = np.zeros((stop - start, driver.space.dimension), bool)
                mask[:, gone] = True
            stops = self.curve.stops(driver, stop - start)
            within = [each for each in stops if each < stop - start]
            played: Any = driver.play(
                part, mask, progress, within, lambda _: self.curve.look(driver)
            )
            if stops != within:
                self.curve.look(driver)
            if self.plain:
                self.plain.play(with_context(part, None), mask)
            paid.append(played.paid)
            marks.append(played.marks)
        return np.concatenate(paid), np.concatenate(marks)

    def _drivers(self) -> list[Driver[Any]]:
        return [self.driver, self.plain] if self.plain else [self.driver]

    def _shut(self, names: list[Any]) -> None:
        for each in self._drivers():
            each.close(names)

    def _gone(self, table: Table) -> list[int]:
        """An option whose column is gone has left, and is not picked again."""
        space = self.driver.space
        if not space.joinable or table.is_long:
            return []
        present = set(map(space.lookup.get, table.names or ()))
        return [i for i in range(space.dimension) if i not in present]

    def _close(self, table: Table, unavailable: list[Any]) -> None:
        driver = self.driver
        gone = [driver.space.names[i] for i in self._gone(table)]
        if gone:
            self.notes.append(f"Left, having no column any more: {listing(gone)}.")
        before = driver.unavailable
        if gone or unavailable or before:
            self._shut([*gone, *unavailable])
        self.changed |= before != driver.unavailable


def _refuse_restart(delivery: Delivery, entries: Ints, changed: Ints) -> None:
    """Old labels with other values throughout are new rounds, whose labels have started again."""
    kind = delivery.label_kind
    may_restart = kind == "text" or (kind == "numbers" and 0 in entries)
    if may_restart and len(changed) > max(1, 0.9 * np.count_nonzero(entries >= 0)):
        raise InputError(
            f"The state has rounds with these labels, from {delivery.place(int(changed[0]))} on, "
            f"but with other values. {RESTARTED}"
        )
