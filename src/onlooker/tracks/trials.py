"""Facts about whole tracks, such as subject and group, from a list of trials."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from onlooker.errors import InputError
from onlooker.files import PathLike
from onlooker.tracks.columns import ROLES, Columns, listed
from onlooker.tracks.names import Names
from onlooker.tracks.samples import Samples
from onlooker.tracks.table import open_tables

if TYPE_CHECKING:
    import pandas as pd


def join_trials(lots: list[Samples], source: "PathLike | pd.DataFrame") -> None:
    """Give each track the other cells of the row that has its file, subject, trial or layout."""
    usual = Columns()
    table = open_tables(source, usual.knows, lambda key: key == "file" or usual.is_id(key))[0]
    table = table.without_blank_rows()
    for lot in lots:
        # What the tracks' own table called things is what the list is matched on.
        keys = {role: table.find([lot.keys.get(role, ""), *ROLES[role]]) for role in Names._fields}
        texts = {role: table.strings(at) for role, at in keys.items() if at is not None}
        ours = {role: [getattr(n, role) for n in lot.names] for role in texts if role in lot.keys}
        if (at := table.find(["file", "filename"])) is not None:
            keys["file"], ours["file"] = at, [lot.stem] * len(lot.names)
            texts["file"] = np.array([re.sub(r"\.\w{3,4}$", "", f) for f in table.strings(at)])
        elif "layout" in texts and "layout" not in ours and lot.stem in texts["layout"]:
            ours["layout"] = [lot.stem] * len(lot.names)
        if not ours:
            raise InputError(
                f"{table.name} has {listed(table.titles)} and nothing to match tracks on; "
                "give it a file column, or the tracks' own subject or trial column."
            )
        rows = _match({role: texts[role].tolist() for role in ours}, ours, table.name)
        for role in {*texts} - {*ours}:
            named = zip(lot.names, texts[role][rows], strict=True)
            lot.names = [names._replace(**{role: text}) for names, text in named]
        for at, key in enumerate(table.keys):
            if key and at not in keys.values():
                free = key not in (*lot.extra, *Names._fields)
                lot.extra = {
                    **lot.extra,
                    key if free else f"listed_{key}": table.values(at)[rows][lot.owner],
                }


def _match(theirs: dict[str, list[str]], ours: dict[str, list[str]], name: str) -> list[int]:
    rows = defaultdict(list)
    for row, key in enumerate(zip(*theirs.values(), strict=True)):
        rows[key].append(row)
    wanted = list(zip(*ours.values(), strict=True))
    for key in wanted:
        if len(rows[key]) != 1:
            which = ", ".join(f"{role} {text!r}" for role, text in zip(ours, key, strict=True))
            raise InputError(f"{name} has {len(rows[key])} rows for {which}; it needs one.")
    return [rows[key][0] for key in wanted]
