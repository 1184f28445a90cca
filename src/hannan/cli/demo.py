"""hannan demo"""

import shlex
from collections.abc import Callable
from contextlib import chdir
from importlib import resources
from pathlib import Path

from hannan.errors import InputError

REPORT = "report.html"
COMMANDS = (
    "choose hosts.csv --seed 1",
    "choose hosts.csv --top 2 --seed 1",
    "choose hosts.csv --feedback chosen --seed 1",
    "route roads.csv road_times.csv --from home --to work --undirected --seed 1",
    "tree lookups.txt --seed 1 --rule auto --rule splay --rule balanced",
    "rank lookups.txt --seed 1 --rule auto --rule move-to-front",
    "combine load.csv --rule auto --rule mlpol",
    "lab claims 2",
    f"choose hosts.csv --seed 1 --rule auto --rule leader --rule hedge --report {REPORT}",
)


def run_demo(folder: Path, run: Callable[[list[str]], object]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in resources.files("hannan").joinpath("demo_data").iterdir():
            if not (folder / source.name).exists():
                (folder / source.name).write_bytes(source.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Name another.") from None
    print(f"The generated example files are in {folder}.")
    with chdir(folder):
        for command in COMMANDS:
            print(f"\n$ hannan {command}", flush=True)
            run(shlex.split(command))
    print(f"\nOpen {folder / REPORT} in a browser to see the report.")
