"""Finding the displacements that a body makes, and imagining the states that they lead to."""

from collections import Counter

import numpy as np

from onlooker.learning.memory import MAX_EFFECTS, NONE, Memory, lean
from onlooker.learning.model import STEP_ROOM, meet_neighbours, state_limit, with_effects, with_room

RECENT = 2000  # edges looked at
COMMON = 0.05  # of an action's moves


def adopt_effects(memory: Memory, geometric: bool) -> Memory:
    """Add the displacements that recur too often for chance. Mere labels have none."""
    edges = memory.edges[: memory.now[0]["edges"]]
    edges = edges[(edges["row"] < len(memory.actions)) & (edges["source"] != edges["target"])]
    edges = edges[-RECENT:]
    loose = edges[edges["effect"] == NONE]
    if not len(loose) or len(memory.effects) == MAX_EFFECTS:
        return memory
    sizes, keys = memory.moves[0], memory.states["key"]
    strides = np.cumprod([1, *sizes[:-1]])
    before, after = (keys[loose[end], None] // strides % sizes for end in ("source", "target"))
    moves = np.bincount(edges["row"]).tolist()
    seen = Counter(zip(loose["row"].tolist(), map(tuple, (after - before).tolist()), strict=True))
    labels, adopted = float(sizes.prod()), {}
    for (action, move), count in seen.most_common():
        by_chance = moves[action] * (2 * moves[action] / labels) ** min(count - 1, 20)
        if count >= COMMON * moves[action] and (geometric or by_chance < 0.05):
            adopted[move] = None
    if not adopted:
        return memory
    return with_effects(memory, np.array(list(adopted)[: MAX_EFFECTS - len(memory.effects)]))


def widen(memory: Memory) -> Memory:
    """Number the states around those seen, and more rings of them the longer the learner has run."""
    if not len(memory.effects):
        return memory
    now = memory.now[0]
    states = memory.states[: now["states"]]
    seen = np.count_nonzero(states["visited"] | (states["sightings"] > 0))
    most = min(int(memory.moves[0].prod()), state_limit(memory) // 4)
    wanted = min(most, seen * (1 + len(memory.effects)) + int(now["steps"]))
    if wanted > now["states"]:
        memory = with_room(memory, wanted - int(now["states"]) + STEP_ROOM)
        _widen(memory, wanted)
    return memory


@lean
def _widen(memory: Memory, wanted: int) -> None:
    now = memory.now[0]
    for state in range(now.states):
        if now.states < wanted and (memory.states[state].visited or memory.states[state].sightings):
            meet_neighbours(memory, state)
    state = 0
    while state < now.states < wanted:
        meet_neighbours(memory, state)
        state += 1
