"""The data behind a page's animated replay."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from onlooker.layouts.layout import Layout
from onlooker.report.figures import COLORS
from onlooker.report.places import drawn_paths, layout_image
from onlooker.tracks.track import Track

# These keep a page small enough to mail.
MOST_TRACKS = 12  # of each group
MOST_POINTS = 3_000  # of each track


@dataclass(frozen=True)
class Replay:
    """Named groups of tracks, played together in one layout."""

    layout: Layout
    groups: Mapping[str, Sequence[Track]]

    def to_json(self) -> dict[str, Any]:
        """What replay.js draws, with positions in raster cells."""
        groups = {name: _spread(tracks) for name, tracks in self.groups.items()}
        timed = all(track.t is not None for tracks in groups.values() for track in tracks)
        picture = io.BytesIO()
        Image.fromarray(layout_image(self.layout)).save(picture, "png")
        return {
            "picture": png_uri(picture.getvalue()),
            "goals": [self.layout.to_raster(goal).tolist() for goal in self.layout.goals],
            "unit": "s" if timed else "steps",
            "groups": [
                {"name": name, "color": color, "tracks": self._tracks(tracks, timed)}
                for (name, tracks), color in zip(groups.items(), COLORS, strict=False)
                if tracks
            ],
        }

    def _tracks(self, tracks: Sequence[Track], timed: bool) -> list[list[list[float | None]]]:
        played = []
        for track, path in zip(tracks, drawn_paths(tracks, self.layout), strict=True):
            t = track.t - track.t[0] if timed and track.t is not None else np.arange(len(track))
            points = np.column_stack([t, self.layout.to_raster(path)])
            points = points[evenly(len(points), MOST_POINTS)].round(2).tolist()
            played.append([row if row[1] == row[1] else [row[0], None, None] for row in points])
        return played


def png_uri(png: bytes) -> str:
    """A picture that lives inside the page."""
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _spread(tracks: Sequence[Track]) -> list[Track]:
    return [tracks[index] for index in evenly(len(tracks), MOST_TRACKS)]


def evenly(count: int, most: int) -> NDArray[np.int64]:
    """At most `most` indices, spread evenly over `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
