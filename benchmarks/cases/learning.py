"""The speed of learning. Mentors are synthetic, and the learner is not given the reward."""

import contextlib
import importlib.util
import math

import gymnasium as gym
import numpy as np

import onlooker as ol
from onlooker.layouts import generate

NOISE = 0.05


def _lesson(layout, **places):
    """A world, 20 episodes of its optimal policy, and their expected length."""
    env = ol.GridWorld(layout, noise=NOISE, **places)
    solution = ol.solve(env, 0.99999)
    return env, [solution.episodes(20)], solution.episode_length


def _learning(env, mentors, steps, **settings):
    return lambda: ol.Learner(env, mentors, **settings).learn(steps).steps


def _stepping_taxi(steps):
    env, actions = gym.make("Taxi-v4"), np.random.default_rng(0).integers(6, size=steps).tolist()

    def run():
        env.reset(seed=0)
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return steps

    return run


def _until_near_optimal(env, mentors, length):
    """The run is repeatable, so a first one finds how many steps the timed ones need."""
    learner = ol.Learner(env, mentors)
    while math.isinf(needed := learner.history.steps_to_near_optimal(length)):
        if learner.steps > 1000 * length:
            raise RuntimeError("The learner did not get near the optimum.")
        learner.learn(int(2 * length))
    run = _learning(env, mentors, int(needed))
    return lambda: run() and 1


def case_grid(scale, data):
    """Guided learning in a 64x64 GridWorld of rooms, a million steps"""
    env, mentors, _ = _lesson(generate.rooms(64))
    return {
        "onlooker": _learning(env, mentors, scale * 10**6),
        "Taxi merely stepping": _stepping_taxi(50_000),
    }


def case_implicit(scale, data):
    """Implicit imitation in a 25x25 GridWorld, 500,000 steps"""
    env, mentors, _ = _lesson(generate.open_field(25))
    return {"onlooker": _learning(env, mentors, scale * 500_000, method="implicit")}


def case_taxi(scale, data):
    """Guided learning through Gymnasium, Taxi, 100,000 steps"""
    env = gym.make("Taxi-v4")
    return {
        "onlooker": _learning(env, [ol.solve(env).episodes(100)], scale * 100_000),
        "Taxi merely stepping": _stepping_taxi(100_000),
    }


def case_near_optimal(scale, data):
    """From nothing to near-optimal, 25x25"""
    env, mentors, length = _lesson(generate.open_field(round(25 * scale**0.5)))
    runs = {"onlooker": _until_near_optimal(env, mentors, length)}
    if scale == 1 and importlib.util.find_spec("rlberry_scool"):
        runs["rlberry-scool Q-learning"] = _q_learning(env, length)
    return runs


class _Numbered(gym.Wrapper):
    """For Q-learning: numbered states, and a cost for each step, which makes it explore."""

    def __init__(self, env, length):
        super().__init__(env)
        self.observation_space = gym.spaces.Discrete(env.layout.blocked.size)
        self.allowed, self.steps, self.goals = 12 * length, 0, [0]

    def reset(self, **options):
        self.env.reset(**options)
        return self.env.state, {}

    def step(self, action):
        ended = self.env.step(action)[2]
        self.steps += 1
        if ended:
            self.goals.append(self.steps)
            if len(self.goals) > 10 and self.steps - self.goals[-11] <= self.allowed:
                raise StopIteration
        return self.env.state, -1.0, ended, False, {}


def _q_learning(env, length):
    """It pins an older Gymnasium, so install it, and what it imports, with `pip --no-deps`."""
    gym.logger.set_level = lambda level: None
    from rlberry_scool.agents.tabular_rl import QLAgent

    def run():
        agent = QLAgent(_Numbered(env, length), alpha=0.5, copy_env=False, seeder=0)
        agent.set_writer(None)
        agent.env.reset(seed=0)
        with contextlib.suppress(StopIteration):
            agent.fit(10**7)
            raise RuntimeError("Q-learning did not get near the optimum.")
        return 1

    return run


def _large_map(data, name):
    layout = ol.read_layout(data / "maps" / "movingai" / name)
    floor = np.argwhere(~layout.blocked)[:, ::-1]
    floor = floor[np.argsort(floor.sum(axis=1), kind="stable")]
    for start, goal in zip(floor[::50], floor[::-50], strict=True):  # the farthest joined corners
        with contextlib.suppress(ol.InputError):
            ol.GridWorld(layout, start=start, goal=goal).check_reachable()
            return {"onlooker": _until_near_optimal(*_lesson(layout, start=start, goal=goal))}


def case_maze_512(scale, data):
    """From nothing to near-optimal on MovingAI's maze512-32-0"""
    return _large_map(data, "maze512-32-0.map") if data and scale == 1 else None


def case_berlin_1024(scale, data):
    """From nothing to near-optimal on MovingAI's Berlin_0_1024"""
    return _large_map(data, "Berlin_0_1024.map") if data and scale == 1 else None
