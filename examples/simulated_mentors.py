"""The two jobs meet: simulated searchers mentor a learner where nobody was recorded.

    python examples/simulated_mentors.py [TRACKS LAYOUTS] [--senses goal]

With no files it fits on synthetic walkers who head for the goal in small rooms.
"""

import argparse

import numpy as np

import onlooker as ol
from onlooker.experiments.claims import interval
from onlooker.layouts import generate

MENTOR_RUNS = 20


def synthetic_tracks():
    layouts = [generate.rooms(15, seed, room=4) for seed in range(100, 106)]
    return [
        ol.Track(cells, subject=str(subject), layout=layout)
        for layout in layouts
        for subject, cells in enumerate(ol.solve(ol.GridWorld(layout, noise=0.3)).episodes(10))
    ]


def wasted_episodes(strategy, layout, seed):
    """Of 100, for a learner with a king's moves, by who mentors it."""
    world = ol.GridWorld(layout, moves="king", noise=0.05)
    best = ol.solve(world, discount=0.9999).episode_length
    patience = 2 * int((~layout.blocked).sum())
    runs = strategy.simulate(layout, steps=patience, runs=MENTOR_RUNS, seed=seed)
    aimless = ol.solve(ol.GridWorld(layout, noise=1.0)).episodes(MENTOR_RUNS, seed, patience)
    perfect = ol.solve(ol.GridWorld(layout), discount=0.9999).episodes(MENTOR_RUNS, seed)
    episodes = {  # a run that never arrives has no way to show
        "no mentor": [],
        "random walks": [cells for cells in aimless if tuple(cells[-1]) in world.goals],
        "simulated searchers": [run for run in runs if run.extra["found"][-1]],
        "shortest paths": perfect,
    }
    wasted = {}
    for name, shown in episodes.items():
        learner = ol.Learner(world, mentors=[shown] if shown else [], seed=seed)
        wasted[name] = learner.learn(int(100 * best)).wasted_episodes(best)
    return wasted


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", metavar="TRACKS LAYOUTS")
    parser.add_argument("--senses", nargs="+", default=["goal"])
    parser.add_argument("--size", type=int, default=31)
    options = parser.parse_args()
    tracks = ol.read_tracks(*options.files) if options.files else synthetic_tracks()
    strategy = ol.Strategy.fit(tracks, senses=options.senses)
    for make in (generate.rooms, generate.maze):
        results = [wasted_episodes(strategy, make(options.size, seed), seed) for seed in range(20)]
        print(f"{make.__name__}: wasted episodes of 100, median of 20 layouts (95% interval)")
        for name in results[0]:
            middle, low, high = interval(np.array([result[name] for result in results]))
            print(f"  {name:20} {middle:4.0f} ({low:.0f} to {high:.0f})")


if __name__ == "__main__":
    main()
