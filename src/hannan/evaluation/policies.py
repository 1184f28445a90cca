"""Whatever a user calls a policy, as its chance of each option in each row of a log."""

import copy
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from math import nan
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from hannan import rules
from hannan.data.decision_log import DecisionLog
from hannan.decisions.config import Config
from hannan.decisions.driver import Driver
from hannan.decisions.informing import DOWN, failure_prices, forecaster_of, heeds_context
from hannan.decisions.learner import Learner
from hannan.engine.arrays import Floats, floats
from hannan.errors import InputError, Option, listing, suggest
from hannan.evaluation.passes import Following, Guessing, in_parts
from hannan.jobs.log_job import LogJob
from hannan.loading import open_record
from hannan.spaces import Experts
from hannan.storage.archive import read_record


class UnsupportedError(Exception):
    """Why the log cannot judge a policy."""


@dataclass(frozen=True)
class Target:
    """A policy on a log. Its chances are over the log's options, and then over all others."""

    name: str
    log: DecisionLog
    constant: Floats | None = None
    """The chances, if they are the same in every row."""
    source: Any = None
    """Or else a function from the parts of the log to their chances."""
    notes: tuple[str, ...] = ()


def as_target(policy: Any, log: DecisionLog, config: Config) -> Target:
    """An option's name comes before any other meaning of the same text."""
    options, name = Experts(log.options), name_of(policy)
    if not callable(policy) and (at := options.lookup.get(policy)) is not None:
        return Target(name, log, np.eye(1, len(log.options) + 1, at)[0])
    if isinstance(policy, Learner):
        return _frozen(name, copy.deepcopy(policy)._driver, log)
    if callable(policy) and not isinstance(policy, type):
        return Target(name, log, source=lambda parts: _called(policy, log, parts))
    if isinstance(policy, str) and policy.strip().lower() == "uniform":
        return Target(name, log, np.append(np.ones(len(log.options)) / len(log.options), 0.0))
    if isinstance(policy, rules.Rule | type) or name.partition(":")[0] in _RULE_NAMES:
        driver = Driver(options, replace(config, rule=rules.parse(policy)))
        contexts = (
            driver.admit_contexts(log.context) if driver.config.rule == rules.Auto() else None
        )
        walker = Following(driver, log.actions, log.values, log.probabilities, contexts)
        return Target(name, log, source=lambda parts: _following(walker, parts, len(log.options)))
    if _is_file(policy):
        return _saved(Path(policy), log)
    raise UnsupportedError(
        f"The log never took {policy!r}, nor is it a rule or file. {suggest(policy, log.options)}"
    )


_RULE_NAMES = {each.name for each in rules.RULES}


def _is_file(policy: Any) -> bool:
    return isinstance(policy, os.PathLike) or (isinstance(policy, str) and os.path.isfile(policy))  # noqa: PTH113


def kinds_of(policies: Iterable[Any]) -> dict[str, int]:
    """What the learners among them have held in each column, as a file shows codes as numbers."""
    kinds: dict[str, int] = {}
    for each in policies:
        with suppress(InputError):  # a file may share its name with an option
            learner = open_record(read_record(each), each) if _is_file(each) else each
            kinds |= learner._driver.context_reader.kinds() if isinstance(learner, Learner) else {}
    return kinds


def name_of(policy: Any) -> str:
    return "learner" if isinstance(policy, Learner) else str(getattr(policy, "__name__", policy))


def _following(walker: Following, parts: list[slice], count: int) -> Iterator[Floats]:
    return (np.pad(each, ((0, 0), (0, 1))) for each in in_parts(walker, parts, count))


