"""Whether tracks sit in their layout."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from onlooker.errors import InputError
from onlooker.layouts.layout import Layout
from onlooker.tracks.track import Track, move_by_cells

STRAY_SHARE = 0.01  # of all samples in a layout
STRAY_SHARE_OF_ONE = 0.25  # of one track's, so that a misplaced file can't hide among many
SLACK = 0.015  # how far into a wall a measured position may lie, as a share of the floor's width


class MisplacedTracksError(InputError):
    """Tracks that do not sit in their layout. It carries both, to be drawn over each other."""

    def __init__(self, message: str, tracks: Sequence[Track], layout: Layout) -> None:
        super().__init__(message)
        self.tracks, self.layout = list(tracks), layout

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (str(self), self.tracks, self.layout)


def check_placement(tracks: Iterable[Track]) -> None:
    """Refuse tracks with a wrong scale, offset, y axis or map. The odd stray sample passes."""
    by_layout: dict[Layout, list[Track]] = defaultdict(list)
    for track in tracks:
        if track.layout is not None:
            by_layout[track.layout].append(track)
    for layout, group in by_layout.items():
        if fault := _fault(group, layout):
            name = f"layout {layout.name!r}" if layout.name else "their layout"
            raise MisplacedTracksError(
                f"The tracks do not sit in {name}: {fault}; "
                "check that it is the right layout, and the scale, offset and flipped y.",
                group,
                layout,
            )


def _fault(tracks: list[Track], layout: Layout) -> str | None:
    xy = np.concatenate([track.xy for track in tracks])
    owner = np.repeat(np.arange(len(tracks)), [len(track) for track in tracks])
    seen = ~np.isnan(xy[:, 0])
    xy, owner = xy[seen], owner[seen]
    stray = ~layout.is_floor(xy)
    if not move_by_cells(tracks):
        stray[stray] = _depth(xy[stray], layout) > max(0.5, SLACK * _width(layout))
    elif (outside := ~layout.contains(xy)).any():
        (col, row), (rows, cols) = xy[outside.argmax()], layout.blocked.shape
        who = tracks[owner[outside.argmax()]].title
        return f"{who} reaches ({col:g}, {row:g}), outside its {cols} x {rows} cells"
    if stray.sum() > STRAY_SHARE * len(xy) + min(1, len(xy) / 10):
        x, y = xy[stray.argmax()]
        return (
            f"{stray.sum():,} of {len(xy):,} positions, such as ({x:g}, {y:g}), "
            "are in walls or outside"
        )
    counts, strays = np.bincount(owner), np.bincount(owner, stray)
    for index in np.flatnonzero(strays > 2 + STRAY_SHARE_OF_ONE * counts):
        return f"{strays[index] / counts[index]:.0%} of {tracks[index].title} is off the floor"
    return None


def _width(layout: Layout) -> int:
    """The longer side, in cells, of the box around the floor."""
    return max(int(np.ptp(np.flatnonzero(~layout.blocked.all(axis)))) + 1 for axis in (0, 1))


def _depth(xy: NDArray[np.float64], layout: Layout) -> NDArray[np.float64]:
    """How many cells each position off the floor is from it."""
    if not len(xy):
        return np.empty(0)
    from scipy.ndimage import binary_erosion
    from scipy.spatial import KDTree

    floor = ~layout.blocked
    rim = np.argwhere(floor & ~binary_erosion(floor))[:, ::-1] + 0.5
    points = layout.to_raster(xy).clip(-1e9, 1e9)
    nearest = rim[KDTree(rim).query(points)[1]]
    return np.asarray(np.hypot(*np.maximum(np.abs(points - nearest) - 0.5, 0).T))
