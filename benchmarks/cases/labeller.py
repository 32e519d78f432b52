"""Learning and naming kinds of search in the water maze."""

import pandas as pd

import onlooker as ol


def water_maze(data):
    folder = data / "rats_water_maze"
    tracks = ol.read_tracks(folder / "tracks.csv", folder / "arena.json")
    return tracks, pd.read_csv(folder / "segments.csv")


def case_labeller_fit(scale, data):
    """Fitting a labeller to 1,000 stretches"""
    if data is None:
        return None
    tracks, labels = water_maze(data)
    labels = labels.sample(1000 * scale, replace=True, random_state=0)

    def run():
        ol.Labeller.fit(tracks, labels)
        return len(labels)

    return {"onlooker": run}


def case_labeller_timeline(scale, data):
    """Labelling 480 water-maze tracks along time, with reasons"""
    if data is None:
        return None
    tracks, labels = water_maze(data)
    labeller = ol.Labeller.fit(tracks, labels[:1000])

    def run():
        labeller.timeline(tracks * scale)
        return sum(map(len, tracks)) * scale

    return {"onlooker": run}
