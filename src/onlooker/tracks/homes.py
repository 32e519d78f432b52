"""Giving samples their layouts: scale, offset, flipped y, and an arena where none is given."""

import logging
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from onlooker.layouts.layout import Layout, Position
from onlooker.tracks.arena import infer_arenas
from onlooker.tracks.matching import Layouts, match_layouts
from onlooker.tracks.placement import top_plus_bottom
from onlooker.tracks.samples import Samples
from onlooker.tracks.track import are_cells, join_positions

log = logging.getLogger("onlooker")


def rescale(lot: Samples, rows: slice, scale: Position, offset: Position) -> None:
    """Map positions to `position * scale + offset`, and turn headings to match."""
    if scale == (1, 1) and offset == (0, 0):
        return
    for key in lot.own.keys() & {"xy", "hands"}:
        lot.own[key][rows] = lot.own[key][rows] * scale + offset
    if "heading" in lot.own and not scale[0] == scale[1] > 0:
        heading = lot.own["heading"][rows]
        heading[:] = np.arctan2(scale[1] * np.sin(heading), scale[0] * np.cos(heading))


def place(
    lots: list[Samples], layouts: Layouts | None, flip_y: bool
) -> list[dict[int, Layout | None]]:
    """For each lot, the tracks to keep and their layouts."""
    kept = _ever_seen(lots)
    if layouts is None:
        return _place_in_inferred(lots, kept, flip_y)
    wishes = [
        {track: (lot.names[track].layout, lot.stem) for track in tracks}
        for lot, tracks in zip(lots, kept, strict=True)
    ]
    matched = match_layouts(layouts, [wish for of_lot in wishes for wish in of_lot.values()])
    homes: list[dict[int, Layout | None]] = []
    for lot, of_lot in zip(lots, wishes, strict=True):
        home = {track: matched[wish] for track, wish in of_lot.items() if wish in matched}
        for track, layout in home.items():
            lot.names[track] = lot.names[track]._replace(layout=layout.name)
        if flip_y:
            _flip(lot, home)
        homes.append({**home})
    return homes


def _ever_seen(lots: list[Samples]) -> list[list[int]]:
    """The tracks that have a position. If none has, all are kept to show it."""
    seen = [np.logical_or.reduceat(~np.isnan(lot.own["xy"][:, 0]), lot.starts) for lot in lots]
    if not any(map(np.any, seen)):
        return [list(range(len(lot.names))) for lot in lots]
    if unseen := sum(int(np.sum(~flags)) for flags in seen):
        log.warning(f"Left out {unseen:,} of {sum(map(len, seen)):,} tracks: every point is lost.")
    return [np.flatnonzero(flags).tolist() for flags in seen]


def _flip(lot: Samples, home: dict[int, Layout]) -> None:
    bounds = np.append(lot.starts, len(lot.owner))
    in_cells = are_cells(np.insert(lot.own["xy"], lot.starts, np.nan, axis=0))
    for track, layout in home.items():
        both_edges = top_plus_bottom(layout, in_cells and layout.is_grid)
        rescale(lot, slice(bounds[track], bounds[track + 1]), (1, -1), (0, both_edges))


def _place_in_inferred(
    lots: list[Samples], kept: list[list[int]], flip_y: bool
) -> list[dict[int, Layout | None]]:
    if flip_y:
        y = np.concatenate([lot.own["xy"][:, 1] for lot in lots])
        for lot in lots:
            rescale(lot, slice(None), (1, -1), (0, np.fmin.reduce(y) + np.fmax.reduce(y)))
    paths: dict[str, list[NDArray[np.float64]]] = defaultdict(list)
    for lot in lots:
        for names, xy in zip(lot.names, np.split(lot.own["xy"], lot.starts[1:]), strict=True):
            paths[names.layout].append(xy)
    arenas = infer_arenas({name: join_positions(parts) for name, parts in paths.items()})
    return [
        {track: arenas[lot.names[track].layout] for track in tracks}
        for lot, tracks in zip(lots, kept, strict=True)
    ]
