"""The one table reader: CSV, TSV, workbooks and DataFrames, as people and trackers save them."""

import logging
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from onlooker.errors import InputError
from onlooker.files import PathLike, read_bytes, read_text
from onlooker.tracks import workbook
from onlooker.tracks.cells import decimal_mark, is_missing, is_number, to_number, to_text
from onlooker.tracks.delimited import MAX_ROWS, Parsed, parse
from onlooker.tracks.header import UNITS, Known, Row, column_key

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("onlooker")

MAX_BYTES = 2 << 30


@dataclass(frozen=True)
class Table:
    """Columns, addressed by their place, that give their cells as numbers or as text."""

    frame: "pd.DataFrame"
    titles: list[str]
    above: list[Row]  # the rows over the header
    mark: str | None  # the decimal mark, if known
    name: str  # for messages
    stem: str = ""  # the file's name without its suffix
    sheet: str = ""  # in a workbook of several

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def keys(self) -> list[str]:
        """Each column's name in one spelling."""
        return [column_key(title) for title in self.titles]

    def find(self, names: Iterable[str]) -> int | None:
        """The column with the first of these names, however it is spaced, with or without unit."""
        for name in names:
            found = [at for at, key in enumerate(self.keys) if key and name in spellings(key)]
            if any(not self.frame[at].equals(self.frame[found[0]]) for at in found[1:]):
                titles = " and ".join(repr(self.titles[at]) for at in found[:2])
                raise InputError(f"{self.name} has columns {titles}; rename or remove one.")
            if found:
                return found[0]
        return None

    def text(self, at: int) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
        """A column as codes into its distinct texts. A blank is the empty text."""
        import pandas as pd

        column = self.frame[at].astype("category").cat
        cells = [*map(to_text, column.categories), ""]  # a blank's code is -1
        if all(re.fullmatch(r"\d+[.,]0+", str(cell)) for cell in column.categories):
            cells = [re.split("[.,]", cell)[0] for cell in cells]  # counts saved as decimals
        merged, texts = pd.factorize(np.array(cells, dtype=object))
        return merged[column.codes.to_numpy()], texts

    def strings(self, at: int) -> NDArray[np.object_]:
        """A column as text."""
        codes, texts = self.text(at)
        return texts[codes]

    def numbers(self, at: int) -> NDArray[np.float64]:
        """A column as numbers, NaN where missing."""
        import pandas as pd

        column = self.frame[at]
        if column.dtype.kind in "biuf":
            return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
        codes, distinct = pd.factorize(column)
        cells = [str(cell) for cell in distinct]
        mark = decimal_mark(cells)
        if mark is None:  # 1.234 is in doubt only beside decimal commas
            has_commas = any("," in cell for cell in cells)
            mark = self.mark if has_commas else None if self.mark == "," else "."
        values = np.full(len(cells) + 1, np.nan)
        for code, cell in enumerate(cells):
            try:
                values[code] = to_number(cell, mark)
            except ValueError as error:
                raise self.refusal(at, int(np.argmax(codes == code)), str(error)) from None
        return np.asarray(values[codes])

    def values(self, at: int) -> NDArray[Any]:
        """A column as numbers if every cell is one, else as text."""
        column = self.frame[at]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufmM":
            return np.asarray(column)
        if column.dtype != "category" and self.holds_numbers(at):
            return self.numbers(at)
        return self.strings(at)

    def holds_numbers(self, at: int) -> bool:
        """Whether a column has numbers and nothing else but missing values."""
        if self.frame[at].dtype.kind in "biuf":
            return True
        cells = self.frame[at].dropna().unique()
        present = (cell for cell in map(str, cells) if not is_missing(cell))
        return is_number(next(present, "")) and all(map(is_number, present))

    def refusal(self, at: int, row: int, fault: str) -> InputError:
        """The error for one cell."""
        cell, number = self.frame[at].iloc[row], self.frame.index[row] + 1
        return InputError(
            f"{str(cell)[:40]!r} in column {self.titles[at]!r}, data row {number} of {self.name}, "
            f"{fault}."
        )

    def without_blank_rows(self) -> "Table":
        """The table less the rows with nothing in them."""
        blank = np.ones(len(self), dtype=bool)
        for at in self.frame:
            blank &= self.frame[at].isna().to_numpy()
            if not blank.any():
                return self
        return replace(self, frame=self.frame[~blank])


