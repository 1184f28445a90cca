"""Each command of the lab describes one page, which is printed, or written as a report."""

import json
import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cyclopts import Parameter

from hannan.cli import console
from hannan.cli.outputs import check_outputs
from hannan.errors import InputError
from hannan.report.blocks import Page, Table
from hannan.report.html import write_page
from hannan.report.text import printable

_WIDTH = 100


@Parameter(name="*")
@dataclass(kw_only=True)
class Display:
    json: bool = False
    """Print JSON, an object a line."""
    report: Path | None = None
    """Also write an HTML page with charts, which opens offline."""

    def checked(self, *inputs: str) -> "Display":
        check_outputs(inputs, report=self.report)
        return self

    def show(self, page: Page, records: Iterable[dict[str, Any]]) -> None:
        if self.json:
            print("\n".join(json.dumps(_finite(each), default=str) for each in records))
        else:
            _print(page)
        if self.report:
            write_page(page, self.report)


def numbers(text: str, option: str) -> list[float]:
    try:
        return [float(each) for each in text.split(",")]
    except ValueError:
        raise InputError(f"{option} takes numbers such as 3,0,1, not {text!r}.") from None


def _print(page: Page) -> None:
    _say(page.headline)
    _say(page.summary)
    for section in page.sections:
        blocks = [each for each in section.blocks if isinstance(each, str | Table)]
        if blocks:
            print()
            _say(section.title)
        for block in blocks:
            if isinstance(block, str):
                _say(block)
            else:
                align = block.align or "<".ljust(len(block.header), ">")
                console.print_table([block.header, *block.rows], align)


def _say(text: str) -> None:
    print(textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False))


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
