"""What a cell's text stands for when it is not a plain number."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from hannan.errors import InputError, Option

# The errors of Excel and Google Sheets, in English and German.
_ERRORS = "#n/a #div/0! #value! #ref! #name? #num! #null! #error! #nv #wert! #bezug! #zahl!"
BLANKS = frozenset({"", "na", "n/a", "<na>", "nan", "null", "\\n", *_ERRORS.split()})
GROUP_MARKS = " '\u2019\u00a0\u202f"

_NUMBER = re.compile(
    rf"[-+−(]?(inf|infinity|(\d+|\d{{1,3}}([.,{GROUP_MARKS}]\d{{2,3}})*[.,{GROUP_MARKS}]\d{{3}})"
    r"([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?[-)]?",
    re.IGNORECASE | re.ASCII,
)


def fold(word: object) -> str:
    """The form in which words are compared: no outer spaces, no letter case."""
    return str(word).strip().lower()


def failure_words(failed: Collection[str]) -> set[str]:
    """The words that the user declared failures, ready to compare."""
    return {fold(word) for word in ([failed] if isinstance(failed, str) else failed)}


def is_number(text: str) -> bool:
    """Whether the text is a number in some country's spelling."""
    return _NUMBER.fullmatch(text) is not None


def stray_text(place: str, column: object, text: object, can_fail: bool = True) -> InputError:
    """The refusal of a cell that is neither a number, a blank nor a declared failure."""
    shown = str(text) if len(str(text)) <= 40 else f"{str(text)[:40]}..."
    cure, options = "Write a number, or leave it blank if it is missing.", []
    # A reading in an unknown unit is no failure, and declaring it one would lose it.
    if can_fail and not re.match(r"\W*\d[\d.,]*\s*\S*$", shown):
        cure += " If it stands for a failure, say so with {}."
        options.append(Option("failed", [shown]))
    if isinstance(column, str) and column:
        cure += " To leave the column out, use {}."
        options.append(Option("ignore", [column]))
    return InputError(
        f"{shown!r} is not a number.", cure, *options, place=f"{place}, column {column!r}"
    )


@contextmanager
def stray_text_cured(cure: str) -> Iterator[None]:
    """For columns that hold no readings, which can neither fail nor be ignored."""
    try:
        yield
    except InputError as error:
        if not any(each.name == "ignore" for each in error.options):
            raise
        raise InputError(error.cause, cure, place=error.place) from None
