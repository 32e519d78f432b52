import gymnasium as gym
import numpy as np
import pytest

import onlooker as ol

POLICIES = {
    "MountainCar-v0": lambda seen: 2 * int(seen[1] >= 0),
    "CartPole-v1": lambda seen: int(np.dot(seen, (0.02, 0.1, 1, 0.5)) > 0),
}


def _play(env, policy, seed):
    episode, total, over = [env.reset(seed=seed)[0]], 0.0, False
    while not over:
        observation, reward, ended, cut_short, _ = env.step(policy(episode[-1]))
        episode.append(observation)
        total, over = total + reward, ended or cut_short
    return episode, total


@pytest.fixture
def mean_return():
    return lambda name, policy, episodes=10: np.mean(
        [_play(gym.make(name), policy, 1000 + seed)[1] for seed in range(episodes)]
    )


@pytest.fixture
def mentor():
    """Synthetic episodes: of the optimal policy, or of a simple rule for continuous tasks."""

    def record(env, count=20):
        if policy := POLICIES.get(env.spec and env.spec.id):
            return [_play(gym.make(env.spec.id), policy, seed)[0] for seed in range(count)]
        return ol.solve(env, 0.999).episodes(count, horizon=10_000)

    return record


@pytest.fixture
def drawn():
    """A layout from rows of text."""

    def draw(*rows):
        marks = np.array([list(row) for row in rows])
        start, goal = (np.argwhere(marks == mark)[:, ::-1] + 0.5 for mark in "SG")
        return ol.Layout(marks == "#", start=tuple(start[0]), goals=tuple(map(tuple, goal)))

    return draw
