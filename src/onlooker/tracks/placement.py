"""Whether tracks sit in their layout."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from onlooker.errors import InputError
from onlooker.layouts.layout import Layout
from onlooker.tracks.misfit import (
    SURVEYED,
    huddled,
    strays,
    through_walls,
    too_many_strays,
)
from onlooker.tracks.track import Positions, Track, are_cells, join_positions

SHARE_OF_ONE = 0.25  # of one track may be off the floor, so a misplaced file can't hide among many
LONG_SECONDS, LONG_SAMPLES = 30, 300  # a shorter record may well keep to one spot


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
        xy = join_positions(track.xy for track in group)
        in_cells = layout.is_grid and are_cells(xy)
        if fault := _fault(xy, group, layout, in_cells):
            name = f"layout {layout.name!r}" if layout.name else "their layout"
            remedy = _remedy(xy, group, layout, in_cells)
            raise MisplacedTracksError(
                f"The tracks do not sit in {name}: {fault}; {remedy}.", group, layout
            )


def top_plus_bottom(layout: Layout, in_cells: bool) -> float:
    """The number from which y is taken to mirror it within the layout."""
    bottom = len(layout.blocked) - in_cells  # the last row's number is one short of the edge
    return float(layout.from_raster([(0, 0), (0, bottom)])[:, 1].sum())


def _fault(xy: Positions, tracks: list[Track], layout: Layout, in_cells: bool) -> str | None:
    if np.isnan(xy[:, 0]).all():
        return None
    ends = np.cumsum([len(track.xy) + 1 for track in tracks])
    height, width = layout.blocked.shape
    if (
        in_cells
        and (
            outside := (xy[:, 0] >= width) | (xy[:, 1] >= height) | (xy[:, 0] < 0) | (xy[:, 1] < 0)
        ).any()
    ):
        col, row = xy[outside.argmax()]
        who = tracks[np.searchsorted(ends, outside.argmax(), side="right")].title
        return f"{who} reaches ({col:g}, {row:g}), outside its {width} x {height} cells"
    rows = np.arange(0, len(xy), 1 + len(xy) // (5 * SURVEYED))
    some = xy[rows]
    level = strays(some, layout, in_cells)
    off = rows[level > 0]
    if fault := too_many_strays(some, level):
        return fault
    off_by_track, all_by_track = (
        np.diff(np.searchsorted(at, ends), prepend=0) for at in (off, rows)
    )
    for at in np.flatnonzero(off_by_track > 2 + SHARE_OF_ONE * all_by_track):
        return f"much of {tracks[at].title} is in walls or outside"
    if in_cells:  # a knight may jump a wall, and a short errand is as likely as a long one
        return None
    return through_walls(xy, layout) or (
        huddled(xy, layout, several=len(tracks) > 2) if _are_long(tracks) else None
    )


def _are_long(tracks: list[Track]) -> bool:
    return (
        sum(
            len(track) / LONG_SAMPLES
            if track.t is None
            else (track.t[-1] - track.t[0]) / LONG_SECONDS
            for track in tracks
        )
        >= 1
    )


def _remedy(xy: Positions, tracks: list[Track], layout: Layout, in_cells: bool) -> str:
    """The usual slip that would explain it, if one does."""
    slips = {"y flipped": xy * (1, -1) + (0, top_plus_bottom(layout, in_cells))}
    if in_cells:
        slips["an offset of (-1, -1), as if counted from 1"] = xy - 1
        slips["a scale of 2 and an offset of (1, 1), as its walls take up cells"] = 2 * xy + 1
    elif len(xy) < 10 * SURVEYED:
        slips |= {f"a scale of {10.0**n:g}": xy * 10.0**n for n in (3, 2, 1, -1, -2, -3)}
    for slip, moved in slips.items():
        spread = np.fmax.reduce(moved) - np.fmin.reduce(moved)
        fills = (
            in_cells
            or "scale" not in slip
            or spread.max() > max(layout.blocked.shape) * layout.cell_size / 2
        )
        if fills and not _fault(moved, tracks, layout, in_cells):
            return f"they would with {slip}"
    return "check that it is the right layout, and the scale, offset and flipped y"
