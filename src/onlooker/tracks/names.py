"""Which rows of a table make one track, and what it is called."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onlooker.tracks.columns import DIVIDERS
from onlooker.tracks.header import column_key
from onlooker.tracks.table import Table, spellings

# What EthoVision's rows over the header call them. Its own "Subject 1" is the same in every file.
_NOTED = {
    "subject": ("animal_id", "animal", "id", "subject", "subject_name"),
    "trial": ("trial", "trial_name"),
}


class Names(NamedTuple):
    """A track's names, empty where it has none."""

    subject: str
    trial: str
    layout: str


def divide_rows(table: Table, roles: Mapping[str, int]) -> tuple[NDArray[np.intp], list[Names]]:
    """Each row's track, numbered as they first appear, and each track's names."""
    import pandas as pd

    named = {role: roles[role] for role in Names._fields if role in roles}
    dividers = [at for at, key in enumerate(table.keys) if spellings(key) & {*DIVIDERS}]
    columns = {at: _filled(*table.text(at)) for at in {*named.values(), *dividers}}
    changed = np.zeros(len(table), dtype=bool)
    changed[0] = True
    for codes, _ in columns.values():
        changed[1:] |= codes[1:] != codes[:-1]
    runs = np.flatnonzero(changed)  # far fewer than the rows, as a rule
    track = np.zeros(len(runs), dtype=np.intp)
    for codes, texts in columns.values():
        track = pd.factorize(track * len(texts) + codes[runs])[0]
    firsts = runs[np.unique(track, return_index=True)[1]]
    fields = []
    for role in Names._fields:
        if role in named:
            codes, texts = columns[named[role]]
            fields.append(texts[codes[firsts]].tolist())
        else:
            fields.append([_noted(table, role)] * len(firsts))
    owner = np.repeat(track, np.diff(runs, append=len(table)))
    return owner, [Names(*names) for names in zip(*fields, strict=True)]


def _filled(
    codes: NDArray[np.intp], texts: NDArray[np.object_]
) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """Carry names down where each stands only in its first row, as merged cells leave them."""
    given = codes != texts.tolist().index("")
    if given.all() or not given[0] or (given[1:] & given[:-1]).any():
        return codes, texts
    return codes[given][np.cumsum(given) - 1], texts


def _noted(table: Table, role: str) -> str:
    notes = {column_key(row[0]): " ".join(row[1].split()) for row in table.above if len(row) > 1}
    for key in _NOTED.get(role, ()):
        if notes.get(key) and not re.fullmatch(r"Subject \d", notes[key]):
            return notes[key]
    return " ".join(filter(None, (table.stem, table.sheet))) if role == "subject" else ""
