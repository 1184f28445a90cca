"""Weighs a log's rows by how much likelier a policy was to take their actions."""

import os
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hannan.data import FAILED
from hannan.data.decision_log import DecisionLog, LogColumns, as_decision_log
from hannan.data.formats.reading import read_grid
from hannan.data.numbers import numbers_among
from hannan.data.roles import as_columns
from hannan.decisions.config import Config
from hannan.decisions.driver import Driver
from hannan.decisions.informing import forecaster_of
from hannan.decisions.missing import LARGEST_COST
from hannan.engine.arrays import Floats
from hannan.errors import InputError, Option
from hannan.evaluation.interval import betting_interval
from hannan.evaluation.passes import Guessing, in_parts, spans
from hannan.evaluation.policies import Target, UnsupportedError, as_target, kinds_of, name_of
from hannan.jobs.log_job import distinct_rows
from hannan.report.records import EvaluationRecord, PolicyRecord
from hannan.report.text import figure, percent
from hannan.spaces import Experts

LEAST_EFFECTIVE_ROWS = 10
MOST_MODELLED_ROWS = 100_000
_STANDARD_ERRORS = 4.0


@dataclass(frozen=True)
class Evaluation(PolicyRecord):
    """What a policy would have cost, or earned, in a row of a log.

    Attributes
    ----------
    estimate, doubly_robust
        The self-normalised estimate of the mean, and the doubly robust one.
    low, high
        An interval that holds the true mean with a probability of at least 95%.
    effective_rows
        How many of the `rows` the estimate is worth.
    reason
        Why the log cannot support the policy, in which case there are no numbers; or None.
    logged
        The mean of the log itself.
    """

    logged: float = 0.0
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints.

        Returns
        -------
        dict
            The attributes, as values that JSON can hold.

        Examples
        --------
        >>> log = {"page": ["a", "b"] * 50, "cost": [0, 1] * 50, "p": [0.5] * 100}
        >>> evaluate(log, "b", action="page", value="cost", probability="p").to_dict()["estimate"]
        1.0
        """
        return {name: each for name, each in asdict(self).items() if name != "notes"}


def evaluate(
    log: Any,
    policy: Any,
    *,
    action: Hashable,
    value: Hashable,
    probability: Hashable,
    context: str | Sequence[Hashable] | None = None,
    maximize: bool = False,
    cost_range: tuple[float, float] | None = None,
    explore: float | None = None,
    missing: str | float | None = None,
    failed: Collection[str | float] = (),
    seed: int = 0,
) -> Evaluation:
    """Estimate the mean value that another policy would have had on the rows of a log.

    Parameters
    ----------
    log
        A frame, or the path of a file, with a row a decision.
    policy
        An option; "uniform"; a rule, which learns from the rows before each; a `Learner` or the
        path of a state, which takes its best guess; or a function from a row's context to an
        option, or to a mapping of options to chances.
    action, value, probability, context
        The log's columns. The probability is the one that the action had when it was taken.
    maximize
        The numbers are rewards.
    cost_range
        The least and greatest value that a row could have. By default, those in the log.
    explore
        The share of the log's decisions that were drawn uniformly. Stating it narrows the interval.
    missing
        What a blank value counts as: a number, or "worst".
    failed
        Values that stand for a failure, such as "timeout" or -1.
    seed
        Fixes the random draws of a rule that is judged.

    Returns
    -------
    Evaluation
        The `estimate` and its interval, or the `reason` why the log cannot give one.

    Raises
    ------
    InputError
        If a column is absent, or a value or a probability is bad.

    Examples
    --------
    >>> log = {"variant": ["a", "b"] * 500, "sold": [0, 1, 0, 0] * 250, "p": [0.5] * 1000}
    >>> found = evaluate(log, "b", action="variant", value="sold", probability="p", maximize=True)
    >>> found.estimate, found.effective_rows, found.low < 0.5 < found.high
    (0.5, 500.0, True)
    """
    terms = maximize, None, cost_range, missing, failed
    config = Config.checked("auto", seed, *terms, "chosen", explore=explore)
    columns = LogColumns(action, value, probability, context=tuple(as_columns(context)))
    data = read_grid(os.fspath(log)) if isinstance(log, str | os.PathLike) else log
    rows = as_decision_log(data, columns, config.failed, kinds_of([policy]))
    return Judge(rows, config).evaluate(policy)


class Judge:
    """Evaluates any number of policies on one log."""

    def __init__(self, log: DecisionLog, config: Config) -> None:
        if log.columns.probability is None:
            raise InputError(
                "Only a log that has each action's probability can judge other policies.",
                "Name that column with {}. Learning from a log needs none.",
                Option("probability"),
            )
        if (blank := np.isnan(log.probabilities)).any():
            place = log.place(int(blank.argmax()))
            raise InputError("the probability is blank.", "Fill it in on every row.", place=place)
        notes, rows = list(log.notes), len(log)
        if len(log := distinct_rows(log)) < rows:
            notes.append(f"Left out {rows - len(log):,} rows that repeat an earlier one.")
        self.log, self.range = _priced(log, config)
        if config.cost_range is None:
            low, high = map(figure, self.range)
            notes.append(
                f"The intervals assume that values lie from {low} to {high}, as in the log."
            )
        self.explore = config.explore
        self.config = replace(config, missing=None, failed=(), explore=0.0)
        self.notes, self.logged = tuple(notes), float(self.log.values.mean())

    def evaluate(self, policy: Any) -> Evaluation:
        found = Evaluation(name_of(policy), len(self.log), logged=self.logged, notes=self.notes)
        try:
            target = as_target(policy, self.log, self.config)
            weights, guessed, weighted = self._weigh(target)
            total, squares = float(weights.sum()), float(weights @ weights)
            found = replace(found, rows=len(weights), notes=self.notes + target.notes)
            found = replace(found, effective_rows=total * total / squares if squares else 0.0)
            _check_support(len(weights), total, squares)
            (low, high), values = self.range, target.log.values
            if low == high:
                raise UnsupportedError("All rows have the same value, and no range is given.")
        except UnsupportedError as error:
            return replace(found, reason=str(error))
        # Where the weights fall short of their mean, some rows could not take the policy's action.
        whole = total > len(weights) - 2.5 * np.sqrt(max(0, squares - total**2 / len(weights)))
        floor = self._floor if whole else None
        cap = floor and max(1.0, self._peak(target) / floor, float(weights.max()))
        shares = values if (low, high) == (0, 1) else (values - low) / (high - low)
        least, most = betting_interval(weights, shares, cap)
        estimate = float(weights @ values) / total
        robust = guessed + estimate - weighted / total
        return replace(
            found,
            estimate=estimate,
            doubly_robust=min(max(robust, low), high),
            low=min(estimate, low + least * (high - low)),
            high=max(estimate, low + most * (high - low)),
        )

    def record(self, found: Sequence[Evaluation]) -> EvaluationRecord:
        notes = list(dict.fromkeys(note for each in found for note in each.notes))
        return EvaluationRecord(len(self.log), self.logged, self.config.maximize, found, notes)

    def _peak(self, target: Target) -> float:
        return 1.0 if target.constant is None else float(target.constant.max())

    @cached_property
    def _floor(self) -> float | None:
        """A probability that every option had in every row, under `explore` or a fixed split.

        No other log can show one, as what had a tiny chance is missing from it.
        """
        log, count = self.log, len(self.log.options)
        if self.explore:
            return min(self.explore / count, float(log.probabilities.min()))
        each = np.zeros(count)
        each[log.actions] = log.probabilities
        is_fixed = np.array_equal(each.take(log.actions), log.probabilities)
        return float(each.min()) if is_fixed and each.sum() > 0.99 else None

    def _weigh(self, target: Target) -> tuple[Floats, float, float]:
        """Each row's weight; the policy's mean by the guesses; and the log's weighted guesses."""
        log, count = target.log, len(target.log.options)
        rows = np.maximum(np.bincount(log.actions, minlength=count), 1)
        means = np.bincount(log.actions, log.values, count) / rows
        modelled = log.context is not None and len(log) <= MOST_MODELLED_ROWS
        if target.constant is not None and not modelled:
            weights = target.constant.take(log.actions)
            weights /= log.probabilities
            guessed = float(target.constant[:-1] @ means)
            weighted = float(np.bincount(log.actions, weights, count) @ means)
            elsewhere = float(target.constant[-1])
        else:
            parts = spans(len(log), count)
            weights, guessed, weighted, elsewhere = np.empty(len(log)), 0.0, 0.0, 0.0
            chances: Any = target.source(parts) if target.source else [target.constant] * len(parts)
            models = self._guess(log, parts) if modelled else [means] * len(parts)
            for part, chance, model in zip(parts, chances, models, strict=True):
                size = part.stop - part.start
                chance = np.broadcast_to(chance, (size, count + 1))
                model, taken = (
                    np.broadcast_to(model, (size, count)),
                    (np.arange(size), log.actions[part]),
                )
                weights[part] = chance[taken] / log.probabilities[part]
                weighted += float(weights[part] @ model[taken])
                guessed += float((chance[:, :-1] * model).sum()) / len(log)
                elsewhere += float(chance[:, -1].sum()) / len(log)
        if elsewhere > 1e-3:
            raise UnsupportedError(
                f"In {percent(elsewhere)} of the rows it takes an option that the log never took."
            )
        return weights, guessed, weighted

    def _guess(self, log: DecisionLog, parts: list[slice]) -> Iterator[Floats]:
        """Each row's values, as guessed from its context and the rows before it."""
        driver, sign = Driver(Experts(log.options), self.config), self.config.sign
        contexts: Any = driver.admit_contexts(log.context)
        forecaster: Any = forecaster_of(driver.loop.policy)
        walker = Guessing(forecaster, contexts, log.actions, sign * log.values)
        return (
            (sign * each).clip(*self.range) for each in in_parts(walker, parts, len(log.options))
        )


