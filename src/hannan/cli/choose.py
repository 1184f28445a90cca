"""hannan choose"""

from typing import Any

from hannan.cli.decisions import decision_command
from hannan.cli.options import Gaps, Layout, Run, Situation, Source, Whole
from hannan.data import Table
from hannan.errors import InputError
from hannan.spaces import Experts, Space, TopK


def choose(
    costs: Source,
    /,
    *,
    maximize: bool = False,
    top: Whole | None = None,
    switches: Whole | None = None,
    run: Run | None = None,
    layout: Layout | None = None,
    gaps: Gaps | None = None,
    situation: Situation | None = None,
) -> int:
    """Say which option to pick next, and how good the picks would have been.

    Parameters
    ----------
    costs
        A table with a row a round and a column an option, or - for standard input.
    maximize
        The numbers are rewards, so more is better.
    top
        Pick so many options each round, and pay the sum of their costs.
    switches
        Also give the best sequence of options in hindsight that changes at most so many times.
    """
    if switches is not None and (top is not None or (run and run.state)):
        raise InputError(
            "The best sequence is of single options, and needs the whole history in one file.",
            "Drop --switches, or else --top and --state.",
        )
    with decision_command(run, [costs], gaps, maximize) as command:
        layout, saved = layout or Layout(), command.saved_space
        count = getattr(saved, "k", None) if top is None else top

        def space_of(table: Table) -> Space[Any]:
            names = saved.names if saved and saved.joinable else table.names or ()
            return Experts(names) if count is None else TopK(names, count)

        is_plain = switches is None and not (situation and (situation.context or situation.next))
        if is_plain and (code := command.finish_piecewise(layout, space_of)) is not None:
            return code
        table = command.read_table(layout, situation=situation)
        return command.finish(table, space_of(table), switches=switches)
