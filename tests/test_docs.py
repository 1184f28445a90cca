"""Runs the examples in README.md and docs/, a page at a time, among the demo's files.

A `python` block is run, as a doctest if it has `>>>`. In a `console` block each `$ hannan` line is
run, and any output shown below it must match, with `...` standing for any text.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

FENCE = re.compile(r"^ *(`{3,})(\w*).*\n((?:.*\n)*?) *\1 *$", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
CALLS_HANNAN = re.compile(r"(^|\| *)hannan\b")


def blocks(text):
    """The language, the code and the number of lines above, for each block that can be run."""
    return [
        (fence[2], textwrap.dedent(fence[3]), text.count("\n", 0, fence.start(3)))
        for fence in FENCE.finditer(text)
        if fence[2] in ("python", "console")
    ]


def run_page(text, name):
    namespace = {"__name__": "__main__"}
    for language, code, above in blocks(text):
        if language == "console":
            run_console(code, f"{name}, line {above + 1}")
        elif re.search("^>>>", code, re.MULTILINE):
            run_doctest(code, namespace, name, above)
        else:
            # The empty lines make a traceback give the line in the page.
            exec(compile("\n" * above + code, name, "exec"), namespace)


def run_doctest(code, namespace, name, above):
    test = doctest.DocTestParser().get_doctest(code, namespace, name, name, above)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    namespace.update(test.globs)


def run_console(code, place):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "100", "PYTHONUTF8": "1"}
    for command, shown in COMMAND.findall(code):
        if not CALLS_HANNAN.search(command):
            continue
        done = subprocess.run(
            command, shell=True, env=environment, input="", capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{place}: {command} failed:\n{done.stderr}"
        if shown.strip():
            assert matches(shown, done.stdout), f"{place}: {command} printed:\n{done.stdout}"


def matches(shown, printed):
    shown, printed = (re.sub(r"(?m) +$", "", text).strip("\n") for text in (shown, printed))
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run_as_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "src/hannan/demo_data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    run_page(page.read_text("utf-8"), str(page))


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("```python\nx = 1\n```\n```sh\nx\n```\n```python\n>>> x\n2\n```\n", "Got:\n +1"),
        ("```python\n>>> x = 1\n```\n```python\nassert x == 2, 'stale'\n```\n", "stale"),
        ("```console\n$ hannan --no-such-option\n```\n", "line 2: .* failed"),
        ("```console\n$ hannan --help \\\n  | echo a b\na ... c\n```\n", "printed:\n *a b"),
    ],
)
def test_a_stale_example_fails(page, message):
    with pytest.raises(AssertionError, match=message):
        run_page(page, "page.md")
