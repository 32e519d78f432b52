"""Lost points that trackers write as positions: zeros, and leaps to elsewhere and back."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

ZERO_STEPS = 3  # (0, 0) is no position when it lies this many brisk steps from its neighbours
LEAP_STEPS = 10  # a leap is this many brisk steps long
LEAP_SAMPLES = 5  # and is undone within this many samples
# What trackers write for both x and y when they have no position.
NOWHERE = (0, -1, -99, -999, -1000, -9999, 9999)
SURVEYED = 20_000  # steps that are enough to know a brisk one


def find_false_points(
    xy: NDArray[np.float64], owner: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows of false zeros and of leaps, among finite positions in order of track and time."""
    z = xy.view(np.complex128)[:, 0]
    none = np.empty(0, dtype=np.intp)
    nowhere = np.flatnonzero(z.real == z.imag)
    nowhere = nowhere[np.isin(z.real[nowhere], NOWHERE)]
    at = np.arange(0, len(z) - 1, 1 + len(z) // SURVEYED)
    at = at[(owner[at] == owner[at + 1]) & (z[at] != z[at + 1])]
    at = at[~np.isin(at, nowhere) & ~np.isin(at + 1, nowhere)]
    if not len(at):
        return none, none
    brisk = float(np.percentile(np.abs(z[at + 1] - z[at]), 90, method="higher"))
    if brisk < 3 and np.array_equal(xy[at], np.floor(xy[at])):
        # Cells are exact, so any other stray one is a fault for the placement check to name.
        return _false_zeros(z, owner, nowhere[z[nowhere] == 0], brisk, alone=0), none
    zeros = _false_zeros(z, owner, nowhere, brisk, np.inf)
    if not len(zeros):
        return zeros, _leaps(z, owner, brisk)
    rest = np.delete(np.arange(len(z)), zeros)
    return zeros, rest[_leaps(z[rest], owner[rest], brisk)]


def _false_zeros(
    z: NDArray[np.complex128],
    owner: NDArray[np.intp],
    rows: NDArray[np.intp],
    brisk: float,
    alone: float,
) -> NDArray[np.intp]:
    """The runs of `rows` far from both neighbours; a whole track is `alone` far from any."""
    if not len(rows):
        return rows
    opens = np.append(True, (np.diff(rows) > 1) | (np.diff(owner[rows]) != 0))
    nearest = np.full(opens.sum(), np.nan)
    for end, side in ((rows[opens], -1), (rows[np.roll(opens, -1)], 1)):
        beside = np.clip(end + side, 0, len(z) - 1)
        exists = (beside != end) & (owner[beside] == owner[end])
        nearest = np.fmin(nearest, np.where(exists, np.abs(z[beside] - z[end]), np.nan))
    false = np.where(np.isnan(nearest), alone, nearest) > ZERO_STEPS * brisk
    return np.asarray(rows[false[np.cumsum(opens) - 1]])


def _leaps(z: NDArray[np.complex128], owner: NDArray[np.intp], brisk: float) -> NDArray[np.intp]:
    survey = z[:: 1 + len(z) // SURVEYED]
    width = max(np.ptp(np.percentile(axis, [5, 95])) for axis in (survey.real, survey.imag))
    far = max(LEAP_STEPS * brisk, width / 10)  # a resting subject's brisk step is mere jitter
    step = np.diff(z)
    jumps = np.flatnonzero(np.abs(step) > far)
    jumps = jumps[owner[jumps] == owner[jumps + 1]]
    rows: list[int] = []
    for out, back in pairwise(jumps.tolist()):
        brief = back - out <= LEAP_SAMPLES and owner[out] == owner[back]
        from_the_path = not rows or rows[-1] != out
        if brief and from_the_path and abs(z[back + 1] - z[out]) < abs(step[out]) / 2:
            rows += range(out + 1, back + 1)
    return np.array(rows, dtype=np.intp)
