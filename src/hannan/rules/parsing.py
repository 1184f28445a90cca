"""Reads "name:parameter=value,parameter=value"."""

import dataclasses
import typing
from collections.abc import Mapping
from keyword import iskeyword
from typing import Any, TypeVar

from hannan.errors import InputError, listing

R = TypeVar("R")

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def parse_rule(text: object, known: Mapping[str, type[R]], noun: str = "rule") -> R:
    """Build one of the `known` dataclasses from text."""
    if not isinstance(text, str):
        raise InputError(f"A rule is text such as 'hedge', or an object such as Hedge(): {text!r}.")
    name, _, settings = (part.strip() for part in text.lower().partition(":"))
    rule: Any = known.get(name.replace("_", "-"))
    if rule is None:
        raise InputError(
            f"There is no {noun} {name!r}. The {noun.replace('y', 'ie')}s are {', '.join(known)}."
        )
    kinds = {field.name.rstrip("_"): field.type for field in dataclasses.fields(rule)}
    given: dict[str, Any] = {}
    for setting in filter(str.strip, settings.split(",")):
        parameter, _, value = (part.strip() for part in setting.partition("="))
        if parameter not in kinds:
            takes = listing(kinds) or "none"
            raise InputError(f"{name} has no parameter {parameter!r}. It takes {takes}.")
        if parameter in given:
            raise InputError(f"The {parameter} of {name} is given twice. Keep one.")
        given[parameter] = _read(f"{parameter} of {name}", value, kinds[parameter])
    # A parameter such as lambda has an underscore added, as Python reserves the word.
    return typing.cast(R, rule(**{key + "_" * iskeyword(key): each for key, each in given.items()}))


def _read(what: str, value: str, kind: Any) -> Any:
    kinds = typing.get_args(kind) or (kind,)
    if bool in kinds:
        if value not in _TRUTHS:
            raise InputError(f"The {what} must be true or false, not {value!r}.")
        return _TRUTHS[value]
    if int not in kinds and float not in kinds:
        return value
    try:
        number = float(value)
    except ValueError:
        raise InputError(f"The {what} must be a number, not {value!r}.") from None
    return int(number) if int in kinds and number.is_integer() else number
