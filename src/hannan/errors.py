"""The one exception that stands for a user's mistake."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that hannan refuses. The message names the place and the cure."""


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence offering the known names nearest to a mistyped one."""
    spellings = {str(each).casefold(): str(each) for each in known}
    nearest = difflib.get_close_matches(str(name).casefold(), spellings, n=3, cutoff=0.5)
    if nearest:
        return f"Did you mean {' or '.join(repr(spellings[each]) for each in nearest)}?"
    return f"The names are {listing(spellings.values())}."


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names joined for a message, cut short when there are many."""
    every = [str(name) for name in names]
    shown = ", ".join(every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"
