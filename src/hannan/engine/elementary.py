"""Elementary functions that need no C library, so that they vectorise and never vary by machine."""

import math

from hannan.engine.kernels import kernel
from hannan.engine.lanes import Lanes, exponent, floor, two_to, where_less

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_LOG2_E = 1.4426950408889634
_UNDERFLOW = -700.0


@kernel
def exp(x: Lanes) -> Lanes:
    """The exponential of x <= 0, to two units in the last place; 0 below -700 and for NaN."""
    y = where_less(_UNDERFLOW, x, x, _UNDERFLOW)
    k = floor(y * _LOG2_E + 0.5)
    r = (y - k * _LN2_HIGH) - k * _LN2_LOW
    # The [6/6] Padé form: its two halves run side by side, where Taylor's is one long chain.
    s = r * r
    even = 665280.0 + s * (75600.0 + s * (840.0 + s))
    odd = r * (332640.0 + s * (10080.0 + s * 42.0))
    return where_less(_UNDERFLOW, x, (1.0 + (odd + odd) / (even - odd)) * two_to(k), 0.0)


@kernel
def log(x: Lanes) -> Lanes:
    """The logarithm of positive, normal x, by the series of atanh."""
    k = exponent(x * 1.4142135623730951)
    m = x * two_to(0.0 - k)
    z = (m - 1.0) / (m + 1.0)
    s = z * z
    q = s * s
    even = 2 / 3 + q * (2 / 7 + q * (2 / 11 + q * (2 / 15 + q * (2 / 19))))
    odd = 2 / 5 + q * (2 / 9 + q * (2 / 13 + q * (2 / 17 + q * (2 / 21))))
    return k * _LN2_HIGH + ((z + z) + (z * s * (even + s * odd) + k * _LN2_LOW))


@kernel
def hypot(a: float, b: float) -> float:
    """The root of a² + b², without the squares that would overflow or vanish."""
    large, small = max(abs(a), abs(b)), min(abs(a), abs(b))
    return large * math.sqrt(1.0 + (small / large) ** 2) if small > 0.0 else large
