"""How often the placement check refuses real tracks, as recorded and after a deliberate slip.

Usage: python benchmarks/placement.py DATA_FOLDER
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import onlooker as ol
from onlooker.tracks.placement import MisplacedTracksError, check_placement, top_plus_bottom

SINGLES = 300  # tracks of each data set that are checked alone after a slip
DATA_SETS = {
    "humans_grid_search": ("tracks", "layouts"),
    "humans_rats_tartarus": ("tracks_*.csv", "layouts"),
    "humans_vr_search": ("tracks", "layouts"),
    "rats_water_maze": ("tracks.csv", "arena.json"),
}


def slips(track, other):
    """The track as it would be read after each slip."""
    layout, xy = track.layout, track.xy
    width = layout.blocked.shape[1] * layout.cell_size
    moved = {
        "y flipped": xy * (1, -1) + (0, top_plus_bottom(layout, track.on_grid)),
        "x and y swapped": xy[:, ::-1],
        "shifted by a tenth": xy + np.ceil(width / 10),
        "scale 2": xy * 2,
        "scale 0.5": xy / 2,
        "scale 0.1": xy / 10,
    }
    slipped = {name: replace(track, xy=positions) for name, positions in moved.items()}
    return slipped | ({} if other is layout else {"another layout": replace(track, layout=other)})


def share_refused(groups):
    refused = 0
    for tracks in groups:
        try:
            check_placement(tracks)
        except MisplacedTracksError:
            refused += 1
    return f"{refused}/{len(groups)}"


def measure(tracks):
    """Refusals of each layout's tracks together, and of single tracks."""
    groups = list(ol.group_tracks(tracks, "layout").values())
    layouts = [group[0].layout for group in groups]
    other = dict(zip(layouts, layouts[1:] + layouts[:1], strict=True))
    slipped = {track: slips(track, other[track.layout]) for track in tracks}
    some = tracks[:: 1 + len(tracks) // SINGLES]
    cells = {"as recorded": (groups, [[track] for track in tracks])}
    for slip in slipped[tracks[0]]:
        together = [[slipped[track][slip] for track in group] for group in groups]
        cells[slip] = together, [[slipped[track][slip]] for track in some]
    return {slip: ", ".join(map(share_refused, pair)) for slip, pair in cells.items()}


if __name__ == "__main__":
    logging.getLogger("onlooker").setLevel(logging.ERROR)
    data = Path(sys.argv[1])
    table = {
        name: measure(ol.read_tracks(data / name / tracks, data / name / layouts))
        for name, (tracks, layouts) in DATA_SETS.items()
    }
    print(pd.DataFrame(table).to_string(na_rep=""))
