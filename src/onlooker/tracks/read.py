"""Tracks from a tracker's export or any other table."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from onlooker.errors import InputError
from onlooker.files import PathLike
from onlooker.layouts.layout import Layout
from onlooker.layouts.measures import as_position, as_positive
from onlooker.tracks.columns import Columns
from onlooker.tracks.homes import place, rescale
from onlooker.tracks.matching import Layouts
from onlooker.tracks.placement import check_placement
from onlooker.tracks.samples import Reading, Samples
from onlooker.tracks.select import select_tracks
from onlooker.tracks.sources import read_sources
from onlooker.tracks.track import Track
from onlooker.tracks.trials import join_trials

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("onlooker")


def read_tracks(
    source: Any,
    layouts: Layouts | None = None,
    *,
    columns: Mapping[str, str] | str | None = None,
    fps: float | None = None,
    point: str | None = None,
    likelihood: float | None = None,
    scale: float | tuple[float, float] = 1.0,
    offset: tuple[float, float] = (0.0, 0.0),
    flip_y: bool = False,
    trials: "PathLike | pd.DataFrame | None" = None,
    where: Mapping[str, object] | None = None,
) -> list[Track]:
    """Read tracks from a file, folder, glob, DataFrame or array, or from a list of those.

    layouts: one layout or its file, or a folder or mapping, matched by the layout column or the
        file's name. With none, the arena is inferred.
    columns: the column of each role whose name is unusual, as in "x=PosX,y=PosY,t=Clock".
    fps: frames a second, for tables without times.
    point: the body point to follow; by default the most central one.
    likelihood: points under it are gaps; by default 0.6, and 0.2 for SLEAP's scores.
    scale, offset: a position becomes `position * scale + offset`.
    flip_y: then mirror the tracks top to bottom within their layout.
    trials: a table with a row for each track, which adds its subject, group or other facts.
    where: keep the tracks with these values, as in `{"layout": "m03", "group": [1, 2]}`.

    What was assumed, left out or lost is told through `logging.getLogger("onlooker")`.
    """
    if likelihood is not None and not (isinstance(likelihood, Real) and 0 <= likelihood <= 1):
        raise InputError(f"The likelihood is {likelihood!r}; give a number from 0 to 1.")
    factors = as_position(scale if isinstance(scale, tuple | list) else (scale, scale), "scale")
    if 0 in factors:
        raise InputError(f"The scale is {scale!r}; give a number other than zero.")
    shift = as_position(offset, "offset")
    rate = None if fps is None else as_positive(fps, "fps")
    lots = read_sources(source, Reading(Columns.parse(columns), rate, point, likelihood))
    if trials is not None:
        join_trials(lots, trials)
    _report(lots)
    for lot in lots:
        rescale(lot, slice(None), factors, shift)
    homes = place(lots, layouts, flip_y)
    _tell_files_apart(lots)
    tracks = [track for lot, home in zip(lots, homes, strict=True) for track in _cut(lot, home)]
    tracks = select_tracks(tracks, **(where or {}))
    if layouts is not None:
        check_placement(tracks)
    return tracks


def _report(lots: list[Samples]) -> None:
    for notice in dict.fromkeys(notice for lot in lots for notice in lot.notices):
        log.warning(notice)
    if lost := sum((lot.lost for lot in lots), Counter[str]()):
        causes = ", ".join(f"{count:,} {cause}" for cause, count in lost.most_common())
        total = sum(len(lot.owner) for lot in lots)
        log.warning(f"{lost.total():,} of {total:,} points are lost and are now gaps: {causes}.")


def _tell_files_apart(lots: list[Samples]) -> None:
    """Where files hold tracks with the same names, the file's name joins the trial's."""
    holders = Counter(names for lot in lots for names in set(lot.names))
    several = len({lot.stem for lot in lots}) > 1
    for number, lot in enumerate(lots, 1):
        if several:
            lot.extra = {
                "file": np.broadcast_to(np.array(lot.stem, object), len(lot.owner))
            } | lot.extra
        if any(holders[names] > 1 for names in lot.names):
            prefix = lot.stem or str(number)
            lot.names = [n._replace(trial=f"{prefix} {n.trial}".strip()) for n in lot.names]


def _cut(lot: Samples, homes: Mapping[int, Layout | None]) -> Iterator[Track]:
    starts = lot.starts
    bounds = list(pairwise([*starts.tolist(), len(lot.owner)]))
    # A column may be blank throughout one track, as when only some subjects had a clock.
    has = {
        key: np.logical_or.reduceat(
            ~np.isnan(values.reshape(len(values), -1)[:, 0]), starts
        ).tolist()
        for key, values in lot.own.items()
        if key != "xy"
    }
    for track, layout in homes.items():
        rows, names = slice(*bounds[track]), lot.names[track]
        t, heading, hands = (
            lot.own[key][rows] if key in has and has[key][track] else None
            for key in ("t", "heading", "hands")
        )
        extra = {key: values[rows] for key, values in lot.extra.items()}
        subject, trial = names.subject or None, names.trial or None
        yield Track(lot.own["xy"][rows], t, subject, layout, trial, heading, hands, extra)
