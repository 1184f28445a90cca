"""The ways to look at a result."""

from pathlib import Path
from typing import Any

from hannan.report import Chart, Page, plot, render_brief
from hannan.storage.pages import write_page


class Reportable:
    def report(self, path: str | Path) -> Path:
        """Write one HTML file that opens offline, and return its path."""
        return write_page(self._page(), path)

    def plot(self) -> Any:
        """The report's first chart, as a Plotly figure."""
        return plot(self._chart())

    def _repr_html_(self) -> str:
        return render_brief(self._head())

    def _head(self) -> Page:
        """The page without its sections, which are dear."""
        raise NotImplementedError

    def _page(self) -> Page:
        raise NotImplementedError

    def _chart(self) -> Chart:
        raise NotImplementedError
