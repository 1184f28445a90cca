"""Remarks on readings that may not mean what they say."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from hannan.data import FAILED
from hannan.decisions.summary import Summary
from hannan.engine.arrays import Floats
from hannan.errors import listing

_SUSPECTS, _MOST_STALE, _ROWS_WITHOUT_SUSPECTS = (0, -1), 30, 1000


def describe_filling(summary: Summary[Any]) -> list[str]:
    if not summary.filled:
        return []
    methods = {
        "auto": "the last reading within an option's usual gap, and else as failures",
        "worst": "the round's worst reading",
        "last": "the last reading, or a stand-in before the first",
    }
    counts = sorted(summary.filled_by_name.items(), key=lambda each: -each[1])
    return [
        f"Blank or failed readings: {summary.filled:,}, in "
        f"{listing((f'{name} ({count:,})' for name, count in counts), most=4)}. "
        f"Blanks were filled with {methods.get(str(summary.missing), summary.missing)}.",
        *describe_stale(summary),
    ]


def describe_stale(summary: Summary[Any]) -> list[str]:
    """A route may look quick only because some of its edges have stopped reporting."""
    edges = getattr(summary.next, "edges", ())
    stale = sorted(
        (each for each in edges if each in summary.stale), key=lambda e: -summary.stale[e]
    )
    if not stale:
        return []
    named = listing((f"{edge} ({summary.stale[edge]:,})" for edge in stale), most=_MOST_STALE)
    return [
        f"The next route has stale edges, with no reading for so many rounds: {named}. "
        "If one is closed, say so with --unavailable."
    ]


def telling_rows(values: Floats) -> Floats:
    """A few rows of which `describe_suspects` says the same as of all."""
    kinds = [*_SUSPECTS, -2, 2]
    if np.fmin.reduce(values, axis=None) > 0:
        values = values[:_ROWS_WITHOUT_SUSPECTS]
    return np.where(_kinds_in(values), np.array(kinds)[:, None], np.nan)


def _kinds_in(values: Floats) -> list[Any]:
    """Which columns have each suspect, other negative readings, and measured ones."""
    negative = (values < 0) & (values != -1) & (values != FAILED)
    measured = (values > 0) & (values != 1)  # zeros among ones are just losses
    return [each.any(axis=0) for each in (*(values == s for s in _SUSPECTS), negative, measured)]


def describe_suspects(values: Floats, names: Sequence[Hashable], failed: Any) -> list[str]:
    """Probes often write 0 or -1 for a failure, which would look like the best reading of all."""
    if np.fmin.reduce(values, axis=None) > 0:
        return []
    declared = {str(each).removesuffix(".0") for each in failed}
    *hits, negative, measured = _kinds_in(values)
    suspect = {
        each: columns
        for each, found in zip(_SUSPECTS, hits, strict=True)
        if str(each) not in declared and (columns := found & measured & ~negative).any()
    }
    if not suspect:
        return []
    where = listing(names[i] for i in np.any(list(suspect.values()), axis=0).nonzero()[0])
    return [
        f"Readings of exactly {' or '.join(map(str, suspect))} stand among positive ones in "
        f"{where}. If they mean a failure, say so with --failed={','.join(map(str, suspect))}."
    ]
