"""How well the learners learn: the tables of docs/results/learner.md.

    python benchmarks/learner.py [--data FOLDER] [--seeds 20] [--only TABLE ...] [--maps WORD ...]

FOLDER holds maps/movingai/ and humans_rats_tartarus/; without it, those rows are left out.
"""

import argparse
import functools
import math
from pathlib import Path

import gymnasium as gym
import numpy as np

import onlooker as ol
from onlooker.layouts import generate

NOISE = 0.05
EPISODES = 20  # of a mentor
GENERATED = {
    "open 25": lambda: generate.open_field(25),
    "obstacles 25": lambda: generate.obstacles(25, seed=7),
    "maze 25": lambda: generate.maze(25, seed=7),
    "obstacles 64": lambda: generate.obstacles(64, seed=7),
    "rooms 64": lambda: generate.rooms(64, seed=7),
    "rooms 128": lambda: generate.rooms(128, seed=7),
}
MOVINGAI = ["maze-32-32-2", "room-32-32-4", "den312d", "maze-128-128-2"]
RULES = {  # synthetic mentors for continuous tasks
    "MountainCar-v0": lambda seen: 2 * int(seen[1] >= 0),
    "CartPole-v1": lambda seen: int(np.dot(seen, (0.02, 0.1, 1, 0.5)) > 0),
    "Acrobot-v1": lambda seen: 2 * int(seen[5] > 0),
}


class Task:
    """A map, a body, and the far corners that both this body and a NEWS mentor can join."""

    def __init__(self, name, layout, moves):
        self.name, self.layout, self.moves = name, layout, moves
        floor = np.argwhere(~layout.blocked)[:, ::-1]
        floor = floor[np.argsort(floor.sum(axis=1), kind="stable")]
        self.floor = [tuple(cell) for cell in floor.tolist()]
        for self.start, self.goal in zip(self.floor, self.floor[::-1], strict=True):  # noqa: B020
            try:
                self.world().check_reachable()
                self.world("news").check_reachable()
                break
            except ol.InputError:
                continue
        self.solution = ol.solve(self.world(), 0.99999)
        self.length = self.solution.episode_length

    def world(self, moves=None, start=None, goal=None):
        places = start or self.start, goal or self.goal
        return ol.GridWorld(self.layout, moves or self.moves, NOISE, *places)

    @functools.cache  # noqa: B019
    def expert(self, start=None, goal=None):
        return ol.solve(self.world("news", start, goal), 0.99999)

    @functools.cache  # noqa: B019
    def good(self, seed):
        return self.expert().episodes(EPISODES, seed)

    def elsewhere(self, seed):
        """Bound for the corner farthest from the line between the start and the goal."""
        corner = max(self.floor, key=lambda cell: abs(cell[0] - cell[1]))
        return self.expert(goal=corner).episodes(EPISODES, seed)

    def random(self, seed):
        env, random = self.world("news"), np.random.default_rng(seed)
        walks = random.integers(4, size=(EPISODES, int(2 * self.length))).tolist()
        return [play(env, lambda _, w=walk: w.pop(), seed, len(walk))[0] for walk in walks]

    def roundabout(self, seed):
        """By way of a cell that makes the route 1.5 times too long."""
        there, back = (
            np.log(self.expert(*ends).values.clip(1e-300)) / math.log(0.99999)
            for ends in ((self.goal, self.start), ())
        )
        excess = np.abs(there + back - 1.5 * back[self.start[::-1]]) + 0.05 * np.abs(there - back)
        via = tuple(map(int, np.unravel_index(excess.argmin(), excess.shape)))[::-1]
        legs = self.expert(goal=via), self.expert(start=via)
        firsts, seconds = (leg.episodes(EPISODES, seed) for leg in legs)
        return [np.vstack([a, b[1:]]) for a, b in zip(firsts, seconds, strict=True)]

    def learner(self, mentor, seed, shuffled=False, **settings):
        env, mentors = self.world(), [mentor(seed)] if mentor else []
        if shuffled:
            env = ol.ShuffledLabels(env, seed)
            mentors = [env.relabel(episodes) for episodes in mentors]
        return ol.Learner(env, mentors, seed=seed, **settings)

    def histories(self, mentor, seeds, **options):
        steps = math.ceil(100 * self.length)
        return [self.learner(mentor, seed, **options).learn(steps) for seed in seeds]

    def waste(self, mentor, seeds, **options):
        runs = self.histories(mentor, seeds, **options)
        return summary([run.wasted_episodes(self.length) for run in runs])


