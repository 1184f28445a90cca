"""Lets compiled code call Python, and undoes its work if Python raises."""

import ctypes
from collections.abc import Callable
from typing import Any

from hannan.engine.struct import Struct, walk

_FUNCTION = ctypes.CFUNCTYPE(None)


def invoke(address: int) -> None:
    """Call the C function at an address."""
    _FUNCTION(address)()


class Callback(Struct):
    """A struct whose compiled `call` runs its Python `respond`."""

    function: int

    transient = {"function"}

    def respond(self) -> None:
        raise NotImplementedError

    def call(self) -> None:
        invoke(self.function)


def transactional(entry: Callable[[int], int], root: Struct) -> Callable[[int], int]:
    """Connect the callbacks under `root`. If one raises, so does `entry`, with `root` as it was."""
    structs = [struct for _, struct in walk(root)]
    callbacks = [each for each in structs if isinstance(each, Callback)]
    if not callbacks:
        return entry
    errors: list[BaseException] = []
    for callback in callbacks:
        if "link" not in callback.__dict__:
            callback.__dict__["link"] = _Link(callback)
            callback.function = callback.__dict__["link"].address
    links = [callback.__dict__["link"] for callback in callbacks]
    regions = [region for struct in structs for region in struct.regions()]

    def guarded(argument: int) -> int:
        for link in links:
            link.errors = errors
        before = b"".join(regions)
        outcome = entry(argument)
        if errors:
            start = 0
            for region in regions:
                region[:], start = before[start : start + len(region)], start + len(region)
            raise errors.pop()
        return outcome

    return guarded


class _Link:
    def __init__(self, callback: Callback) -> None:
        self.errors: list[BaseException] = []
        self._respond = callback.respond
        self._function: Any = _FUNCTION(self._run)
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value

    def _run(self) -> None:
        if not self.errors:  # after a failure, compiled code runs on unanswered until it returns
            try:
                self._respond()
            except BaseException as error:
                self.errors.append(error)
