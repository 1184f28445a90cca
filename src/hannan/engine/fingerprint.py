"""A digest of all that goes into a method's machine code, and of nothing else."""

import functools
import hashlib
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hannan.engine.struct import classes_in

_COMPILER = "compiler.py", "lower_functions.py", "lower_lanes.py", "lower_structs.py"


def fingerprint(shape: Any, method: FunctionType) -> str:
    """Follows names from the method to the methods, kernels and constants that they can mean.

    It reads the loaded bytecode and not the files, so it also serves code typed in a notebook.
    """
    classes = list(dict.fromkeys(classes_in(shape)))
    parts: list[Any] = [_compiler_digest(), _layout(shape)]
    functions, attributes = [method], set()
    places = {method: 0}

    def describe(value: Any, names: tuple[str, ...]) -> Any:
        if isinstance(value, FunctionType):
            if value not in places:
                places[value] = len(functions)
                functions.append(value)
            return "function", places[value]
        if isinstance(value, ModuleType):
            members = ((n, vars(value)[n]) for n in names if n in vars(value))
            library = value is np or not hasattr(value, "__file__")
            return value.__name__ if library else [(n, describe(each, ())) for n, each in members]
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, value.tobytes()
        if isinstance(value, tuple):
            return [describe(each, ()) for each in value]
        return getattr(value, "__qualname__", value)

    for function in functions:
        code, names = _read_code(function.__code__, function.__doc__)
        known = [name for name in names if name in function.__globals__]
        values = [function.__globals__[name] for name in known]
        values += [cell.cell_contents for cell in function.__closure__ or ()]
        values += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        parts += code, known, [describe(each, names) for each in values]
        for name in (name for name in names if name not in attributes):
            attributes.add(name)
            for place, cls in enumerate(classes):
                if isinstance(found := getattr(cls, name, None), FunctionType):
                    parts.append((place, name, describe(found, ())))
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _read_code(code: CodeType, docstring: str | None) -> tuple[Any, tuple[str, ...]]:
    """What the code does, and the names that it uses."""
    names, constants = code.co_names, []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            constant, inner = _read_code(constant, None)
            names += inner
        elif isinstance(constant, frozenset):
            constant = sorted(map(repr, constant))
        constants.append(None if constant is docstring else constant)
    return (code.co_code, code.co_names, code.co_varnames, constants), names


def _layout(shape: Any) -> Any:
    head, *rest = shape
    layout = getattr(head, "layout", {})
    fields = [(name, each.word, getattr(each, "kind", None)) for name, each in layout.items()]
    return head.__name__, fields, [_layout(x) if isinstance(x, tuple) else x for x in rest]


@functools.cache
def _compiler_digest() -> str:
    sources = (Path(__file__).with_name(name).read_bytes() for name in _COMPILER)
    return hashlib.sha256(b"\0".join(sources)).hexdigest()
