"""The report on one or more rules that combined the same forecasts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from hannan.report.blocks import Bars, Block, Chart, Page, Section, Table, Tone
from hannan.report.forecast_charts import ForecastCharts
from hannan.report.panels import Panel
from hannan.report.parts import about, changes, versus
from hannan.report.records import CombinationRecord
from hannan.report.text import counted, moment, percent, rounded, rounder

_MOST_LISTED, _MOST_NEXT, _FORECAST_DIGITS = 12, 500, 4
_PLAIN = {"mean": "plain mean", "median": "median", "inverse_mse": "by past error"}
_OPTIMA = {
    "best_convex": "best fixed weights that sum to 1",
    "best_linear": "best fixed weights of any size",
    "best_sequence": "best model at each time, with at most {switches} switches",
}
_LOSSES = {
    "square": "squared error",
    "absolute": "absolute error",
    "wis": "weighted interval score",
}


def page(results: Sequence[CombinationRecord]) -> Page:
    first, benchmarks, charts = results[0], results[0].benchmarks(), _charts(results)
    compared = [*_comparison(results, benchmarks), *(charts.by_horizon() if charts else [])]
    notes = [text for each in results for text in each.notes]
    if first.loss == "wis":
        notes.append("Lines, and the losses over time and by steps ahead, are of the middle level.")
    if first.scored and first.bound is not None:
        notes.append(
            f"The total loss less the best model's is {rounded(first.regrets[0])}. For this run it "
            f"is proved to be at most {rounded(first.bound)}."
        )
    sections = [
        Section("The next forecasts", _next(results)),
        Section("Series by series", Panel(first).blocks(charts) if first.series_count > 1 else []),
        Section("Over time", _over_time(charts) if charts else []),
        Section("Intervals", _intervals(first)),
        Section("Rules and models compared", [*compared, _weights(first)]),
        Section("The best in hindsight", _optima(results, benchmarks)),
        about(first.rows.table.roles if first.rows else None, notes),
    ]
    return replace(head(results), sections=sections)


def first_chart(result: CombinationRecord) -> Chart:
    charts = _charts([result])
    return next(iter(charts.regret() if charts else []), None) or _weights(result)


def _charts(results: Sequence[CombinationRecord]) -> ForecastCharts | None:
    tables = [each.rows for each in results if each.rows]
    return ForecastCharts(results, tables) if tables else None


def _over_time(charts: ForecastCharts) -> list[Block]:
    table, blocks = charts.own.table, list[Block]()
    if charts.own.earlier:
        blocks.append(
            f"The charts have the latest {counted(len(table.actuals), 'row')}, which the state "
            f"keeps. The {charts.own.earlier:,} before them count only in the totals."
        )
    if not charts.is_panel:
        unit = f" ({table.unit})" * bool(table.unit)
        blocks += [
            charts.forecasts(0, f"Forecasts and outcomes{unit}"),
            charts.errors(),
        ]
    return [
        *blocks,
        *charts.coverage(),
        *charts.weights(),
        *charts.regret(),
        *changes(charts.timeline),
    ]


def head(results: Sequence[CombinationRecord]) -> Page:
    first, waiting = results[0], results[0].next
    panel = f" in {first.series_count:,} series" if first.series_count > 1 else ""
    if len(waiting) == 1:
        headline = (
            f"Next: {rounded(waiting[0]['forecast'], _FORECAST_DIGITS)} for {_when(waiting[0])}"
        )
    elif waiting:
        span = f", {_when(waiting[0])} to {_when(waiting[-1])}"
        headline = f"Next: {len(waiting):,} forecasts{span * (not panel)}"
    else:
        name, weight = max(first.weights.items(), key=lambda each: each[1])
        headline = f"Next: most weight on {name} ({percent(weight)})"
    summary, tone = _summary(first)
    if first.scored and len(results) > 1:
        winner = min(results, key=lambda each: each.scaled_error or each.mean_loss or 0.0)
        summary += f" Of the {len(results)} rules tried, {winner.rule} did best."
    if first.scaled_error is not None:
        figures = [("Scaled error", rounded(first.scaled_error))]
    elif first.loss == "square":
        figures = [("Typical error (RMSE)", rounded(first.rmse))]
    else:
        figures = [(_loss(first).capitalize(), rounded(first.mean_loss))]
    if not panel:
        figures.append(("Best model", str(first.best_expert) if first.scored else "none yet"))
    covered = [(level, share) for level, share in first.coverage.items() if share is not None]
    figures += [(f"Within the {level}% interval", percent(share)) for level, share in covered[-2:]]
    figures.append(("Rows scored", f"{first.scored:,}"))
    idle = ["No row awaits its outcome, so there is no new forecast."] * (not waiting)
    title = f"{first.rule} over {counted(first.rounds, 'row')}{panel}"
    return Page(title, headline, summary, (), tone, figures, idle)


def _loss(result: CombinationRecord) -> str:
    return f"mean {_LOSSES.get(result.loss, f'{result.loss} loss')}"


def _summary(result: CombinationRecord) -> tuple[str, Tone]:
    if not result.scored:
        return "No forecast has met its outcome yet, so there is nothing to judge by.", "neutral"
    if (scaled := result.scaled_error) is not None:
        how = "The series learned from each other." if result.pooled else "Each was learned apart."
        return (
            f"In the average series, the error of {result.rule} was {versus(scaled, 1.0)} that of "
            f"the plain mean of the models. {how}"
        ), "good" if scaled <= 1 else "warning"
    own, (expert, mean) = result.total_loss, result.regrets
    tone: Tone = "good" if max(expert, mean) <= 0 else "warning" if expert > 0 < mean else "neutral"
    gap, where = versus(own, own - expert), ""
    if result.has_blanks:
        best = result.benchmarks()["experts"][result.best_expert]
        if best["rows"] < result.scored:  # the regret is of its rows alone, and the total of all
            ratio = best["relative_loss"]
            gap = versus(expert, 0.0) if ratio is None else versus(1.0, ratio)
            where = f" on the {counted(best['rows'], 'row')} that it forecast,"
    return (
        f"The {_loss(result)} of {result.rule} was {gap} that of the best model in hindsight, "
        f"{result.best_expert},{where} and {versus(own, own - mean)} that of the plain mean of the "
        "models."
    ), tone


def _when(row: Mapping[str, Any]) -> str:
    when = ", ".join(moment(row[key]) for key in ("series", "time") if key in row)
    return f"{when}, as of {moment(row['cutoff'])}" if "cutoff" in row else when


def _next(results: Sequence[CombinationRecord]) -> list[Block]:
    first, waiting = results[0], results[0].next
    levels = list(first.coverage)[-2:]
    if len(waiting) <= (not levels and len(results) == 1):
        return []
    listed, rows = range(len(waiting))[-_MOST_NEXT:], []
    show = rounder((waiting[i]["forecast"] for i in listed), _FORECAST_DIGITS)
    for i in listed:
        row, mark = waiting[i], "" if waiting[i].get("calibrated", True) else " *"
        ends = (_ends(row, level) for level in levels)
        spans = (f"{show(low)} to {show(high)}{mark}" for low, high in ends)
        rows.append([_when(row), *(show(each.next[i]["forecast"]) for each in results), *spans])
    header = ["For", *(each.rule for each in results), *(f"{each}% interval" for each in levels)]
    blocks: list[Block] = [Table(header, rows, folds=len(header) > 2)]
    if any(row[-1].endswith("*") for row in rows):
        blocks.append("* This interval had no past errors to go on.")
    if len(rows) < len(waiting):
        blocks.append(f"These are the last {len(rows)} of {len(waiting):,}. --out writes them all.")
    return blocks


def _ends(row: Mapping[str, Any], level: float) -> list[float | None]:
    """Among quantiles, an interval's ends go by their own levels."""
    names = {f"lo-{level}": 0.5 - level / 200, f"hi-{level}": 0.5 + level / 200}
    return [row.get(name, row.get(f"q{quantile:.10g}")) for name, quantile in names.items()]


