"""Surveys beside real searches in layouts left out: python benchmarks/survey.py DATA"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import shortest_path
from sklearn.feature_extraction.image import grid_to_graph
from sklearn.linear_model import LinearRegression

import onlooker as ol
from onlooker.strategy.survey import survey_runs

STEPS, FOLDS, RUNS = 20, 3, 100


def as_survey(tracks, body):
    """Tracks, each cut at the goal or after STEPS, summed up as simulated runs are."""
    runs = []
    for track in tracks:
        found = (track.xy[: STEPS + 1] == track.layout.cell_of(track.layout.goal)).all(axis=1)
        stop = found.argmax() + 1 if found.any() else len(found)
        runs.append(replace(track.cut(0, stop), extra={"found": found[:stop]}))
    return survey_runs(runs, body, STEPS, in_seconds=False)


def random_walk(layout, start, random):
    """It turns back only in a dead end."""
    path = [start, start]
    for _ in range(STEPS):
        near = path[-1] + np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
        near = near[layout.is_floor(near)]
        onward = near[(near != path[-2]).any(axis=1)]
        path.append(random.choice(onward if len(onward) else near))
    return ol.Track(path[1:], layout=layout)


def distance(layout, start):
    floor = ~layout.blocked
    number = floor.cumsum().reshape(floor.shape) - 1
    ends = [number[row, col] for col, row in layout.cell_of([start, layout.goal])]
    return shortest_path(grid_to_graph(*floor.shape, mask=floor), unweighted=True)[tuple(ends)]


def likeness(ours, theirs):
    floor = ~np.isnan(theirs.visits)
    return np.corrcoef(ours.reached[floor], theirs.reached[floor])[0, 1]


def compare(tracks):
    layouts, random, rows = sorted({t.layout.name for t in tracks}), np.random.default_rng(0), []
    for fold in range(FOLDS):
        held, starts = layouts[fold::FOLDS], defaultdict(list)
        taught = [track for track in tracks if track.layout.name not in held]
        strategy = ol.Strategy.fit(taught, senses=("touch", "sight", "goal"))
        for track in tracks:
            if track.layout.name in held and track.layout.is_floor(track.xy[0]):
                starts[track.layout, tuple(track.xy[0])].append(track)
        for (layout, start), own in starts.items():
            if len(own) >= 5:
                real, ours = (
                    as_survey(own, strategy.body),
                    strategy.survey(layout, start, steps=STEPS, runs=RUNS),
                )
                walks = [random_walk(layout, np.array(start), random) for _ in range(RUNS)]
                walks = as_survey(walks, strategy.body)
                chances = real.chance, ours.chance, walks.chance
                rows.append(
                    (
                        fold,
                        distance(layout, start),
                        *chances,
                        likeness(ours, real),
                        likeness(walks, real),
                    )
                )
    fold, far, real, ours, walks, *maps = np.array(rows).T
    line = np.zeros(len(real))
    for held in (fold == number for number in range(FOLDS)):
        line[held] = LinearRegression().fit(far[~held, None], real[~held]).predict(far[held, None])
    print(f"{len(real)} starts in {len(layouts)} layouts; real chance {real.mean():.2f}")
    for name, guess in {"survey": ours, "random walk": walks, "distance": line.clip(0, 1)}.items():
        error, r = np.abs(guess - real).mean(), np.corrcoef(guess, real)[0, 1]
        print(f"  {name}: chance {guess.mean():.2f}, mean error {error:.3f}, r {r:.2f}")
    print(f"  r of the maps: survey {maps[0].mean():.2f}, random walk {maps[1].mean():.2f}")


if __name__ == "__main__":
    folder = Path(sys.argv[1], "humans_rats_tartarus")
    for species in ("human", "rat"):
        print(species, end=": ")
        compare(ol.read_tracks(folder / f"tracks_{species}.csv", folder / "layouts"))
