"""hannan choose"""

from hannan.cli.deciding import deciding
from hannan.cli.options import Gaps, Layout, Run, Source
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
    """
    with deciding(run, [costs], gaps, maximize) as session:
        table = session.read_table(costs, layout or Layout())
        names, top = (
            table.names or (),
            getattr(session.saved_space, "k", None) if top is None else top,
        )
        if session.saved_space and session.saved_space.joinable:
            names = session.saved_space.names
        return session.finish(table, Experts(names) if top is None else TopK(names, top))
