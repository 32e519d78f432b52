"""The few round values at which a variable is worth cutting."""

from decimal import ROUND_FLOOR, Context
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Variable

QUANTILES = (0, 0.01, 0.03, 0.08, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.92, 0.97, 0.99)
SAMPLE = 20_000


def find_thresholds(variable: Variable, readings: NDArray[np.float32]) -> list[float]:
    """Rising thresholds that part the readings, at most one for each of `QUANTILES`."""
    if variable.negation:
        return [0.5]
    if variable.cuts:
        return list(variable.cuts)
    sample = readings[:: len(readings) // SAMPLE + 1]
    sample = np.sort(sample[np.isfinite(sample)])
    values = np.unique(sample)
    if len(values) > len(QUANTILES) + 1:
        inner = sample[(sample > values[0]) & (sample < values[-1])]
        values = np.unique(
            [values[0], *np.quantile(inner, QUANTILES[1:], method="lower"), values[-1]]
        )
    gaps = pairwise(float(str(value)) for value in values)  # by way of text, 0.3 stays 0.3
    return [_roundest((low + high) / 2, high) for low, high in gaps]


def rank(readings: NDArray[np.float32], thresholds: list[float]) -> NDArray[np.uint8]:
    """How many of the thresholds each reading reaches."""
    ranks = np.zeros(readings.shape, np.uint8)
    for threshold in np.array(thresholds, np.float32):
        ranks += readings >= threshold
    return ranks


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    if low < 0 <= high:
        return 0.0
    rounded = (
        float(Context(digits, ROUND_FLOOR).create_decimal(str(high))) for digits in range(1, 9)
    )
    return next((number for number in rounded if number > low), high)
