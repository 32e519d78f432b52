"""A table's rows as the samples of tracks: grouped, in order, with lost points as gaps."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onlooker.tracks.clock import from_track_start, past_midnight, read_seconds
from onlooker.tracks.columns import HANDS, TRACK_INDEX, Columns, listed
from onlooker.tracks.delimited import MAX_ROWS
from onlooker.tracks.gaps import find_false_points
from onlooker.tracks.header import UnsuitableTableError, unit_of
from onlooker.tracks.names import Names, divide_rows
from onlooker.tracks.order import check_one_path, sort_rows
from onlooker.tracks.points import LEAST_TRUST, Point, choose_point, find_points
from onlooker.tracks.table import Table


@dataclass(frozen=True)
class Reading:
    """The user's choices on how to read a table."""

    columns: Columns
    fps: float | None
    point: str | None
    likelihood: float | None


@dataclass
class Samples:
    """Tracks end to end, so that a million rows are handled at once and not track by track."""

    owner: NDArray[np.intp]  # each row's track
    names: list[Names]
    keys: dict[str, str]  # the column behind each name that the table itself gave
    stem: str
    own: dict[str, NDArray[np.float64]]  # xy, and any of t, step, heading, hands
    extra: dict[str, NDArray[Any]]
    lost: Counter[str] = field(default_factory=Counter)  # by cause
    notices: list[str] = field(default_factory=list)

    @property
    def starts(self) -> NDArray[np.intp]:
        """Each track's first row, once the rows are grouped."""
        return np.searchsorted(self.owner, np.arange(len(self.names)))

    @property
    def clocks(self) -> list[NDArray[np.float64]]:
        """What orders the rows."""
        return [self.own[key] for key in ("t", "step") if key in self.own]

    def take(self, rows: NDArray[np.intp] | None) -> None:
        """Keep these rows, in this order; None keeps all."""
        if rows is not None:
            self.owner = self.owner[rows]
            self.own = {key: values[rows] for key, values in self.own.items()}
            self.extra = {key: values[rows] for key, values in self.extra.items()}

    def lose(self, rows: NDArray[np.intp], cause: str) -> None:
        """Make gaps of these rows."""
        self.lost[cause] += int(np.isfinite(self.own["xy"][rows, 0]).sum())
        self.own["xy"][rows] = np.nan


def read_samples(table: Table, reading: Reading) -> list[Samples]:
    """The samples in a table; one lot for each individual, where they stand side by side."""
    if not any(table.titles):
        raise UnsuitableTableError(f"{table.name} is empty; check that it was saved whole.")
    roles = reading.columns.locate(table)
    points, spent, notices = _positions(table, roles, reading)
    if roles.keys() & {"subject", "trial", "t", "frame", "step"}:  # else a blank row is a gap
        table = table.without_blank_rows()
    if not len(table):
        raise UnsuitableTableError(
            f"{table.name} has no rows of data; check that it was saved whole."
        )
    if points[0].name and "frame" in roles and "subject" not in roles and "track" in table.keys:
        roles = {role: at for role, at in roles.items() if table.keys[at] != "track"}
        roles["subject"] = table.keys.index("track")  # SLEAP's word for an individual
    owner, names = divide_rows(table, roles)
    own, is_of_day = _measures(table, roles, notices)
    spent |= {at for role, at in roles.items() if role != "frame" or reading.fps}
    extra = {
        key: table.values(at)
        for at, key in enumerate(table.keys)
        if at not in spent and key not in ("", TRACK_INDEX, "coords", "unnamed_0")
    }
    keys = {role: table.keys[roles[role]] for role in Names._fields if role in roles}
    lots = []
    for point in points:
        xy, unsure = point.read(table)
        called = [_with_individual(name, point, "subject" in roles) for name in names]
        measures = {key: values.copy() for key, values in own.items()} | {"xy": xy}
        samples = Samples(owner, called, keys, table.stem, measures, extra, notices=[*notices])
        samples.lost[f"with a likelihood under {point.least_trust:g}"] = unsure
        _put_in_order(samples, is_of_day, table.name)
        _mark_gaps(samples)
        _set_clock(samples, reading.fps, "frame" in roles)
        lots.append(samples)
    return lots


def _positions(
    table: Table, roles: Mapping[str, int], reading: Reading
) -> tuple[list[Point], set[int], list[str]]:
    """The points to follow, the columns that this uses up, and what to tell the user."""
    if "x" in roles:
        trust = table.find(["likelihood"])
        least = LEAST_TRUST["likelihood"] if reading.likelihood is None else reading.likelihood
        return [Point(roles["x"], roles["y"], trust, least)], set(), []
    points = find_points(table, reading.likelihood)
    if "col" in roles and "row" in roles:
        chosen, used = [Point(roles["col"], roles["row"])], [p for p in points if not p.name]
    else:
        chosen = choose_point(table, points, reading.point)
        used = points if chosen[0].name else chosen
    spent = {at for point in used for at in (point.x, point.y, point.trust) if at is not None}
    others = [point.name for point in used if point.name not in ("", chosen[0].name)]
    if reading.point or not others:
        return chosen, spent, []
    notice = f"Followed the body point {chosen[0].name!r}; point can choose {listed(others)}."
    return chosen, spent, [notice]


