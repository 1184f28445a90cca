"""The look that all charts share, and how their text and numbers are made safe."""

import html
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Spec = dict[str, Any]
"""Part of a figure, as Plotly's JSON has it."""

# Okabe and Ito's colours, which colour-blind readers tell apart. Each has a dash and a symbol too.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross")
INK, GREY, FAINT = "#1c2430", "#66707d", "#e6e9ed"


def text(value: object, most: int = 200) -> str:
    """Plotly reads tags in its labels, and dollars as TeX, but it decodes entities."""
    whole = str(value)
    if len(whole) > most:
        whole = f"{whole[: most // 2]}…{whole[1 + most // 2 - most :]}"
    return html.escape(whole, quote=False).replace("$", "&#36;")


def numbers(values: ArrayLike) -> Any:
    """Nested lists, with None for what JSON cannot hold."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array.astype(object), np.array(None)).tolist()


def pen(index: int, width: float = 2.0) -> Spec:
    colour, dash = COLOURS[index % len(COLOURS)], DASHES[index % len(DASHES)]
    return {"color": colour, "dash": dash, "width": width}


def marker(index: int) -> Spec:
    colour, symbol = COLOURS[index % len(COLOURS)], SYMBOLS[index % len(SYMBOLS)]
    return {"color": colour, "symbol": symbol, "size": 7}


def axis(title: str = "", log: bool = False) -> Spec:
    return {
        "title": {"text": text(title), "standoff": 8},
        "type": "log" if log else "linear",
        "automargin": True,
        "gridcolor": FAINT,
        "zerolinecolor": "#aab2bd",
        "exponentformat": "power" if log else "SI",
        # Only 1, 2 and 5 in each decade, as all nine labels would collide.
        **({"minorloglabels": "complete", "dtick": "D2"} if log else {}),
    }


def named_rows(names: list[str]) -> Spec:
    """Rows go by number, as two names may look alike once they are cut short."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [text(each, 22) for each in names],
        "range": [len(names) - 0.5, -0.5],
        "ticklabelstandoff": 6,
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
    }


def layout(x: Spec, y: Spec, height: int = 340, legend: bool = True) -> Spec:
    return {
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "closest",
    }
