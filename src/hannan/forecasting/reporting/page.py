"""The report on one or more rules that combined the same forecasts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hannan.forecasting import scores
from hannan.forecasting.reporting.timelines import Timeline
from hannan.forecasting.standing import Standing
from hannan.forecasting.tabled import Tabled
from hannan.report import Bars, Block, Chart, Page, Section, Table
from hannan.report.blocks import Tone
from hannan.result.words import figure, percent

_MOST_LISTED, _MOST_NEXT = 12, 48
_OPTIMA = {
    "best_convex": "best convex mix",
    "best_linear": "best linear mix",
    "best_sequence": "best sequence of experts, with {switches} switches",
}


def page(results: Sequence[Standing], benchmarks: dict[str, Any]) -> Page:
    first, tabled = results[0], [each for each in results if isinstance(each, Tabled)]
    timeline = Timeline(tabled) if tabled else None
    notes = dict.fromkeys(text for each in results for text in getattr(each, "notes", ()))
    sections = [
        Section("The next forecasts", _next(results) if len(first.next) > 1 else []),
        Section("Regret over time", timeline.regret() if timeline else []),
        Section("Rules and experts compared", _comparison(results, benchmarks)),
        Section("Weights", [*(timeline.weights() if timeline else []), _weights(first)]),
        Section("Forecasts and outcomes", timeline.forecasts() if timeline else []),
        Section("The best in hindsight", _optima(results, benchmarks)),
        Section("Notes", [first.outcomes, *notes]),
    ]
    return replace(head(results), sections=sections)


def first_chart(result: Standing) -> Chart:
    blocks = Timeline([result]).regret() if isinstance(result, Tabled) else []
    return next((each for each in blocks if isinstance(each, Chart)), _weights(result))


def head(results: Sequence[Standing]) -> Page:
    first = results[0]
    panel = f" in {first.series_count:,} series" if first.series_count > 1 else ""
    if len(first.next) == 1:
        headline = f"Next: {figure(first.next[0]['forecast'])} for {_when(first.next[0])}"
    elif first.next:
        headline = f"Next: {len(first.next):,} forecasts, below"
    else:
        name, weight = max(first.weights.items(), key=lambda each: each[1])
        headline = f"Next: most weight on {name} ({percent(weight)})"
    verdict, tone = _verdict(first)
    if first.scored and len(results) > 1:
        winner = min(results, key=lambda each: each.mean_loss or 0.0)
        verdict += f" Of the {len(results)} rules tried, {winner.rule} did best."
    if not first.next:
        verdict += " No row awaits its outcome, so there is no new forecast."
    figures = [
        (f"Mean {first.loss} loss", figure(first.mean_loss)),
        ("RMSE", figure(first.rmse)),
        ("Best expert", str(first.best_expert) if first.scored else "none yet"),
        ("Rows scored", f"{first.scored:,}"),
    ]
    title = f"{first.rule} over {first.rounds:,} rounds{panel}"
    return Page(title, headline, verdict, (), tone, figures)


def _verdict(result: Standing) -> tuple[str, Tone]:
    if not result.scored:
        return "No forecast has met its outcome yet, so there is nothing to judge by.", "neutral"
    own = result.sums[-1, scores.LOSS]
    expert, mean = result.sums[[result.experts.index(result.best_expert), -2], scores.GAIN]
    tone: Tone = (
        "good" if min(-expert, -mean) >= 0 else "warning" if expert > 0 < mean else "neutral"
    )
    return (
        f"The loss of {result.rule} was {_versus(own, own - expert)} that of the best expert in "
        f"hindsight, {result.best_expert}, and {_versus(own, own - mean)} that of the plain mean."
    ), tone


def _versus(own: float, theirs: float) -> str:
    if abs(own - theirs) <= 1e-9 * own:
        return "equal to"
    side = "below" if own < theirs else "above"
    return f"{percent(abs(own / theirs - 1))} {side}" if theirs > 1e-9 * own else side


def _when(row: dict[str, Any]) -> str:
    return ", ".join(str(value) for key, value in row.items() if key != "forecast")


def _next(results: Sequence[Standing]) -> list[Block]:
    waiting = results[0].next
    rows = [
        [_when(waiting[i]), *(figure(each.next[i]["forecast"]) for each in results)]
        for i in range(len(waiting))[-_MOST_NEXT:]
    ]
    cut = [f"These are the last of {len(waiting):,}."] * (len(waiting) > _MOST_NEXT)
    return [Table(["For", *(each.rule for each in results)], rows), *cut]


def _comparison(results: Sequence[Standing], benchmarks: dict[str, Any]) -> list[Block]:
    first = results[0]
    if not first.scored:
        return []
    tried = [(s["mean_loss"], str(name), False) for name, s in benchmarks["experts"].items()]
    experts = sorted(each for each in tried if each[0] is not None)
    rules = [(each.mean_loss or 0.0, each.rule, True) for each in results]
    mean = benchmarks["mean"]["mean_loss"], "plain mean", False
    losses, names, ours = zip(*sorted([*rules, mean, *experts[:_MOST_LISTED]]), strict=True)
    title = f"Mean {first.loss} loss (less is better)"
    blocks: list[Block] = [Bars(title, names, losses, marked=[i for i, r in enumerate(ours) if r])]
    if len(experts) > _MOST_LISTED:
        blocks.append(f"These are the best {_MOST_LISTED} of {len(experts):,} experts.")
    if (first.sums[:-2, scores.COUNT] < first.scored).any():
        blocks.append("Some experts have blanks. Each is scored on the rows that it forecast.")
    return blocks


def _weights(result: Standing) -> Bars:
    names = sorted(result.weights, key=lambda name: -abs(result.weights[name]))[:_MOST_LISTED]
    title = f"The {'greatest ' * (len(names) < len(result.weights))}weights of {result.rule} now"
    title += ", as means over the series" * (result.series_count > 1)
    return Bars(title, list(map(str, names)), [round(result.weights[name], 3) for name in names])


def _optima(results: Sequence[Standing], benchmarks: dict[str, Any]) -> list[Block]:
    first = results[0]
    if not first.scored:
        return []
    lines = [
        *((each.rule, {"mean_loss": each.mean_loss, "rmse": each.rmse}) for each in results),
        (f"best expert, {first.best_expert}", benchmarks["experts"][first.best_expert]),
        *(
            (title.format(**benchmarks[key]), benchmarks[key])
            for key, title in _OPTIMA.items()
            if key in benchmarks
        ),
    ]
    rows = [[name, figure(found["mean_loss"]), figure(found["rmse"])] for name, found in lines]
    return [Table(["", f"Mean {first.loss} loss", "RMSE"], rows)]
