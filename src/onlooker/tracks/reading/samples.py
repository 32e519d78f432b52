"""A table's rows as the samples of tracks: grouped, in order, with lost points as gaps."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onlooker.layouts.layout import Layout
from onlooker.tracks.reading.clock import read_clock
from onlooker.tracks.reading.columns import HANDS, NAMES
from onlooker.tracks.reading.gaps import Rows, find_false_points
from onlooker.tracks.reading.names import Names, divide_rows, of_individual
from onlooker.tracks.reading.order import check_one_path, is_a_clock, sort_rows
from onlooker.tracks.reading.schema import Choices, Schema
from onlooker.tracks.table import MAX_ROWS, Table
from onlooker.tracks.table.cells import is_summary

HUGE = 1e30  # some trackers write the largest float for a lost point
FORWARD = 0.3  # the least mean cosine between a heading and the way of travel


@dataclass
class Samples:
    """Tracks end to end, so that a million rows are handled at once and not track by track."""

    owner: NDArray[np.intp]  # each row's track
    names: Names
    keys: dict[str, str]  # the column behind each name that the table itself gave
    stem: str  # of the file
    own: dict[str, NDArray[np.float64]]  # xy, and any of t, step, heading, hands
    extra: dict[str, NDArray[Any]]
    notices: list[str]
    lost: Counter[str] = field(default_factory=Counter)  # by cause
    homes: dict[str, Layout | None] = field(default_factory=dict)  # for each layout name kept

    @property
    def bounds(self) -> NDArray[np.intp]:
        """Each track's first row, and then the end, once the rows are grouped."""
        return np.searchsorted(self.owner, np.arange(len(self.names["subject"]) + 1))

    @property
    def clocks(self) -> list[NDArray[np.float64]]:
        """What orders the rows."""
        return [self.own[key] for key in ("t", "step") if key in self.own]

    def has(self, key: str) -> NDArray[np.bool_]:
        """Whether each track has any value of a measure; only some may have had a clock."""
        if key not in self.own:
            return np.zeros(len(self.names["subject"]), dtype=bool)
        given = ~np.isnan(self.own[key].reshape(len(self.owner), -1))
        return np.logical_or.reduceat(given.ravel(), self.bounds[:-1] * given.shape[1])

    def take(self, rows: NDArray[np.intp] | None) -> None:
        """Keep these rows, in this order; None keeps all."""
        if rows is not None:
            self.owner = self.owner[rows]
            self.own = {key: values[rows] for key, values in self.own.items()}
            self.extra = {key: values[rows] for key, values in self.extra.items()}

    def lose(self, rows: Rows, cause: str) -> None:
        """Make gaps of these rows."""
        self.lost[cause] += int(np.isfinite(self.own["xy"][rows, 0]).sum())
        self.own["xy"][rows] = np.nan


def read_samples(table: Table, schema: Schema, choices: Choices) -> list[Samples]:
    """The samples in a table; one lot for each individual, where they stand side by side."""
    roles, notices = schema.roles, [*schema.notices]
    if roles.keys() & {"subject", "trial", "t", "frame", "step"}:  # else a blank row is a gap
        table = table.without_blank_rows()
    owner, names = divide_rows(table, schema)
    own = _measures(table, schema, owner, notices)
    extra = {table.keys[at]: table.values(at) for at in schema.extras}
    keys = {role: table.keys[roles[role]] for role in NAMES if role in roles}
    lots = []
    for point in schema.points:
        xy, unsure = point.read(table)
        called = of_individual(names, point.individual, "subject" in roles)
        measures = {key: values.copy() for key, values in own.items()} | {"xy": xy}
        samples = Samples(owner, called, keys, table.stem, measures, extra, [*notices])
        samples.lost[f"with a likelihood under {point.least_trust:g}"] = unsure
        samples.take(sort_rows(samples.owner, []))
        if not schema.as_written:
            _doubt_clock(samples)
        _put_in_order(samples, table.name)
        _mark_gaps(samples)
        if not (schema.as_written or choices.raw):
            _drop_false_points(samples)
            _doubt_heading(samples)
        _set_clock(samples, choices.fps, "frame" in roles)
        lots.append(samples)
    return lots


def _measures(
    table: Table, schema: Schema, owner: NDArray[np.intp], notices: list[str]
) -> dict[str, NDArray[np.float64]]:
    """The clocks, heading and hands."""
    roles, own = schema.roles, {}
    if "t" in roles and schema.as_written:
        own["t"] = table.numbers(roles["t"])
    elif "t" in roles:
        own["t"] = read_clock(table, roles["t"], schema.units["t"], owner)
    for role in roles.keys() & {"frame"} or roles.keys() & {"step"}:
        own["step"] = table.numbers(roles[role])
    if "heading" in roles:
        angles, unit = table.numbers(roles["heading"]), schema.units["heading"]
        if not unit and np.fmax.reduce(np.abs(angles)) < 6.3 and (angles % 1 > 0).any():
            notices.append("Read the heading as radians, as it never passes 6.3.")
            unit = "rad"
        own["heading"] = angles if unit.startswith("rad") else np.radians(angles)
    if all(hand in roles for hand in HANDS):
        hands = np.column_stack([table.numbers(roles[hand]) for hand in HANDS])
        own["hands"] = hands.reshape(-1, 2, 2)
    return own


