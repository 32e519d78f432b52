"""Delimited text to a DataFrame. Python looks at both ends, and pandas parses the bulk."""

import csv
import io
import logging
import re
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from onlooker.errors import InputError
from onlooker.tracks.cells import MISSING, decimal_mark, is_missing, is_number
from onlooker.tracks.header import (
    Known,
    Row,
    UnsuitableTableError,
    column_key,
    count_footer,
    find_header,
    is_units_row,
)

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("onlooker")

MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
HEAD_ROWS = 100  # the header is looked for in these
SAMPLE_ROWS = 20  # under the header, to tell text from numbers; and at the end, for totals


class Parsed(NamedTuple):
    """A table as it stands in its file."""

    frame: "pd.DataFrame"  # columns are numbered
    titles: list[str]
    above: list[Row]  # the rows over the header
    mark: str | None  # the decimal mark, where the first rows show it


class _Head(NamedTuple):
    delimiter: str
    rows: list[Row]
    ends: list[int]  # the byte after each row
    header: int
    merit: tuple[int, float]


def parse(data: bytes, name: str, known: Known, is_text: Known) -> Parsed:
    """Parse UTF-8 text. Columns whose key `is_text`, and those that hold words, are categories."""
    import pandas as pd

    if b"\r" in data[: 1 << 16] and b"\n" not in data[: 1 << 16]:
        data = data.replace(b"\r", b"\n")
    if len(data) > MAX_ROWS and data.count(b"\n") > MAX_ROWS + HEAD_ROWS:
        raise InputError(f"{name} is over the limit of {MAX_ROWS:,} rows; keep fewer samples.")
    try:
        head = _best_head(data, known)
    except csv.Error as error:
        raise UnsuitableTableError(f"{name} is not a table ({error}); save it as CSV.") from None
    try:
        return _parse_body(data, name, head, is_text)
    except (csv.Error, pd.errors.ParserError) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise (InputError if head.merit[0] > 1 else UnsuitableTableError)(
            f"The rows of {name} do not line up under its header ({cause}); "
            "check its quotes, and that commas do not part both cells and decimals."
        ) from None


def _parse_body(data: bytes, name: str, head: _Head, is_text: Known) -> Parsed:
    import pandas as pd

    titles, first = _titles(head)
    sample = head.rows[first : first + SAMPLE_ROWS]
    for row in sample:
        if any(cell.strip() for cell in row[len(titles) :]):
            raise csv.Error(f"{len(titles)} names over {head.delimiter.join(row)[:60]!r}")
    titles += [""] * (max(map(len, [titles, *sample])) - len(titles))
    places = range(max(1, len(titles)))
    text = {
        at
        for at, title in enumerate(titles)
        if is_text(column_key(title)) or any(_is_word(row[at]) for row in sample if at < len(row))
    }
    mark = _decimal_mark(sample, head.delimiter)
    start = head.ends[first - 1] if first else 0
    stream = io.BytesIO(data[: _end_of_data(data, start, head.delimiter, name)])
    stream.seek(start)
    frame = pd.read_csv(
        stream,
        sep=r"\s+" if head.delimiter == " " else head.delimiter,
        names=places,
        dtype=dict.fromkeys(text, "category"),
        na_values={at: [""] if at in text else MISSING for at in places},
        keep_default_na=False,
        skipinitialspace=True,
        decimal="," if mark == "," != head.delimiter else ".",
        low_memory=False,
    )
    return Parsed(frame, titles, head.rows[: head.header], mark)


def _best_head(data: bytes, known: Known) -> _Head:
    """The first rows, split by the delimiter that shows most known names and the evenest rows."""
    lines = list(islice(io.BytesIO(data), HEAD_ROWS + SAMPLE_ROWS)) or [b""]
    start = b"".join(lines)
    delimiters = [mark for mark in "\t;,|" if mark.encode() in start] or [","]
    best = max((_split(lines, mark, known) for mark in delimiters), key=lambda head: head.merit)
    if len(best.rows[best.header]) < 2 and (spaced := _split(lines, " ", known)).merit[1] > 0.9:
        return spaced if spaced.merit[0] >= best.merit[0] else best
    return best


def _split(lines: Sequence[bytes], delimiter: str, known: Known) -> _Head:
    text = (line.decode().rstrip("\r\n").replace("\r", " ") for line in lines)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    ends = []
    for row in reader:
        rows.append(row)
        ends.append(sum(map(len, lines[: reader.line_num])))
        if len(row) > MAX_COLUMNS:
            raise csv.Error(f"a row is over the limit of {MAX_COLUMNS:,} columns")
    header, hits = find_header(rows[:HEAD_ROWS], known)
    widths = [len(row) for row in rows[header:] if row]
    evenness = widths.count(widths[0]) / len(widths) if widths and widths[0] > 1 else 0
    return _Head(delimiter, rows, ends, header, (hits, evenness))


def _titles(head: _Head) -> tuple[list[str], int]:
    """The columns' titles, which are their numbers if there is no header, and the first row."""
    titles = [cell.strip() for cell in head.rows[head.header]]
    if head.delimiter == " " and titles[:1] == ["#"]:
        titles = titles[1:]
    if not head.merit[0] and any(map(is_number, titles)):
        return [str(number + 1) for number in range(len(titles))], head.header
    below = head.rows[head.header + 1 : head.header + 3]
    if len(below) == 2 and is_units_row(*below):
        for at, unit in enumerate(below[0][: len(titles)]):
            if unit.strip() and column_key(titles[at]) == column_key(f"{titles[at]} ()"):
                titles[at] += f" ({unit.strip(' ()[]')})"
        return titles, head.header + 2
    return titles, head.header + 1


def _end_of_data(data: bytes, start: int, delimiter: str, name: str) -> int:
    """The byte at which blank rows, totals and remarks begin."""
    tail = data[max(start, len(data) - (1 << 18)) :].splitlines(keepends=True)[-SAMPLE_ROWS:]
    text = [line.decode(errors="replace").strip("\r\n") for line in tail]
    footer = count_footer([next(csv.reader([line], delimiter=delimiter), []) for line in text])
    if not footer or any(line.count('"') % 2 for line in text):  # a cell of several lines
        return len(data)
    for line in text[-footer:]:
        if re.search(r"\w", line):
            log.warning(f"Left out the row {line[:40]!r} at the end of {name}: it is not data.")
    return len(data) - sum(map(len, tail[-footer:]))


def _decimal_mark(sample: Sequence[Row], delimiter: str) -> str | None:
    cells = [cell for row in sample for cell in row]
    if delimiter == ";" and any("," in cell and is_number(cell) for cell in cells):
        return decimal_mark(cells) or ","
    return decimal_mark(cells)


def _is_word(cell: str) -> bool:
    """Whether a cell must stay text. 007 must."""
    plain = is_number(cell) and not re.fullmatch(r"0\d+", cell)
    return not (plain or is_missing(cell) or cell.lower() in ("true", "false"))
