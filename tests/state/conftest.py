import json
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from hannan.cli import main
from tests.state.histories import ROADS


@dataclass
class Ran:
    summary: dict
    notes: str
    out: bytes

    @property
    def rows(self):
        return pl.read_csv(self.out, infer_schema=False)


def held(state):
    return Path(state).read_bytes() if state and Path(state).exists() else None


@pytest.fixture
def job(tmp_path, monkeypatch, capsys):
    """Runs a command with a state. It first writes `table`, if given, to in.txt."""
    monkeypatch.chdir(tmp_path)
    Path("roads.csv").write_text(ROADS)

    def run(command, table=None, state="job.hannan", code=0):
        if isinstance(table, pl.DataFrame):
            table = table.write_csv()
        if table is not None:
            Path("in.txt").write_text(table)
        words = [*command.split(), "in.txt", "--json"]
        words += [] if "--out" in words else ["--out", "out.csv"]
        before = held(state)
        returned = main(words + (["--state", state] if state else []))
        printed = capsys.readouterr()
        assert returned == code, printed.err
        if code == 2:
            assert before == held(state)
            return Ran({}, printed.err, b"")
        return Ran(json.loads(printed.out), printed.err, Path("out.csv").read_bytes())

    return run
