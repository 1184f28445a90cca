"""Sums of losses, which add up over series, partitions and runs."""

import numpy as np

from hannan.engine.arrays import Floats
from hannan.engine.native import native
from hannan.engine.struct import Struct
from hannan.forecasting.losses import Loss

COUNT, LOSS, SQUARES, GAIN = range(4)


class Scorer(Struct):
    loss: Loss
    sums: Floats
    """A row for each expert, for their mean and for the combination.

    It holds the rounds scored, the loss, the squared error, and the gain over the combination.
    """
    forecasts: Floats
    actuals: Floats
    combined: Floats

    def __init__(self, experts: int, loss: Loss) -> None:
        self.loss, self.sums = loss, np.zeros((experts + 2, 4))
        self.forecasts = self.actuals = self.combined = np.zeros((0, 0))

    def add_rows(self, rows: int) -> int:
        for row in range(rows):
            self.add_round(self.forecasts[row], self.actuals[0, row], self.combined[0, row])
        return 0

    def add_round(self, forecasts: Floats, actual: float, combined: float) -> None:
        if combined == combined and self.loss.scores(actual):
            own, total, awake = self.loss.value(combined, actual), 0.0, 0
            for k, forecast in enumerate(forecasts):
                if forecast == forecast:
                    self.add(k, forecast, actual, own)
                    total, awake = total + forecast, awake + 1
            self.add(len(forecasts), total / awake, actual, own)
            self.add(len(forecasts) + 1, combined, actual, own)

    def add(self, at: int, forecast: float, actual: float, own: float) -> None:
        sums, loss = self.sums[at], self.loss.value(forecast, actual)
        sums[COUNT] += 1.0
        sums[LOSS] += loss
        sums[SQUARES] += (forecast - actual) ** 2
        sums[GAIN] += own - loss


def score(
    forecasts: Floats, actuals: Floats, combined: Floats, loss: Loss, earlier: Floats | None = None
) -> Floats:
    """The sums of a `Scorer`."""
    scorer = Scorer(forecasts.shape[1], loss)
    scorer.sums[:] = 0.0 if earlier is None else earlier
    scorer.forecasts = np.ascontiguousarray(forecasts)
    scorer.actuals = np.ascontiguousarray(actuals)[None]
    scorer.combined = np.ascontiguousarray(combined)[None]
    native(scorer.add_rows)(len(forecasts))
    return scorer.sums


def averages(sums: Floats) -> dict[str, float | None]:
    """The mean loss and the root mean squared error of one row of sums."""
    if not sums[COUNT]:
        return {"mean_loss": None, "rmse": None}
    return {
        "mean_loss": float(sums[LOSS] / sums[COUNT]),
        "rmse": float(sums[SQUARES] / sums[COUNT]) ** 0.5,
    }
