"""Charts to Plotly's JSON. Building that by hand is many times faster than through its classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np

from hannan.engine.arrays import Floats
from hannan.report import style
from hannan.report.blocks import Bars, Chart, Diagram, Line, Lines, Scatter, Shares
from hannan.report.style import Spec, text
from hannan.report.text import counted, distinct, percent, rounded, rounder
from hannan.report.thinning import DETAILS, Detail, extremes, kept_points
from hannan.report.timeline import Timeline

_FEW_POINTS, _MOST_POINTS, _MOST_LINKS, _FEW_NODES = 30, 5_000, 20_000, 150
_SHORT_NAME, _LONG_NAME, _AXIS_ROOM = 18, 40, 46
_REFERENCE_DASHES = ("12px,4px", "2px,5px", "12px,3px,2px,3px,2px,3px", "6px,9px")
_VALUE, _FEW_STEPS = "%{y:,.5~r}", range(1, 11)


class Key(NamedTuple):
    """An entry of a legend, which switches the traces of its group."""

    name: str
    pen: Spec
    on: bool = True


@dataclass
class Figure:
    data: list[Spec]
    layout: Spec
    keys: list[Key] = field(default_factory=list)
    """A trace's `legendgroup` is the place of its key."""
    notes: list[str] = field(default_factory=list)
    extras: Spec = field(default_factory=dict)
    """What only the page's script understands."""


def plot(chart: Chart) -> Any:
    """A Plotly figure."""
    from plotly import graph_objects

    found = figure_of(chart, DETAILS[0])
    plain = _with_lists({"data": found.data, "layout": found.layout})
    return graph_objects.Figure(plain, skip_invalid=True).update_layout(
        title={"text": text(chart.title), "y": 0.97}, margin={"t": 80}, template="none"
    )


def _with_lists(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _with_lists(each) for key, each in part.items()}
    if isinstance(part, list):
        return list(map(_with_lists, part))
    return part.tolist() if isinstance(part, np.ndarray) else part


@singledispatch
def figure_of(chart: object, detail: Detail) -> Figure:
    raise TypeError(f"{chart!r} is no chart.")


@figure_of.register
def _lines(chart: Lines, detail: Detail) -> Figure:
    x, y = style.axis(chart.x_title, chart.log_x), style.axis(chart.y_title, chart.log_y)
    figure, thinned = Figure([], style.layout(x, y), notes=[chart.note]), []
    places = chart.timeline.places if chart.timeline else np.asarray

    def thin(name: str, most: int, x: Any, *series: Any) -> list[Any]:
        x, *values = (np.asarray(each, float) for each in (x, *series))
        kept = kept_points(x, values, most)
        if len(kept) < len(x):
            thinned.append((name, len(kept), len(x), kept[0] > 0))
        return [places(x[kept]), *(each[kept] for each in values)]

    for number, band in reversed(list(enumerate(chart.bands))):
        group = str(len(chart.lines) + number)
        at, *edges = thin(band.name, detail.shown, band.x, band.low, band.high)
        figure.data += _band(at, edges, f"{style.COLOURS[0]}30", {"legendgroup": group}, band.name)
    for line, (pen, marker) in zip(chart.lines, _pens(chart.lines), strict=True):
        most = detail.hidden if line.hidden else detail.shown
        at, values, *edges = thin(line.name, most, line.x, line.y, *(line.band or ()))
        group_of = {"legendgroup": str(len(figure.keys))}
        shared: Spec = group_of | {"visible": "legendonly" if line.hidden else True}
        figure.keys.append(Key(line.name, pen, not line.hidden))
        figure.data += _band(at, edges, f"{pen['color']}30", shared) if edges else []
        figure.data += _line(line, at, values, pen, marker, shared)
    for number, band in enumerate(chart.bands):
        shade = {
            "color": style.COLOURS[0],
            "width": 12,
            "opacity": 0.2 * (len(chart.bands) - number),
        }
        figure.keys.append(Key(band.name, shade))
    figure.notes += _thinning_notes(thinned)
    if chart.calm:
        _calm(figure)
    if chart.timeline:
        _on_timeline(figure, chart.timeline, chart.linked)
    elif not chart.log_x and all(np.isin(each.x, _FEW_STEPS).all() for each in chart.lines):
        figure.layout["xaxis"]["dtick"] = 1  # there is no step 1.5
    return figure


