"""All that a learner knows, as a few record arrays that kernels share and a file can hold.

States are numbered as they are met. A state has one *row* for each action and then one for each
mentor. A row's *edges* are the transitions seen from it, in a linked list, so memory grows with
what was seen. An *effect* is a displacement; a state's *links* lead to the states one effect away.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from onlooker.jit import kernel

Records = NDArray[Any]

NONE = -1
MAX_STATES = 1 << 23
MAX_ROWS = 1 << 26  # states times (actions + mentors)
MAX_EFFECTS = 32

# Learning kernels allocate nothing, so they can do without reference counts, their main cost.
lean = kernel(_nrt=False)
inlined = kernel(_nrt=False, inline="always")


def _record(**fields: str) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


STATE = _record(
    key="i8",
    value="f8",
    reward="f8",  # for arriving here
    prize="f8",  # presumed for arriving here, because a mentor's episodes end here
    promise="f8",  # guided: the value if the mentors can be followed
    arrivals="i8",
    reset_in="i8",  # guided: the last sweep that changed its value
    inbound="i4",  # first edge that leads here
    place="i4",  # in the queue
    choice="i4",  # the row that gave the value
    usual="i4",  # guided: the action taken when not exploring
    ends="?",  # the last arrival here ended the episode
    watched="?",  # a mentor was here
    bumped="?",  # guided: a move toward it failed
    barren="?",  # guided: known to lead nowhere
)
ROW = _record(
    count="i8",
    first="i4",  # edge
    attempts="i4",  # random walks made in search of a bridge
    bridge="i4",  # the state where the bridge ends
    infeasible="?",
    masked="?",
)
EDGE = _record(
    count="i8",
    reward="f8",  # mean
    source="i4",
    row="i4",
    target="i4",
    next="i4",  # of the same row
    next_inbound="i4",  # to the same target
    effect="i2",
    ended="?",
)
LINK = _record(
    toll="f8",  # guided: the discount for the steps that trying it may cost
    ahead="i4",  # the state that the effect leads to
    behind="i4",  # the state that it leads here from
    doubt="f4",  # guided: the chance that it would still be unseen, were it open
    chance="f4",  # guided: how far plans rely on it
    seen="?",
    tested_as="i1",  # guided: what was known of the state ahead when it was first tried
)
WAITING = _record(priority="f8", state="i4")
EPISODE = _record(end="i8", length="i8", total="f8", terminated="?", reached="?")
RULES = _record(  # the settings, and what guided's reviews derive from the data
    **dict.fromkeys(["guided", "confidence", "feasibility", "repair", "geometric"], "?"),
    **dict.fromkeys(["reward_known", "following", "exploring"], "?"),
    **dict.fromkeys(["actions", "samples", "k", "n", "backups"], "i8"),
    **dict.fromkeys(["discount", "prior", "caution", "alpha", "exploration"], "f8"),
    **dict.fromkeys(["wage", "strength", "slip", "trust", "wariness", "tolerance"], "f8"),
    **dict.fromkeys(["boost", "curiosity", "fade", "floor"], "f8"),
)
NOW = _record(
    random="u8",
    total="f8",  # reward in this episode
    credit="f8",  # guided: steps left for exploring
    **dict.fromkeys(["steps", "length", "state", "action", "sweeps", "review_at"], "i8"),
    **dict.fromkeys(["states", "edges", "waiting", "episodes", "rewarded"], "i8"),  # how many
    **dict.fromkeys(["walk_left", "walk_from", "walk_row"], "i8"),
)
_BLANK = {
    STATE: ("inbound", "place", "choice", "usual"),
    ROW: ("first", "bridge"),
    LINK: ("ahead", "behind", "tested_as"),
    NOW: ("state", "action"),
}

# What was known of a state: the columns of `ACTION.open` and the values of `LINK.tested_as`.
UNKNOWN, FLOOR, BUMPED = range(3)
ACTION = _record(novelty="f8", allowed="?")
EFFECT = _record(shift="i8", action="i8", open="3f8")  # the change of key; the best action for it


class Memory(NamedTuple):
    rules: Records  # [1]
    now: Records  # [1]
    states: Records  # [state]
    rows: Records  # [state, action or mentor]
    edges: Records
    links: Records  # [state, effect]
    effects: Records
    pool: NDArray[np.float64]  # [action, effect]: its chance where nothing is in the way
    actions: Records
    queue: Records  # a binary heap
    slots: NDArray[np.int32]  # a hash table from key to state
    moves: NDArray[np.int64]  # [1 + effect, axis]: the sizes of the axes, then the displacements
    scratch: NDArray[np.int32]
    episodes: Records


def blank(shape: int | tuple[int, ...], dtype: np.dtype[Any]) -> Records:
    """Records that say nothing yet."""
    records = np.zeros(shape, dtype)
    for name in _BLANK.get(dtype, ()):
        records[name] = NONE
    return records


def resized(records: Records, *shape: int) -> Records:
    """A copy with blanks added at the ends of its leading axes."""
    larger = blank(shape + records.shape[len(shape) :], records.dtype)
    raw = f"V{records.itemsize}"  # NumPy copies records field by field, and bytes much faster
    larger.view(raw)[tuple(map(slice, records.shape))] = records.view(raw)
    return larger


def new_memory(actions: int, mentors: int, sizes: NDArray[np.int64]) -> Memory:
    """A memory with nothing in it and no room yet."""
    memory = Memory(
        rules=blank(1, RULES),
        now=blank(1, NOW),
        states=blank(0, STATE),
        rows=blank((0, actions + mentors), ROW),
        edges=blank(0, EDGE),
        links=blank((0, 0), LINK),
        effects=blank(0, EFFECT),
        pool=np.zeros((actions, 0)),
        actions=blank(actions, ACTION),
        queue=blank(0, WAITING),
        slots=np.zeros(0, np.int32),
        moves=np.array([sizes], np.int64),
        scratch=np.zeros(1024, np.int32),
        episodes=blank(64, EPISODE),
    )
    memory.rules["actions"] = actions
    memory.actions["allowed"] = True
    return memory
