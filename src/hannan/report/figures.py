"""Charts to Plotly's JSON. Building that by hand is many times faster than through its classes."""

import re
from functools import singledispatch
from typing import Any

import numpy as np

from hannan.report import style
from hannan.report.blocks import Bars, Chart, Diagram, Line, Lines, Namer, Scatter, Shares
from hannan.report.style import Spec, numbers, text
from hannan.report.thinning import STRETCHES, extremes

_FEW_POINTS, _MOST_POINTS, _MOST_LINKS, _FEW_NODES = 30, 5_000, 20_000, 150
_REFERENCE_DASHES = ("16px,4px", "2px,7px", "16px,3px,2px,3px,2px,3px", "6px,12px")
_BEFORE_CLOCK = re.compile(r" |(?<=\d)T(?=\d)")
_SHADES = [[0, "#ffffff"], [1e-6, "#dcebf5"], [0.5, "#4f9bc9"], [1, "#00395c"]]


def plot(chart: Chart) -> Any:
    """A Plotly figure."""
    from plotly.graph_objects import Figure

    return Figure(spec(chart), skip_invalid=True).update_layout(
        title={"text": text(chart.title), "y": 0.97}, margin={"t": 80}, template="none"
    )


@singledispatch
def spec(chart: object) -> Spec:
    raise TypeError(f"{chart!r} is no chart.")


