"""Two loops over `choose` and `observe`: one compiled, for a GridWorld, and one for anything.

Each runs until the learner has taken `until` steps or has work for Python, and each can write down
its world, so that a saved learner carries on in the middle of the same episode.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np

from onlooker.errors import InputError
from onlooker.learning.agent import begin, choose, observe
from onlooker.learning.memory import NONE, Memory, lean
from onlooker.worlds.dynamics import Dynamics, move, restart
from onlooker.worlds.grid import GridWorld


@dataclass
class Bookmark:
    """A world's place in its episode: its random stream at some point, and the actions since."""

    stream: dict[str, Any]
    actions: list[int] = field(default_factory=list)


@lean
def _run_grid(memory: Memory, world: Dynamics, random: np.random.Generator, until: int) -> None:
    now = memory.now[0]
    while now.steps < until:
        if now.state == NONE:
            begin(memory, np.int64(restart(world, random.random())))
        action = choose(memory)
        if action == NONE:
            return
        key = np.int64(move(world, memory.states[now.state].key, action, random.random()))
        observe(memory, key, world.reward[key], world.terminal[key], np.bool_(False))


class GridLoop:
    """Steps an unwrapped GridWorld's rules, and leaves the environment itself untouched."""

    def __init__(self, env: GridWorld, seed: int) -> None:
        self.env, self.random = env, np.random.default_rng(seed)

    def run(self, memory: Memory, until: int) -> None:
        _run_grid(memory, self.env.dynamics, self.random, until)

    def leave(self) -> None:
        pass

    def rejoin(self, memory: Memory) -> None:
        pass

    def bookmark(self) -> Bookmark:
        return Bookmark(dict(self.random.bit_generator.state))

    def restore(self, memory: Memory, bookmark: Bookmark) -> None:
        self.random.bit_generator.state = bookmark.stream
        state, blocked = memory.now[0].state, self.env.layout.blocked
        if bookmark.actions or (state != NONE and blocked.flat[memory.states[state].key]):
            memory.now[0].state = NONE


class GymLoop:
    """Steps any Gymnasium environment."""

    def __init__(
        self, env: gym.Env[Any, Any], seed: int, key: Callable[[Any], int], first_action: int
    ) -> None:
        self.env, self.key, self.first_action = env, key, first_action
        self.seed: int | None = seed  # for the first reset only
        self.episode = Bookmark(dict(np.random.default_rng(seed).bit_generator.state))
        self.left_at: object = None  # the environment's random stream, when we last stepped it

    def run(self, memory: Memory, until: int) -> None:
        step, key, first, now = self.env.step, self.key, self.first_action, memory.now[0]
        allowed, action = memory.actions["allowed"], NONE
        for _ in range(until - now.steps):
            if action == NONE:
                if now.state == NONE:
                    begin(memory, self._reset(memory))
                action = choose(memory)
                if action == NONE:
                    return
            observation, reward, ended, cut_short, info = step(first + action)
            self.episode.actions.append(action)
            if "action_mask" in info:
                allowed[:] = info["action_mask"]
            if not math.isfinite(reward):
                raise InputError(f"The environment paid {reward}; rewards must be finite.")
            action = _advance(
                memory, key(observation), float(reward), bool(ended), bool(cut_short), until
            )

    def leave(self) -> None:
        self.left_at = self.env.np_random.bit_generator.state

    def rejoin(self, memory: Memory) -> None:
        """Drop the episode in hand if the environment has been used since, say to evaluate."""
        if self.left_at != self.env.np_random.bit_generator.state:
            memory.now[0].state = NONE

    def bookmark(self) -> Bookmark:
        return self.episode

    def restore(self, memory: Memory, bookmark: Bookmark) -> None:
        """Replay the episode in hand, since an environment's own state cannot be saved."""
        now = memory.now[0]
        if now.steps:
            self.seed = None
            self.env.reset(seed=0)
            self.env.np_random.bit_generator.state = bookmark.stream
            key, over = self._reset(memory), False
            for action in bookmark.actions:
                if not over:
                    observation, _, ended, cut_short, _ = self.env.step(self.first_action + action)
                    key, over = self.key(observation), ended or cut_short
            if over or key != memory.states[now.state].key:
                now.state = NONE
            self.episode = bookmark
            self.leave()

    def _reset(self, memory: Memory) -> int:
        stream = self.env.np_random.bit_generator.state if self.seed is None else None
        observation, info = self.env.reset(seed=self.seed)
        self.episode, self.seed = Bookmark(dict(stream or self.episode.stream)), None
        mask = info.get("action_mask", True)
        if np.shape(mask) not in ((), memory.actions.shape):
            raise InputError(f"The action mask {mask!r:.60} needs one entry for each action.")
        memory.actions["allowed"] = mask
        return self.key(observation)


@lean
def _advance(
    memory: Memory, key: int, reward: float, ended: bool, cut_short: bool, until: int
) -> int:
    """`observe`, then `choose`. A call from Python costs more than either."""
    observe(memory, key, reward, ended, cut_short)
    now = memory.now[0]
    return NONE if now.state == NONE or now.steps == until else choose(memory)
