"""The signs that positions do not belong in a layout. Each gives its evidence in words, or None.

Positions (n, 2) come as tracks end to end, with a gap after each.
"""

import numpy as np
from numpy.typing import NDArray

from onlooker.layouts.layout import Layout
from onlooker.tracks.track import Positions, join_positions

SLACK = 0.015  # how far off the floor a measured position may be, as a share of the floor's breadth
NEAR_SHARE = 0.03  # of the positions may be further off than that,
FAR_SHARE = 0.01  # and this share over twice as far, or in a wall if they are cells
WIDTHS_A_CROSSING = 10  # a path may go through a wall once in this many widths of the floor
SURVEYED = 20_000  # positions that are enough to judge by


def strays(xy: Positions, layout: Layout, in_cells: bool) -> NDArray[np.int8]:
    """For each position: 0 on the floor, near it or lost; 1 off the floor; 2 far off."""
    off = ~layout.is_floor(xy) & ~np.isnan(xy[:, 0])
    level = 2 * off.astype(np.int8)
    if not in_cells and off.any():
        near, not_far = (_is_near_floor(xy[off], layout, n * _slack(layout)) for n in (1, 2))
        level[off] = np.where(near, 0, np.where(not_far, 1, 2))
    return level


def too_many_strays(xy: Positions, level: NDArray[np.int8]) -> str | None:
    """More positions off the floor than a tracker's errors explain."""
    seen = np.count_nonzero(~np.isnan(xy[:, 0]))
    odd = min(1, seen / 10)
    off, far = np.count_nonzero(level), np.count_nonzero(level == 2)
    if off <= NEAR_SHARE * seen + odd and far <= FAR_SHARE * seen + odd:
        return None
    x, y = xy[level.argmax()]
    return f"{off / seen:.0%} of the positions, such as ({x:g}, {y:g}), are in walls or outside"


def through_walls(xy: Positions, layout: Layout) -> str | None:
    """A path that keeps passing through walls, which may be too thin to hold many positions."""
    if len(xy) > SURVEYED:  # twenty stretches
        stretches = [part[: SURVEYED // 20] for part in np.array_split(xy, 20)]
        xy = join_positions(stretches)
    points = layout.to_raster(xy[layout.is_floor(xy) | np.isnan(xy[:, 0])])
    width = _extent(layout).max()
    lengths = np.hypot(*np.diff(points, axis=0).T)
    steps = np.flatnonzero((lengths > 0) & (lengths < width / 4))
    if not len(steps):
        return None
    counts = np.ceil(2 * lengths[steps]).astype(np.intp)
    step = np.repeat(steps, counts)
    along = (np.arange(len(step)) - np.repeat(np.cumsum(counts) - counts, counts)) / 2
    passed = points[step] + (along / lengths[step])[:, None] * (points[step + 1] - points[step])
    suspects = np.unique(step[layout.blocked[*passed[:, ::-1].T.astype(np.intp)]])
    allowed = 2 + lengths[steps].sum() / width / WIDTHS_A_CROSSING
    if len(suspects) < allowed:
        return None
    from scipy.ndimage import label

    tried = suspects[:: 1 + len(suspects) // 100]
    crossings = []
    for at in tried:  # cutting a corner is no crossing, as a short way round exists
        ends = points[at : at + 2].astype(np.intp)
        reach = int(2 * max(lengths[at], _slack(layout))) + 1
        (left, top), (right, bottom) = (ends.min(0) - reach).clip(0), ends.max(0) + reach + 1
        rooms = label(~layout.blocked[top:bottom, left:right], np.ones((3, 3)))[0]
        if len({rooms[row - top, col - left] for col, row in ends}) > 1:
            crossings.append(at)
    if len(crossings) * len(suspects) / len(tried) < allowed:
        return None
    x, y = layout.from_raster(points[crossings[0]])
    return f"they keep passing through walls, as at ({x:g}, {y:g})"


def huddled(xy: Positions, layout: Layout, several: bool) -> str | None:
    """A long record in a speck of the layout, or several in an empty patch: a scale too small."""
    points = layout.to_raster(xy[:: 1 + len(xy) // SURVEYED])
    points = points[~np.isnan(points[:, 0])]
    low, high = points.min(axis=0), points.max(axis=0)
    span, width = (high - low).max(), _extent(layout).max()
    if span > width / 8 or np.hypot(*np.diff(points, axis=0).T).sum() <= 3 * span:
        return None
    (left, top), (right, bottom) = low.clip(0).astype(int), high.clip(0).astype(int) + 1
    if span < width / 40 or (several and layout.blocked[top:bottom, left:right].mean() < 0.1):
        size = layout.cell_size
        return f"they span only {span * size:.3g} of its {width * size:.3g} units"
    return None


def _extent(layout: Layout) -> NDArray[np.intp]:
    """The sides, in cells, of the box around the floor."""
    return np.array([np.ptp(np.flatnonzero(~layout.blocked.all(axis))) + 1 for axis in (0, 1)])


def _slack(layout: Layout) -> float:
    return max(0.5, SLACK * float(_extent(layout).min()))


def _is_near_floor(xy: Positions, layout: Layout, cells: float) -> NDArray[np.bool_]:
    """Whether there is floor within so many cells, probed on two rings."""
    ring = cells * layout.cell_size * np.exp(2j * np.pi * np.arange(16) / 16)
    probes = np.concatenate([ring, ring[::2] / 2])
    near = np.zeros(len(xy), dtype=bool)
    for probe in probes:
        near |= layout.is_floor(xy + np.array([probe.real, probe.imag]))
    return near
