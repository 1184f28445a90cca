import json
import shutil
from importlib import resources
from pathlib import Path

import pytest

from hannan.cli import main

ROUTE = "route roads.csv {} --from home --to work --undirected"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    shutil.copytree(resources.files("hannan") / "demo_data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(command, code=0):
        assert main(command.split()) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run


@pytest.mark.parametrize(("command", "table"), [("choose {}", "hosts"), (ROUTE, "road_times")])
@pytest.mark.parametrize(
    "hiding", ["--feedback chosen", "--delay 3", "--feedback chosen --delay 3"]
)
def test_hiding_costs_changes_the_run_and_a_state_continues_it(run, command, table, hiding):
    def result(name, options):
        return json.loads(run(f"{command.format(name)} --seed 1 --json {options}"))

    full, hidden = result(f"{table}.csv", ""), result(f"{table}.csv", hiding)
    assert hidden["best_cost"] == full["best_cost"]
    assert hidden["total_cost"] != full["total_cost"]
    lines = Path(f"{table}.csv").read_text().splitlines(keepends=True)
    Path("start.csv").write_text("".join(lines[:50]))
    result("start.csv", f"{hiding} --state kept")
    continued = result(f"{table}.csv", "--state kept")
    for key in "total_cost", "next", "bound", "feedback", "delay":
        assert continued[key] == hidden[key]
    assert "delay" in run(f"{command.format('start.csv')} --state kept --delay 9", code=2)


def test_the_output_says_what_was_hidden(run):
    printed = run("choose hosts.csv --feedback chosen --delay 2")
    assert "seeing only the chosen costs, learning 2 rounds late" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--feedback chosen --rule hedge", "These rules do: auto, exp3, tsallis, resampling"),
        ("--feedback full --rule exp3", "does not learn from full feedback"),
        ("--feedback chosen --rule auto:sticky=true", "takes no parameters"),
        ("--delay=-1", "whole number"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    assert message in " ".join(run(f"choose hosts.csv {options}", code=2).split())
