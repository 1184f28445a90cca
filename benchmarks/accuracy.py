"""python -m benchmarks.accuracy: the default combining rule against mlpol."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import hannan as hn
from benchmarks.forecast_sets import GROUPS, Set, collection, spikes
from benchmarks.timing import real_data
from hannan.engine.arrays import Floats
from hannan.forecasting.losses import Loss

_FILES = {
    "fr_load_weekly": 1,
    "uk_supply_monthly": 1,
    "fr_load_daily_covid": 1,
    "epf_de_hourly": 24,
    "epf_pjm_hourly": 24,
    "m3_monthly_h1": 1,
}
_TYPOS = 400


def score(x: Floats, y: Floats, block: int, rule: str = "auto", loss: str = "square") -> float:
    """The mean loss; for the square loss, its root."""
    combined = hn.combine(x, y, block=block, rule=rule, loss=loss).combined
    mean = float(np.mean(Loss(loss).value(combined, y)))
    return mean**0.5 if loss == "square" else mean


def ratios(each: Set, loss: str = "square") -> list[float]:
    return [
        score(x, y, each.block, "auto", loss) / score(x, y, each.block, "mlpol", loss)
        for x, y in each.series
    ]


def published(folder: Path) -> Iterator[Set]:
    for name, block in _FILES.items():
        table = pl.read_csv(folder / f"{name}.csv", infer_schema_length=None).drop("time")
        parts = table.partition_by("series", include_key=False) if "series" in table else [table]
        series = [(p.drop("actual").to_numpy() * 1.0, p["actual"].to_numpy() * 1.0) for p in parts]
        yield Set(name, "published", series, block)


def mistakes(each: Set, rng: np.random.Generator) -> list[str]:
    """How a forecast, then an actual, typed 1,000 times too large changes the RMSE elsewhere."""
    (x, y), block = each.series[0], each.block
    clean, moves = hn.combine(x, y, block=block).combined - y, []
    for cell in rng.permutation(x.size)[: x.size if x.size < 1000 else _TYPOS]:
        typed = x.copy()
        typed.flat[cell] *= 1000
        moves.append(score(typed, y, block) / np.mean(clean**2) ** 0.5 - 1)
    harms = []
    for row in [0, 1, 2, *rng.permutation(len(y))[:100]]:
        typed = y.copy()
        typed[row] *= 1000
        errors = hn.combine(x, typed, block=block).combined - y
        harms.append(np.linalg.norm(errors) / np.linalg.norm(clean) - 1)
    return [f"{np.median(np.abs(m)):.3%}, {max(m, key=abs):+.1%}" for m in (moves, harms)]


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: str) -> None:
    print()
    show(*cells)
    print("|---" * len(cells) + "|")


def change(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


def main() -> None:
    rng = np.random.default_rng(0)
    if folder := real_data("forecasts"):
        head("Set", "RMSE", "Square", "Absolute", "Pinball 0.9", "Bad forecast", "Bad actual")
        for each in published(folder):
            losses = ("square", "absolute", "pinball:0.9")
            changes = [change(float(np.mean(ratios(each, loss)))) for loss in losses]
            if len(each.series) > 1:
                show(each.name, "", *changes, "", "")
            else:
                rmse = score(*each.series[0], each.block)
                show(each.name, f"{rmse:.6g}", *changes, *mistakes(each, rng))

    head("Group", "Kind", "Sets", "Mean", "Median", "Worst set", "Worst series")
    for group in GROUPS:
        results = [(each.kind, ratios(each)) for each in collection(group)]
        for kind in [*dict.fromkeys(kind for kind, _ in results), "every kind"]:
            chosen = [values for its, values in results if kind in (its, "every kind")]
            means = np.array([np.mean(values) for values in chosen])
            figures = means.mean(), np.median(means), means.max(), max(map(max, chosen))
            show(group, kind, len(chosen), *map(change, figures))

    sizes = 30, 100, 1000
    head("Experts", *(f"Spikes of {size}σ" for size in sizes))
    for count in 2, 3, 5, 10:
        draws = [[spikes(rng, count, size, 0.005) for _ in range(20)] for size in sizes]
        rows = [ratios(Set("spikes", "", series)) for series in draws]
        show(count, *(f"{np.mean(row):.2f}x (worst {max(row):.2f}x)" for row in rows))


if __name__ == "__main__":
    main()