def _check_support(rows: int, total: float, squares: float) -> None:
    """If the log could have taken every action of the policy, the weights average 1."""
    effective, mean = total * total / squares if squares else 0.0, total / rows
    if effective < LEAST_EFFECTIVE_ROWS:
        raise UnsupportedError(f"The log is worth only {effective:.1f} rows of its decisions.")
    margin = 0.02 + _STANDARD_ERRORS * np.sqrt(max(0.0, squares / rows - mean * mean) / rows)
    if mean < 1 - margin:
        raise UnsupportedError(f"Only about {mean:.0%} of the rows had a chance of its action.")
    if mean > 1 + margin:
        raise UnsupportedError(
            f"The log took its actions {mean:.2g} times as often as the probabilities say."
        )


def _priced(log: DecisionLog, config: Config) -> tuple[DecisionLog, tuple[float, float]]:
    """The log with a value for every blank and failure, and the range of the values."""
    if config.missing is None:
        log.refuse_blanks()
    values = log.values
    unread = ~(values > FAILED) & (values != -np.inf)
    if codes := numbers_among(map(str, config.failed)):
        unread |= np.isin(values, codes)
    read = values[~unread] if unread.any() else values
    if not len(read):
        raise InputError("The log has no value at all.", "Give rows whose outcome is known.")
    filling = config.filling(Experts(log.options))
    seen = [
        read.min(),
        read.max(),
        *([] if isinstance(filling, str) else [filling] * unread.any().item()),
    ]
    low, high = config.cost_range or (max(min(seen), -LARGEST_COST), min(max(seen), LARGEST_COST))
    if unread.any():
        worst = low if config.maximize else high
        values = np.where(unread, worst if isinstance(filling, str) else filling, values)
    if min(seen) < low or max(seen) > high:
        row = int(((values < low) | (values > high)).argmax())
        raise InputError(
            f"the value {values[row]:g} lies outside the range from {low:g} to {high:g}.",
            "Correct it, or {}.",
            Option("cost_range"),
            place=log.place(row),
        )
    return replace(log, values=values), (float(low), float(high))