def play(env, policy, seed, limit=math.inf):
    episode, total, over = [env.reset(seed=seed)[0]], 0.0, False
    while not over and len(episode) <= limit:
        observation, reward, ended, cut_short, _ = env.step(policy(episode[-1]))
        episode.append(observation)
        total, over = total + reward, ended or cut_short
    return np.array(episode), total


def summary(values, digits=0):
    """The median and its 95% bootstrap interval."""
    draws = np.random.default_rng(0).choice(values, (2000, len(values)))
    low, high = np.quantile(np.median(draws, axis=1), [0.025, 0.975], method="nearest")
    figures = [f"{x:,.{digits}f}".replace("inf", "never") for x in (np.median(values), low, high)]
    return "{} ({} to {})".format(*figures)


def tasks(options, *only):
    layouts = {name: make() for name, make in GENERATED.items()}
    for name in MOVINGAI if options.data else []:
        layouts[name] = ol.read_layout(options.data / "maps" / "movingai" / f"{name}.map")
    for name, layout in layouts.items():
        if name in (only or layouts) and any(word in name for word in options.maps):
            yield from (Task(name, layout, moves) for moves in ("news", "skew"))


def coordinates(options, seeds):
    yield "map", "body", "L", "guided", "implicit", "guided, no mentor", "steps to near-optimal"
    for task in tasks(options):
        runs = task.histories(task.good, seeds)
        yield (
            *(task.name, task.moves, f"{task.length:,.0f}"),
            summary([run.wasted_episodes(task.length) for run in runs]),
            task.waste(task.good, seeds, method="implicit"),
            task.waste(None, seeds),
            summary([run.steps_to_near_optimal(task.length) for run in runs]),
        )


def shuffled(options, seeds):
    yield "map", "body", "states", "guided", "guided, no mentor"
    for task in tasks(options):
        wastes = (task.waste(mentor, seeds, shuffled=True) for mentor in (task.good, None))
        yield task.name, task.moves, f"{len(task.floor):,}", *wastes


def ablation(options, seeds):
    parts = {
        "all": {},
        "no pooling": {"pooling": False},
        "no optimism": {"optimism": False},
        "neither": {"pooling": False, "optimism": False},
    }
    yield "map", "body", "mentor", *parts
    for task in tasks(options, "open 25", "maze 25", "rooms 64"):
        for mentor in (task.good, None):
            wastes = (task.waste(mentor, seeds, **part) for part in parts.values())
            yield task.name, task.moves, "yes" if mentor else "no", *wastes


def misleading(options, seeds):
    yield "map", "body", "labels", "no mentor", "random mentor", "bound elsewhere"
    for task in tasks(options, "open 25", "obstacles 25", "maze 25", "rooms 64", "den312d"):
        for hidden in (False, True) if len(task.floor) < 1000 else (False,):
            mentors = (None, task.random, task.elsewhere)
            wastes = (task.waste(mentor, seeds, shuffled=hidden) for mentor in mentors)
            yield task.name, task.moves, "shuffled" if hidden else "coordinates", *wastes


def roundabout(options, seeds):
    yield "map", "body", "labels", "share of optimum after 1,000 L steps", "worst seed"
    for task in tasks(options, "open 25", "obstacles 25", "rooms 64", "den312d"):
        for hidden in (False, True):
            shares = []
            for seed in seeds:
                learner = task.learner(task.roundabout, seed, hidden)
                learner.learn(int(1000 * task.length))
                label = learner.env.observation if hidden else np.asarray
                policy = functools.partial(lambda act, to, x: act(to(x)), learner.act, label)
                shares.append(task.length / task.solution.evaluate(policy).episode_length)
            labels = "shuffled" if hidden else "coordinates"
            yield task.name, task.moves, labels, summary(shares, 3), f"{min(shares):.3f}"


