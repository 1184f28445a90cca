"""Writes a state of each kind from generated data, and how each goes on.

    python tests/state/saved/write.py

Run it only for a new format: these files stand for those that users already have.
"""

import contextlib
import io
import json
import runpy
import shutil
import tempfile
from operator import itemgetter
from pathlib import Path

import numpy as np

import hannan as hn
from hannan.cli import main

FOLDER = Path(__file__).resolve().parent
# By path, as a script cannot import from the tests.
HISTORIES, ROADS, forecasts, readings = itemgetter("HISTORIES", "ROADS", "forecasts", "readings")(
    runpy.run_path(str(FOLDER.parent / "histories.py"))
)
COMMANDS = ["choose", "top", "route", "tree", "rank", "combine", "panel"]
KINDS = [*COMMANDS, "learner", "custom", "combiner"]
SAVED, CONTINUED = 24, 30


def cheapest(costs):
    return np.eye(5)[np.argmin(costs)]


def play(kind, state, start, stop):
    """Go on from the state, if any, and return the decisions. Writes in the current folder."""
    if kind in COMMANDS:
        history = HISTORIES[kind]
        Path("roads.csv").write_text(ROADS)
        Path("in.txt").write_text(history.text(0, stop))
        words = [*history.command.split(), "in.txt", "--state", str(state), "--out", "out.csv"]
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
            assert main(words) == 0
        return [row.split(",") for row in Path("out.csv").read_text().splitlines()[-12:]]
    player, decisions = hn.load(state, cheapest) if start else fresh(kind), []
    for t in range(start, stop):
        if kind == "combiner":
            decisions.append([player.predict(forecasts(t)[1:], key=t)])
            if t:
                player.update(forecasts(t - 1)[0], key=t - 1)
        else:
            decisions.append(np.ravel(player.decide()).tolist())
            player.update(np.nan_to_num(readings(5)[t]))
    player.save(state)
    return decisions


def fresh(kind):
    if kind == "combiner":
        return hn.Combiner(["a", "b", "c"])
    space = hn.Custom(5, cheapest, diameter=2) if kind == "custom" else hn.Experts(list("abcde"))
    return hn.Learner(space, seed=1)


def continuation(kind):
    state = Path(shutil.copy(FOLDER / f"{kind}.hannan", "."))
    decisions, summary = play(kind, state, SAVED, CONTINUED), hn.load(state, cheapest).summary()
    total = summary.mean_loss if hasattr(summary, "mean_loss") else summary.expected_cost
    return [*decisions, [summary.rounds, total]]


if __name__ == "__main__":
    lines = []
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            play(kind, Path("new.hannan"), 0, SAVED)
            shutil.copy("new.hannan", FOLDER / f"{kind}.hannan")
            lines.append(f'"{kind}": {json.dumps(continuation(kind))}')
    (FOLDER / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
