"""The walker on real tracks: python benchmarks/walker.py DATA [--only people] [--figures FOLDER]"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import onlooker as ol
from onlooker.bodies.walker.clock import clock_of
from onlooker.strategy.fitting.calibration import calibrate
from onlooker.strategy.scoring.realism import (
    FEATURES,
    coverage_curves,
    random_walks,
    realism_auc,
    window_features,
)

FOLDS = 3
TIMES = np.arange(10, 181, 10)
SHOWN = ["mean speed", "pauses begun", "mean turn", "displacement", "mean wall distance"]
EXPORTS = ["ethovision_legacy.csv", "ethovision_xt.xlsx", "rtrack_track.tab"]


def stand_ins(strategy, tracks, **options):
    """For each track, a run from its start that by default lasts as long."""
    return [
        strategy.simulate(
            track.layout,
            track.xy[track.layout.is_floor(track.xy)][0],
            **{"seconds": clock_of(track)[-1], "until_goal": False, "seed": seed} | options,
        )[0]
        for seed, track in enumerate(tracks)
    ]


def deal(names):
    """A fold for each name."""
    distinct, index = np.unique(names, return_inverse=True)
    return np.random.default_rng(0).permutation(len(distinct))[index] % FOLDS


def pick(tracks, chosen):
    return [tracks[at] for at in np.flatnonzero(chosen)]


def measures(real, runs):
    """The forest's verdict, coverage beside the subjects', and the means of some features."""
    theirs, ours = coverage_curves(real, TIMES), coverage_curves(runs, TIMES)
    layouts = np.array([track.layout.name for track in real])
    by_layout = [in_range(theirs[layouts == name], ours[layouts == name]) for name in set(layouts)]
    means = window_features(runs, like=real)[0].mean(axis=0)
    return {
        "AUC": np.nan if runs is real else realism_auc(real, runs),
        "coverage": np.median(ours[:, -1] / theirs[:, -1]),
        "in range": in_range(theirs, ours),
        "by layout": np.mean(by_layout),
    } | {name: means[FEATURES.index(name)] for name in SHOWN}


def in_range(theirs, ours):
    """The share of times at which our median lies between their quartiles."""
    low, high = np.quantile(theirs, [0.25, 0.75], axis=0)
    return np.mean((low <= np.median(ours, axis=0)) & (np.median(ours, axis=0) <= high))


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).T.round(3).to_string()}", flush=True)


def people(data):
    """Every track is scored by a fit that saw neither its subject nor its maze or mirror image."""
    folder = data / "humans_vr_search"
    tracks = ol.read_tracks(folder / "tracks", folder / "layouts")
    subjects = deal([track.subject for track in tracks])
    mazes = deal([track.layout.name.removesuffix("_mirror") for track in tracks])
    real, runs, rounds = [], {"walker": [], "uncalibrated": [], "random walk": []}, []
    for shift in range(FOLDS):
        first = len(real)
        for maze in range(FOLDS):
            group = (maze + shift) % FOLDS
            fitted = pick(tracks, (subjects != group) & (mazes != maze))
            scored = pick(tracks, (subjects == group) & (mazes == maze))
            strategy, plain = fit_with_and_without_calibration(fitted)
            real += scored
            runs["walker"] += stand_ins(strategy, scored)
            runs["uncalibrated"] += stand_ins(plain, scored)
            runs["random walk"] += random_walks(scored)
        rounds.append(realism_auc(real[first:], runs["walker"][first:]))
    rows = {name: measures(real, each) for name, each in ({"people": real} | runs).items()}
    show(f"People, {len(real)} tracks. AUC in each third: {np.round(rounds, 3)}", rows)
    return real, runs["walker"]


def fit_with_and_without_calibration(tracks):
    with patch("onlooker.strategy.strategy.calibrate", wraps=calibrate) as spy:
        strategy = ol.Strategy.fit(tracks)
    return strategy, ol.Strategy(*spy.call_args.args[:2])


def rats(data):
    """Rats are left out; there is one pool."""
    folder = data / "rats_water_maze"
    tracks = ol.read_tracks(
        folder / "tracks.csv", folder / "arena.json", trials=folder / "trials.csv"
    )
    subjects = deal([track.subject for track in tracks])
    real = [track for fold in range(FOLDS) for track in pick(tracks, subjects == fold)]
    latencies, runs = {"rats": [clock_of(track)[-1] for track in real]}, {"rats": real}
    for name, senses in {"walker": None, "walker with goal": ("sight", "goal")}.items():
        runs[name], latencies[name] = [], []
        for fold in range(FOLDS):
            strategy = ol.Strategy.fit(pick(tracks, subjects != fold), senses=senses)
            scored = pick(tracks, subjects == fold)
            runs[name] += stand_ins(strategy, scored)
            trials = stand_ins(strategy, scored, seconds=90, until_goal=True)
            latencies[name] += [trial.t[-1] for trial in trials]
    runs["random walk"] = random_walks(real)
    rows = {name: measures(real, each) for name, each in runs.items()}
    for name, seconds in latencies.items():
        rows[name] |= {"latency": np.median(seconds), "found": np.mean(np.less(seconds, 88))}
    show(f"Rats, {len(real)} tracks", rows)
    return real, runs["walker"]


def exports(data):
    """One track each, in an inferred arena, so nothing is left out. Runs over real, for 20 runs."""
    rows, real, runs = {}, [], []
    for name in EXPORTS:
        tracks = ol.read_tracks(data / "tracker_formats" / "gpl" / name)
        own = stand_ins(ol.Strategy.fit(tracks), tracks * 20)
        theirs, ours = (window_features(each, tracks)[0].mean(axis=0) for each in (tracks, own))
        rows[name] = {"seconds": clock_of(tracks[0])[-1]} | {
            feature: ours[at] / theirs[at]
            for at, feature in enumerate(FEATURES)
            if feature in SHOWN and theirs[at]
        }
        real, runs = real + tracks, runs + own[:1]
    show("Single exports", rows)
    return real, runs


def draw(real, runs, path):
    """Real tracks above, and their stand-ins below."""
    import matplotlib.pyplot as plt

    chosen = np.unique(np.linspace(0, len(real) - 1, 10).astype(int))
    tall = np.divide(*real[0].layout.blocked.shape) > 1.5
    figure, axes = plt.subplots(2, len(chosen), figsize=(20, 13 if tall else 5), layout="tight")
    for row, tracks, colour in zip(axes, (real, runs), ("C0", "C3"), strict=True):
        for ax, at in zip(row, chosen, strict=True):
            layout = tracks[at].layout
            ax.imshow(layout.blocked, cmap="Greys", vmax=3)
            ax.plot(*(layout.to_raster(tracks[at].xy) - 0.5).T, colour, linewidth=0.7)
            ax.set_axis_off()
    figure.savefig(path)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (people, rats, exports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--figures", type=Path)
    arguments = parser.parse_args()
    for name in arguments.only:
        pairs = parts[name](arguments.data)
        if arguments.figures:
            draw(*pairs, arguments.figures / f"walker-{name}.png")
