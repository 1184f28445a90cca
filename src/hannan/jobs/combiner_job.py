"""A combination that is fed files, issues each forecast once, and learns from revised actuals."""

from copy import copy
from dataclasses import replace
from operator import index
from typing import Any, Self

import numpy as np
import polars as pl

from hannan.data import Forecasts, Order, find_order, fold, labels
from hannan.data.rows import refuse_respelled, whole_numbers
from hannan.engine.arrays import Bools, Floats, Ints
from hannan.engine.state import restore, snapshot
from hannan.errors import InputError, listing
from hannan.forecasting import Combiner, format_1
from hannan.forecasting.bands import Bands
from hannan.forecasting.future import as_future, follow
from hannan.forecasting.losses import Loss
from hannan.forecasting.mixer_state import MIXER, load_memos, put_memos, upgraded
from hannan.forecasting.plan import Plan
from hannan.forecasting.rows import Rows
from hannan.forecasting.scores import Scores
from hannan.forecasting.stages.intervals import issued_bands
from hannan.forecasting.summary import ForecastSummary
from hannan.jobs import forecast_keys
from hannan.jobs.baselines import baselines
from hannan.jobs.checkpoints import Checkpoints
from hannan.jobs.issued_rows import IssuedRows
from hannan.jobs.job import Job
from hannan.jobs.ledger import Delivery, Ledger, Stamp, describe_rows
from hannan.jobs.window import SCORED_ELSEWHERE, Window
from hannan.rules.base import check_number
from hannan.spaces.naming import NameIndex
from hannan.storage.archive import Record
from hannan.storage.names import decode, encode

WINDOW = 2000
"""By default, so many of each series' latest rounds can have their actuals revised."""

_NO_COLUMNS: dict[str, Any] = dict.fromkeys(("actual", "series", "cutoff", "experts", "quantile"))


