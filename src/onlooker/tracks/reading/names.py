"""Which rows of a table make one track, and what it is called."""

import logging
import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from onlooker.tracks.reading.columns import NAMES
from onlooker.tracks.reading.schema import Schema
from onlooker.tracks.table import Table
from onlooker.tracks.table.titles import column_key, listed

log = logging.getLogger("onlooker")

Names = dict[str, NDArray[np.object_]]  # each track's subject, trial and layout; empty for none

# What EthoVision's rows over the header call them. Its own "Subject 1" is the same in every file.
_NOTED = {
    "subject": ("animal_id", "animal", "id", "subject", "subject_name"),
    "trial": ("trial", "trial_name"),
}


def divide_rows(table: Table, schema: Schema) -> tuple[NDArray[np.intp], Names]:
    """Each row's track, numbered as they first appear, and the tracks' names."""
    import pandas as pd

    named = {role: schema.roles[role] for role in NAMES if role in schema.roles}
    columns = {at: table.text(at) for at in (*named.values(), *schema.dividers)}
    changed = np.zeros(len(table), dtype=bool)
    changed[0] = True
    for starts, codes, _ in columns.values():
        changed[starts[1:][codes[1:] != codes[:-1]]] = True
    runs = np.flatnonzero(changed)  # far fewer than the rows, as a rule
    lengths = np.diff(runs, append=len(table))
    track = np.zeros(len(runs), dtype=np.intp)
    of_run = {}
    for at, (starts, codes, texts) in columns.items():
        codes = codes[np.searchsorted(starts, runs, side="right") - 1]
        if not schema.as_written:
            codes = _filled(_respelled(codes, texts, lengths), texts.tolist().index(""), lengths)
        of_run[at] = codes
        track = pd.factorize(track * len(texts) + codes)[0]
    firsts = np.unique(track, return_index=True)[1]
    names = {role: np.full(len(firsts), _noted(table, role), dtype=object) for role in NAMES}
    names |= {role: columns[at].texts[of_run[at][firsts]] for role, at in named.items()}
    return np.repeat(track, lengths), names


def of_individual(names: Names, individual: str, has_subject: bool) -> Names:
    """The names of one of the individuals whose columns stand side by side."""
    if not individual:
        return dict(names)
    subjects = [f"{subject} " * has_subject + individual for subject in names["subject"]]
    names = names | {"subject": np.array(subjects, dtype=object)}
    if (arena := re.match(r"arena_?\d+", individual)) and not names["layout"].any():  # AnimalTA
        names["layout"] = np.full(len(subjects), arena[0], dtype=object)
    return names


def _respelled(
    codes: NDArray[np.intp], texts: NDArray[np.object_], lengths: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Give names that differ only in letter case their commonest spelling."""
    usual: dict[str, int] = {}
    same = np.arange(len(texts))
    for code in np.argsort(-np.bincount(codes, lengths, len(texts)), kind="stable").tolist():
        same[code] = usual.setdefault(unicodedata.normalize("NFKC", texts[code]).casefold(), code)
    if len(respelled := np.flatnonzero(same != np.arange(len(texts)))):
        log.warning(
            f"Read {listed(texts[respelled])} as {listed(texts[same[respelled]])}, "
            "as only the letter case differs."
        )
    return same[codes]


def _filled(codes: NDArray[np.intp], blank: int, lengths: NDArray[np.intp]) -> NDArray[np.intp]:
    """Fill the blank runs that merged cells leave under a name, and lone slips within one."""
    given = codes != blank
    if given.all() or not given.any():
        return codes
    before = np.cumsum(given) - 1
    above, below = (codes[given].take(before + step, mode="clip") for step in (0, 1))
    merged = given[0] and (lengths[given] == 1).all() and not (given[1:] & given[:-1]).any()
    return np.where(~given & (merged | (above == below) & (lengths == 1)), above, codes)


def _noted(table: Table, role: str) -> str:
    notes = {column_key(row[0]): " ".join(row[1].split()) for row in table.above if len(row) > 1}
    for key in _NOTED.get(role, ()):
        if notes.get(key) and not re.fullmatch(r"Subject \d", notes[key]):
            return notes[key]
    return f"{table.stem} {table.sheet}".strip() if role == "subject" else ""
