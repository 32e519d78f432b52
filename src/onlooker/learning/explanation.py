"""What a learner makes of its mentors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from onlooker.learning.memory import NONE, Memory
from onlooker.learning.model import likeliest
from onlooker.learning.repair import find_bridge


@dataclass(frozen=True)
class Move:
    """A mentor's usual move from one observation to the next."""

    mentor: int
    source: Any
    target: Any


@dataclass(frozen=True)
class Explanation:
    follows: tuple[Move, ...]  # the learner's best action makes the mentor's move
    infeasible: tuple[Move, ...]  # none of its actions can
    bridges: tuple[tuple[Any, ...], ...]  # its own ways from such a move back to the mentor's path
    weights: tuple[float, ...]  # how far each mentor is trusted, from 0 to 1

    def __str__(self) -> str:
        if not self.weights:
            return "The learner has no mentors."
        weights = ", ".join(f"{weight:.2f}" for weight in self.weights)
        return (
            f"The learner follows {len(self.follows):,} of its mentors' moves, found "
            f"{len(self.infeasible):,} infeasible and has bridges over {len(self.bridges):,}. "
            f"The mentors' weights: {weights}."
        )


def explain(memory: Memory, weights: Sequence[float], name: Callable[[int], Any]) -> Explanation:
    """`name` gives a state's observation."""
    actions = len(memory.actions)
    follows, infeasible, bridges = [], [], {}
    for state, mentor in np.argwhere(memory.rows["count"][:, actions:]).tolist():
        row = actions + mentor
        target, choice = likeliest(memory, state, row), int(memory.states[state].choice)
        if target == NONE:
            continue
        if memory.rows[state, row].infeasible:
            infeasible.append(Move(mentor, name(state), name(target)))
            place, path = find_bridge(memory, state, row), []
            while place != NONE:
                path.append(int(memory.scratch[place]))
                place = memory.scratch[place + 1]
            if path:
                bridges[tuple(path)] = tuple(map(name, reversed(path)))
        elif choice != NONE and likeliest(memory, state, choice) == target:
            follows.append(Move(mentor, name(state), name(target)))
    return Explanation(tuple(follows), tuple(infeasible), tuple(bridges.values()), tuple(weights))