def _pens(lines: Sequence[Line]) -> list[tuple[Spec, Spec]]:
    pens, plain, references = [], 0, 0
    for line in lines:
        marker = style.marker(0)
        if line.reference:
            dash = _REFERENCE_DASHES[references % len(_REFERENCE_DASHES)]
            pen, references = {"color": style.GREY, "dash": dash, "width": 1.5}, references + 1
        elif line.faint:
            pen = {"color": style.PALE, "width": 1}
        elif line.truth:
            pen, marker = {"color": style.INK, "width": 1}, {"symbol": "circle-open", "size": 5}
        else:
            pen, marker, plain = style.pen(plain), style.marker(plain), plain + 1
        pens.append((pen, marker | {"color": pen["color"]}))
    return pens


def _line(line: Line, x: Any, y: Floats, pen: Spec, marker: Spec, shared: Spec) -> list[Spec]:
    dotted = len(y) <= (1 if line.reference else _FEW_POINTS) and not line.windows
    trace = shared | {"type": "scatter", "x": x, "y": y, "line": pen, "name": text(line.name, 60)}
    trace |= {"mode": "lines+markers" if dotted else "lines", "marker": marker}
    trace |= {"hovertemplate": _VALUE, "hoverlabel": {"namelength": -1}}
    known = np.pad(np.isfinite(y), 1)
    # A line alone would not show a point between two gaps.
    dots = known[1:-1] & ~known[:-2] & (line.windows | ~known[2:])
    if dotted or not dots.any():
        return [trace]
    more = {"mode": "markers", "showlegend": False, "hoverinfo": "skip", "hovertemplate": None}
    return [trace, trace | more | {"x": x[dots], "y": y[dots]}]


def _band(x: Any, edges: list[Any], colour: str, shared: Spec, name: str = "") -> list[Spec]:
    low, high = edges
    edge = shared | {"type": "scatter", "x": x, "mode": "lines", "line": {"width": 0}}
    edge |= {"showlegend": False, "fillcolor": colour, "hoverinfo": "skip"}
    known = np.flatnonzero(np.isfinite(low) & np.isfinite(high))
    pieces = np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)
    if len(pieces) == 1:
        ends = [
            {"y": values, "name": f"{text(name)}, {end}"}
            | ({"hoverinfo": None, "hovertemplate": _VALUE} if name else {})
            for end, values in (("from", low), ("to", high))
        ]
        return [edge | ends[0], edge | ends[1] | {"fill": "tonexty"}]
    # A fill between two lines would bridge the gaps, so each piece is an outline of its own.
    outline = np.concatenate([np.r_[each, each[::-1] + len(x), -1] for each in pieces])
    around = {"x": np.r_[x, x, x[-1:]][outline], "y": np.r_[low, high, np.nan][outline]}
    return [edge | around | {"fill": "toself", "line": {"width": 1, "color": colour}}]


def _thinning_notes(thinned: list[tuple[str, int, int, bool]]) -> list[str]:
    if not thinned:
        return []
    name, kept, count, cut = thinned[0]
    who = name + f" and {counted(len(thinned) - 1, 'more line')}" * (len(thinned) > 1)
    how = "the latest" if cut else "the lowest and highest of each stretch"
    return [f"Thinned: {who}, to {kept:,} of {count:,} points ({how}). Zooming shows no more."]


