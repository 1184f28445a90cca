"""hannan lab claims"""

from hannan import lab
from hannan.cli import console
from hannan.cli.lab.display import Display
from hannan.cli.options import Whole
from hannan.report.blocks import Page, Section, Table
from hannan.report.text import figure

FAILED = 1
_HEADER = ["Verdict", "Measured", "", "Predicted", "Within", "What"]


def claims(*numbers: Whole, seed: Whole = 0, display: Display | None = None) -> int:
    """Check the theory's nine claims on the library's own rules. Exits 1 if one fails.

    Parameters
    ----------
    numbers
        The claims to check, from 1 to 9. By default, all.
    seed
        Fixes all the coins; 0 by default.
    """
    display = (display or Display()).checked()
    with console.progress("claims") as progress:
        found = lab.claims(numbers or None, seed, progress=progress)
    failed = ", ".join(str(each.number) for each in found if not each.holds)
    page = Page(
        "hannan lab claims",
        f"Claims that fail: {failed}" if failed else f"{len(found)} of {len(found)} claims hold",
        f'Seed {seed}. "Within" is the allowance for chance, or for a fitted exponent.',
        [_section(each) for each in found],
        "warning" if failed else "good",
    )
    display.show(page, (each.to_dict() | {"seed": seed} for each in found))
    return FAILED if failed else 0


def _section(claim: lab.Claim) -> Section:
    rows = [
        [
            "holds" if each.holds else "FAILS",
            figure(round(each.measured, 5)),
            each.relation,
            figure(round(each.predicted, 5)),
            f"{each.tolerance:.2g}" if each.tolerance > 1e-6 else "",
            each.what,
        ]
        for each in claim.findings
    ]
    return Section(f"Claim {claim.number}", [claim.statement, Table(_HEADER, rows, "<><>><")])