def _saved(path: Path, log: DecisionLog) -> Target:
    """A learner flatters itself on the rows that it was taught, so those are left out."""
    record = read_record(path)
    learner, notes = open_record(record, path), []
    if not isinstance(learner, Learner):
        raise InputError(f"{path} holds a combination of forecasts, which is no policy.")
    if record.facts["kind"] == LogJob.kind:
        rows = LogJob.from_record(record).unlearned(log)
        if not len(rows):
            raise UnsupportedError("It has learned every row of this log. Judge it on later rows.")
        if len(rows) < len(log):
            notes.append(f"{path} is judged on the {len(rows):,} rows that it has not learned.")
        elif log.ids is None:
            notes.append(f"The rows have no ids. If {path} has learned any, they flatter it.")
        log = log.take(rows)
    target = _frozen(str(path), learner._driver, log)
    return replace(target, notes=(*notes, *target.notes))


def _frozen(name: str, driver: Driver[Any], log: DecisionLog) -> Target:
    """A learner's best guess in each row. It neither explores nor learns."""
    space, count = driver.space, len(log.options)
    if not space.one_hot:
        raise InputError(f"A log's actions are options, but {name} is on {type(space).__name__}.")
    logged = Experts(log.options).lookup
    places = np.array([count if (at := logged.get(n)) is None else at for n in space.names])
    forecaster, failing = forecaster_of(driver.loop.policy), failure_prices(driver.loop.policy)
    if forecaster is None or not heeds_context(driver.loop.policy):
        beliefs, chances = driver.loop.policy.beliefs(), floats(space.dimension)
        if beliefs is None or np.isnan(beliefs["mean"]).all():
            chances[:] = list(driver.probabilities(draws=200).values())
        else:
            chances[np.nanargmin(beliefs["mean"] + failing)] = 1.0
        return Target(name, log, np.bincount(places, chances, count + 1).astype(float))
    needed = [column for column, _ in driver.config.context]
    contexts = np.zeros((0, 0))
    if log.context is not None:
        contexts = driver.context_reader.read_frame(log.context)[0]
    if log.context is None or np.isnan(contexts[:, : len(needed)]).all():
        raise InputError(
            f"{name} decides by a context, of which the log has no column.",
            "Name them with {}.",
            Option("context", needed),
        )
    contexts = np.ascontiguousarray(contexts[:, : len(needed)])
    walker = Guessing(forecaster, contexts, log.actions)
    barred = np.where(failing < DOWN, 0.0, failing)  # the model has learned the lesser failures

    def source(parts: list[slice]) -> Iterator[Floats]:
        for guesses in in_parts(walker, parts, space.dimension):
            best = (guesses + barred).argmin(axis=1)
            yield (places[best, None] == np.arange(count + 1)).astype(float)

    absent = [
        c for c, gone in zip(needed, np.ravel(np.isnan(contexts).all(axis=0)), strict=True) if gone
    ]
    notes = [f"{name} is judged with these columns blank: {listing(absent)}."] if absent else []
    return Target(name, log, source=source, notes=tuple(notes))


def _called(policy: Any, log: DecisionLog, parts: list[slice]) -> Iterator[Floats]:
    lookup, count = Experts(log.options).lookup, len(log.options)
    for part in parts:
        chances = np.zeros((part.stop - part.start, count + 1))
        contexts = ({} for _ in chances) if log.context is None else log.context[part].to_dicts()
        for row, context in enumerate(contexts):
            answer = policy(context)
            if not isinstance(answer, Mapping | Hashable):
                raise InputError(f"{log.place(part.start + row)}: {_ANSWER}, not {answer!r:.60}.")
            for option, chance in answer.items() if isinstance(answer, Mapping) else [(answer, 1)]:
                at = lookup.get(option)
                chances[row, count if at is None else at] += (
                    chance if isinstance(chance, Real) else nan
                )
        if (wrong := ~(abs(chances.sum(axis=1) - 1) < 1e-6) | (chances < 0).any(axis=1)).any():
            raise InputError(f"{log.place(part.start + int(wrong.argmax()))}: {_ANSWER}.")
        yield chances


_ANSWER = "the policy must return an option, or a mapping of options to chances that add up to 1"
