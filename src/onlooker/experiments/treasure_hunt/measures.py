"""What a run in a room achieved (section 7.2), from its positions alone."""

import functools

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.walker.hands.state import RADIUS, REACH, STEP
from onlooker.bodies.walker.terrain import terrain_of
from onlooker.layouts.layout import Layout
from onlooker.tracks.track import Track

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

SQUARE = 2 * RADIUS  # a body's width
TOUCH = 0.03  # metres from a table, for a hand to be on it
EXPLORED = 1.0  # seconds with a hand on a table, for it to count


def square_times(run: Track, room: Layout, tables: bool = True) -> Floats:
    """The second at which each reachable square was first reached, or infinity.

    A square is reached by the body's centre or, with `tables`, by a hand on a table in it. It is
    reachable if any part of it can be, however small.
    """
    standing, table_tops = _within_reach(room)
    cells = np.argwhere(standing | (table_tops & tables))[:, ::-1]
    reachable = np.unique(_squares(room.from_raster(cells + 0.5)))
    points, seconds = run.xy, STEP * np.arange(len(run))
    if tables:
        steps, hands = np.nonzero(_hands_on(run, room, "table").any(axis=2))
        points = np.concatenate([points, _hands(run)[steps, hands]])
        seconds = np.concatenate([seconds, STEP * steps])
    squares, first = _squares(points), np.full(len(reachable), np.inf)
    counted = np.isin(squares, reachable)
    np.minimum.at(first, np.searchsorted(reachable, squares[counted]), seconds[counted])
    return first


def table_times(run: Track, room: Layout) -> Floats:
    """The second by which each table had been explored, or infinity."""
    enough = STEP * _hands_on(run, room, "table").any(axis=1).cumsum(axis=0) >= EXPLORED
    return np.where(enough[-1], STEP * enough.argmax(axis=0), np.inf)


def share_by(times: Floats, seconds: Floats) -> Floats:
    """The share of `times` that are at most each of `seconds`."""
    return np.searchsorted(np.sort(times), seconds, side="right") / len(times)


def at_tables(run: Track, room: Layout) -> Flags:
    """The steps with a hand on a table."""
    return np.asarray(_hands_on(run, room, "table").any(axis=(1, 2)))


def on_perimeter(run: Track, room: Layout) -> Flags:
    """The steps within reach of the outer wall, or of furniture that is joined to it."""
    return np.asarray(_perimeter(room)[tuple(room.cell_of(run.xy).T[::-1])])


def second_touch(run: Track, room: Layout) -> int | None:
    """The first step with a hand back on a unique object, after more than 15 seconds off it."""
    touches = map(np.flatnonzero, np.asarray(_hands_on(run, room, "unique").any(axis=1)).T)
    returns = [step for steps in touches for step in steps[1:][STEP * np.diff(steps) > 15]]
    return int(min(returns)) if returns else None


def _hands(run: Track) -> Floats:
    assert run.hands is not None
    return run.hands


def _hands_on(run: Track, room: Layout, kind: str) -> Flags:
    """[step, hand, thing]"""
    left, top, right, bottom = np.array([t.box for t in room.things if t.kind == kind]).T
    x, y = _hands(run)[..., :1], _hands(run)[..., 1:]
    return np.asarray(
        (x > left - TOUCH) & (x < right + TOUCH) & (y > top - TOUCH) & (y < bottom + TOUCH)
    )


def _squares(points: Floats) -> NDArray[np.int64]:
    return np.asarray((points // SQUARE).astype(np.int64) @ np.array([1, 1 << 16]))


@functools.lru_cache(maxsize=32)
def _within_reach(room: Layout) -> tuple[Flags, Flags]:
    """The cells where the body can stand, and the cells of table that a hand can get to."""
    from scipy.ndimage import distance_transform_edt, label

    assert room.start is not None
    parts, _ = label(terrain_of(room).distances[1::2, 1::2] >= RADIUS)  # at the cells' centres
    standing = parts == parts[tuple(room.cell_of(room.start)[::-1])]
    tables = np.zeros_like(standing)
    for thing in room.things:
        left, top, right, bottom = np.rint(np.divide(thing.box, room.cell_size)).astype(int)
        tables[top:bottom, left:right] |= thing.kind == "table"
    return standing, tables & (distance_transform_edt(~standing) * room.cell_size < REACH)


@functools.lru_cache(maxsize=32)
def _perimeter(room: Layout) -> Flags:
    from scipy.ndimage import distance_transform_edt, label

    parts, _ = label(np.pad(room.blocked, 1, constant_values=True))
    return np.asarray(
        distance_transform_edt(parts != parts[0, 0])[1:-1, 1:-1] * room.cell_size < REACH
    )
