"""The two kinds of task that `onlooker learn` takes: a layout's grid, or a Gymnasium id."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from onlooker.cli.options import Reading, pair
from onlooker.errors import InputError
from onlooker.layouts.layout import Layout
from onlooker.tracks.select import group_tracks
from onlooker.tracks.track import Track
from onlooker.worlds.grid import GridWorld
from onlooker.worlds.solver import Solution, solve

log = logging.getLogger("onlooker")

Env = gym.Env[Any, Any]
Policy = Callable[[Any], Any]

PATIENT = 1 - 1e-5  # a discount under which the best policy is the quickest, on any map
TEST_EPISODES = 30
TEST_STEPS = 10_000  # ends an episode in an environment that has no time limit


@dataclass(frozen=True)
class Task:
    name: str
    make: Callable[[], Env]
    mentors: list[Any]
    solution: Solution | None  # where the environment can be solved exactly
    layout: Layout | None = None
    tracks: Sequence[Track] = ()

    def measure(self, policy: Policy) -> float:
        """A policy's steps to the goal in a grid, or else its return; exact where that can be."""
        env = self.make()
        if self.solution is None:
            return float(np.mean([play(env, policy, seed)[1] for seed in range(TEST_EPISODES)]))
        if self.layout:
            return self.solution.evaluate(policy).episode_length
        limit = env.spec.max_episode_steps if env.spec else None
        return self.solution.evaluate(policy, limit or TEST_STEPS).episode_return


def grid_task(
    path: Path,
    sources: list[str],
    reading: Reading,
    moves: str,
    noise: float,
    start: str | None,
    goal: str | None,
) -> Task:
    """Each subject is a mentor. With no start given, episodes begin where the mentors' did."""
    layout = reading.layout(path)
    tracks = reading.tracks(sources, layout) if sources else []
    offsets = [pair(move, "--moves") for move in moves.replace(";", " ").split() if "," in moves]
    cell = pair(goal, "--goal") if goal else None
    world = partial(GridWorld, layout, offsets or moves, noise, goal=cell)
    starts: Any = pair(start, "--start") if start else None
    if starts is None and layout.start is None and tracks:
        starts = _shared_starts(tracks, layout, world())
    env = world(start=starts)
    env.check_reachable()
    mentors = list(group_tracks(tracks, "subject").values())
    name = f"{layout.name} with {'these' if offsets else moves} moves"
    return Task(name, partial(world, start=starts), mentors, solve(env, PATIENT), layout, tracks)


def gym_task(name: str, sources: list[str]) -> Task:
    """Each file or Minari dataset is a mentor."""
    try:
        env = gym.make(name)
    except (gym.error.Error, ImportError) as error:
        raise InputError(
            f"{name} is neither a layout file nor a Gymnasium id that works here "
            f"({str(error).rstrip('.')}); check the name."
        ) from None
    solution = solve(env, 0.999) if hasattr(env.unwrapped, "P") else None
    return Task(name, partial(gym.make, name), list(sources), solution)


def play(env: Env, policy: Policy, seed: int, limit: float = TEST_STEPS) -> tuple[list[Any], float]:
    """One episode's observations and return."""
    seen, total, over = [env.reset(seed=seed)[0]], 0.0, False
    while not over and len(seen) <= limit:
        observation, reward, terminated, truncated, _ = env.step(policy(seen[-1]))
        seen.append(observation)
        total, over = total + float(reward), terminated or truncated
    return seen, total


def _shared_starts(tracks: list[Track], layout: Layout, anywhere: GridWorld) -> list[Any]:
    firsts = [track.xy[track.seen.argmax()] for track in tracks if track.seen.any()]
    theirs = {tuple(cell) for cell in layout.cell_of(firsts).tolist()} - set(anywhere.goals)
    usable = sorted(theirs.intersection(anywhere.starts))
    if not usable:
        raise InputError(
            "These moves cannot reach the goal from where the mentors start; "
            "choose other --moves, or give a --start."
        )
    if lost := len(theirs) - len(usable):
        log.warning(
            f"These moves cannot reach the goal from {lost} of the mentors' {len(theirs)} starts, "
            "so the learner begins at the others."
        )
    return usable


def usual_steps(task: Task) -> int:
    """Enough to settle: the steps of a thousand optimal episodes, within bounds."""
    length = task.solution.episode_length if task.solution else math.inf
    if task.layout is None or math.isinf(length):
        return 50_000
    return int(np.clip(round(1000 * length, -3), 10_000, 2_000_000))
