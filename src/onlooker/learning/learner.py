"""`Learner`: checks what it is given, and does between kernels what only Python can."""

import math
import time
from collections.abc import Callable
from numbers import Integral
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import ArrayLike

from onlooker.errors import InputError
from onlooker.learning.dirichlet import neighbourhood
from onlooker.learning.explanation import Explanation, explain
from onlooker.learning.guided.review import Reviewer
from onlooker.learning.history import History
from onlooker.learning.implicit import greedy
from onlooker.learning.interrupts import held_interrupts
from onlooker.learning.loops import GridLoop, GymLoop
from onlooker.learning.memory import NONE, RULES, Memory, new_memory
from onlooker.learning.model import find, meet, with_effects, with_room
from onlooker.learning.queue import push
from onlooker.learning.settings import Settings
from onlooker.learning.sweeping import sweep
from onlooker.learning.watching import NEVER, Tape, with_mentors
from onlooker.progress import progress
from onlooker.worlds.grid import GridWorld
from onlooker.worlds.mentors import StateMapping, read_mentors
from onlooker.worlds.spaces import action_range
from onlooker.worlds.states import Coder, Discretiser, make_coder

SLICE = 0.05  # seconds between looks at Ctrl-C and the progress bar


class Learner:
    """Learns a task in a Gymnasium environment, helped by mentors whose actions it never sees.

    mentors: a list of mentors. A mentor is a list of episodes, a CSV file or a Minari dataset; an
        episode is a Track or a list of observations.
    method: "guided", or "implicit" for Price & Boutilier's.
    reward: observation -> the reward for arriving there, if known. Without it, where a mentor's
        episodes end is presumed good until the learner finds otherwise.
    mapping: from what is seen of a mentor to the learner's own observations.
    discretise: observation -> state, in place of the automatic cells for continuous numbers.
    settings: any other field of `Settings`.
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        mentors: Any = (),
        method: str = "guided",
        *,
        reward: Callable[[Any], float] | None = None,
        mapping: StateMapping | None = None,
        discretise: Discretiser | Coder | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        if not isinstance(env, gym.Env):
            raise InputError(f"{env!r:.60} is not a Gymnasium environment; see gymnasium.make.")
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"seed cannot be {seed!r}; give a whole number from 0.")
        self.env, self.settings = env, Settings.of(method=method, **settings)
        self._reward, self._mapping = reward, mapping
        actions, self._first_action = action_range(env.action_space)
        if isinstance(env.unwrapped, GridWorld):
            env.unwrapped.check_reachable()
        watched = read_mentors(mentors, env, mapping)
        episodes = [episode for mentor in watched for episode in mentor]
        self.coder = coder = make_coder(env.observation_space, episodes, discretise)
        if reward is not None and (not callable(reward) or coder.observation(0) is None):
            raise InputError("reward must be a function of observations that have no `discretise`.")

        own_seed, world_seed = np.random.SeedSequence(int(seed)).generate_state(2, np.uint64)
        self._loop: GridLoop | GymLoop
        if type(env) is GridWorld and discretise is None:
            self._loop = GridLoop(env, int(world_seed))
        else:
            self._loop = GymLoop(env, int(world_seed), coder.key, self._first_action)

        memory = with_room(new_memory(actions, len(watched), coder.sizes))
        memory.now["random"] = own_seed
        guided = method == "guided"
        known = {"reward_known": reward is not None, "guided": guided}
        rules = vars(self.settings) | known | {"discount": self.settings.discount or 0.99}
        for name in rules.keys() & set(RULES.names or ()):
            memory.rules[name] = rules[name]
        poolable = self.settings.pooling and all(axis.exact for axis in coder.axes)
        self._reviewer = Reviewer(self.settings, coder.geometric, poolable) if guided else None
        self._settled: Memory | None = None
        memory.now["review_at"] = 0 if guided else NEVER
        if coder.geometric and not guided:
            memory = with_effects(memory, neighbourhood(len(coder.sizes)))
        if self.settings.head_start and reward is not None:
            memory = with_room(memory, int(coder.sizes.prod()))
            for key in range(coder.sizes.prod()):
                meet(memory, key)
        self._memory, self._tape = memory, Tape()
        for mentor, shown in enumerate(watched):
            self._tape.add(mentor, [coder.keys(seen) for seen in shown], 0, self.settings.live)
        self._attend()

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return int(self._memory.now[0].steps)

    @property
    def history(self) -> History:
        """Every episode so far."""
        return self._history_since(0)

    def learn(self, steps: int) -> History:
        """Take so many more steps. After Ctrl-C, what was learnt is kept and learning can go on."""
        if not isinstance(steps, Integral | float) or steps % 1 or not 0 <= steps < 1 << 62:
            raise InputError(f"steps cannot be {steps!r}; give a whole number from 0.")
        start, stride = self.steps, 256
        end = start + int(steps)
        with held_interrupts() as pressed, progress("Learning", steps) as advance:
            self._loop.rejoin(self._memory)
            try:
                while (before := self.steps) < end and not pressed():
                    self._attend()
                    began = time.perf_counter()
                    self._loop.run(self._memory, min(end, before + stride))
                    taken = self.steps - before
                    pace = (taken + 1) / (time.perf_counter() - began + 1e-6)
                    stride = min(math.ceil(pace * SLICE), 4 * stride, 1 << 20)
                    advance(taken)
            finally:
                self._loop.leave()
        return self._history_since(start)

    def act(self, observation: Any, mask: ArrayLike | None = None) -> int:
        """The best action known, among those that `mask` allows. Nothing is learnt."""
        state = find(self._memory, self.coder.key(observation))
        if self._reviewer:
            if self._settled is None:
                self._settled = Memory(*(part.copy() for part in self._memory.arrays()))
                self._reviewer.replan(self._settled, self._tape.ends, False, 1e-3)
            action = 0 if state == NONE else self._settled.states[state]["choice"]
        else:
            action = 0 if state == NONE else greedy(self._memory, state)
        return self._first_action + int(action)

    def watch(self, episodes: Any, mentor: int = 0) -> None:
        """Show more episodes, of a mentor seen before or of the next new one."""
        known = self._memory.rows.shape[1] - len(self._memory.actions)
        if not isinstance(mentor, Integral) or not 0 <= mentor <= known:
            raise InputError(f"There is no mentor {mentor!r}; give a number from 0 to {known}.")
        (shown,) = read_mentors([episodes], self.env, self._mapping)
        keys = [self.coder.keys(episode) for episode in shown]
        self._memory = with_mentors(self._memory, mentor + 1)
        self._tape.add(mentor, keys, self.steps, live=False)
        self._attend()

    def explain(self) -> Explanation:
        """Where it follows a mentor, where it could not, and the bridges that it built."""
        mentors = self._memory.rows.shape[1] - len(self._memory.actions)
        return explain(self._memory, [1.0] * mentors, self._observation)

    def _observation(self, state: int) -> Any:
        key = int(self._memory.states[state].key)
        observation = self.coder.observation(key)
        if isinstance(observation, np.ndarray):
            return tuple(observation.tolist())
        return key if observation is None else observation

    def _history_since(self, start: int) -> History:
        return History.of(self._memory.episodes[: self._memory.now[0].episodes], start, self.steps)

    def _attend(self) -> None:
        """Make room, show the mentors' episodes that are due, and look up known rewards."""
        self._memory, shown = with_room(self._memory), 0
        now = self._memory.now[0]
        if self._tape.next_due <= now.steps:
            self._memory, shown = self._tape.show(self._memory)
            self._memory = with_room(self._memory)
        memory = self._memory
        while self._reward is not None and now.rewarded < now.states:
            there = memory.states[now.rewarded]
            reward = float(self._reward(self.coder.observation(there.key)))
            if not math.isfinite(reward):
                raise InputError(f"`reward` gave {reward}; it must give finite numbers.")
            # Until it is visited, a reward is presumed to be paid once, not again and again.
            there.reward, there.ends = reward, there.ends if there.arrivals else reward > 0
            if reward:
                push(memory, int(now.rewarded), 1.0)
            now.rewarded += 1
        now.watch_at, self._settled = self._tape.next_due, None
        if self._reviewer:
            if shown or now.steps >= now.review_at:
                self._memory = with_room(self._reviewer.review(memory, self._tape.ends))
            return
        if shown and self._reward is None:
            states, votes = np.unique(self._tape.ends[:, 1], return_counts=True)
            unvisited = memory.states["arrivals"][states] == 0
            memory.states["prize"][states] = unvisited * votes / votes.max(initial=1)
        if shown or not now.steps:
            sweep(memory, self.settings.backups * (shown if now.steps else 20 * int(now.states)))
