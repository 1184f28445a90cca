"""Steps on options with chosen feedback, where Python's own overhead is most of the time."""

from typing import Any

from hannan.engine.arrays import Floats
from hannan.engine.native import brief
from hannan.game.loop import Loop


class Shortcut:
    """A step is one write and one call, and its next decision two reads."""

    def __init__(self, loop: Loop, row: Floats) -> None:
        self.reading: Any = row.data
        self.answer = brief(loop.answer)
        self.decided, self.index = loop.cell("decided"), loop.action.cell("index")
