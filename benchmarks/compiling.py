"""Seconds that each part spends compiling on its first use: python benchmarks/compiling.py"""

import os
import tempfile

cache = tempfile.TemporaryDirectory()
os.environ["NUMBA_CACHE_DIR"] = cache.name

import gymnasium as gym  # noqa: E402
from numba.core.event import install_timer  # noqa: E402

import onlooker as ol  # noqa: E402
from onlooker.layouts.generate import rooms  # noqa: E402

LAYOUT = rooms(15)


def walks():
    episodes = ol.solve(ol.GridWorld(LAYOUT, noise=0.3)).episodes(10)
    return [ol.Track(cells, layout=LAYOUT) for cells in episodes]


def learn():
    taxi = gym.make("Taxi-v4")
    lessons = [(ol.GridWorld(LAYOUT, "knight"), walks()), (taxi, ol.solve(taxi).episodes(5))]
    for method in ("guided", "implicit"):
        for env, episodes in lessons:
            learner = ol.Learner(env, [episodes], method)
            learner.learn(2000)
            learner.explain()
            ol.assess(env, learner.act)


def search(tracks, body):
    ol.Strategy.fit(tracks, body).score(tracks)


PARTS = {
    "solver": walks,
    "learner": learn,
    "stepper": lambda: search(walks(), "stepper"),
    "walker": lambda: search(walks(), "walker"),
    "hands and C4.5": lambda: search(ol.treasure_hunt_logs()[:3], None),
    "labeller": lambda: ol.Labeller.fit(walks(), list("ab" * 5)).timeline(walks()),
}

if __name__ == "__main__":
    seconds = []
    for name, use in PARTS.items():
        with install_timer("numba:compiler_lock", seconds.append):
            use()
        print(f"{name}: {seconds[-1]:.1f} s", flush=True)
    print(f"in all: {sum(seconds):.1f} s")