class CombinerJob(Job):
    kind, takes_over = "combining", ("combiner",)

    def __init__(self, settings: dict[str, Any], columns: dict[str, Any], fit: Any = None) -> None:
        super().__init__(Ledger(combined=np.float64, actual=np.float32))
        self.compares = fit is None or bool(fit["compares"])
        """Whether the plain rules have run beside it from its first round."""
        self.length = WINDOW if settings["window"] is None else settings["window"]
        check_number("window", self.length, 1, 10**9, whole=True)
        self.plan, self.columns = Plan.from_settings(settings, fit), _NO_COLUMNS | columns
        """`columns` names those of the actuals, the series, the cutoffs and any chosen experts."""
        self.series: list[Any] = []
        self.waiting: dict[int, dict[str, Any]] = {}
        """The labels of each entry that awaits its outcome."""
        self.earlier_rounds = 0
        """Those that a `Combiner` issued, and that are not in the ledger."""
        self._start([], [])

    def _start(self, experts: list[Any], slots: list[int]) -> None:
        self.experts, self.slots, bands = experts, slots, self.plan.bands
        self.checkpoints = Checkpoints(self.plan, experts, len(slots))
        plain = baselines(self.plan, experts, len(self.series), len(slots))
        self.baselines = plain if self.compares else []
        self.window = self._blank(0)
        self.weights: Floats = np.zeros((0, len(experts)))
        self.scores = Scores(len(experts), Loss(self.plan.loss), len(self.series), bands)
        """Of the rounds that have left the window."""
        self.band_notes = [f"band {at}" for at in range(bands.width)]
        self.ledger.notes |= {name: np.zeros(0) for name in self.band_notes}

    @property
    def own_levels(self) -> tuple[float, ...]:
        """Those at which the window keeps the experts' own quantiles."""
        return self.plan.bands.levels if self.plan.bands.own else ()

    def _blank(self, rounds: int) -> Window:
        notes = len(self.plan.mixing.screen_names), len(self.checkpoints.memo_names)
        plain = self.baselines[-1].columns.stop if self.baselines else 0
        return Window.blank(rounds, len(self.experts), len(self.own_levels), plain, *notes)

    def settings(self) -> dict[str, Any]:
        return self.plan.settings() | {"window": self.length}

    def to_record(self) -> Record:
        lists = {name: encode(getattr(self, name)) for name in ("experts", "series", "slots")}
        waiting = [[entry, *map(list, keys.items())] for entry, keys in self.waiting.items()]
        record = Record({"kind": self.kind, "settings": self.settings(), "columns": self.columns})
        record.facts |= {"rule_version": self.plan.rule.version}
        record.facts["fit"] = self.plan.fit() | {"compares": self.compares}
        record.facts["earlier_rounds"] = self.earlier_rounds
        record.facts |= {"waiting": encode(waiting), **lists}
        self.ledger.store(record)
        self.checkpoints.store(record)
        for baseline in self.baselines:
            baseline.store(record)
        window = self.window.arrays()
        memos = window.pop("memos")[self.checkpoints.before(self.window)]
        put_memos(record, self.checkpoints.memo_names, memos)
        record.put("window", window)
        record.put("scores", snapshot(self.scores))
        record.put("series", {"weights": self.weights})
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        if record.facts["kind"] != cls.kind:
            return cls._take_over(Combiner.from_record(record))
        record = format_1.migrate(record)
        job = cls(record.facts["settings"], record.facts["columns"], record.facts["fit"])
        record = upgraded(record, job.plan.rule)
        facts = record.facts
        job.series, job.earlier_rounds = decode(facts["series"]), index(facts["earlier_rounds"])
        job._start(decode(facts["experts"]), decode(facts["slots"]))
        job.ledger.restore(record)
        job.waiting = {entry: dict(keys) for entry, *keys in decode(facts["waiting"])}
        job.window = window = job._blank(len(record.arrays["window/series"]))
        for name, array in window.arrays().items():
            if name != "memos":
                array[...] = record.like(f"window/{name}", array)
        window.check(len(job.series), len(job.ledger), len(job.slots))
        if not job.waiting.keys() >= set(window.entries[np.isnan(window.actuals)].tolist()):
            raise ValueError("a waiting row has no label")
        points = job.checkpoints
        points.restore(record, len(job.series))
        for baseline in job.baselines:
            baseline.restore(record)
            if not np.array_equal(baseline.checkpoints.positions, points.positions):
                raise ValueError("a plain rule is out of step")
        before = points.before(window)
        window.memos[before] = load_memos(record, points.memo_names, int(before.sum()))
        restore(job.scores, record.get("scores"), len(job.experts))
        job.weights = record.like("series/weights", np.empty((len(job.series), len(job.experts))))
        job.changed = False
        return job

    @classmethod
    def _take_over(cls, combiner: Combiner) -> Self:
        """The combiner's state becomes the checkpoint, and its keys the labels of waiting rows."""
        record = combiner.__getstate__()[1]
        facts, pending, block = record.facts, record.get("pending"), combiner.block
        settings = facts["settings"] | {"delay": combiner.delay or None, "window": None}
        job = cls(settings, {})
        job.compares = False
        job.series, job.plan = [None], replace(job.plan, bands=Bands.around(job.plan.percents))
        job._start(combiner.experts, list(range(block * (block > 1))))
        job.weights = np.array([list(combiner.weights.values())])
        record.put("series", {"checkpoints": [combiner.rounds]})
        job.checkpoints.restore(record, 1)
        restore(job.scores, record.get("scores"), len(job.experts))

        window = job._blank(len(pending["serials"]))
        window.positions, window.actuals = pending["serials"] - 1, pending["actuals"]
        window.slots, window.known = window.positions % block, pending["serials"] + combiner.delay
        window.issued, window.forecasts = window.positions - window.slots, pending["forecasts"]
        window.memos = load_memos(record, job.checkpoints.memo_names, len(window.slots))
        window.times[:] = window.walls[:] = np.iinfo(np.int64).min // 2
        window.entries[:] = SCORED_ELSEWHERE
        keys = {serial: key for key, serial in facts["keys"]}
        waits = np.isin(pending["serials"], [*keys, *facts["unkeyed"]])
        if waits.any():
            times = [keys.get(serial) for serial in pending["serials"][waits].tolist()]
            delivery = forecast_keys.of_combiner(times, window.forecasts[waits], job.experts)
            entries, actuals = np.arange(len(times)), window.actuals[waits]
            notes = {"combined": pending["combined"][waits], "actual": actuals}
            if job.band_notes:
                memos = window.memos[waits, job.checkpoints.memo_widths[MIXER] :]
                notes |= zip(job.band_notes, issued_bands(memos).T, strict=True)
            job.ledger.enter(delivery, entries, entries, **notes)
            window.entries[waits] = entries
            job.waiting = {entry: {"time": time} for entry, time in enumerate(times)}
        job.window = window.take(waits | ~np.isnan(window.actuals))
        job.earlier_rounds = combiner.rounds - len(job.ledger)
        job.notes.append(
            f"The state was a Python Combiner's, and is now this command's. It has no labels for "
            f"its {job.earlier_rounds:,} past rounds, so any row that repeats one counts as new."
        )
        return job

    def feed(
        self, table: Forecasts, *, append: bool = False, stamp: Stamp | None = None, **options: Any
    ) -> IssuedRows:
        """Issue forecasts for the rows that are new, and learn the actuals that are."""
        if self.experts and not table.experts:
            table = table.with_experts(self.experts)
        plain = forecast_keys.settled(table, self.ledger, self.columns)
        order = find_order(plain)
        self.plan.timing.check(order)
        self._fit(table, order)
        columns = self._seat_experts(table)
        begun, series = _begun(table, order), np.empty(len(order.rows), np.int64)
        series[order.rows] = self._seat_series(order, begun).repeat(np.diff(order.starts))
        names = [self.experts[each] for each in columns]
        delivery = Delivery(
            table.values, names, table.place, append=append, stamp=stamp, revises=True
        )
        # A series that has not begun takes the spare last place.
        walls = self.window.lasts(self.window.walls, len(self.series) + 1)[series.clip(-1)]
        delivery, notes = forecast_keys.keyed(delivery, plain, self.ledger, series, walls)
        entries, changed = forecast_keys.recognise(delivery, self.ledger)
        again = self._reissue(table, entries, columns)
        self.notes += notes + describe_rows(
            "Forecasts changed since they were combined",
            np.setdiff1d(changed, again),
            table.place,
            table.times,
            "The first ones stand.",
        )
        self._take_actuals(table, entries)
        if table.outcomes is not None:
            self._take_outcomes(table.outcomes)
        rounds = np.flatnonzero((entries < 0)[order.rows] & begun)
        rows = order.rows[rounds]
        if len(rows):
            blanks = dict.fromkeys(["combined", *self.band_notes], np.full(len(rows), np.nan))
            self.ledger.enter(delivery, entries, rows, actual=_rough(table.actuals[rows]), **blanks)
            self._extend(table, order, rounds, columns, series[rows], entries[rows])
            self.new_rounds, self.changed = len(rows), True
        if not len(self.window.series):
            raise InputError("The table holds no forecast at all. Give at least one row.")
        issued = IssuedRows(table, order, entries, self)
        if len(rows):
            blank = rows[np.isnan(table.actuals[rows])]
            self.waiting |= dict(zip(entries[blank].tolist(), issued.labels(blank), strict=True))
            latest = rows[[-1 if order.times is None else int(order.times[rounds].argmax())]]
            self.ledger.memory.last_round = encode(issued.labels(latest)[0]["time"])
        if self.changed:
            fresh = entries[np.append(again, rows)]
            self._note_absent(fresh)
            self._learn(issued, fresh, columns, options)
        issued.finish(*self.on_record(entries), self.notes + self.plan.notes(len(self.series)))
        self._take_stock(issued)
        return issued

    def _fit(self, table: Forecasts, order: Order) -> None:
        """The first table settles the plan. Quantiles must keep their levels."""
        if not self.experts:
            self.plan = self.plan.fitted(table, order)
            self._start([], [])
        bands, has_forecasts = self.plan.bands, not np.isnan(table.values).all()
        given = table.quantiles.levels if table.quantiles else ()
        is_listed = table.listing is not None
        if bands.alone or is_listed:
            if (given, is_listed) != (bands.levels, bands.alone):
                raise table.other_levels(bands.levels if bands.alone else ())
        elif has_forecasts and not set(self.own_levels) <= set(given):
            raise table.other_levels(bands.levels)

    def on_record(self, entries: Ints) -> tuple[Floats, Floats]:
        """The forecasts on record for some entries, and their bands."""
        found, own = np.full((len(entries), 1 + len(self.band_notes)), np.nan), entries >= 0
        for at, name in enumerate(["combined", *self.band_notes]):
            found[own, at] = self.ledger.notes[name][entries[own]]
        return found[:, 0], found[:, 1:]

    def ahead(self, future: Forecasts, timed: bool) -> Rows:
        """What rows still to come would get now. The job stays as it is."""
        plan, twin = self.plan, copy(self)
        twin.series, twin.notes, twin.checkpoints = [*self.series], [], self.checkpoints.copy()
        table = as_future(future, self.experts, plan.bands, plan.by_cutoff)
        order, past = find_order(table), self.window.order(plan.by_cutoff)
        if table.series is not None:
            refuse_respelled(
                table.series, pl.Series(list(map(str, self.series))), "the past", table.place
            )
        seats = twin._seat_series(order, np.ones(len(order.rows), bool))
        past = past if timed else replace(past, times=None)
        order, stands = follow(past, self.window.actuals, table, order, seats)
        twin.window = self.window.take(stands | self.checkpoints.before(self.window))
        rounds, series = np.arange(len(order.rows)), seats.repeat(np.diff(order.starts))
        entries, columns = len(self.ledger) + order.rows, twin._seat_experts(table)
        twin._extend(table, order, rounds, columns, series, entries)
        twin.checkpoints.grow(len(twin.series), twin.experts, len(twin.slots))
        twin.checkpoints.open_epochs(twin.window, len(self.ledger) - len(self.window.series))
        places = np.argsort(twin.window.entries)[-len(rounds) :]

        def describe(window: Window) -> Forecasts:
            def place(round: int) -> str:
                return table.place(max(int(window.entries[round]) - len(self.ledger), 0))

            return window.table(twin.experts, plan.bands.levels, place=place)

        work = twin.checkpoints.run(twin.window, describe, weights=True).work
        weights = work.weights[places]
        return Rows(
            table, plan.bands, work.combined[0, places], work.bands[places], lambda: weights
        )

    def _seat_experts(self, table: Forecasts) -> list[int]:
        lookup = NameIndex(self.experts, "expert")
        newcomers = [name for name in table.experts if lookup.get(name) is None]
        if self.experts and len(newcomers) == len(table.experts):
            raise InputError(
                f"The state's experts are {listing(self.experts)}; this table has none of them."
            )
        differ = newcomers or len(table.experts) < len(self.experts)
        if self.experts and differ and not self.plan.rule.takes_blanks:
            needed = listing(self.experts)
            raise InputError(
                f"Experts cannot join or leave under {self.plan.rule.name}: it needs {needed}."
            )
        if newcomers:
            if self.experts:
                self.notes.append(f"New experts: {listing(newcomers)}.")
            self.experts, window = [*self.experts, *newcomers], self.window
            window.forecasts, window.quantiles = (
                np.pad(values, ((0, 0), (0, len(newcomers) * each)), constant_values=np.nan)
                for values, each in (
                    (window.forecasts, 1),
                    (window.quantiles, len(self.own_levels)),
                )
            )
            self.changed = True
        return list(map(NameIndex(self.experts, "expert").find, table.experts))

    def _seat_series(self, order: Order, begun: Any) -> Ints:
        """Each series' number in the state. One that has not begun gets a negative number."""
        names = [None] if order.names is None else order.names.to_list()
        # As text, since one export may read "7" as a number and another, beside "007", may not.
        seats = {str(name): i for i, name in enumerate(self.series)}
        for name, has_begun in zip(names, begun[order.starts[:-1]].tolist(), strict=True):
            if has_begun and str(name) not in seats:
                seats[str(name)] = len(self.series)
                self.series.append(name)
        return np.array([seats.get(str(name), -1 - i) for i, name in enumerate(names)])

    def _places(self, entries: Ints) -> Ints:
        """Where some entries stand in the window, or -1."""
        places = np.full(len(self.ledger) + 1, -1, np.int32)  # the last is for SCORED_ELSEWHERE
        places[self.window.entries] = np.arange(len(self.window.entries))
        return np.asarray(places[entries])

    def _reissue(self, table: Forecasts, entries: Ints, columns: list[int]) -> Ints:
        """Take the changed forecasts of rows that have not been scored. Returns those rows.

        Forecasts that come with their actual may have seen it, and so cannot replace any that were
        issued without. The latest round may have been half written, so it can change when scored.
        """
        window, rows = self.window, np.flatnonzero(entries >= 0)
        places = self._places(entries[rows])
        rows, places = rows[places >= 0], places[places >= 0]
        waits = np.isnan(window.actuals[places])
        is_open = np.isnan(self.ledger.notes["combined"][entries[rows]]) | np.where(
            waits, np.isnan(table.actuals[rows]), entries[rows] == len(self.ledger) - 1
        )
        is_open &= ~self.checkpoints.before(window)[places]
        rows, places = rows[is_open], places[is_open]
        given, held = table.quantiles_at(self.own_levels), self._quantile_columns(columns)
        new = _rough(np.hstack([table.values[rows], given[rows]]))
        parts = window.forecasts[np.ix_(places, columns)], window.quantiles[np.ix_(places, held)]
        old = _rough(np.hstack(parts))
        changed = (new != old) & ~(np.isnan(new) & np.isnan(old))
        # A column that is new joins with the next round, even if it is filled back.
        known = np.array([fold(self.experts[k]) in self.ledger.memory.spans for k in columns])
        is_scored = ~np.isnan(window.actuals[places] + self.ledger.notes["combined"][entries[rows]])
        changed[is_scored] &= np.append(known, known.repeat(len(self.own_levels)))
        differ = changed.any(axis=1)
        differ &= ~np.isnan(new).all(axis=1)
        rows, places = rows[differ], places[differ]
        if len(rows):
            window.forecasts[np.ix_(places, columns)], self.changed = table.values[rows], True
            window.quantiles[np.ix_(places, held)] = given[rows]
            revised = Delivery(window.forecasts[places], self.experts, table.place)
            self.ledger.amend(revised, entries[rows])
        outcome = "They were combined again."
        self.notes += describe_rows("Forecasts changed", rows, table.place, table.times, outcome)
        return np.asarray(rows)

    def _quantile_columns(self, columns: list[int]) -> Ints:
        levels = len(self.own_levels)
        return (levels * np.array(columns, np.int64)[:, None] + np.arange(levels)).ravel()

    def _note_absent(self, fresh: Ints) -> None:
        """Name the experts with forecasts in the window, but none in the rounds just issued."""
        window = self.window
        is_fresh = np.isin(window.entries, fresh)
        now, before = (
            ~np.isnan(window.forecasts[each]).all(axis=0) for each in (is_fresh, ~is_fresh)
        )
        if len(fresh) and not now.any():
            self.notes.append(
                "The new rows have no forecasts. Their actuals are kept until some come."
            )
        elif len(fresh) and (absent := [self.experts[k] for k in np.flatnonzero(before & ~now)]):
            self.notes.append(
                f"No forecast in the new rows from {listing(absent, most=50)}, so all the weight "
                "there went to the others."
            )

    def _take_actuals(self, table: Forecasts, entries: Ints) -> None:
        window, noted = self.window, self.ledger.notes["actual"]
        rows = np.flatnonzero((entries >= 0) & ~np.isnan(table.actuals))
        places, actuals = self._places(entries[rows]), table.actuals[rows]
        is_open = places >= 0
        old = rows[~is_open & (_rough(actuals) != noted[entries[rows]])]
        rows, places, actuals = rows[is_open], places[is_open], actuals[is_open]
        before = window.actuals[places]
        differs = ~np.isclose(actuals, before, rtol=1e-14, atol=0.0)
        window.actuals[places[differs]] = actuals[differs]
        noted[entries[rows[differs]]] = _rough(actuals[differs])
        self.changed |= bool(differs.any())
        for entry in entries[rows[differs]].tolist():
            self.waiting.pop(entry, None)
        revised = rows[differs & ~np.isnan(before)]
        self.ledger.memory.note_revised(entries[revised])
        self.notes += describe_rows(
            "Actual revised", revised, table.place, table.times, "It was learned again."
        )
        outcome = f"It lies before the --window of {self.length:,}, so what was learned is kept."
        self.notes += describe_rows("Actual changed", old, table.place, table.times, outcome)

    def _take_outcomes(self, outcomes: Any) -> None:
        """A table of actuals also serves the window's rounds that this file does not repeat."""
        window = self.window
        if not len(window.series):
            return
        series = {each.name: each.gather(window.series) for each in self.series_keys()}
        actuals = outcomes.find(series, window.written_times())
        places = np.flatnonzero((window.entries >= 0) & ~np.isnan(actuals))
        places = places[~np.isclose(actuals[places], window.actuals[places], rtol=1e-14, atol=0.0)]
        if len(revised := window.entries[places[~np.isnan(window.actuals[places])]]):
            self.ledger.memory.note_revised(revised)
            self.notes.append(
                f"Actuals revised for {len(revised):,} earlier rows, and learned again."
            )
        window.actuals[places], entries = actuals[places], window.entries[places]
        self.ledger.notes["actual"][entries] = _rough(actuals[places])
        self.changed |= bool(len(places))
        for entry in entries.tolist():
            self.waiting.pop(entry, None)

    def series_keys(self) -> list[pl.Series]:
        """The columns that name the series, with a cell for each."""
        if self.columns["series"] is None:
            return []
        names, cells = str(self.columns["series"]).split(","), pl.Series(self.series, strict=False)
        if len(names) == 1:
            return [cells.alias(names[0])]
        parts = cells.cast(str).str.splitn(" / ", len(names)).struct.rename_fields(names)
        return list(map(whole_numbers, parts.struct.unnest()))

    def _extend(
        self,
        table: Forecasts,
        order: Order,
        rounds: Ints,
        columns: list[int],
        series: Ints,
        entries: Ints,
    ) -> None:
        """Put new rounds in the window."""
        rows, new = order.rows[rounds], self._blank(len(rounds))
        new.forecasts[:, columns], new.actuals = table.values[rows], table.actuals[rows]
        new.quantiles[:, self._quantile_columns(columns)] = table.quantiles_at(self.own_levels)[
            rows
        ]
        new.series, new.entries = series, entries
        moments = {"times": order.times, "cutoffs": order.cutoffs, "walls": order.wall}
        for name, cells in moments.items():
            if cells is not None:
                setattr(new, name, cells[rounds])
        counts = self.window.lasts(self.window.positions + 1, len(self.series)).clip(0)
        known = len(self.checkpoints.positions)
        counts[:known] = np.maximum(counts[:known], self.checkpoints.positions)
        if order.times is not None and order.cutoffs is None:
            self._note_late(table, rows, new)
        starts = new.starts()
        firsts = starts[:-1].repeat(np.diff(starts))
        new.positions = counts[series] + np.arange(len(rounds)) - firsts
        self.window = self.window.joined(new)
        self._schedule(order, self.window.entries >= entries.min())

    def _schedule(self, order: Order, is_new: Bools) -> None:
        """Give the window's new rounds their places in the timetable."""
        window = self.window
        times = None if order.times is None else window.times
        walls = None if order.wall is None else window.walls
        cutoffs = None if order.cutoffs is None else window.cutoffs
        whole = Order(np.arange(len(is_new)), window.starts(), None, times, walls, cutoffs)
        self.plan.timing.check(whole)
        timetable = self.plan.timing.timetable(whole, window.positions)
        window.issued[is_new] = timetable.issued[is_new]
        window.known[is_new] = timetable.known[is_new]
        if len(timetable.slots):
            used, numbers = np.unique(timetable.slots[is_new], return_inverse=True)
            seats = {slot: i for i, slot in enumerate(dict.fromkeys([*self.slots, *used.tolist()]))}
            self.slots = list(seats)
            window.slots[is_new] = np.array([seats[slot] for slot in used.tolist()])[numbers]

    def _note_late(self, table: Forecasts, rows: Ints, new: Window) -> None:
        late = new.times < self.window.lasts(self.window.times, len(self.series))[new.series]
        self.notes += describe_rows(
            "New, but earlier than the last round",
            rows[late][~labels.may_repeat(new.walls[late])],
            table.place,
            table.times,
            "Its forecast uses all that is known now.",
        )

    def _learn(
        self, issued: IssuedRows, fresh: Ints, columns: list[int], options: dict[str, Any]
    ) -> None:
        window, points = self.window, self.checkpoints
        points.grow(len(self.series), self.experts, len(self.slots))
        points.open_epochs(window, len(self.ledger) - len(window.series))
        self.scores = self.scores.grown(len(self.experts), len(self.series))
        run = points.run(window, issued.window_table, **options)
        work, is_new = run.work, np.isin(window.entries, fresh)
        window.screens, self.weights = work.screens, work.last_weights
        outputs = work.combined[0], *work.bands.T
        for name, values in zip(["combined", *self.band_notes], outputs, strict=True):
            self.ledger.notes[name][window.entries[is_new]] = values[is_new]
        issued.flag(window.entries, work.suspects, columns)
        for baseline in self.baselines:
            baseline.learn(window, self.length, issued.window_table, self.experts, len(self.slots))
        issued.replays = points.copy(), window
        done = points.advance(window, self.length, issued.window_table, run)
        self.scores, self.window = self._scored(window.take(done)), window.take(~done)

    def _scored(self, window: Window) -> Scores:
        combined, bands = self.on_record(window.entries)
        forecasts = window.quantiles if self.plan.bands.alone else window.forecasts
        return self.scores.after(
            forecasts, window.actuals, combined, window.screens, bands, window.series
        )

    def summary(self) -> ForecastSummary:
        """How the combination has done over its whole history."""
        summary = ForecastSummary()
        summary.suspects, summary.series_keys = [], self.series_keys  # type: ignore[method-assign]
        self._take_stock(summary)
        return summary

    def _take_stock(self, summary: ForecastSummary) -> None:
        rows = self.earlier_rounds + len(self.ledger)
        summary.describe(self.plan, self.experts, rows, self.weights)
        summary.scores = self._scored(self.window)
        summary.baselines = {each.name: each.standing(self.window) for each in self.baselines}
        entries = self.window.entries[np.isnan(self.window.actuals)]
        issued = zip(
            entries.tolist(), self.plan.bands.entries(*self.on_record(entries)), strict=True
        )
        summary.next = [self.waiting[entry] | each for entry, each in issued]


def _begun(table: Forecasts, order: Order) -> Any:
    """By round, all but the rows at a series' end that have nothing in them yet."""
    empty = np.isnan(table.actuals)
    empty[empty] = np.isnan(table.values[empty]).all(axis=1)
    rounds = np.arange(len(empty))
    last = np.maximum.reduceat(np.where(empty[order.rows], -1, rounds), order.starts[:-1])
    return rounds <= last.repeat(np.diff(order.starts))


def _rough(actuals: Floats) -> Any:
    with np.errstate(over="ignore"):
        return actuals.astype(np.float32)