def _with_individual(names: Names, point: Point, has_subject: bool) -> Names:
    if not point.individual:
        return names
    return names._replace(subject=f"{names.subject} " * has_subject + point.individual)


def _measures(
    table: Table, roles: Mapping[str, int], notices: list[str]
) -> tuple[dict[str, NDArray[np.float64]], bool]:
    """The clocks, heading and hands, and whether the clock tells the time of day."""
    own, is_of_day = {}, False
    if "t" in roles:
        own["t"], is_of_day = read_seconds(table, roles["t"])
    for role in ("step", "frame"):  # a frame may also be a picture's name, or a robot's "map"
        if role in roles and (role == "step" or table.holds_numbers(roles[role])):
            own["step"] = table.numbers(roles[role])
    if "heading" in roles and table.holds_numbers(roles["heading"]):
        angles, unit = table.numbers(roles["heading"]), unit_of(table.titles[roles["heading"]])
        if not unit and np.fmax.reduce(np.abs(angles)) < 6.3 and (angles % 1 > 0).any():
            notices.append("Read the heading as radians, as it never passes 6.3.")
            unit = "rad"
        own["heading"] = angles if unit.startswith("rad") else np.radians(angles)
    if all(hand in roles for hand in HANDS):
        hands = np.column_stack([table.numbers(roles[hand]) for hand in HANDS])
        own["hands"] = hands.reshape(-1, 2, 2)
    return own, is_of_day


def _put_in_order(samples: Samples, is_of_day: bool, name: str) -> None:
    samples.take(sort_rows(samples.owner, []))
    if is_of_day:
        t = past_midnight(samples.own["t"], samples.starts)
        samples.own["t"] = from_track_start(t, samples.starts)
    for key in ("t", "step"):
        if key in samples.own and np.isnan(samples.own[key]).any():
            _fill_clock(samples, key)
    order = sort_rows(samples.owner, samples.clocks)
    samples.take(order)
    check_one_path(samples.own["xy"], samples.owner, samples.clocks, order, name)


def _fill_clock(samples: Samples, key: str) -> None:
    """A row without a time, in a track that has times, is a gap between its neighbours."""
    clock = samples.own[key]
    bounds = np.append(samples.starts, len(clock))
    for track in np.unique(samples.owner[np.isnan(clock)]):
        part = clock[bounds[track] : bounds[track + 1]]
        blank, given = np.flatnonzero(np.isnan(part)), np.flatnonzero(~np.isnan(part))
        if len(given):
            part[blank] = np.interp(blank, given, part[given])
            if clock is samples.clocks[0]:
                samples.lose(bounds[track] + blank, "without a time")


def _mark_gaps(samples: Samples) -> None:
    if "step" in samples.own and "t" not in samples.own:
        _restore_frames(samples)
    xy = samples.own["xy"]
    seen = np.isfinite(xy[:, 0]) & np.isfinite(xy[:, 1])
    samples.lost["with no position"] = len(xy) - int(seen.sum()) - samples.lost.total()
    if seen.all():
        zeros, leaps = find_false_points(xy, samples.owner)
    else:
        xy[~seen] = np.nan
        rows = np.flatnonzero(seen)
        zeros, leaps = (rows[at] for at in find_false_points(xy[rows], samples.owner[rows]))
    samples.lose(zeros, "written as (0, 0) or (-1, -1)")
    samples.lose(leaps, "that leap far away and back")


def _restore_frames(samples: Samples) -> None:
    """Where frames count by ones, those that have no row were lost: SLEAP leaves them out."""
    within = samples.owner[1:] == samples.owner[:-1]
    strides = np.where(within, np.diff(samples.own["step"]), 1)
    if not (strides > 1).any() or np.mean(strides[within] == 1) < 0.5:
        return
    repeats = np.append(np.clip(np.nan_to_num(strides), 1, MAX_ROWS), 1).astype(np.intp)
    if repeats.sum() > MAX_ROWS:
        repeats = repeats.clip(max=2)  # one row marks each gap
    samples.take(np.repeat(np.arange(len(repeats)), repeats))
    since = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    for key, values in samples.own.items():
        values[since > 0] = values[since > 0] + since[since > 0] if key == "step" else np.nan
    if "frame" in samples.extra:
        samples.extra["frame"] = samples.own["step"]


def _set_clock(samples: Samples, fps: float | None, has_frames: bool) -> None:
    step = samples.own.pop("step", None)
    if "t" in samples.own:
        if fps:
            samples.notices.append("Did not use fps where a table has times of its own.")
    elif fps:
        if step is None:
            step = np.arange(len(samples.owner)) - samples.starts[samples.owner]
        samples.own["t"] = step / fps
    elif has_frames:
        samples.notices.append("The tracks have frames but no clock; give fps to count seconds.")