def _calm(figure: Figure) -> None:
    """Fit the y axis to all but a few far values, and point to those."""
    shown = [each for each in figure.data if each.get("visible", True) is True]
    values = np.concatenate([each["y"] for each in shown])
    if len(values := values[np.isfinite(values)]) < 20:
        return
    low, high = np.percentile(values / 4, [2.5, 97.5]) * 4
    near = values[(values >= low - (high - low)) & (values <= high + (high - low))]
    bottom, top = near.min(), near.max()
    if low == high or np.ptp(values) < 2 * (top - bottom):
        return
    margin, far, count = 0.06 * (top - bottom), [], len(figure.data)
    figure.layout["yaxis"]["range"] = [bottom - margin, top + margin]
    for trace in (each for each in shown if each["line"]["width"] and "fill" not in each):
        y = trace["y"]
        for off, edge, symbol in (
            (y > top + margin, top, "up"),
            (y < bottom - margin, bottom, "down"),
        ):
            if off.any():
                far += y[off].tolist()
                sign = {"symbol": f"triangle-{symbol}", "size": 9, "color": style.INK}
                spots = {"x": trace["x"][off], "y": np.full(off.sum(), edge), "marker": sign}
                spots |= {"mode": "markers", "showlegend": False, "hoverinfo": "skip"}
                figure.data.append({"type": "scatter", "legendgroup": trace["legendgroup"]} | spots)
    figure.extras["pointers"] = len(figure.data) - count
    if far:
        furthest = rounded(max(far, key=lambda each: abs(each - bottom)))
        figure.notes.append(f"Triangles point to values off the chart, as far as {furthest}.")