@spec.register
def _lines(chart: Lines) -> Spec:
    traces: list[Spec] = []
    plain = references = 0
    stretches = min(STRETCHES, 6 * STRETCHES // max(len(chart.lines), 1) + 1)
    for line in chart.lines:
        if line.reference:
            dash = _REFERENCE_DASHES[references % len(_REFERENCE_DASHES)]
            pen = {"color": style.GREY, "dash": dash, "width": 1.5}
            references += 1
        elif line.faint:
            pen = {"color": "#a0aebd", "width": 1}
        else:
            pen, plain = style.pen(plain), plain + 1
        traces += _traces(line, pen, style.marker(plain - 1), chart.x_names, stretches)
    x = style.axis(chart.x_title, chart.log_x)
    if places := [each for trace in traces for each in trace["x"] if each is not None]:
        first, last = min(places), max(places)
        x |= _ticks(first, last, chart.x_names) | {"zeroline": False}
        if not chart.log_x and first < last:
            # A spike in the first or last round would be lost in the frame.
            x["range"] = [first - 0.015 * (last - first), last + 0.015 * (last - first)]
    return {"data": traces, "layout": style.layout(x, style.axis(chart.y_title, chart.log_y))}


def _traces(line: Line, pen: Spec, marker: Spec, namer: Namer | None, most: int) -> list[Spec]:
    series = [np.asarray(each, float) for each in (line.y, *(line.band or ()))]
    kept = np.unique(np.concatenate([extremes(each, most) for each in series]))
    x, (y, *band) = np.asarray(line.x)[kept], (numbers(each[kept]) for each in series)
    shared = {"type": "scatter", "x": numbers(x), "legendgroup": text(line.name)}
    shared["visible"] = "legendonly" if line.hidden else True
    edge = shared | {"mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    edge |= {"showlegend": False, "fillcolor": f"{pen['color']}30"}
    dotted = len(kept) <= (1 if line.reference else _FEW_POINTS)
    trace = shared | {
        "y": y,
        "name": text(line.name, 40),
        "mode": "lines+markers" if dotted else "lines",
        "line": pen | ({"width": 1.2} if len(kept) > 250 else {}),
        "marker": marker | {"color": pen["color"]},
        "hovertemplate": f"{'%{text}' if namer else '%{x:,}'}<br>%{{y:,.6~g}}",
        "hoverlabel": {"namelength": -1},
    }
    if namer:
        trace["text"] = [text(each, 32) for each in namer(x)]
    fills = zip(band, ("none", "tonexty"), strict=False)
    return [*(edge | {"y": values, "fill": fill} for values, fill in fills), trace]


def _ticks(first: float, last: float, namer: Namer | None) -> Spec:
    """Three, as dates are long and phones are narrow."""
    if namer is None:
        return {}
    places = np.unique((first + (last - first) * np.array([0.14, 0.5, 0.86])).round())
    names = [_BEFORE_CLOCK.sub("<br>", text(each, 26), 1) for each in namer(places)]
    return {"tickvals": places.tolist(), "ticktext": names, "ticks": "outside", "tickangle": 0}


@spec.register
def _bars(chart: Bars) -> Spec:
    marks = [i in chart.marked for i in range(len(chart.names))]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": numbers(chart.values),
        "y": list(range(len(marks))),
        "text": [f"{v:,.0f}" if 1e4 <= abs(v) < 1e12 else f"{v:,.5g}" for v in chart.values],
        "textposition": "auto",
        "textangle": 0,
        "cliponaxis": False,
        "hovertext": list(map(text, chart.names)),
        "hovertemplate": "%{hovertext}<br>%{x:,.6~g}<extra></extra>",
        "marker": {"color": [style.COLOURS[0] if each else "#b9c6d3" for each in marks]},
    }
    rows = style.named_rows(list(chart.names))
    rows["ticktext"] = [
        f"<b>{name}</b>" if marked else name
        for name, marked in zip(rows["ticktext"], marks, strict=True)
    ]
    x, low, high = style.axis(chart.value_title), min([0, *chart.values]), max([0, *chart.values])
    if low < 0:
        # Room for a short bar's number, which would run into the names.
        x["range"] = numbers([min(1.05 * low, low - 0.4 * high), max(1.05 * high, -0.2 * low)])
    return {"data": [trace], "layout": style.layout(x, rows, 64 + 26 * len(marks), legend=False)}


@spec.register
def _scatter(chart: Scatter) -> Spec:
    traces = []
    for i, group in enumerate(chart.groups):
        x, y = np.asarray(group.x, float), np.asarray(group.y, float)
        if len(x) > _MOST_POINTS:
            # The outline, and an even sample of what lies within.
            order = np.argsort(x)
            sample = np.arange(0, len(x), 2 * len(x) // _MOST_POINTS + 1)
            kept = np.union1d(order[extremes(y[order])], sample)
            x, y = x[kept], y[kept]
        trace = {"type": "scatter", "mode": "markers", "name": text(group.name, 40)}
        marker = style.marker(i) | ({"size": 4} if len(x) > 300 else {})
        traces.append(trace | {"x": numbers(x), "y": numbers(y), "marker": marker})
    return {"data": traces, "layout": style.layout(style.axis(), style.axis(), height=400)}


@spec.register
def _shares(chart: Shares) -> Spec:
    names, edges = list(chart.names), chart.edges
    starts = np.ceil(edges[:-1])
    spans = chart.x_names(starts) if chart.x_names else [f"{each:,.0f}" for each in starts]
    trace = {
        "type": "heatmap",
        "x": numbers(edges),
        "y": list(range(len(names))),
        "z": numbers(np.sign(chart.shares) * np.abs(chart.shares).clip(1e-4).round(4)),
        "text": [[f"{text(name, 80)}<br>from {text(at, 32)}" for at in spans] for name in names],
        "hovertemplate": "%{text}<br>%{z:.1%}<extra></extra>",
        "ygap": 3,
        "colorscale": _SHADES,
        "zmin": 0,
        "zmax": float(np.nanmax(chart.shares, initial=1e-4)),
        "colorbar": {"orientation": "h", "thickness": 8, "y": 1.0, "tickformat": ".0%"}
        | {"outlinewidth": 0, "nticks": 4, "len": 0.6, "x": 1, "xanchor": "right"},
    }
    if (chart.shares < 0).any():
        reach = float(np.nanmax(np.abs(chart.shares)))
        shades = [[0, style.COLOURS[1]], [0.5, "#ffffff"], _SHADES[-1]]
        trace |= {"colorscale": shades, "zmin": -reach, "zmax": reach}
    x = style.axis(chart.x_title) | {"showgrid": False, "zeroline": False}
    x |= _ticks(edges[0], edges[-1], chart.x_names)
    height = 120 + 26 * len(names)
    return {"data": [trace], "layout": style.layout(x, style.named_rows(names), height, False)}


@spec.register
def _diagram(chart: Diagram) -> Spec:
    drawing = chart.drawing
    points, links = drawing.points, drawing.links
    if len(links) > _MOST_LINKS:
        centre = points[list(drawing.labelled)].mean(axis=0)
        links = links[np.argsort(np.hypot(*(points[links[:, 0]] - centre).T))[:_MOST_LINKS]]
    # Five digits of the picture's own extent are finer than any screen.
    points = points - np.nanmin(points, axis=0)
    points = (points / (np.nanmax(points) or 1)).round(5)

    def trace(places: Any, mode: str, **more: Any) -> Spec:
        x, y = numbers(places.T)
        return {"type": "scatter", "x": x, "y": y, "mode": mode, "showlegend": False} | more

    def nodes(which: Any, mode: str, **more: Any) -> Spec:
        names = [text(drawing.names[each]) for each in which]
        return trace(points[list(which)], mode, hovertext=names, hoverinfo="text") | more

    gaps = np.full((len(links), 1, 2), np.nan)
    strokes = np.concatenate([points[links], gaps], axis=1).reshape(-1, 2)
    traces = [trace(strokes, "lines", line={"color": "#b4bcc7", "width": 1}, hoverinfo="skip")]
    if len(points) <= _FEW_NODES:
        traces.append(nodes(range(len(points)), "markers", marker={"color": style.GREY, "size": 4}))
    for i, (name, trail) in enumerate(drawing.trails.items()):
        # The first is broad and pale, so that it shows beneath a trail that goes the same way.
        pen = style.pen(i, 2.5) if i else {"color": style.COLOURS[5], "width": 8}
        traces.append(nodes(trail, "lines", line=pen, name=text(name, 40), showlegend=True))
    labels = [
        {"x": x, "y": y, "text": text(drawing.names[node], 12), "showarrow": False}
        | {"hovertext": text(drawing.names[node]), "bgcolor": "white", "bordercolor": style.GREY}
        for node in drawing.labelled
        for x, y in [points[node].tolist()]
    ]
    x: Spec = {"visible": False}
    y: Spec = {"visible": False}
    if drawing.trails and len(points) > _FEW_NODES:
        # A large network is cropped to its trails.
        near = points[np.concatenate(list(drawing.trails.values()))]
        margin = 0.2 * np.ptp(near, axis=0).max() + 0.02
        x["range"], y["range"] = numbers(np.c_[near.min(0) - margin, near.max(0) + margin])
    if drawing.aspect:
        y |= {"scaleanchor": "x", "scaleratio": drawing.aspect}
    layout = style.layout(x, y, 440 if drawing.aspect else 280, bool(drawing.trails))
    return {"data": traces, "layout": layout | {"annotations": labels}}
