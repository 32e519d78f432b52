"""The tables behind a path, folder, glob, DataFrame or array."""

import glob
import logging
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from onlooker.errors import InputError
from onlooker.tracks import sleap, workbook
from onlooker.tracks.delimited import MAX_ROWS
from onlooker.tracks.header import UnsuitableTableError
from onlooker.tracks.samples import Reading, Samples, read_samples
from onlooker.tracks.table import Table, open_tables

log = logging.getLogger("onlooker")

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *workbook.SUFFIXES, *sleap.SUFFIXES)


def read_sources(source: Any, reading: Reading) -> list[Samples]:
    """The samples in every table. Tables with no tracks are named and passed over."""
    items = _expand(source)
    stems = Counter(item.stem for item in items if isinstance(item, Path))
    lots: list[Samples] = []
    passed: dict[str, UnsuitableTableError] = {}
    for item in items:
        try:
            tables = _open(item, reading)
        except UnsuitableTableError as error:
            passed[str(item)], tables = error, []
        for table in tables:
            if stems[table.stem] > 1:  # rat1/track.csv and rat2/track.csv
                table = replace(table, stem=f"{item.parent.name}/{table.stem}")
            try:
                lots += read_samples(table, reading)
            except UnsuitableTableError as error:
                passed[table.name] = error
        if sum(len(lot.owner) for lot in lots) > MAX_ROWS:
            raise InputError(f"The tracks are over the limit of {MAX_ROWS:,} rows; read fewer.")
    if not lots:
        raise next(iter(passed.values()), InputError("There are no tracks; give at least one."))
    if passed:
        log.warning(f"Found no tracks in {', '.join(passed)}.")
    return lots


def _expand(source: Any) -> list[Any]:
    """Files and DataFrames."""
    import pandas as pd

    if isinstance(source, str | os.PathLike):
        return _files(Path(source).expanduser())
    if isinstance(source, pd.DataFrame):
        return [source]
    if isinstance(source, Iterator):
        source = list(source)
    if not isinstance(source, list | tuple | np.ndarray) or getattr(source, "ndim", 1) == 0:
        raise InputError(f"{source!r:.60} holds no tracks; give a path, a DataFrame or an array.")
    if len(source) and _is_row(source[0]):
        frame = pd.DataFrame(source)
        return [frame.set_axis([str(at + 1) for at in range(frame.shape[1])], axis=1)]
    return [item for part in source for item in _expand(part)]


def _is_row(item: Any) -> bool:
    is_sequence = isinstance(item, list | tuple | np.ndarray)
    return is_sequence and len(item) > 0 and isinstance(item[0], Real)


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        found = [file for file in path.iterdir() if file.suffix.lower() in SUFFIXES]
    elif not path.exists() and re.search(r"[*?[]", str(path)):
        found = [Path(file) for file in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    else:
        return [path]
    # Excel's lock files begin with ~$, and what macOS leaves on other disks with a dot.
    files = sorted(file for file in found if file.is_file() and file.name[0] not in ".~")
    if not files:
        raise InputError(f"There are no files of tracks at {path}; give CSV, TSV or xlsx files.")
    return files


def _open(item: Any, reading: Reading) -> list[Table]:
    if isinstance(item, Path) and item.suffix.lower() in sleap.SUFFIXES and item.exists():
        return [sleap.read_analysis(item)]
    return open_tables(item, reading.columns.knows, reading.columns.is_id)