def _doubt_clock(samples: Samples) -> None:
    own = samples.own
    if "t" in own and not is_a_clock(own["t"], samples.owner, own.get("step")):
        samples.extra = {"seconds": own.pop("t")} | samples.extra
        samples.notices.append("Did not use the times: they do not advance along the tracks.")


def _put_in_order(samples: Samples, name: str) -> None:
    for clock in samples.clocks:
        _fill_clock(samples, clock)
    order = sort_rows(samples.owner, samples.clocks)
    samples.take(order)
    check_one_path(samples.own["xy"], samples.owner, samples.clocks, order, name)


def _fill_clock(samples: Samples, clock: NDArray[np.float64]) -> None:
    """A row without a time, in a track that has times, is a gap between its neighbours."""
    untimed = np.unique(samples.owner[~np.isfinite(clock)])
    for start, stop in np.searchsorted(samples.owner, [untimed, untimed + 1]).T:
        part = clock[start:stop]
        blank, given = np.flatnonzero(~np.isfinite(part)), np.flatnonzero(np.isfinite(part))
        part[blank] = np.interp(blank, given, part[given]) if len(given) else np.nan
        if len(given) and clock is samples.clocks[0]:
            samples.lose(start + blank, "without a time")


def _mark_gaps(samples: Samples) -> None:
    if "step" in samples.own and "t" not in samples.own:
        _restore_frames(samples)
    xy = samples.own["xy"]
    if not -HUGE < xy.min() <= xy.max() < HUGE:
        lost = ~((np.abs(xy[:, 0]) < HUGE) & (np.abs(xy[:, 1]) < HUGE))
        xy[lost] = np.nan
        samples.lost["with no position"] = int(lost.sum()) - samples.lost.total()


def _restore_frames(samples: Samples) -> None:
    """Where frames count by ones, those that have no row were lost: SLEAP leaves them out."""
    within = samples.owner[1:] == samples.owner[:-1]
    strides = np.diff(samples.own["step"])
    if not (within & (strides > 1)).any() or np.mean(strides[within] == 1) < 0.5:
        return
    repeats = np.append(np.fmin(np.fmax(strides * within, 1), MAX_ROWS), 1).astype(np.intp)
    if repeats.sum() > min(MAX_ROWS, 100 * len(repeats)):
        repeats = repeats.clip(max=2)  # one row marks each gap
    samples.take(np.repeat(np.arange(len(repeats)), repeats))
    since = np.arange(repeats.sum()) - np.repeat(np.cumsum(repeats) - repeats, repeats)
    for key, values in samples.own.items():
        values[since > 0] = values[since > 0] + since[since > 0] if key == "step" else np.nan
    if "frame" in samples.extra:
        samples.extra["frame"] = samples.own["step"]


def _drop_false_points(samples: Samples) -> None:
    xy, owner, bounds = samples.own["xy"], samples.owner, samples.bounds
    for track in np.flatnonzero(np.diff(bounds) == 1):  # a subtotal makes a track of one row
        if any(is_summary(names[track]) for names in samples.names.values()):
            xy[bounds[track]] = np.nan
    for cause, rows in find_false_points(xy, owner, samples.own.get("t")).items():
        samples.lose(rows, cause)


def _doubt_heading(samples: Samples) -> None:
    """Set aside a heading that counts from another axis or turns the other way, as compasses do."""
    if "heading" not in samples.own:
        return
    some = slice(None, 100_000)
    move = np.diff(samples.own["xy"][some].view(np.complex128)[:, 0])
    ahead = (move * np.exp(-1j * samples.own["heading"][some][1:])).real
    moves = (np.diff(samples.owner[some]) == 0) & (np.abs(ahead) > 0)
    if moves.sum() >= 100 and ahead[moves].sum() < FORWARD * np.abs(move[moves]).sum():
        samples.extra = samples.extra | {"angle_rad": samples.own.pop("heading")}
        samples.notices.append(
            "Did not use the heading: counted from the x axis toward y, it does not face forward."
        )


def _set_clock(samples: Samples, fps: float | None, has_frames: bool) -> None:
    step = samples.own.pop("step", None)
    if "t" in samples.own:
        if fps:
            samples.notices.append("Did not use fps where a table has times of its own.")
    elif fps:
        if step is None:
            step = np.arange(len(samples.owner), dtype=float) - samples.bounds[samples.owner]
        samples.own["t"] = step / fps
    elif has_frames:
        samples.notices.append("The tracks have frames but no clock; give fps to count seconds.")