def _intervals(result: CombinationRecord) -> list[Block]:
    shares = result.coverage.items()
    rows = [[f"{level}%", percent(share)] for level, share in shares if share is not None]
    table = [Table(["Interval", "Outcomes within it"], rows)] if len(rows) > 2 else []
    return [result.coverage_text, *table] if result.coverage_text else []


def _comparison(results: Sequence[CombinationRecord], benchmarks: dict[str, Any]) -> list[Block]:
    first, ran = results[0], [each.rule for each in results]
    if not first.scored:
        return []
    key = "mean_loss" if first.scaled_error is None else "scaled_error"
    tried = [(found.get(key), str(name), "") for name, found in benchmarks["experts"].items()]
    models = sorted(each for each in tried if each[0] is not None)
    rules = [(getattr(each, key), each.rule, "rule") for each in results]
    plain = [
        (benchmarks[name].get(key), title, "")
        for name, title in _PLAIN.items()
        if name in benchmarks and name.replace("_", "-") not in ran
    ]
    every = sorted(each for each in (*rules, *plain, *models[:_MOST_LISTED]) if each[0] is not None)
    notes = [f"These are the best {_MOST_LISTED} of {len(models):,} models."]
    notes *= len(models) > _MOST_LISTED
    notes += [
        "Some models have blanks. Each is scored on the rows that it forecast."
    ] * first.has_blanks
    if any(name == _PLAIN["inverse_mse"] for _, name, _ in plain):
        notes.append('"By past error" is the rule inverse-mse: the less error, the more weight.')
    measure = (
        _loss(first).capitalize() if key == "mean_loss" else "Scaled error in the average series"
    )
    losses, names, kinds = zip(*every, strict=True)
    marked = [i for i, kind in enumerate(kinds) if kind]
    return [Bars(f"{measure} (less is better)", names, losses, marked=marked, note=" ".join(notes))]


