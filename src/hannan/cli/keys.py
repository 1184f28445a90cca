"""hannan tree and hannan rank"""

from hannan.cli import printing
from hannan.cli.options import Run, Source
from hannan.cli.running import check_run, replay_rules, run_rules, write_rounds
from hannan.errors import InputError
from hannan.spaces import Rankings, SearchTree, Trees

_EXPORTS = {".json": SearchTree.to_json, ".dot": SearchTree.to_dot, ".gv": SearchTree.to_dot}


def tree(
    keys: Source, /, *, column: str | None = None, grow: bool = False, run: Run | None = None
) -> None:
    """Learn a binary search tree from a stream of lookups.

    An --out that ends in .json, .dot or .gv gets the next tree itself.

    Parameters
    ----------
    keys
        A file with one requested key a line, or - for standard input.
    column
        Take the keys from this column of a table.
    grow
        Start from an empty tree, and insert keys as they first appear.
    """
    from hannan.io import atomic_write, read_keys

    run = run or Run()
    check_run(run, [keys], also=tuple(_EXPORTS))
    export = run.out and _EXPORTS.get(run.out.suffix.lower())
    if export and len(run.rule) > 1:
        raise InputError(f"{run.out} takes one tree. Give one --rule.")
    requests = read_keys(keys, column)
    results = replay_rules(requests, Trees(None if grow else set(requests)), run)
    if run.out and export:
        with atomic_write(run.out) as file:
            file.write(export(results[0].next).encode())
    elif run.out:
        write_rounds(results, run.out)
    printing.show(results, run.json)


def rank(keys: Source, /, *, column: str | None = None, run: Run | None = None) -> None:
    """Learn the order of a list from a stream of lookups.

    Parameters
    ----------
    keys
        A file with one requested key a line, or - for standard input.
    column
        Take the keys from this column of a table.
    """
    from hannan.io import read_keys

    run = run or Run()
    check_run(run, [keys])
    requests = read_keys(keys, column)
    run_rules(requests, Rankings(set(requests)), run)