def _on_timeline(figure: Figure, timeline: Timeline, linked: bool = True) -> None:
    layout, places = figure.layout, np.concatenate([each["x"] for each in figure.data])
    x = layout["xaxis"] | {"title": {"text": text(timeline.title), "standoff": 8}}
    layout["xaxis"] = x | {"zeroline": False, "ticks": "outside", "tickcolor": style.PALE}
    layout["margin"]["l"] = _AXIS_ROOM  # one for all, so that their rounds line up
    first, last = places.min(), places.max()
    figure.extras |= {
        "span": [float(each.astype(float)) for each in (first, last)],
        "linked": linked,
    }
    if timeline.dated:
        layout["xaxis"]["type"] = "date"
    elif timeline.labels is not None:
        ticks = np.unique((first + (last - first) * np.array([0.14, 0.5, 0.86])).round())
        names = [text(each, 24) for each in timeline.names(ticks)]
        layout["xaxis"] |= {"tickvals": ticks.tolist(), "ticktext": names}
    for mark in timeline.latest_marks():
        if first <= (place := timeline.places([mark.round])[0]) <= last:
            at = str(place) if timeline.dated else float(place)
            sign = {"x": at, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
            sign |= {"text": f"<b>{mark.sign}</b>", "hovertext": text(mark.text)}
            layout.setdefault("shapes", []).append(style.upright(at))
            layout.setdefault("annotations", []).append(sign)


def _rows(chart: Bars | Shares, marked: Sequence[int], above: bool) -> tuple[Spec, list[Spec]]:
    """The axis of named rows and, if the names stand above their rows, those."""
    names, tags = chart.names, chart.tags
    room = _LONG_NAME - max(map(len, tags.values()), default=0)
    others = [each for each in chart.peers if each not in names]
    labels = [text(each) for each in distinct([*names, *others], room)[: len(names)]]
    labels = [f"<b>{each}</b>" if i in marked else each for i, each in enumerate(labels)]
    labels = [each + (f" · {text(tags[i])}" if i in tags else "") for i, each in enumerate(labels)]
    axis = {"range": [len(names) - 0.5, -0.5 - 0.3 * above], "fixedrange": True, "zeroline": False}
    axis |= {"showgrid": False, "showticklabels": not above, "ticks": "", "automargin": True}
    axis |= {"tickvals": list(range(len(names))), "ticktext": labels, "ticklabelstandoff": 6}
    place = {"x": 0, "xref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 6}
    place |= {"showarrow": False, "font": {"size": 11}}
    return axis, [place | {"y": i, "text": each} for i, each in enumerate(labels) if above]


@figure_of.register
def _bars(chart: Bars, detail: Detail) -> Figure:
    values, count, tags = np.array(chart.values, float), len(chart.names), chart.tags
    texts = list(map(rounder(chart.values), chart.values))
    colours = [style.COLOURS[0] if i in chart.marked else style.PALE for i in range(count)]
    trace: Spec = {"x": values, "y": list(range(count)), "showlegend": False, "text": texts}
    trace |= {"hovertext": list(map(text, chart.names)), "cliponaxis": False}
    trace["hovertemplate"] = "%{hovertext}<br>%{text}<extra></extra>"
    x = style.axis(chart.value_title) | {"fixedrange": True}
    if chart.intervals:
        low, high = np.array(chart.intervals, float).T
        whiskers = {"array": high - values, "arrayminus": values - low, "symmetric": False}
        symbols = ["diamond" if i in chart.marked else "circle" for i in range(count)]
        colours = [style.GREY if each == style.PALE else each for each in colours]
        trace |= {"mode": "markers", "marker": {"color": colours, "symbol": symbols, "size": 10}}
        trace |= {"type": "scatter", "error_x": whiskers | {"color": style.GREY, "width": 4}}
    else:
        trace |= {"type": "bar", "orientation": "h", "marker": {"color": colours}}
        trace |= {"textposition": "outside", "constraintext": "none"}
        least, most = np.nanmin([0, *values]), np.nanmax([0, *values])
        room = (most - least or 1) * (0.08 + 0.035 * max(map(len, texts), default=0))
        x["range"] = [least - room * (least < 0), most + room]
    lengths = (len(name) + len(tags.get(i, "")) for i, name in enumerate(chart.names))
    above = bool(chart.intervals) or max(lengths, default=0) > _SHORT_NAME
    y, names = _rows(chart, chart.marked, above)
    layout = style.layout(x, y, 70 + (36 if above else 24) * count)
    layout |= {"annotations": names, "bargap": 0.62 if above else 0.25}
    layout["margin"]["t"] = 4
    if chart.reference is not None:
        layout["shapes"] = [style.upright(chart.reference, "dash", style.GREY)]
    return Figure([trace], layout, notes=[chart.note])


@figure_of.register
def _scatter(chart: Scatter, detail: Detail) -> Figure:
    figure = Figure([], style.layout(style.axis(), style.axis(), height=400))
    for i, group in enumerate(chart.groups):
        x, y = np.asarray(group.x, float), np.asarray(group.y, float)
        if len(x) > _MOST_POINTS:
            order = np.argsort(x)
            sample = np.arange(0, len(x), 2 * len(x) // _MOST_POINTS + 1)
            kept = np.union1d(order[extremes(y[order])], sample)
            figure.notes.append(
                f"Of {len(x):,} points of {group.name}, {len(kept):,} are drawn: the outline, and "
                "an even sample."
            )
            x, y = x[kept], y[kept]
        trace = {"type": "scatter", "mode": "markers", "name": text(group.name, 40)}
        marker = style.marker(i) | ({"size": 4} if len(x) > 300 else {})
        figure.data.append(trace | {"x": x, "y": y, "marker": marker, "legendgroup": str(i)})
        figure.keys.append(Key(group.name, marker | {"glyph": "●■◆▲✖✚"[i % 6]}))
    return figure


@figure_of.register
def _shares(chart: Shares, detail: Detail) -> Figure:
    timeline, reach = chart.timeline, float(np.nanmax(np.abs(chart.shares), initial=1e-4))
    shades = [[0, style.FAINT], [1e-6, style.TINT], [0.6, style.COLOURS[0]], [1, style.DEEP]]
    trace = {"type": "heatmap", "x": timeline.places(chart.edges - 0.5), "z": chart.shares}
    trace |= {"y": list(range(len(chart.names))), "ygap": 20, "showscale": False}
    trace |= {"colorscale": shades, "zmin": 0, "zmax": reach, "hoverongaps": False}
    notes = [f"The stronger the colour, the greater the share, up to {percent(reach)}."]
    if (chart.shares < 0).any():
        shades = [[0, style.COLOURS[1]], [0.5, style.FAINT], shades[-1]]
        trace |= {"colorscale": shades, "zmin": -reach}
        notes.append("Orange is below zero.")
    if (length := round(np.diff(chart.edges).mean())) > 1:
        notes.append(f"At full zoom a cell is the mean of about {counted(length, timeline.noun)}.")
    y, names = _rows(chart, (), above=True)
    if max(map(len, chart.names)) > _LONG_NAME - 16:
        names = [each | {"xshift": -_AXIS_ROOM} for each in names]
    layout = style.layout(style.axis() | {"showgrid": False}, y, 79 + 36 * len(chart.names))
    layout["margin"]["b"] = 50
    figure = Figure([trace], layout | {"annotations": names}, notes=[chart.note, *notes])
    figure.extras["strips"] = list(map(text, chart.names))
    _on_timeline(figure, timeline)
    return figure


@figure_of.register
def _diagram(chart: Diagram, detail: Detail) -> Figure:
    links, frame, notes = chart.links, list(chart.frame), [chart.note]
    if len(links) > _MOST_LINKS:
        away = np.hypot(*(chart.points[links[:, 0]] - chart.points[frame].mean(axis=0)).T)
        notes.append(f"Only the nearest {_MOST_LINKS:,} of {len(links):,} links are drawn.")
        links = links[np.argsort(away)[:_MOST_LINKS]]

    def trace(places: Floats, mode: str, **more: Any) -> Spec:
        x, y = places.T
        return {"type": "scatter", "x": x, "y": y, "mode": mode, "hoverinfo": "skip"} | more

    def nodes(which: Sequence[int], mode: str, **more: Any) -> Spec:
        names = [text(chart.names[each]) for each in which]
        return trace(chart.points[list(which)], mode, hovertext=names, hoverinfo="text") | more

    def strokes(pieces: Floats, **more: Any) -> Spec:
        gaps = np.full((len(pieces), 1, 2), np.nan)
        return trace(np.hstack([pieces, gaps]).reshape(-1, 2), "lines", **more)

    traces, keys = [strokes(chart.points[links], line={"color": style.PALE, "width": 1})], []
    if len(chart.points) <= _FEW_NODES:
        dots = {"color": style.PALE, "size": 4}
        traces.append(nodes(range(len(chart.points)), "markers", marker=dots))
    for i, (name, trail) in enumerate(chart.trails.items()):
        pen = style.pen(i, 2 if i else 7)
        stops = {"color": style.PAPER, "size": 7, "line": {"color": pen["color"], "width": 2}}
        mode = "lines" if i else "lines+markers"
        traces.append(nodes(trail, mode, line=pen, marker=stops, legendgroup=str(i)))
        keys.append(Key(name, pen))
    if len(closed := np.array(chart.closed)):
        pen, group = {"color": style.INK, "width": 2, "dash": "2px,3px"}, str(len(keys))
        cross = {"symbol": "x", "size": 12, "color": style.INK}
        traces.append(strokes(closed, line=pen, legendgroup=group))
        traces.append(trace(closed[:, 1], "markers", marker=cross, legendgroup=group))
        keys.append(Key("closed", pen | {"glyph": "✖"}))
    short = distinct([each.name for each in chart.labels], 22 if frame else 12)
    labels = [
        {"x": float(label.place[0]), "y": float(label.place[1]), "showarrow": False}
        | {"text": text(name) if label.boxed else f"<i>{text(name)}</i>", "font": {"size": 11}}
        | {"hovertext": text(label.name), "bgcolor": f"{style.PAPER}d0", "borderpad": 1}
        | ({"bordercolor": style.GREY} if label.boxed else {})
        for label, name in zip(chart.labels, short, strict=True)
    ]
    x: Spec = {"visible": False}
    y: Spec = {"visible": False}
    if frame:
        near = chart.points[frame]
        margin = 0.12 * (np.ptp(near, axis=0).max() or np.nanmax(np.abs(chart.points)) or 1)
        x["range"], y["range"] = np.c_[near.min(0) - margin, near.max(0) + margin].tolist()
        y["scaleanchor"] = "x"
    layout = style.layout(x, y, 480 if frame else 280) | {"annotations": labels}
    return Figure(traces, layout, keys, notes, {"labels": list(map(len, short))} if frame else {})