def _weights(result: CombinationRecord) -> Bars:
    names = sorted(result.weights, key=lambda name: -abs(result.weights[name]))[:_MOST_LISTED]
    title = f"The {'greatest ' * (len(names) < len(result.weights))}weights of {result.rule} now"
    title += ", as means over the series" * (result.series_count > 1)
    return Bars(title, list(map(str, names)), [round(result.weights[name], 3) for name in names])


def _optima(results: Sequence[CombinationRecord], benchmarks: dict[str, Any]) -> list[Block]:
    first = results[0]
    if not first.scored:
        return []
    best = benchmarks["experts"][first.best_expert]
    where = f", on {best['rows']:,} of {first.scored:,} rows" * (best["rows"] < first.scored)
    lines = [
        *((each.rule, {"mean_loss": each.mean_loss, "rmse": each.rmse}) for each in results),
        (f"best model, {first.best_expert}{where}", best),
        *(
            (title.format(**benchmarks[key]), benchmarks[key])
            for key, title in _OPTIMA.items()
            if key in benchmarks
        ),
    ]
    heads = {"mean_loss": _loss(first).capitalize()} | (
        {} if first.rmse is None else {"rmse": "RMSE"}
    )
    shows = {key: rounder(found[key] for _, found in lines) for key in heads}
    rows = [[name, *(show(found[key]) for key, show in shows.items())] for name, found in lines]
    panel = " Each series has its own best weights and switches." * ("best_convex" in benchmarks)
    panel += " These figures are unscaled, so large series count most."
    panel *= first.series_count > 1
    return [
        f"The best were chosen knowing every outcome, which no rule could.{panel}",
        Table(["", *heads.values()], rows, marked=range(len(results))),
    ]