def tartarus(options, seeds):
    yield "mentors", "body", "layouts", "share after 1,000 L steps", "worst", "waste", "no mentor"
    folder = options.data and options.data / "humans_rats_tartarus"
    for who in ("rat", "human") if folder else ():
        tracks = ol.read_tracks(folder / f"tracks_{who}.csv", folder / "layouts")
        for moves in ("knight", "news"):
            shares, wastes, layouts = [], [], ol.group_tracks(tracks, by="layout")
            for shown in layouts.values():
                starts = sorted({tuple(track.xy[0].astype(int).tolist()) for track in shown})
                anywhere = ol.GridWorld(shown[0].layout, moves).starts
                starts = [start for start in starts if start in anywhere]
                env = ol.GridWorld(shown[0].layout, moves, NOISE, start=starts)
                solution = ol.solve(env, 0.99999)
                length = solution.episode_length
                for seed in seeds:
                    picks = np.random.default_rng(seed).permutation(len(shown))[:EPISODES]
                    learner = ol.Learner(env, [[shown[pick] for pick in picks]], seed=seed)
                    runs = (
                        each.learn(int(1000 * length))
                        for each in (learner, ol.Learner(env, seed=seed))
                    )
                    wastes.append([run.wasted_episodes(length) for run in runs])
                    shares.append(length / solution.evaluate(learner.act).episode_length)
            wasted = map(summary, np.transpose(wastes))
            yield who, moves, len(layouts), summary(shares, 3), f"{min(shares):.3f}", *wasted


def toy_text(options, seeds):
    learners = {"guided": {}, "no mentor": {}, "no mentor, no pooling": {"pooling": False}}
    yield "environment", "optimal return", *learners
    for name, count in {
        "Taxi-v4": 100,
        "FrozenLake8x8-v1": 20,
        "CliffWalkingSlippery-v1": 20,
    }.items():
        solution, limit = ol.solve(gym.make(name), 0.999), gym.spec(name).max_episode_steps or 1000
        best, cells = solution.evaluate(solution.policy, limit).episode_return, []
        for who, settings in learners.items():
            needed = []
            for seed in seeds:
                mentors = [solution.episodes(count, seed, limit)] if who == "guided" else []
                learner, earned = (
                    ol.Learner(gym.make(name), mentors, seed=seed, **settings),
                    -math.inf,
                )
                while earned < best - 0.05 * abs(best) and learner.steps < 50_000:
                    learner.learn(max(50, learner.steps // 10))
                    earned = solution.evaluate(learner.act, limit).episode_return
                needed.append(learner.steps if learner.steps < 50_000 else math.inf)
            cells.append(summary(needed))
        yield name, f"{best:.3g}", *cells


def control(options, seeds):
    yield "environment", "mentor", "after 5,000 steps", "after 50,000", "no mentor, 50,000"
    for name, rule in RULES.items():
        env, rows = gym.make(name), []
        for seed in seeds:
            episodes, totals = zip(
                *(play(env, rule, 10 * seed + at) for at in range(10)), strict=True
            )
            learner, alone = (ol.Learner(gym.make(name), m, seed=seed) for m in ([episodes], []))
            rows.append([np.mean(totals)])
            for who, steps in ((learner, 5000), (learner, 45_000), (alone, 50_000)):
                who.learn(steps)
                rows[-1].append(np.mean([play(env, who.act, 10**6 + at)[1] for at in range(20)]))
        yield name, *map(summary, np.transpose(rows))


TABLES = [coordinates, shuffled, ablation, misleading, roundabout, tartarus, toy_text, control]


def main():
    names = [table.__name__ for table in TABLES]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, help="the folder of real recordings and maps")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--maps", nargs="+", default=[""], help="words in a map's name")
    options = parser.parse_args()
    for table in TABLES:
        if table.__name__ in options.only:
            print(f"\n{table.__name__}\n")
            for number, row in enumerate(table(options, range(options.seeds))):
                print("|", " | ".join(map(str, row)), "|", flush=True)
                print("|---" * len(row) + "|\n" if number == 0 else "", end="")


if __name__ == "__main__":
    main()
