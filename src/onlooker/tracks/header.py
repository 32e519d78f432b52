"""Where a table begins and ends among title rows and totals, and what its columns are called."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from onlooker.errors import InputError
from onlooker.tracks.cells import is_number

Row = Sequence[str]
Known = Callable[[str], bool]  # whether a column's key is one that the caller looks for

SECONDS_IN = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "\u03bcs", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "mins", "minutes"], 60.0),
    **dict.fromkeys(["h", "hr", "hours"], 3600.0),
}
UNITS = {
    *SECONDS_IN,
    *("mm", "cm", "m", "km", "px", "pixel", "pixels", "cells", "frames"),
    *("deg", "degrees", "\N{DEGREE SIGN}", "rad", "radians"),
}

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$")
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median|sd|std", re.IGNORECASE
)


class UnsuitableTableError(InputError):
    """A file without the columns that are looked for. Among others, it is passed over."""


def column_key(title: object) -> str:
    """A column's name in one spelling: "T Start (s)" is `t_start`."""
    text = unicodedata.normalize("NFKC", str(title)).lower()
    return "_".join(re.findall(r"[^\W_]+", _BRACKETS.sub("", text) or text))


def unit_of(title: str) -> str:
    """The unit in "time (ms)" or "time_ms", or nothing."""
    if bracketed := _BRACKETS.search(title):
        return column_key(bracketed[1])
    last = column_key(title).rpartition("_")[2]
    return last if last in UNITS else ""


def find_header(rows: Sequence[Row], known: Known) -> tuple[int, int]:
    """The first row with the most known names, or else the first full one; and its known names."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    full = max(2, max(filled) - 1)
    hits = [
        sum(known(column_key(cell)) for cell in row if cell and not cell[0].isdigit())
        for row in rows
    ]
    if max(hits) == 1:  # as likely a note, such as "subject, 12", unless the row is a full one
        hits = [
            hit * (count >= min(full, max(filled))) for hit, count in zip(hits, filled, strict=True)
        ]
    best = max(range(len(rows)), key=lambda index: (hits[index], min(filled[index], full)))
    return best, hits[best]


def is_units_row(row: Row, below: Row) -> bool:
    """Whether a row under the header holds units: no number, and a unit over a number."""
    return not any(map(is_number, row)) and any(
        (cell.strip().lower() in UNITS or _BRACKETS.match(cell.strip())) and is_number(under)
        for cell, under in zip(row, below, strict=False)
    )


def count_footer(rows: Sequence[Row]) -> int:
    """How many of a table's last rows are blank, totals or remarks."""
    filled = [[cell.strip(" :") for cell in row if cell.strip()] for row in rows]
    has_numbers = any(len(cells) > 1 and any(map(is_number, cells)) for cells in filled)
    for count, cells in enumerate(reversed(filled)):
        remark = has_numbers and len(cells) == 1 and not re.search(r"^[-+]?\d", cells[0])
        summary = any(  # a name that recurs is a subject's
            _SUMMARY.fullmatch(cell) and sum(cell in other for other in filled) == 1
            for cell in cells
        )
        if cells and not remark and not (has_numbers and summary):
            return count
    return len(rows)
