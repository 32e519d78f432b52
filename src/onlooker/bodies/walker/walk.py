"""A walk in progress, recorded or simulated, and what one stride does to it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.walker.clock import Floats
from onlooker.bodies.walker.memory import NEVER, Memory
from onlooker.bodies.walker.places import Places, place_at
from onlooker.bodies.walker.plane import Points, inner, length, unit
from onlooker.bodies.walker.repertoire import Stock
from onlooker.bodies.walker.strides import FULL, PAUSED
from onlooker.bodies.walker.terrain import Terrain, clearance, passable

TRIES = 3  # strides drawn for a way before it counts as blocked
LATELY = 8  # strides, for running means

SELF = np.dtype([
    ("here", complex), ("heading", complex), ("start", complex),
    ("moved", complex),  # the last stride, in paces
    ("lately", complex),  # where it has been of late
    ("winding", float),  # how far it has turned of late, to the right
    ("wall", float),  # the distance to the nearest
    ("leads", int), ("main_lead", int), ("all_seen", int), ("ending", int),
    ("now", int), ("moved_at", int), ("halted_at", int), ("fresh_at", int), ("view_at", int),
])  # fmt: skip


class Walk(NamedTuple):
    """Everything about one run. Points are in the terrain's frame."""

    terrain: Terrain
    places: Places
    memory: Memory
    stock: Stock
    me: NDArray[np.void]  # one SELF
    trail: Points  # [tick] of the last stride
    paths: Points  # [way, tick] of the stride on offer for each way
    offered: NDArray[np.int64]  # [way]; its shape
    luck: Floats  # [way]; uniform draws that choose the next offers
    goals: Points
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
    me, stock = walk.me[0], walk.stock
    first = stock.first[walk.manner, me["ending"], way]
    last = stock.last[walk.manner, me["ending"], way]
    shape = first + int(walk.luck[way] * (last - first))
    for _ in range(min(TRIES, last - first)):
        walk.offered[way] = shape
        if _lay(walk, way, shape):
            return True
        shape = shape + 1 if shape + 1 < last else first
    for tick in range(walk.paths.shape[1]):
        walk.paths[way, tick] = me["here"]
    return False


@inner
def _lay(walk: Walk, way: int, shape: int) -> bool:
    """Lay a shape down from here, and say whether it keeps to the floor."""
    me, terrain = walk.me[0], walk.terrain
    point, frame = me["here"], walk.pace * me["heading"]
    slack = me["wall"] - terrain.spacing  # no wall is nearer than this
    for tick in range(walk.paths.shape[1]):
        move = walk.stock.shapes[shape, tick] * frame
        end = walk.paths[way, tick] = point + move
        slack -= length(move)
        if slack <= 0:
            after = clearance(terrain, end.real, end.imag) - terrain.spacing
            if slack + after <= 0 and not passable(
                terrain, point.real, point.imag, move.real, move.imag
            ):
                return False
            slack = after
        point = end
    return True


@inner
def advance(walk: Walk, path: Points, turn: float, ending: int) -> bool:
    """Go along a stride's points and remember it. The last goal ends it; say if that was found."""
    me, arrived = walk.me[0], False
    me["moved"] = (path[-1] - me["here"]) * (1 / walk.pace)
    for tick in range(len(path)):
        if not arrived:
            me["here"] = path[tick]
            arrived = _finds_last_goal(walk, path[tick])
        walk.trail[tick] = me["here"]
        known = walk.memory.of[place_at(walk.places, me["here"])]
        if known["trodden"] == NEVER:
            me["fresh_at"] = me["now"] + 1
        known["trodden"] = me["now"]
    me["now"] += 1
    me["heading"] = unit(me["heading"] * complex(math.cos(turn), math.sin(turn)))
    me["ending"] = ending
    me["winding"] += turn - me["winding"] / LATELY
    me["lately"] += (me["here"] - me["lately"]) * (1 / LATELY)
    if length(me["moved"]) < FULL:
        me["halted_at"] = me["now"]
    if ending != PAUSED:
        me["moved_at"] = me["now"]
    return arrived


@inner
def _finds_last_goal(walk: Walk, point: complex) -> bool:
    found, left = False, False
    for goal in range(len(walk.goals)):
        off = point - walk.goals[goal]
        if walk.goal_radius > 0:
            there = length(off) <= walk.goal_radius
        else:
            there = max(abs(off.real), abs(off.imag)) <= walk.terrain.cell / 2
        if there and walk.unfound[goal]:
            walk.unfound[goal], found = False, True
        left |= walk.unfound[goal]
    return found and not left
