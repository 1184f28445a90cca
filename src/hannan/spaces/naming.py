"""Names for coordinates and nodes, and finding them again as users spell them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from hannan.errors import InputError, suggest

MOST_NAMES = 20_000_000


class NameIndex:
    """Finds a name that may differ in letter case, outer spaces or type, if that is unambiguous."""

    def __init__(self, names: Sequence[Hashable], noun: str) -> None:
        self._names, self._noun = names, noun
        self.exact = {name: i for i, name in enumerate(names)}

    def get(self, name: Hashable) -> int | None:
        found = self.exact.get(name) if isinstance(name, Hashable) else None
        return self._folded.get(_fold(name)) if found is None else found

    def find(self, name: Hashable) -> int:
        found = self.get(name)
        if found is None:
            raise InputError(f"There is no {self._noun} {name!r}. {suggest(name, self._names)}")
        return found

    @cached_property
    def _folded(self) -> dict[str, int]:
        folded = list(map(_fold, self._names))
        uses = Counter(folded)
        return {name: i for i, name in enumerate(folded) if uses[name] == 1}


def as_names(names: int | Iterable[Hashable], noun: str) -> Sequence[Hashable]:
    """Distinct names in a fixed order. A count stands for the integers from 0."""
    if isinstance(names, str | bytes | float | bool) or names is None:
        raise InputError(f"Give a list of {noun}s or their number, not {names!r}.")
    listed: Sequence[Hashable]
    if not isinstance(names, Iterable):
        listed = range(names)
    elif isinstance(names, range) and names == range(len(names)):
        listed = names
    elif isinstance(names, set | frozenset):
        listed = sorted(names, key=repr)  # a set's own order changes from run to run
    else:
        listed = list(names.tolist() if hasattr(names, "tolist") else names)
    if not 0 < len(listed) <= MOST_NAMES:
        raise InputError(f"Give from 1 to {MOST_NAMES:,} {noun}s, not {len(listed):,}.")
    if isinstance(listed, list) and not all(isinstance(each, Hashable) for each in listed):
        raise InputError(f"Name each {noun} by text, a number or a tuple, not {listed!r:.60}.")
    if isinstance(listed, list) and len(set(listed)) < len(listed):
        ((repeated, _),) = Counter(listed).most_common(1)
        raise InputError(f"The {noun} {repeated!r} is listed twice. Give each a name of its own.")
    return listed


def _fold(name: Hashable) -> str:
    return str(name).strip().casefold()
