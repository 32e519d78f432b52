"""Tracks from files."""

from pathlib import Path

from onlooker.files import PathLike
from onlooker.layouts.layout import Layout
from onlooker.layouts.read import read_layout
from onlooker.tracks.track import Track


def read_tracks(source: PathLike, layouts: Layout | PathLike | None = None) -> list[Track]:
    """Read a CSV file, or a folder of them. `layouts` is one layout or a folder."""
    import numpy as np
    import pandas as pd

    if Path(source).is_dir():
        return [
            t for path in sorted(Path(source).glob("*.csv")) for t in read_tracks(path, layouts)
        ]
    table = pd.read_csv(source, dtype={"subject": str, "trial": str, "layout": str})
    table = table.rename(columns={"track": "trial", "bout": "trial"})
    table = pd.DataFrame({"layout": Path(source).stem, "subject": "", "trial": "", **table})
    position = ["col", "row"] if "col" in table else ["x", "y"]
    tracks = []
    for name, rows in table.groupby("layout", sort=False):
        layout = layouts
        if layout is not None and not isinstance(layout, Layout):
            layout = read_layout(Path(layout) / f"{name}.txt")
        for (subject, trial), run in rows.groupby(["subject", "trial"], sort=False):
            t = run["t"].to_numpy() if "t" in run and run["t"].notna().all() else None
            heading = np.radians(run["heading"].to_numpy()) if "heading" in run else None
            xy = run[position].to_numpy()
            tracks.append(Track(xy, t, str(subject), layout, str(trial), heading))
    return tracks
