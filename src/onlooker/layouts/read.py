"""Layouts from files."""

from pathlib import Path

import numpy as np

from onlooker.files import PathLike, read_text
from onlooker.layouts.layout import Layout


def read_layout(path: PathLike) -> Layout:
    """Read a text grid or a MovingAI map."""
    text, name = read_text(path, limit=64 << 20), Path(path).stem
    if text.startswith("type "):
        cells = np.array([list(line) for line in text.splitlines()[4:]])
        return Layout(~np.isin(cells, list(".GS")), name=name)
    return Layout.from_text(text, name)
