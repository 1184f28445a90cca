"""A large file is read in pieces, and gives what it would give whole."""

import tracemalloc

import numpy as np
import polars as pl
import pytest

from hannan.cli import main, piecewise
from hannan.data.formats import pieces

ROWS = 3000


def lines(rows=ROWS):
    costs = np.random.default_rng(0).uniform(10, 99, (rows, 3)).round(2)
    return ["round,a,b,c", *(f"{at},{a},{b},{c}" for at, (a, b, c) in enumerate(costs))]


def changed(at, line):
    return lambda rows: [*rows[:at], line, *rows[at + 1 :]]


def dated(rows):
    start = np.datetime64("2027-01-01T00:00")
    return [rows[0], *(f"{start + at},{row.partition(',')[2]}" for at, row in enumerate(rows[1:]))]


FILES = {
    "clean": (list, True),
    "dated": (dated, True),
    "unlabelled": (lambda rows: [row.partition(",")[2] for row in rows], True),
    "a blank": (changed(2001, "2000,,20,30"), True),
    "a zero": (changed(2001, "2000,0,20,30"), True),
    "an empty row": (changed(2001, "2000,,,"), True),
    "a word": (changed(2001, "2000,down,20,30"), False),
    "too large": (changed(2001, "2000,1e300,20,30"), False),
    "a unit": (changed(2001, "2000,5 ms,20,30"), False),
    "a quote": (changed(2001, '2000,"1,5",20,30'), False),
    "a total": (lambda rows: [*rows, "Total,1,2,3"], False),
    "a stray cell": (lambda rows: changed(2001, "2000,1,2,3,x")([f"{r}," for r in rows]), False),
    "a title": (lambda rows: ["Latency, by host", *rows], False),
    "newest first": (lambda rows: [rows[0], *rows[:0:-1]], False),
    "swapped halves": (
        lambda rows: dated(rows)[:1] + dated(rows)[1500:] + dated(rows)[1:1500],
        False,
    ),
}


@pytest.mark.parametrize("options", ["", "--top 2 --unavailable a", "--feedback chosen --delay 2"])
@pytest.mark.parametrize("kind", FILES)
def test_pieces_give_what_the_whole_gives(kind, options, tmp_path, monkeypatch, capsys):
    (change, in_pieces), path, results = FILES[kind], tmp_path / "costs.csv", []
    path.write_text("\n".join(change(lines())) + "\n")
    words = f"choose {path} --seed 1 --json {options}".split()
    main(words), capsys.readouterr()  # it may say that it compiles
    whole = main(words), capsys.readouterr()
    real = piecewise.replay_pieces
    monkeypatch.setattr(pieces, "PIECE_BYTES", 12_000)
    monkeypatch.setattr(
        piecewise, "replay_pieces", lambda *a: results.append(real(*a)) or results[0]
    )
    assert (main(words), capsys.readouterr()) == whole
    assert (results[0] is not None) == in_pieces


def test_a_remark_under_no_name_can_be_left_out(tmp_path):
    (path := tmp_path / "costs.csv").write_text("a,b,\n1,2,\n2,1,deploy\n")
    assert main(["choose", str(path), "--columns", "a,b"]) == 0


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    def peak(rows):
        costs = np.random.default_rng(0).uniform(10, 99, (rows, 10)).round(2)
        pl.from_numpy(costs).write_csv(tmp_path / "costs.csv")
        tracemalloc.start()
        main(["choose", str(tmp_path / "costs.csv")])
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(20_000)
    whole = peak(200_000)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 400_000)
    assert peak(200_000) < min(1.5 * peak(40_000), whole / 3)
