"""A page as HTML."""

from dataclasses import replace
from datetime import datetime
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from hannan.atomic import atomic_write
from hannan.report import style
from hannan.report.blocks import Bars, Block, Chart, Gallery, Page, Shares, Table
from hannan.report.figures import figure_of
from hannan.report.packing import packed
from hannan.report.plotly_script import plotly_script
from hannan.report.thinning import DETAILS
from hannan.version import __version__

MOST_BYTES = 8_000_000


def render(page: Page) -> str:
    """One document that needs no other file and no network.

    >>> "<h1>Regret grows slowly</h1>" in render(Page("A trial", "Regret grows slowly", "", []))
    True
    """
    return _document(page).decode()


def _document(page: Page) -> bytes:
    charts = [each for part in page.sections for block in part.blocks for each in _charts(block)]
    timeline = next(filter(None, (getattr(each, "timeline", None) for each in charts)), None)
    plotly = plotly_script() if charts else b""
    made = f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"
    for detail in DETAILS:
        figures = [figure_of(each, detail) for each in _with_peers(charts)]
        text = _template().render(
            page=page,
            made=made,
            timeline=timeline,
            figures={id(c): pair for c, pair in zip(charts, enumerate(figures), strict=True)},
            packed=packed(figures, timeline, detail.shown),
        )
        document: bytes = text.encode(errors="backslashreplace")
        if len(document) + len(plotly) <= MOST_BYTES:
            break
    return document.replace(b"<!-- Plotly -->", plotly, 1)


def render_brief(page: Page) -> str:
    """The head of the page, with no script, to stand within a notebook."""
    return str(_template().make_module({"page": None}).brief(page))


def _charts(block: Block) -> list[Chart]:
    if isinstance(block, Gallery):
        return list(block.charts)
    return [block] if isinstance(block, Chart) else []


def _with_peers(charts: list[Chart]) -> list[Chart]:
    named = [each for each in charts if isinstance(each, Bars | Shares)]
    peers = list(dict.fromkeys(name for each in named for name in each.names))
    return [replace(c, peers=peers) if isinstance(c, Bars | Shares) else c for c in charts]


def _is_linked(block: Block) -> bool:
    return any(getattr(c, "timeline", None) and getattr(c, "linked", True) for c in _charts(block))


@cache
def _template() -> Any:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.tests["gallery"] = lambda block: isinstance(block, Gallery)
    environment.tests["linked"] = _is_linked
    environment.filters["themed"] = lambda colour: f"light-dark({colour}, {style.DARK[colour]})"
    environment.globals |= {"id": id, "style": style, "version": __version__}
    environment.globals |= {kind: _read(f"page.{kind}") for kind in ("css", "js")}
    return environment.from_string(_read("page.html"))


def _read(name: str) -> str:
    return resources.files("hannan.report").joinpath(name).read_text("utf-8")


def write_page(page: Page, path: str | Path) -> Path:
    document = _document(page)
    with atomic_write(path) as file:
        file.write(document)
    return Path(path)
