"""hannan choose"""

from hannan.cli.options import Gaps, Layout, Run, Source
from hannan.cli.running import check_run, run_rules
from hannan.spaces import Experts


def choose(
    costs: Source,
    /,
    *,
    maximize: bool = False,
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
    """
    from hannan.io import read_table

    run, layout, gaps = run or Run(), layout or Layout(), gaps or Gaps()
    check_run(run, [costs])
    table = read_table(costs, failed=gaps.failures, **layout.terms())
    space = Experts(table.names or ())
    run_rules(table, space, run, maximize=maximize, **gaps.terms(space.names))
