"""The ways to look at a result. The pages load when one is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from hannan.report.records import CombinationRecord, EvaluationRecord, ReplayRecord

Record = ReplayRecord | CombinationRecord | EvaluationRecord

_PAGES = {
    ReplayRecord: "decisions",
    CombinationRecord: "forecasts",
    EvaluationRecord: "evaluations",
}


def write_report(records: Sequence[Record], path: str | Path, source: str) -> Path:
    """One page on rules that ran on one input, which `source` names. It speaks of the first."""
    from hannan.report.html import write_page

    return write_page(replace(_pages(records[0]).page(records), source=source), path)


def _pages(record: Record) -> Any:
    return import_module(f"hannan.report.{_PAGES[type(record)]}")


class Reportable:
    def report(self, path: str | Path, source: str = "Data from Python") -> Path:
        """Write one HTML file that opens offline.

        Parameters
        ----------
        path
            The file to write, which is replaced whole.
        source
            What the page calls the input.

        Returns
        -------
        Path
            That file.

        Raises
        ------
        InputError
            If it cannot be written.

        Examples
        --------
        >>> hn.replay([[1, 5], [9, 2]]).report("run.html").name
        'run.html'
        """
        return write_report([self._record()], path, source)

    def plot(self) -> Any:
        """The report's chart of how well it went, as a Plotly figure.

        Returns
        -------
        Figure
            In a notebook it shows itself; elsewhere call its `show`.

        Examples
        --------
        >>> type(hn.replay([[1, 5], [9, 2]]).plot()).__name__
        'Figure'
        """
        from hannan.report.figures import plot

        record = self._record()
        return plot(_pages(record).first_chart(record))

    def _repr_html_(self) -> str:
        from hannan.report.html import render_brief

        record = self._record()
        return render_brief(_pages(record).head([record]))

    def _record(self) -> Record:
        raise NotImplementedError
