"""A walk in progress, recorded or simulated, and what one stride does to it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.walker.clock import Floats
from onlooker.bodies.walker.memory import NEVER, Memory
from onlooker.bodies.walker.places import Places, place_at
from onlooker.bodies.walker.repertoire import Stock
from onlooker.bodies.walker.terrain import inner, Terrain, passable

TRIES = 3  # strides drawn for a way before it counts as blocked
LATELY = 8  # strides, for running means

SELF = np.dtype(
    [(name, np.float64) for name in ("x", "y", "heading", "start_x", "start_y", "move_x", "move_y")]
    + [(name, np.float64) for name in ("lately_x", "lately_y", "winding", "lead_x", "lead_y")]
    + [(name, np.int64) for name in ("now", "ending", "moved_at", "halted_at", "fresh_at", "view_at", "leads")]
)


class Walk(NamedTuple):
    """Everything about one run. Positions are in the terrain's frame."""

    terrain: Terrain
    places: Places
    memory: Memory
    stock: Stock
    me: NDArray[np.void]  # one `SELF`
    trail: Floats  # [tick, 2]; the points of the last stride
    paths: Floats  # [way, tick, 2]; the points of the stride on offer for each way
    offered: NDArray[np.int64]  # [way]; its shape
    luck: Floats  # [way]; uniform draws that choose the next offers
    goals: Floats  # [goal, 2]
    unfound: NDArray[np.bool_]  # [goal]
    goal_radius: float  # 0 where a goal is its cell
    pace: float  # this subject's full stride
    stride: float  # most subjects' full stride: the unit of distances
    seconds: float  # in a stride
    manner: int
    touches: bool
    sees: bool
    knows_goal: bool


@inner
def offer(walk: Walk, way: int) -> bool:
    """Draw a stride for a way from those that followed such an ending; say whether it fits."""
    me, stock, path = walk.me[0], walk.stock, walk.paths[way]
    first = stock.first[walk.manner, me["ending"], way]
    count = stock.last[walk.manner, me["ending"], way] - first
    cos, sin = walk.pace * math.cos(me["heading"]), walk.pace * math.sin(me["heading"])
    for attempt in range(min(TRIES, count)):
        shape = walk.offered[way] = first + (int(walk.luck[way] * count) + attempt) % count
        x, y = me["x"], me["y"]
        for tick in range(len(path)):
            ahead, aside = stock.shapes[shape, tick, 0], stock.shapes[shape, tick, 1]
            dx, dy = ahead * cos - aside * sin, ahead * sin + aside * cos
            if not passable(walk.terrain, x, y, dx, dy):
                break
            x, y = x + dx, y + dy
            path[tick, 0], path[tick, 1] = x, y
        else:
            return True
    for tick in range(len(path)):
        path[tick, 0], path[tick, 1] = me["x"], me["y"]
    return False


@inner
def advance(walk: Walk, path: Floats, turn: float, ending: int) -> bool:
    """Go along a stride's points and remember it. The last goal ends it; say if that was found."""
    me, trodden, arrived = walk.me[0], walk.memory.trodden, False
    me["move_x"], me["move_y"] = (path[-1, 0] - me["x"]) / walk.pace, (path[-1, 1] - me["y"]) / walk.pace
    for tick in range(len(path)):
        if not arrived:
            me["x"], me["y"] = path[tick, 0], path[tick, 1]
            arrived = _finds_last_goal(walk, me["x"], me["y"])
        walk.trail[tick, 0], walk.trail[tick, 1] = me["x"], me["y"]
        place = place_at(walk.places, me["x"], me["y"])
        if trodden[place] == NEVER:
            me["fresh_at"] = me["now"] + 1
        trodden[place] = me["now"]
    me["now"] += 1
    me["heading"] += turn
    me["ending"] = ending
    me["winding"] += turn - me["winding"] / LATELY
    me["lately_x"] += (me["x"] - me["lately_x"]) / LATELY
    me["lately_y"] += (me["y"] - me["lately_y"]) / LATELY
    if me["move_x"] ** 2 + me["move_y"] ** 2 < 0.7**2:
        me["halted_at"] = me["now"]
    if ending > 0:
        me["moved_at"] = me["now"]
    return arrived


@inner
def _finds_last_goal(walk: Walk, x: float, y: float) -> bool:
    found, left = False, False
    for goal in range(len(walk.goals)):
        dx, dy = abs(x - walk.goals[goal, 0]), abs(y - walk.goals[goal, 1])
        if walk.goal_radius > 0:
            there = dx * dx + dy * dy <= walk.goal_radius**2
        else:
            there = max(dx, dy) <= walk.terrain.cell / 2
        if there and walk.unfound[goal]:
            walk.unfound[goal], found = False, True
        left |= walk.unfound[goal]
    return found and not left
