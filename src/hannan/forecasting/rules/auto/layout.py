"""Where each number stands in the mixer's `vectors`, its `scalars` and a round's `memo`."""

from hannan.engine.arrays import WIDTH
from hannan.forecasting.rules.formulas import Bernstein, Polynomial

# Rows of `vectors`: the anchor's regrets, the pooled learners, then a group for each slot.
ANCHOR_ROW, POOLED_ROW = 0, 1
QUICK_ROW = Polynomial.rows
PAIR_ROWS = Polynomial.rows + Bernstein.rows
FIRST_SLOT_ROW = POOLED_ROW + PAIR_ROWS
# A slot's group holds its pair of learners, then each expert's last and usual error there.
LAST_ERRORS_ROW, USUAL_ERRORS_ROW, SLOT_ROWS = range(PAIR_ROWS, PAIR_ROWS + 3)

# `scalars` starts with blocks of lanes: the rows of the filter's matrix, then its coefficients.
CUES = WIDTH
COEFFICIENTS_BLOCK = CUES
_FILTER = (CUES + 1) * WIDTH
BELIEVED, LAST_ACTUAL, MISS, REACH, PATIENCE, SHAKEN = range(_FILTER, _FILTER + 6)
VARIANCE, LAST_ERROR, USUAL_ERROR = range(SHAKEN + 1, SHAKEN + 4)
OUTCOMES, EXCESS, SQUARES, ALLOWANCE, SCALARS = range(USUAL_ERROR + 1, USUAL_ERROR + 6)

# `memo` starts with the cues.
SCALE, BLEND, CENTRE, RADIUS, ADRIFT, MAIN, ANCHOR, ISSUED = range(CUES, CUES + 8)
