"""hannan lab thought-experiment and hannan lab maxima"""

from dataclasses import asdict
from math import isfinite

from hannan import lab
from hannan.cli.lab.display import Display
from hannan.cli.options import Whole
from hannan.decisions.config import checked_seed
from hannan.lab.problems import PROBLEMS
from hannan.report.blocks import Bars, Block, Page, Points, Scatter, Section, Table
from hannan.report.text import figure

_MOST_DRAWN = 1000


def thought_experiment(*problems: str, rule: str = "hedge", display: Display | None = None) -> None:
    """Find the algorithms that are optimal for some i.i.d. input, and measure a rule against them.

    Parameters
    ----------
    problems
        actions, trees or prices. By default, all three.
    rule
        The rule to measure; hedge by default.
    """
    display = (display or Display()).checked()
    found = [lab.recover(each.lower(), rule) for each in problems or PROBLEMS]
    page = Page(
        "hannan lab thought-experiment",
        f"Recovered: {', '.join(each.benchmark for each in found if each.recovered)}",
        "Keep one optimal algorithm for each distribution, then forget the distributions. What a "
        "rule achieves against that class on every input, it achieves under every distribution.",
        [_section(each) for each in found],
    )
    records = (asdict(each) | {"carries_over": each.standing.carries_over} for each in found)
    display.show(page, records)


def _section(found: lab.Recovery) -> Section:
    standing = found.standing
    rows = [
        [where, figure(ratio) if isfinite(ratio) else "unbounded", figure(regret)]
        for where, ratio, regret in (
            ("on the worst input", standing.ratio, standing.regret),
            ("under the worst distribution", standing.expected_ratio, standing.expected_regret),
        )
    ]
    text = (
        f"Of {found.algorithms:,} two-round algorithms, on {found.inputs} inputs, "
        f"{found.distributions} distributions keep {len(found.members)}: "
        f"{'; '.join(found.members)}."
    )
    return Section(
        found.benchmark.capitalize(), [text, Table([found.rule, "Ratio", "Regret"], rows)]
    )


def maxima(
    *, points: Whole = 10_000, seed: Whole | None = None, display: Display | None = None
) -> None:
    """Count the work of Kirkpatrick and Seidel's maxima beside sort-and-sweep.

    Parameters
    ----------
    points
        How many points each input has; 10,000 by default.
    seed
        Fixes the inputs. By default a fresh seed is drawn and reported.
    """
    display, seed = (display or Display()).checked(), checked_seed(seed)
    inputs = lab.point_sets(points, seed)
    found = {name: lab.maxima(each) for name, each in inputs.items()}
    header = ["Input", "Maxima", "Work", "Bound on work", "Comparisons", "Sort and sweep"]
    rows, pictures = [], list[Block]()
    for name, each in found.items():
        counts = each.work, each.work_bound, each.comparisons, each.sweep_comparisons
        rows.append([name, *map(figure, (len(each.maxima), *counts))])
        drawn = each.maxima[:: len(each.maxima) // _MOST_DRAWN + 1]
        sample = Points("a sample of the points", *inputs[name][:_MOST_DRAWN].T)
        pictures.append(Scatter(name, [sample, Points("maxima", *zip(*drawn, strict=True))]))
    ratios = [each.comparisons / each.sweep_comparisons for each in found.values()]
    chart = Bars("Comparisons", list(found), ratios, "As a multiple of sort-and-sweep's")
    page = Page(
        "hannan lab maxima",
        f"Kirkpatrick and Seidel's maxima of {points:,} points",
        f"Its work, the sizes of its calls summed, follows the input's difficulty. Seed {seed}.",
        [Section("Counts", [Table(header, rows), chart]), Section("The inputs", pictures)],
    )
    records = (
        {"input": name, "seed": seed, **vars(each), "maxima": len(each.maxima)}
        for name, each in found.items()
    )
    display.show(page, records)
