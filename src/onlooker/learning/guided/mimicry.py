"""Copying a mentor where observations are continuous.

Cells are too coarse to show what one action does, so there the body is learnt from the numbers
themselves: a regression from an observation and an action to the change that follows. It names the
action behind each of a mentor's steps, and the learner can then do as the mentor did in the nearest
place. Copying and planning take turns, and the one with the better returns gets most episodes.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from onlooker.learning.memory import Memory
from onlooker.learning.model import draw
from onlooker.worlds.spaces import components, flattener

Table = NDArray[np.float64]

MOST_STEPS = 8192  # of the learner's own and of the mentors', for the regression
WAVES = 96  # random Fourier features, for what happens whichever action is taken
NEIGHBOURS = 5
RECALL = 8  # episodes by which copying and planning are each judged
TURN = 6  # the one that is behind gets one episode in so many
SHAKE = 200  # while copying, random actions thin out as SHAKE / steps
PLANNING, COPYING = range(2)


class Mimic:
    """`shown` rows are [observation, change]; `own` rows, [observation, change, action]."""

    def __init__(self, space: spaces.Space[Any], actions: int) -> None:
        self.flatten, self.actions, self.width = flattener(space), actions, len(components(space))
        self.shown = np.zeros((0, 2 * self.width))
        self.own = np.zeros((MOST_STEPS, 2 * self.width + 1))
        self.labels = np.zeros(0, np.int64)  # the action behind each step shown
        self.returns = np.zeros((0, 2))  # [PLANNING or COPYING, return] for recent episodes
        self.here = np.zeros(self.width)
        self.steps = self.fitted_at = self.episodes = 0
        self.mode, self.total = PLANNING, 0.0
        self.rescale()

    def watch(self, episodes: Iterable[Sequence[Any]]) -> None:
        lost, steps = [np.nan] * self.width, [self.shown]
        for episode in episodes:
            table = np.array([lost if seen is None else self.flatten(seen) for seen in episode])
            table = table.reshape(-1, self.width).astype(float)
            steps.append(np.hstack([table[:-1], np.diff(table, axis=0)]))
        shown = np.concatenate(steps)
        shown = shown[np.isfinite(shown).all(axis=1)]
        self.shown = shown[:: len(shown) // MOST_STEPS + 1]
        self.rescale()
        self._label()

    def rescale(self) -> None:
        """Measure each number by its spread among the mentors' observations."""
        places = self.shown[:, : self.width] if len(self.shown) else np.zeros((1, self.width))
        self._centre, self._spread = places.mean(axis=0), places.std(axis=0)
        self._spread[self._spread == 0] = 1
        self._places = (places - self._centre) / self._spread
        self._halves = (self._places**2).sum(axis=1) / 2

    @property
    def leads(self) -> bool:
        """Whether copying has done at least as well as planning."""
        planned, copied = (self.returns[self.returns[:, 0] == mode, 1] for mode in range(2))
        return bool(len(copied) and len(self.labels) and copied.mean() >= planned.mean())

    def copy(self, observation: Any) -> int:
        """The action that mentors most often took near an observation."""
        return self._nearest(np.array(self.flatten(observation), float))

    def begin(self, observation: Any) -> None:
        self.here, self.total = np.array(self.flatten(observation), float), 0.0
        if self.fitted_at < MOST_STEPS and self.steps > 1.2 * self.fitted_at:
            self._label()
        turn = self.episodes % (2 if self.episodes < 2 * RECALL else TURN) == 1
        self.mode = COPYING if len(self.labels) and self.leads != turn else PLANNING

    def steer(self, memory: Memory, planned: int) -> int:
        """The action to take in place of the planned one."""
        if self.mode == PLANNING:
            return planned
        now, action = memory.now[0], self._nearest(self.here)
        if self.steps < MOST_STEPS and draw(memory) * (self.steps + 3 * SHAKE) < SHAKE:
            action = int(draw(memory) * self.actions)
        if not memory.rows[now["state"], action]["masked"]:
            now["action"] = action
        return int(now["action"])

    def record(self, action: int, observation: Any, reward: float, over: bool) -> None:
        there = np.array(self.flatten(observation), float)
        if self.steps < MOST_STEPS:
            self.own[self.steps] = *self.here, *(there - self.here), action
        self.here, self.steps, self.total = there, self.steps + 1, self.total + reward
        if over:
            self.episodes += 1
            stale = np.flatnonzero(self.returns[:, 0] == self.mode)[: 1 - RECALL]
            self.returns = np.vstack([np.delete(self.returns, stale, 0), (self.mode, self.total)])

    def _nearest(self, numbers: Table) -> int:
        distances = self._halves - self._places @ ((numbers - self._centre) / self._spread)
        nearest = np.argpartition(distances, min(NEIGHBOURS, len(distances)) - 1)[:NEIGHBOURS]
        return int(np.bincount(self.labels[nearest]).argmax())

    def _label(self) -> None:
        """Name the action that best explains each of the mentors' steps."""
        own, width = self.own[: self.steps], self.width
        self.fitted_at, self.labels = len(own), np.zeros(0, np.int64)
        if not len(own) or not len(self.shown):
            return
        taken = np.unique(own[:, -1])
        terms = self._terms(own[:, :width], own[:, -1], taken)
        ridge = 1e-4 * np.eye(terms.shape[1])
        weights = np.linalg.solve(terms.T @ terms + ridge, terms.T @ own[:, width:-1])
        noise = (own[:, width:-1] - terms @ weights).std(axis=0) + 1e-12
        places, changes = self.shown[:, :width], self.shown[:, width:]
        guesses = (
            self._terms(places, np.full(len(places), each), taken) @ weights for each in taken
        )
        misfits = [(((changes - guess) / noise) ** 2).sum(axis=1) for guess in guesses]
        self.labels = taken[np.argmin(misfits, axis=0)].astype(np.int64)

    def _terms(self, places: Table, actions: Table, taken: Table) -> Table:
        """A smooth function of the observation, and a constant for each action."""
        scaled = (places - self._centre) / self._spread
        random = np.random.default_rng(0)
        directions = random.normal(size=(self.width, WAVES)) / np.sqrt(2 * self.width)
        waves = np.cos(scaled @ directions + random.uniform(0, 2 * np.pi, WAVES)) / WAVES**0.5
        return np.hstack([scaled, waves, actions[:, None] == taken])
