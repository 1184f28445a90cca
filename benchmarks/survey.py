"""python -m benchmarks.survey [WORD ...]

Every rule on every space that it fits, and every combiner, through steps, replay and the command,
on a small and a large space. Words keep only the rows whose names hold them all.
"""

import secrets
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.survey_cases import cases
from benchmarks.timing import HANNAN, command, duration, race

SECONDS = 0.1
"""Each input is made long enough to take about this."""

HEADER = (
    "| Rule | On | Rounds | Replay, a round | Ratio | Step | Ratio | Command | Ratio | Against "
    "| Peak of replay, command | Time, memory at 10x |\n" + "|---" * 12 + "|"
)


def fitted_length(work, data):
    rounds = 10
    while rounds < len(data) and race(partial(work, data[:rounds]), repeats=0)[0] < SECONDS / 3:
        rounds *= 3
    return min(rounds, len(data))


def per_round(work, data):
    rounds = fitted_length(work, data)
    return race(partial(work, data[:rounds]), repeats=1)[0] / rounds, rounds


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


_READER = "import polars, sys; polars.read_csv(sys.argv[1]).to_numpy()"
# A child inherits its parent's peak memory, so a small process does the starting.
_STARTER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def process(*words):
    """The seconds and the peak bytes of a command."""
    return tuple(map(float, command(sys.executable, "-Sc", _STARTER, *words)().stdout.split()))


def survey(case, rule, data, theirs):
    """`theirs` is the baseline's time a round."""
    replay = partial(case.replay, rule)
    replay(data[:10])
    case.steps(rule, data[:10])
    ours, rounds = per_round(replay, data)
    whole, tenth = data[:rounds], data[: max(1, rounds // 10)]
    growth = ours * rounds / race(partial(replay, tenth), repeats=1)[0]
    peak, tenth_peak = (peak_bytes(partial(replay, each)) for each in (whole, tenth))
    step = per_round(partial(case.steps, rule), data)[0]
    commanded, peaks = " | ", f"{peak / 1e6:.1f} MB"
    if case.command:
        with tempfile.TemporaryDirectory() as folder:
            words = HANNAN, *case.command(Path(folder), whole), "--rule", rule
            seconds, most = process(*words)
            reading = process(sys.executable, "-c", _READER, Path(folder, "input.csv"))[0]
            if seconds > 2:  # it had to compile a part that only the command uses
                seconds, most = process(*words)
        commanded = f"{duration(seconds)} | {(reading + theirs * rounds) / seconds:.2g}x"
        peaks += f", {most / 1e6:.0f} MB"
    times = (f"{duration(each)} | {theirs / each:.3g}x" for each in (ours, step))
    growths = f"{growth:.1f}x, {peak / tenth_peak:.1f}x"
    cells = f"`{rule}`", case.name, f"{rounds:,}", *times, commanded, case.against, peaks, growths
    return f"| {' | '.join(cells)} |"


def main(words=()):
    seed = secrets.randbits(32)
    print(f"Inputs drawn from seed {seed}. A ratio is the baseline's time over ours.\n\n{HEADER}")
    for case in cases(np.random.default_rng(seed)):
        if rules := [r for r in case.rules if all(word in f"{r} {case.name}" for word in words)]:
            data = case.draw(case.most_rounds)
            theirs = per_round(case.baseline, data)[0]
            for rule in rules:
                print(survey(case, rule, data, theirs), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
