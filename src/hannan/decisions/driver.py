"""Drives the compiled loop from Python. Nothing outside this package touches the loop."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Sized
from dataclasses import replace
from functools import cached_property, partial
from math import inf, isfinite
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from hannan.data import Table
from hannan.data.sourced import context_of
from hannan.decisions import status
from hannan.decisions.config import Config
from hannan.decisions.contexts import Columns, ContextReader
from hannan.decisions.delayed_loop import DelayedLoop
from hannan.decisions.guarantees import Guarantee, guarantee
from hannan.decisions.informing import inherit
from hannan.decisions.inputs import check_closable, match_columns, match_names, match_row
from hannan.decisions.loop import Loop
from hannan.decisions.missing import Filler
from hannan.decisions.readings import Readings
from hannan.decisions.refusals import refusal
from hannan.decisions.requests import Requests
from hannan.decisions.streams import is_counts, match_counts
from hannan.decisions.ticket_loop import REMOVED
from hannan.decisions.tickets import Tickets
from hannan.engine.arrays import Bools, Floats, Ints, floats, ints
from hannan.engine.callback import calls_python
from hannan.engine.fields import Resize
from hannan.engine.native import brief, compiling_ahead, native, serving
from hannan.engine.pacing import Pace
from hannan.engine.state import restore, rewinder, snapshot
from hannan.errors import InputError
from hannan.feedback.packed import drop_memos, widen_contexts
from hannan.feedback.pending import Pending
from hannan.rules import Auto, Leader
from hannan.rules.bandits.exploring import Exploring
from hannan.rules.batching import batched
from hannan.spaces.base import Space
from hannan.spaces.interfaces import Action

A = TypeVar("A")
T = TypeVar("T")
Progress = Callable[[int, int], None]

_CELLS_IN_FIRST_CALL = 4096
_ROUNDS_A_CALL = 100_000


class Played(NamedTuple):
    """What each row of a table cost, and a number by which `Driver.history` finds its action."""

    paid: Floats
    marks: Ints


class Appraisal(NamedTuple, Generic[A]):
    """The best fixed action so far, and the bound against it."""

    best: A
    best_cost: float
    exact: bool
    regret: float
    guarantee: Guarantee


class Driver(Generic[A]):
    def __init__(self, space: Space[A], config: Config, integrate: bool = True) -> None:
        self.space, self.config, self.integrate = space, config, integrate
        self.loop = self._new_loop(space)
        self.tickets = Tickets(space, config, self.loop)

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if not hasattr(Driver, name)}

    def readings(self, space: Space[A], filler: Filler) -> Readings:
        """Where the rounds come from."""
        return (Requests if space.takes_requests else Readings)(space, filler)

    def _new_loop(self, space: Space[A]) -> Loop:
        config = self.config
        problem = config.problem(space, self.integrate)
        rule = config.rule
        if space.single:  # there is nothing to tune, and rates would divide by ln 1
            rule = Leader() if config.feedback == "full" else Auto()
        policy = batched(rule, problem) if getattr(rule, "batch", False) else rule.policy(problem)
        if config.explore:
            policy = Exploring(policy, problem, config.explore)
        filler = Filler(space, config.sign, config.filling(space), config.failed)
        if problem.cost_range:
            filler.highest = problem.cost_range[1]
        parts = space, problem, policy, self.readings(problem.space, filler)
        return DelayedLoop(*parts, config.delay) if config.delay else Loop(*parts)

    @property
    def decisions_made(self) -> int:
        return self.loop.turn.number

    @property
    def oblivious(self) -> bool:
        """Whether the bound needs costs that do not react to the decisions."""
        policy = self.loop.policy
        needs = self.config.rule.oblivious or policy.keeps_coins
        return needs and policy.bound_kind != "certificate"

    @property
    def atomic(self) -> bool:
        """Whether the state is whole wherever a signal handler can interrupt a step."""
        return not (self.space.grows or calls_python(self.loop))

    @property
    def unavailable(self) -> list[Hashable]:
        """What the coming decision avoids."""
        return [self.space.names[i] for i in self.loop.turn.unavailable.nonzero()[0].tolist()]

    @cached_property
    def _play(self) -> Callable[[int], int]:
        return native(self.loop.play, 0)

    @cached_property
    def _decide(self) -> Callable[[], int]:
        """Through whichever entry the steps will need too, as each is compiled apart."""
        answers = self.config.feedback == "chosen" and "_play" not in vars(self)
        return brief(self.tickets.moves.move if answers else self.loop.play, 0)

    @cached_property
    def _step(self) -> Callable[[], int]:
        # Only a step on options is too short to be worth letting other threads run.
        play = self.loop.play
        return brief(play, 1) if self.space.one_hot else partial(serving(play), 1)

    def warm_up(self) -> None:
        """Compile all that steps, tickets and summaries need."""
        with compiling_ahead():
            if self.config.feedback == "full":
                serving(self.loop.play)
            if not (self.space.takes_requests or self.config.delay):
                serving(self.tickets.moves.move)
            if self.config.feedback == "full" and self.space.names:
                serving(self.loop.find_bound)
                self.space.hindsight(self.loop.totals)

    @cached_property
    def _row(self) -> Floats:
        return self.loop.readings.step_row()

    @cached_property
    def _key(self) -> Ints:
        self.loop.readings.attach(key := ints(1), ints(0))  # type: ignore[arg-type]
        return key

    @cached_property
    def _choice(self) -> tuple[Any, Any] | None:
        """Whether an option has been picked and which, as views that are quick to read."""
        loop = self.loop
        return (loop.cell("decided"), loop.action.cell("index")) if self.space.one_hot else None

    def decision(self) -> A:
        """The action for the coming round."""
        if (choice := self._choice) and choice[0][0]:
            return self.space.names[choice[1][0]]  # type: ignore[no-any-return]
        if not self.loop.decided:
            self._check(self._decide())
        return self.space.present(self.loop.action)

    @cached_property
    def _promised(self) -> Any:
        return self.loop.cell("promised"), self.tickets.moves.cell("outdated")

    def promise(self) -> A:
        """The coming decision, which no ticket's answer may change before its own cost comes."""
        promised, outdated = self._promised
        if outdated[0]:
            self.loop.decided, outdated[0] = False, 0
        promised[0] = 1
        return self.decision()

    @cached_property
    def context_reader(self) -> ContextReader:
        return ContextReader(self.config.context)

    def knowing(self, context: Any, keeps_promise: bool, act: Callable[..., T], *given: Any) -> T:
        """Act on the coming round with its context, which is taken back if the act is refused."""
        row, columns = self.context_reader.read(context)
        held, loop = self.__dict__, self.loop
        known, promised = loop.turn.context, loop.promised
        before = known.copy()
        if columns is not self.config.context:
            self.widen(columns)
            known = self.loop.turn.context
        stands = promised and (keeps_promise or np.array_equal(known, row, equal_nan=True))
        known[:] = row
        if not stands:
            self.loop.decided = False
        try:
            return act(*given)
        except InputError:
            self.__dict__, loop.turn.context[:] = held, before
            loop.decided &= stands or self.loop is not loop
            raise

    def observe(self, action: A, costs: Any, propensity: float, context: Any) -> None:
        row, columns = self.context_reader.read({} if context is None else context)
        held = self.__dict__
        try:
            self.widen(columns)
            self.tickets.observe(action, costs, propensity, row)
        except InputError:
            self.__dict__ = held
            raise

    def admit_contexts(self, frame: Any) -> Floats | None:
        """The numbers of a frame's rows, once the rule has its columns. None for no frame."""
        if frame is None:
            return None
        rows, columns = self.context_reader.read_frame(frame)
        self.widen(columns)
        return rows

    def widen(self, columns: Columns) -> None:
        """Take up more columns of context, which were blank so far."""
        held, old, known = self.__dict__, self.loop, len(self.config.context)
        if columns == self.config.context:
            return
        self.__dict__ = held | {"config": replace(self.config, context=columns)}
        change = Resize(np.arange(self.space.dimension), 0)
        try:
            self._resize(self.space, change)
        except InputError:
            self.__dict__ = held
            raise
        self.tickets.config = self.config
        if not known:
            inherit(self.loop.policy, old.policy, change)
        for pending, trailing in _queues(self.loop, self.tickets):
            widen_contexts(pending, known, len(columns) - known)
            if self.config.feedback == "full" and len(columns) > known:
                drop_memos(pending, trailing)

    def step(self, costs: Any) -> None:
        if self.config.delay and isinstance(self.loop, DelayedLoop):
            self.loop.pending.reserve(self.loop.longest())
        if self.config.feedback == "chosen":
            self.tickets.answer(costs)
        elif self.space.takes_requests:
            self._request(costs)
        else:
            match_row(costs, self.space, self.config.failed, self._row)
            if (
                type(costs) is not np.ndarray
                and hasattr(costs, "keys")
                and len(costs) < self._row.size
            ):
                self.tickets.check_full(costs, self.decision())
            if (outcome := self._step()) > status.EMPTY:
                self._check(outcome)

    def _request(self, request: Any) -> None:
        space: Any = self.space
        known = space.lookup.exact.get(request) if type(request) in (str, int) else None
        if by_key := known is not None or not is_counts(request):
            coordinate = space.indices([request])[0] if known is None else known
            self.make_room()
            self._key[0] = coordinate
        else:
            coordinates, counts = match_counts(request, space)
            if not len(coordinates):
                return
            self.make_room()
            self._row[:] = 0.0
            np.add.at(self._row, coordinates, counts)  # 7 and "7" can be one key
        self.loop.readings.by_key = by_key  # type: ignore[attr-defined]
        self._step()

    def play(
        self,
        table: Table,
        mask: Bools | None = None,
        progress: Progress | None = None,
        stops: Sequence[int] = (),
        look: Callable[[int], None] | None = None,
        contexts: Floats | None = None,
    ) -> Played | None:
        """Play every row, in calls short enough for Ctrl-C. None if a row is empty.

        `look` is called after so many rows as each of the `stops`.
        """
        contexts = self.admit_contexts(context_of(table)) if contexts is None else contexts
        loop, rows = self.loop, len(table.values)
        columns, loop.archive_words = match_columns(table, self.space), self.space.archive_words
        self._attach(table.values, columns, mask, contexts, rows)
        play, first, done = self._play, loop.turn.number, 0
        pace = Pace(loop.play, rows, _CELLS_IN_FIRST_CALL // self.space.dimension + 1)
        try:
            for stop in (*stops, rows):
                while done < stop:
                    outcome = play(min(stop, pace.start(done)))
                    done = loop.turn.number - first
                    if outcome == status.EMPTY:
                        return None
                    if outcome:
                        self._make_way(outcome, table, columns, done)
                    else:
                        pace.finish(done)
                    if progress:
                        progress(done, rows)
                if look and stop < rows:
                    look(stop)
            return Played(loop.paid[:, 0], loop.marks)
        finally:
            loop.archive_words = 0
            self._attach(table.values[:0], ints(0), None, None, 0)

    def play_on(self, rounds: int) -> None:
        """Play so many rounds of `readings` that come from no table."""
        play, pace = self._play, Pace(self.loop.play, rounds, _ROUNDS_A_CALL)
        while self.loop.row < rounds:
            outcome = play(pace.start(self.loop.row))
            pace.finish(self.loop.row)
            if not self._grows_queue(outcome):
                self._check(outcome)

    def _grows_queue(self, outcome: int) -> bool:
        """Whether the outcome was a full queue of delayed rounds, which now has room."""
        if not (isinstance(self.loop, DelayedLoop) and outcome == status.QUEUE_FULL):
            return False
        self.loop.pending.grow(self.loop.longest())
        return True

    @property
    def previous(self) -> Action:
        """The holder of the last action played."""
        return self.loop.previous

    @property
    def standing(self) -> Action:
        """The holder of the coming decision."""
        return self.loop.action

    def rewinder(self) -> Callable[[int], None] | None:
        """A function that puts a new driver back as it is now, with the coins of another seed.

        None if some of its state is in Python.
        """
        return None if calls_python(self.loop) else rewinder(self.loop)

    def _attach(
        self, values: Floats, columns: Ints, mask: Bools | None, contexts: Floats | None, rows: int
    ) -> None:
        loop = self.loop
        loop.readings.attach(values, columns)
        loop.paid, loop.marks, loop.row = np.empty((rows, 1)), np.empty(rows, np.int64), 0
        loop.closed_rows = loop.closed_rows[:0] if mask is None else mask
        if contexts is not None and contexts.shape != (rows, len(loop.turn.context)):
            raise ValueError(f"{rows} rounds cannot have contexts of shape {contexts.shape}")
        loop.contexts = loop.contexts[:0] if contexts is None else contexts
        loop.decided &= contexts is None
        for view in vars(self), vars(self.tickets):
            for name in "_row", "_key", "_tell_cells":
                view.pop(name, None)

    def _make_way(self, outcome: int, table: Table, columns: Ints, row: int) -> None:
        loop = self.loop
        if outcome == status.ARCHIVE_FULL:
            words = loop.archive.numbers
            loop.archive.numbers = floats(2 * len(words) + loop.archive_words)
            loop.archive.numbers[: len(words)] = words
        elif not self._grows_queue(outcome):
            column = loop.readings.filler.column
            place = table.locate(row, int(np.argmax(columns == column)) if len(columns) else column)
            raise InputError(f"{place}: {refusal(outcome, loop, self.space)}")

    def history(self, marks: Ints) -> tuple[Sequence[Any], Ints]:
        """The actions that were played, and each round's index among them."""
        return self.space.history(marks, self.loop.archive.numbers)

    def archive(self) -> dict[str, Any]:
        """What `history` needs beside the marks, for a state file."""
        archive = self.loop.archive
        return {"numbers": archive.numbers[: archive.used], "latest": archive.latest}

    def load_archive(self, numbers: Floats, latest: int) -> None:
        """The reverse of `archive`. It may raise `ValueError`."""
        inside = 0 <= latest <= (len(numbers) if self.space.archive_words else self.decisions_made)
        if numbers.ndim != 1 or numbers.dtype != np.float64 or not inside:
            raise ValueError("the archive is out of range")
        archive = self.loop.archive
        archive.numbers, archive.used, archive.latest = numbers, len(numbers), latest

    def make_room(self) -> None:
        """Carry all that has been learned over to a space that has grown."""
        known = len(self.loop.totals)
        if self.space.dimension > known:
            self._resize(self.space, Resize(np.arange(known), 0))

    def add(self, names: Sequence[Hashable]) -> None:
        """Let options join, each as a copy of the worst so far."""
        self._check_joinable()
        if names:
            old, loop = self.space, self.loop
            worst = None if self.config.feedback == "chosen" else int(loop.totals.argmax())
            change = Resize(np.arange(old.dimension), len(names), worst=worst)
            self._resize(old.with_names([*old.names, *names]), change)
            same_policy = type(loop.policy) is type(self.loop.policy)
            self.loop.decided &= same_policy and (loop.promised or loop.turn.number > 0)

    def remove(self, names: Sequence[Hashable]) -> None:
        self._check_joinable()
        old, gone = self.space, set(match_names(names, self.space))
        kept = np.array([i for i in range(old.dimension) if i not in gone], np.int64)
        if not len(kept):
            raise InputError("That would leave no option. Add another first.")
        if not gone:
            return
        loop = self.loop
        stands = loop.decided and not gone & set(loop.action.chosen())
        standing = old.present(loop.action) if stands else None
        space = old.with_names([old.names[i] for i in kept.tolist()])
        self._resize(space, Resize(kept, 0, len(gone)))
        self.loop.decided = False
        if self._decide() == status.BLOCKED:
            self._decide_without([])
        if stands:
            space.hold(standing, self.loop.action)  # type: ignore[arg-type]
        elif loop.promised:
            self.tickets.moves.outdated = REMOVED

    def reconfigure(self, **settings: Any) -> None:
        """Go on under other settings, with all that has been learned."""
        self.config = self.tickets.config = replace(self.config, **settings)
        self._resize(self.space, Resize(np.arange(self.space.dimension), 0))

    def reseed(self, seed: int) -> None:
        self.reconfigure(seed=seed)
        self.loop.decided &= self.loop.promised or self.config.feedback == "full"

    def _check_joinable(self) -> None:
        if not self.space.joinable:
            raise InputError(
                f"Options can join or leave only Experts and TopK, not {type(self.space).__name__}."
            )

    def _resize(self, space: Space[A], change: Resize) -> None:
        old, loop = self.loop, self._new_loop(space)
        with np.errstate(all="ignore"):  # kernels run uncompiled here
            loop.resize(old, change)
        loop.archive = old.archive
        tickets = self.tickets.resized(space, loop, change)
        if change.added or change.removed:
            self._carry_bound(loop, space)
            if self.config.feedback == "full":
                for pending, trailing in _queues(loop, tickets):
                    drop_memos(pending, trailing)
        self.__dict__ = self.__getstate__() | {"space": space, "loop": loop, "tickets": tickets}

    def _carry_bound(self, new: Loop, space: Space[A]) -> None:
        """A lone option has a policy of its own, and no regret."""
        old = self.loop
        covered = (new if self.space.single else old).policy.covers_resizes
        new.unproved |= old.turn.number > 0 and not covered
        if space.single and not new.unproved:
            earlier = self.appraise(present=False).guarantee.theorem_bound
            new.unproved, new.ever_closed = not isfinite(earlier), False
            new.lag_cost += 0.0 if new.unproved else earlier

    def close(self, names: Iterable[Hashable]) -> None:
        """Decide the coming round without these coordinates, or refuse and change nothing."""
        if not self.space.closable and isinstance(names, Sized) and not len(names):
            return
        check_closable(self.space)
        closed = match_names(names, self.space)
        before = self.loop.turn.unavailable.nonzero()[0].tolist()
        if outcome := self._decide_without(closed):
            self._decide_without(before)
            self._check(outcome)

    def _decide_without(self, closed: list[int]) -> int:
        turn = self.loop.turn
        turn.unavailable[:] = 0.0
        turn.unavailable[closed] = inf
        turn.any_closed, self.loop.decided = bool(closed), False
        return self._decide()

    def mean_action(self) -> Floats | None:
        """The mean of the coming decision's vector, if it has a formula. It is not a copy."""
        self.decision()
        return self.loop.chances if self._find_chances(0) else None

    @cached_property
    def _find_chances(self) -> Callable[[int], int]:
        return serving(self.loop.find_chances)

    def probabilities(self, draws: int | None = None) -> dict[Any, float]:
        """The mean of the coming decision's vector: by its formula, or else over so many draws."""
        chances = self.mean_action()
        if chances is None and draws:
            chances = sum(self._redraw(number) for number in range(draws)) / draws  # type: ignore
        if chances is None:
            raise InputError(
                f"{self.config.rule} has no formula for its probabilities on "
                f"{type(self.space).__name__}. Rules such as hedge have one. Or estimate them, "
                "with probabilities(draws=1000)."
            )
        return dict(zip(self.space.names, chances.tolist(), strict=False))

    def _redraw(self, number: int) -> Floats:
        twin = Driver(self.space, replace(self.config, seed=self.config.seed + number + 1))
        restore(twin.loop, snapshot(self.loop), self.space.dimension)
        twin.loop.decided = False
        return self.space.vector(twin.decision())

    def appraise(self, present: bool = True) -> Appraisal[A]:
        loop, hindsight = self.loop, self.space.hindsight(self.loop.totals)
        loop.best, loop.best_cost = hindsight.best, hindsight.cost
        self._find_bound(0)
        best: Any = self.space.present(hindsight.best) if present else None
        regret = loop.total_cost - hindsight.cost
        found = guarantee(loop, self.space, self.config)
        return Appraisal(best, hindsight.cost, hindsight.exact, regret, found)

    @cached_property
    def _find_bound(self) -> Callable[[int], int]:
        return native(self.loop.find_bound, 0)

    def _check(self, outcome: int) -> None:
        if outcome:
            raise refusal(outcome, self.loop, self.space)


def _queues(loop: Loop, tickets: Tickets[Any]) -> list[tuple[Pending, int]]:
    """Where decisions wait, and how many numbers follow each."""
    delayed = [(loop.pending, loop.held_length())] if isinstance(loop, DelayedLoop) else []
    return [(tickets.moves.pending, 1), *delayed]
