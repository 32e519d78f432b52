"""The layout that each track belongs in."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from onlooker.errors import InputError
from onlooker.files import PathLike
from onlooker.layouts.layout import Layout
from onlooker.layouts.read import layout_files, read_layout
from onlooker.tracks.columns import listed

log = logging.getLogger("onlooker")

Layouts = Layout | PathLike | Mapping[str, Layout] | Sequence[Layout]
Wish = tuple[str, str]  # what a track's layout column says, and its file's name


def match_layouts(layouts: Layouts, wishes: Sequence[Wish]) -> dict[Wish, Layout]:
    """The layout for each wish. With one layout, wishes that name another are left out."""
    choices: Mapping[str, Layout | Path]
    if isinstance(layouts, Layout):
        return _match_one(layouts, wishes)
    if isinstance(layouts, str | os.PathLike):
        if not Path(layouts).is_dir():
            return _match_one(read_layout(layouts), wishes)
        choices = layout_files(layouts)
    elif isinstance(layouts, Mapping) and _all_layouts(list(layouts.values())):
        choices = {str(name): layout for name, layout in layouts.items()}
    elif isinstance(layouts, Sequence) and _all_layouts(layouts):
        choices = {layout.name: layout for layout in layouts}
    else:
        raise InputError(f"layouts is {layouts!r:.60}; give a Layout, its file, or a folder.")
    names = {wish: _choose(wish, list(choices)) for wish in dict.fromkeys(wishes)}
    opened = {
        name: choice if isinstance(choice, Layout) else read_layout(choice)
        for name, choice in choices.items()
        if name in names.values()
    }
    return {wish: opened[name] for wish, name in names.items()}


def _all_layouts(items: Sequence[object]) -> bool:
    return bool(items) and all(isinstance(item, Layout) for item in items)


def _match_one(layout: Layout, wishes: Sequence[Wish]) -> dict[Wish, Layout]:
    kept = [wish for wish in wishes if wish[0] and _same(wish[0], layout.name)] or wishes
    if len(kept) < len(wishes):
        log.warning(
            f"Kept the {len(kept):,} of {len(wishes):,} tracks that are in layout {layout.name!r}."
        )
    return dict.fromkeys(kept, layout)


def _choose(wish: Wish, names: list[str]) -> str:
    column, stem = wish
    wanted = column or stem
    found = [wanted] if wanted in names else [name for name in names if _same(wanted, name)]
    if not found and not column:  # rat3_maze2.csv is in maze2
        found = [n for n in names if re.search(rf"(?<![^\W_]){re.escape(n)}(?![^\W_])", stem, re.I)]
        found = [name for name in found if not any(name in other for other in {*found} - {name})]
        found = names if len(names) == 1 else found
    if len(found) != 1:
        raise InputError(
            f"No single layout among {listed(names)} matches {wanted!r}; "
            "name the layout in a layout column, or in the name of the tracks' file."
        )
    return found[0]


def _same(wanted: str, name: str) -> bool:
    return name.casefold() in (wanted.casefold(), Path(wanted).stem.casefold())
