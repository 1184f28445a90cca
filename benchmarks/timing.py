"""Times contenders side by side, and prints the rows."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

os.environ["HANNAN_COMPILE"] = "always"  # or short inputs would be timed as plain Python

HANNAN = str(Path(sys.executable).with_name("hannan"))


@dataclass(frozen=True)
class Row:
    what: str
    against: str
    ours: float
    theirs: float
    """Seconds for the same work."""
    target: float | None = None
    """The least ratio of their time to ours that we aim for."""

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = f"{ratio:.2f}x faster" if ratio >= 1 else f"{1 / ratio:.2f}x its time"
        aim = ""
        if self.target:
            aim = f"{self.target:g}x" if self.target >= 1 else f"at most {1 / self.target:.3g}x"
            aim += "" if ratio >= self.target else " (missed)"
        return f"| {self.what} | {duration(self.ours)} | {self.against} | {verdict} | {aim} |"


HEADER = "| What | Time | Against | Ratio | Target |\n|---|---|---|---|---|"


def race(*contenders: Callable[[], object], repeats: int = 5) -> list[float]:
    """The best time of each. They take turns, so that a busy machine slows all alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(repeats + 1):  # the first turn compiles, and is never the best
        for i, contender in enumerate(contenders):
            started = time.perf_counter()
            contender()
            best[i] = min(best[i], time.perf_counter() - started)
    return best


def command(*words: object, env: dict[str, str] | None = None) -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True, env=env)


def duration(seconds: float) -> str:
    units = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next((each for each in units if seconds >= each[0]), (1e-9, "ns"))
    return f"{seconds / scale:.3g} {unit}"


def real_data(topic: str) -> Path | None:
    folder = Path(os.environ.get("HANNAN_DATA", Path(__file__).parents[2] / "shared/data"), topic)
    if not folder.is_dir():
        print(f"Skipping real data, as HANNAN_DATA names no folder with {topic}/.", file=sys.stderr)
    return folder if folder.is_dir() else None
