"""The seam: a learner is `choose` and `observe`. Every loop drives these same kernels."""

import math

import numpy as np
from numpy.typing import NDArray

from onlooker.learning import implicit
from onlooker.learning.memory import NONE, Memory, inlined, lean
from onlooker.learning.model import STEP_ROOM, count, meet, meet_neighbours
from onlooker.learning.queue import push
from onlooker.learning.repair import continue_walk
from onlooker.learning.sweeping import sweep


@lean
def choose(memory: Memory) -> int:
    """The action to take now, or NONE if Python has work to do first."""
    now = memory.now[0]
    if (
        now.steps >= now.review_at
        or now.states + STEP_ROOM > len(memory.states)
        or now.edges == len(memory.edges)
        or now.episodes == len(memory.episodes)
        or (memory.rules[0].reward_known and now.rewarded < now.states)
    ):
        return NONE
    now.action = implicit.choose(memory, now.state)
    return int(now.action)


@lean
def begin(memory: Memory, key: int) -> None:
    """Start an episode. A reset is not a transition."""
    now = memory.now[0]
    now.state, now.length, now.total, now.walk_left = meet(memory, key), 0, 0.0, 0
    _enter(memory, now.state)


@lean
def observe(memory: Memory, key: int, reward: float, ended: bool, cut_short: bool) -> None:
    """Learn from where the chosen action led."""
    now, rules = memory.now[0], memory.rules[0]
    source, target = now.state, meet(memory, key)
    count(memory, source, now.action, target, reward, ended)
    there = memory.states[target]
    if target != source or not there.arrivals:
        there.arrivals += 1
        there.reward += (reward - there.reward) / there.arrivals
        there.ends, there.prize = ended, 0.0
    if not ended:
        _enter(memory, target)

    implicit.judge(memory, source)
    if now.walk_left and continue_walk(memory, target, ended or cut_short):
        push(memory, now.walk_from, math.inf)
    push(memory, source, math.inf)
    sweep(memory, rules.backups)

    now.steps += 1
    now.state = target
    _tally(memory, reward, ended, cut_short)


@lean
def watch(memory: Memory, mentor: int, keys: NDArray[np.int64]) -> None:
    """Count a mentor's transitions, and queue each state where it was seen. NONE is a gap."""
    source, row = NONE, memory.rules[0].actions + mentor
    for key in keys:
        target = NONE
        if key != NONE:
            target = meet(memory, key)
            memory.states[target].watched = True
            meet_neighbours(memory, target)
            if source != NONE:
                count(memory, source, row, target, 0.0, np.bool_(False))
                implicit.judge(memory, source)
                push(memory, source, 1.0)
        source = target


@inlined
def _enter(memory: Memory, state: int) -> None:
    if memory.states[state].arrivals <= 1:
        meet_neighbours(memory, state)
    some = False
    for action in memory.actions:
        some |= action.allowed
    for at, action in enumerate(memory.actions):  # a mask that allows nothing is ignored
        memory.rows[state, at].masked = some and not action.allowed


@inlined
def _tally(memory: Memory, reward: float, ended: bool, cut_short: bool) -> None:
    now = memory.now[0]
    usual = now.total / max(now.length, 1)
    now.length += 1
    now.total += reward
    if ended or cut_short:
        episode = memory.episodes[now.episodes]
        episode.end, episode.length, episode.total = now.steps, now.length, now.total
        episode.terminated = ended
        # A goal pays more than the steps before it, or puts an end to what they cost.
        episode.reached = ended and (reward > usual or usual * (1 + 1e-9) <= reward < 0)
        now.episodes += 1
        now.state = NONE
