"""A time column as seconds."""

import re
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from onlooker.errors import InputError
from onlooker.tracks.cells import is_missing
from onlooker.tracks.header import SECONDS_IN, unit_of
from onlooker.tracks.table import Table

if TYPE_CHECKING:
    import pandas as pd

HOUR, DAY = 3600.0, 86400.0
EPOCH = 1e9  # a count of seconds past this is a date, and a thousand times more is in ms

_CLOCK = re.compile(
    r"(?:(?P<days>\d+) days?,? |(?P<date>\S.*?)[ T,]+|\+ ?)??"
    r"(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>[0-5]?\d(?:[.,]\d+)?) ?(?P<half>[AP]M)?",
    re.IGNORECASE,
)


def read_seconds(table: Table, at: int) -> tuple[NDArray[np.float64], bool]:
    """The column in seconds, NaN where missing, and whether it tells dates or times of day."""
    import pandas as pd

    column = table.frame[at]
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(), False
    if column.dtype.kind != "M" and not _has_colons(column):
        return _counted(table, at)
    if column.dtype.kind == "M" or re.match(r"\d{4}-", str(column.dropna().iloc[0])):
        moments = pd.to_datetime(column.astype(object), format="ISO8601", utc=True, errors="coerce")
        if moments.isna().equals(column.isna()):
            return (moments - moments.min()).dt.total_seconds().to_numpy(), True
    return _clock_times(table, at)


def from_track_start(t: NDArray[np.float64], starts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Times counted from each track's first, to the microsecond."""
    first = np.fmin.reduceat(t, starts)
    return np.round(t - np.repeat(first, np.diff(starts, append=len(t))), 6)


def past_midnight(t: NDArray[np.float64], starts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Move the small hours to the next day in a track that has both ends of a day and no noon."""
    late = np.fmax.reduceat(t, starts)
    by_day = np.logical_or.reduceat(np.abs(t - DAY / 2) < 3 * HOUR, starts)
    wraps = (late > DAY - HOUR) & (late < DAY) & ~by_day
    return t + DAY * (np.repeat(wraps, np.diff(starts, append=len(t))) & (t < DAY / 2))


def _has_colons(column: "pd.Series") -> bool:
    return column.dtype.kind not in "biuf" and any(":" in str(c) for c in column.dropna()[:20])


def _counted(table: Table, at: int) -> tuple[NDArray[np.float64], bool]:
    t, unit = table.numbers(at), unit_of(table.titles[at])
    if np.isinf(t).any():
        raise table.refusal(at, int(np.isinf(t).argmax()), "is no time; correct it")
    if unit and unit not in SECONDS_IN:
        raise InputError(
            f"Column {table.titles[at]!r} of {table.name} is in an unknown unit; "
            "use s, ms, min or h, or name it as the frame with columns and give fps."
        )
    least = np.fmin.reduce(t)
    if unit and SECONDS_IN[unit] != 1:
        return t / (1 / SECONDS_IN[unit]), bool(least * SECONDS_IN[unit] > EPOCH)
    if least > EPOCH:
        return (t - least) / 1000 ** int(np.log10(least / EPOCH) // 3), True
    return t, False


def _clock_times(table: Table, at: int) -> tuple[NDArray[np.float64], bool]:
    codes, cells = table.text(at)
    seconds = np.full(len(cells), np.nan)
    dates = [""] * len(cells)
    for code, cell in enumerate(cells):
        if not (clock := _CLOCK.fullmatch(cell)):
            if is_missing(cell) or not (codes == code).any():
                continue
            raise table.refusal(
                at, int(np.argmax(codes == code)), "is no time; write seconds, or 14:05:09.5"
            )
        hours, minutes = int(clock["hours"] or 0), int(clock["minutes"])
        second = float(clock["seconds"].replace(",", "."))
        if clock["hours"] is None and (clock["date"] or clock["half"]):
            hours, minutes, second = minutes, int(second), 0.0
        if clock["half"]:
            hours = hours % 12 + 12 * (clock["half"].upper() == "PM")
        seconds[code] = int(clock["days"] or 0) * DAY + hours * HOUR + minutes * 60 + second
        dates[code] = clock["date"] or ""
    if any(dates):
        return (seconds + _midnights(dates, table))[codes], True
    return seconds[codes], bool(np.fmax.reduce(seconds) >= HOUR)


def _midnights(dates: list[str], table: Table) -> NDArray[np.float64]:
    """Each date's start in seconds. 01/02 is read whichever way brings the dates closer."""
    import pandas as pd

    readings = []
    for order in (
        "%d %m %Y",
        "%m %d %Y",
        "%Y %m %d",
        "%d %m %y",
        "%m %d %y",
        "%d %b %Y",
        "%b %d %Y",
    ):
        tidy = pd.Series(dates).str.replace(r"\W+", " ", regex=True)
        days = pd.to_datetime(tidy, format=order, errors="coerce")
        if days.isna().equals(tidy == ""):
            readings.append((days - days.min()).dt.total_seconds().to_numpy())
    if not readings:
        raise InputError(
            f"The dates in {table.name}, such as {max(dates)!r}, are unclear; write 2024-03-15."
        )
    return np.asarray(min(readings, key=np.nanmax))
