"""What a learner makes of its mentors."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from onlooker.learning.feasibility import may_duplicate
from onlooker.learning.guided.backup import heading
from onlooker.learning.guided.body import passable
from onlooker.learning.guided.prizes import mentor_weights
from onlooker.learning.implicit import greedy
from onlooker.learning.memory import NONE, Memory
from onlooker.learning.model import likeliest
from onlooker.learning.repair import RELIABLE, find_bridge

if TYPE_CHECKING:
    import pandas as pd

LONGEST_BRIDGE = 32  # steps, for guided; a longer way round is a route of its own
MOST_LISTED = 5  # mentors' weights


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
        if len(self.weights) > MOST_LISTED:
            weights = " to ".join(dict.fromkeys(f"{end(self.weights):.2f}" for end in (min, max)))
        return (
            f"The learner follows {len(self.follows):,} of its mentors' moves, found "
            f"{len(self.infeasible):,} infeasible and has bridges over {len(self.bridges):,}. "
            f"The mentors' weights: {weights}."
        )

    def to_frame(self) -> "pd.DataFrame":
        """One row for each move followed or found infeasible, and for each step of a bridge."""
        import pandas as pd

        kinds = {"follows": self.follows, "infeasible": self.infeasible}
        rows: list[tuple[Any, ...]] = [
            (kind, move.mentor, None, move.source, move.target)
            for kind, moves in kinds.items()
            for move in moves
        ]
        for number, bridge in enumerate(self.bridges):
            rows += [("bridge", None, number, *step) for step in pairwise(bridge)]
        frame = pd.DataFrame(rows, columns=["kind", "mentor", "bridge", "source", "target"])
        return frame.astype({"mentor": "Int64", "bridge": "Int64"})


def explain(memory: Memory, ends: NDArray[np.int64], name: Callable[[int], Any]) -> Explanation:
    """`ends` is as in `Tape`, and `name` gives a state's observation."""
    actions, guided = len(memory.actions), memory.rules[0]["guided"]
    follows, infeasible, bridges = [], [], {}
    for state, mentor in np.argwhere(memory.rows["count"][:, actions:]).tolist():
        row = actions + mentor
        target = likeliest(memory, state, row)
        if target == NONE:
            continue
        move = Move(mentor, name(state), name(target))
        if guided:
            unable = not any(_may_copy(memory, state, a, row, target) for a in range(actions))
        else:
            unable = memory.rows[state, row]["infeasible"]
        if unable:
            infeasible.append(move)
            if path := (_planned_bridge if guided else _found_bridge)(memory, state, row):
                bridges[tuple(path)] = tuple(map(name, path))
        elif memory.states[state]["visited"] and _leads_to(memory, state) == target:
            follows.append(move)
    mentors = memory.rows.shape[1] - actions
    weights = mentor_weights(memory, ends).tolist() if guided else [1.0] * mentors
    return Explanation(tuple(follows), tuple(infeasible), tuple(bridges.values()), tuple(weights))


def _leads_to(memory: Memory, state: int) -> int:
    if memory.rules[0]["guided"]:
        return heading(memory, state)
    return likeliest(memory, state, greedy(memory, state))


def _may_copy(memory: Memory, state: int, action: int, mentor: int, target: int) -> bool:
    """By the pool where it fits, even before a visit; elsewhere by the paper's test."""
    if memory.rows[state, action]["fit"] <= 0.5:
        return may_duplicate(memory, state, action, mentor)
    for effect in np.flatnonzero(memory.links["ahead"][state] == target).tolist():
        return bool(memory.pool[action, effect] * passable(memory, state, effect) >= RELIABLE)
    return False


def _found_bridge(memory: Memory, state: int, mentor: int) -> list[int]:
    place, path = find_bridge(memory, state, mentor), []
    while place != NONE:
        path.append(int(memory.scratch[place]))
        place = memory.scratch[place + 1]
    return path[::-1]


def _planned_bridge(memory: Memory, state: int, mentor: int) -> list[int]:
    """The learner's own way from a state that it has been to, until it rejoins the mentor's."""
    if not memory.states[state]["visited"]:
        return []
    theirs, path = [state], [state]
    while len(theirs) <= LONGEST_BRIDGE and theirs[-1] != NONE:
        theirs.append(likeliest(memory, theirs[-1], mentor))
    downstream = set(theirs) - {state, NONE}
    while len(path) <= LONGEST_BRIDGE and path[-1] != NONE and memory.states[path[-1]]["visited"]:
        if path[-1] in downstream:
            return path
        path.append(NONE if memory.states[path[-1]]["ends"] else heading(memory, path[-1]))
    return []
