"""hannan choose"""

from hannan.cli.options import Gaps, Layout, Run, Source
from hannan.cli.running import check_run, run_rules
from hannan.spaces import Experts, TopK


def choose(
    costs: Source,
    /,
    *,
    maximize: bool = False,
    top: int | None = None,
    run: Run | None = None,
    layout: Layout | None = None,
    gaps: Gaps | None = None,
) -> None:
    """Say which option to pick next, and how good the picks would have been.

    Parameters
    ----------
    costs
        A table with a row a round and a column an option, or - for standard input.
    maximize
        The numbers are rewards, so more is better.
    top
        Pick so many options each round, and pay the sum of their costs.
    """
    from hannan.io import read_table

    run, layout, gaps = run or Run(), layout or Layout(), gaps or Gaps()
    check_run(run, [costs])
    table = read_table(costs, failed=gaps.failures, **layout.terms())
    names = table.names or ()
    space = Experts(names) if top is None else TopK(names, top)
    run_rules(table, space, run, maximize=maximize, **gaps.terms(space.names))
