"""Plotly's script, which a page carries whole."""

import re
from functools import cache
from importlib import resources

_EVERY_KIND = re.compile(rb"\.register\(\[((?:[\w$]+\(\),){20,}[\w$]+\(\))\]\)")
_UNTIL_OURS = b""".register([%s].reduce((kinds, make) => ["bar", "heatmap"].every(
name => kinds.some(kind => kind.name === name)) ? kinds : [...kinds, make()], []))"""


@cache
def plotly_script() -> bytes:
    """It sets up some fifty kinds of chart, for most of a second. This stops once it has ours."""
    script = resources.files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    return _EVERY_KIND.sub(lambda found: _UNTIL_OURS % found[1].replace(b"()", b""), script, 1)