def spellings(key: str) -> set[str]:
    """The names that a key answers to: `trial_time_s` is also `trialtime`."""
    stem, _, last = key.rpartition("_")
    keys = {key, stem.removesuffix("_in")} if stem and last in UNITS else {key}
    return keys | {key.replace("_", "") for key in keys}


def read_table(
    source: "PathLike | pd.DataFrame", known: Collection[str] = (), text: Collection[str] = ()
) -> "pd.DataFrame":
    """A file's table with columns named by `column_key`, each as numbers or else as text.

    `known` keys find the header under title rows, and the sheet. `text` keys stay text.
    """
    import pandas as pd

    expected = {*known, *text}
    tables = open_tables(source, expected.__contains__, text.__contains__)
    table = max(tables, key=lambda table: (len(expected & set(table.keys)), len(table) > 0))
    table = table.without_blank_rows()
    if not len(table):
        raise InputError(f"{table.name} has no rows of data; check that it was saved whole.")
    columns = {}
    for at, key in enumerate(table.keys):
        if key in columns and not table.frame[at].equals(table.frame[table.keys.index(key)]):
            raise InputError(f"{table.name} has two columns named {key!r}; rename or remove one.")
        if key:
            columns[key] = table.strings(at) if key in text else table.values(at)
    return pd.DataFrame(columns)


def open_tables(source: "PathLike | pd.DataFrame", known: Known, is_text: Known) -> list[Table]:
    """The table in a text file or a DataFrame, or one for each sheet of a workbook."""
    if not isinstance(source, str | os.PathLike):
        return [Table(*_from_frame(source), name="the table")]
    path = Path(source)
    if path.suffix.lower() in workbook.SUFFIXES:
        sheets = workbook.read_sheets(path)
    else:
        data = read_bytes(path, MAX_BYTES)
        if not data.isascii() or b"\0" in data[:4]:  # ASCII is UTF-8 already, which saves a copy
            data = read_text(path, MAX_BYTES).encode()
        sheets = {"": data}
    tables = []
    sheets = {sheet: data for sheet, data in sheets.items() if data} or {"": b""}
    several = len(sheets) > 1
    for sheet, data in sheets.items():
        name = f"sheet {sheet!r} of {path}" if several else str(path)
        table = Table(*parse(data, name, known, is_text), name, path.stem, sheet * several)
        tables.append(_without_sums(_without_repeated_headers(table)))
    return tables


def _from_frame(frame: "pd.DataFrame") -> Parsed:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{frame!r:.60} is not a table; give a file's path or a DataFrame.")
    if len(frame) > MAX_ROWS:
        raise InputError(f"The table is over the limit of {MAX_ROWS:,} rows; keep fewer samples.")
    if frame.columns.nlevels > 1:  # DeepLabCut's, laid out here as in its CSV files
        levels = [
            [str(name), *map(str, frame.columns.get_level_values(at))]
            for at, name in enumerate(frame.columns.names)
        ]
        frame = frame.set_axis(levels[-1][1:], axis=1).reset_index(names="coords")
    else:
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        levels = [[str(title) for title in frame.columns]]
    frame = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
    return Parsed(frame, levels[-1], [*levels[:-1]], None)


def _without_repeated_headers(table: Table) -> Table:
    """Files that were joined end to end bring their headers along."""
    if len(table.titles) < 2 or any(dtype.kind in "biuf" for dtype in table.frame.dtypes):
        return table
    frame = table.frame[(table.frame[0] != table.titles[0]) | (table.frame[1] != table.titles[1])]
    if len(frame) == len(table):
        return table
    for at in frame.select_dtypes("category"):
        frame = frame.astype({at: object})
    return replace(table, frame=frame)


def _without_sums(table: Table) -> Table:
    """Drop a last row that has no label, a blank cell, and the sums of its columns."""
    if len(table) < 4 or not table.frame.iloc[-1].isna().any():
        return table
    last = table.frame.iloc[-1].dropna()
    body = table.frame[last.index].iloc[:-1]
    if len(last) < 2 or any(dtype.kind not in "if" for dtype in body.dtypes):
        return table
    if table.frame.iloc[-2].count() == len(last) or not np.allclose(body.sum(), last.astype(float)):
        return table
    log.warning(f"Left out the last row of {table.name}: it holds the sums of the others.")
    return replace(table, frame=table.frame.iloc[:-1])
