"""hannan demo"""

import os
import shlex
from collections.abc import Callable
from contextlib import chdir
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path

from hannan.errors import InputError

REPORT = "report.html"
COMMANDS = (
    "choose hosts.csv --seed 1",
    "choose hosts.csv --top 2 --seed 1",
    "choose hosts.csv --feedback chosen --seed 1",
    "choose requests.csv --context size --next size=900 --seed 1",
    "evaluate sales.csv --action page --value sold --probability p --maximize",
    "route roads.csv road_times.csv --from home --to work --undirected --seed 1",
    "tree clicks.txt --seed 1 --rule auto --rule splay --rule balanced",
    "rank clicks.txt --seed 1 --rule auto --rule move-to-front",
    "combine load.csv --rule auto --rule mlpol --level 80",
    "lab trace tiny.csv --bonuses 3,0,1",
    f"choose hosts.csv --seed 1 --rule auto --rule leader --rule hedge --report {REPORT}",
)


def run_demo(folder: Path, run: Callable[[list[str]], object]) -> None:
    examples = resources.files("hannan").joinpath("demo_data")
    try:
        if os.path.lexists(folder / REPORT) and not _is_ours(folder, examples):
            raise InputError(f"The demo would overwrite {folder / REPORT}. Name another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        for source in examples.iterdir():
            if not os.path.lexists(folder / source.name):
                (folder / source.name).write_bytes(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None
    print(f"The generated example files are in {folder}.")
    with chdir(folder):
        for command in COMMANDS:
            print(f"\n$ hannan {command}", flush=True)
            run(shlex.split(command))
    print(f"\nOpen {folder / REPORT} in a browser to see the report.")


def _is_ours(folder: Path, examples: Traversable) -> bool:
    """Whether the report is one of hannan's, among the files of an earlier demo."""
    readme, report = folder / "README.txt", folder / REPORT
    return (
        readme.is_file()
        and readme.read_bytes() == examples.joinpath(readme.name).read_bytes()
        and report.is_file()
        and not report.is_symlink()
        and "· hannan</title>".encode() in report.read_bytes()
    )
