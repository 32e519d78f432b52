"""What a walker senses: its situation, and where the stride on offer for each way would lead.

Distances are in strides, times in seconds and angles in degrees. What the subject could not know
reads NaN.
"""

import math

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Percept, Variable
from onlooker.bodies.walker.memory import LEAD_X, LEAD_Y, NEVER, PULL, ROUTE, find_leads, look
from onlooker.bodies.walker.places import place_at
from onlooker.bodies.walker.terrain import inner, away_from_wall, clearance, ray
from onlooker.bodies.walker.walk import Walk, offer

Readings = NDArray[np.float32]

REACH = 1.0  # strides within which a wall is felt
LOOKOUT = 3.0  # strides ahead within which a wall in view bears on steering
FAINT = 0.03  # a lead with a smaller share of the pull is passed over

SITUATION = (
    Variable("wall", "the nearest wall is {} strides away"),
    Variable("room", "the way ahead is clear for {} strides"),
    Variable("standing", "it has stood still for {} s"),
    Variable("going", "it has not halted for {} s"),
    Variable("stale", "it has been on old ground for {} s"),
    Variable("elapsed", "it has searched for {} s"),
    Variable("nothing_new", "it has seen nothing new for {} s"),
    Variable("unseen", "the nearest unseen place is {} strides away"),
    Variable("goal", "the goal is {} strides away"),
)
WALL, ROOM, STANDING, GOING, STALE, ELAPSED, NOTHING_NEW, UNSEEN, GOAL = range(len(SITUATION))

WAY_VARIABLES = (
    Variable("habit", "that way follows such a stride with a chance of {}"),
    Variable("length", "that way covers {} of a stride"),
    Variable("turn", "that way turns by {} degrees"),
    Variable("wall_after", "that way ends {} strides from a wall"),
    Variable("graze", "that way passes {} strides from a wall"),
    Variable("room_after", "that way leaves {} strides clear ahead"),
    Variable("slant", "that way ends heading {} degrees into a near wall"),
    Variable("fresh", "a share of {} of that way is new ground"),
    Variable("age", "it was last at the end of that way {} s ago"),
    Variable("onward", "that way leads {} strides further from where it has lately been"),
    Variable("outward", "that way leads {} strides further from the start"),
    Variable("winding", "that way brings its recent turning to {} degrees to one side"),
    Variable("pull", "a share of {} of the openings to unseen space lies that way"),
    Variable("pull_after", "that way ends facing a share of {} of the openings to unseen space"),
    Variable("off_lead", "that way goes {} degrees off the route to the main opening"),
    Variable("off_lead_after", "that way ends facing {} degrees off the route to the main opening"),
    Variable("off_any_after", "that way ends facing {} degrees off any route to unseen space"),
    Variable("unseen_after", "that way ends facing unseen space {} strides away"),
    Variable("off_goal_after", "that way ends facing {} degrees off the goal"),
    Variable("goalward", "that way leads {} strides nearer the goal"),
)
(
    HABIT, LENGTH, TURN, WALL_AFTER, GRAZE, ROOM_AFTER, SLANT, FRESH, AGE, ONWARD, OUTWARD, WINDING,
    PULL_THAT_WAY, PULL_AFTER, OFF_LEAD, OFF_LEAD_AFTER, OFF_ANY_AFTER, UNSEEN_AFTER,
    OFF_GOAL_AFTER, GOALWARD,
) = range(len(WAY_VARIABLES))  # fmt: skip


@inner
def sense(walk: Walk, percept: Percept) -> None:
    """Look round, then offer a stride for each way and describe it."""
    me = walk.me[0]
    _sense_situation(walk, percept.situation)
    for way in range(len(percept.allowed)):
        fits = offer(walk, way)
        percept.allowed[way] = fits or way == 0  # a pause that doesn't fit stays on the spot
        turn = walk.stock.turns[walk.offered[way]]
        describe(walk, way, turn, percept.allowed[way], percept.ways[way])
    percept.pose[0], percept.pose[1], percept.pose[2] = me["x"], me["y"], me["heading"]
    for tick in range(len(walk.trail)):
        percept.pose[3 + 2 * tick] = walk.trail[tick, 0]
        percept.pose[4 + 2 * tick] = walk.trail[tick, 1]


@inner
def describe(walk: Walk, way: int, turn: float, fits: bool, out: Readings) -> None:
    """Read the way variables of the stride along `walk.paths[way]`."""
    me, path = walk.me[0], walk.paths[way]
    for variable in range(len(out)):
        out[variable] = math.nan
    out[HABIT] = walk.stock.habit[walk.manner, me["ending"], way]
    if not fits:
        return
    x, y = path[-1, 0], path[-1, 1]
    ux, uy = math.cos(me["heading"] + turn), math.sin(me["heading"] + turn)
    out[LENGTH] = _length(x - me["x"], y - me["y"]) / walk.pace
    out[TURN] = math.degrees(abs(turn))
    out[WINDING] = math.degrees(abs(me["winding"] + turn))
    out[ONWARD] = _gain(walk, x, y, me["lately_x"], me["lately_y"])
    out[OUTWARD] = _gain(walk, x, y, me["start_x"], me["start_y"])

    trodden, fresh = walk.memory.trodden, 0
    for tick in range(len(path)):
        fresh += trodden[place_at(walk.places, path[tick, 0], path[tick, 1])] == NEVER
    out[FRESH] = fresh / len(path)
    last = trodden[place_at(walk.places, x, y)]
    if last != NEVER:
        out[AGE] = (me["now"] - last) * walk.seconds

    if _knows_wall(walk, x, y):
        _describe_walls(walk, way, ux, uy, out)
    if me["leads"] > 0:
        _describe_leads(walk, x - me["x"], y - me["y"], ux, uy, out)
    goal = _known_goal(walk)
    if goal >= 0:
        goal_x, goal_y = walk.goals[goal, 0], walk.goals[goal, 1]
        out[GOALWARD] = -_gain(walk, x, y, goal_x, goal_y)
        out[OFF_GOAL_AFTER] = _degrees(_cosine(ux, uy, goal_x - x, goal_y - y))


@inner
def _sense_situation(walk: Walk, out: Readings) -> None:
    me = walk.me[0]
    x, y, now = me["x"], me["y"], me["now"]
    for variable in range(len(out)):
        out[variable] = math.nan
    if walk.sees:
        if look(walk.terrain, walk.places, walk.memory, x, y, now) > 0:
            me["view_at"] = now
        out[NOTHING_NEW] = (now - me["view_at"]) * walk.seconds
        me["leads"] = find_leads(walk.places, walk.memory, x, y, me["move_x"], me["move_y"], now)
        if me["leads"] > 0:
            out[UNSEEN] = _choose_lead(walk) / walk.stride
    if walk.sees or walk.touches:
        wall = clearance(walk.terrain, x, y) / walk.stride
        out[WALL] = wall if walk.sees else min(wall, REACH)
        out[ROOM] = _room(walk, x, y, math.cos(me["heading"]), math.sin(me["heading"]))
    out[STANDING] = (now - me["moved_at"]) * walk.seconds
    out[GOING] = (now - me["halted_at"]) * walk.seconds
    out[STALE] = (now - me["fresh_at"]) * walk.seconds
    out[ELAPSED] = now * walk.seconds
    goal = _known_goal(walk)
    if goal >= 0:
        out[GOAL] = _length(walk.goals[goal, 0] - x, walk.goals[goal, 1] - y) / walk.stride


@inner
def _choose_lead(walk: Walk) -> float:
    """Pick the main opening, favouring those ahead. Return the shortest route to any."""
    me, leads = walk.me[0], walk.memory.leads
    ux, uy = math.cos(me["heading"]), math.sin(me["heading"])
    best, shortest = 0.0, math.inf
    for lead in range(me["leads"]):
        dx, dy = leads[lead, LEAD_X], leads[lead, LEAD_Y]
        appeal = leads[lead, PULL] * math.exp(1.5 * _cosine(ux, uy, dx, dy))
        if appeal > best:
            best, me["lead_x"], me["lead_y"] = appeal, dx, dy
        shortest = min(shortest, leads[lead, ROUTE])
    return shortest


@inner
def _describe_leads(walk: Walk, dx: float, dy: float, ux: float, uy: float, out: Readings) -> None:
    """How a stride by (dx, dy), ending with the heading (ux, uy), lies to the openings."""
    me, leads = walk.me[0], walk.memory.leads
    pull, pull_after, best, route = 0.0, 0.0, -1.0, math.inf
    for lead in range(me["leads"]):
        lead_x, lead_y, share = leads[lead, LEAD_X], leads[lead, LEAD_Y], leads[lead, PULL]
        facing = _facing(walk, dx, dy, ux, uy, lead_x, lead_y)
        pull += share * max(_cosine(dx, dy, lead_x, lead_y), 0.0) ** 4
        pull_after += share * max(facing, 0.0) ** 4
        if share > FAINT:
            best = max(best, facing)
        if facing > 0.8:
            route = min(route, leads[lead, ROUTE])
    out[PULL_THAT_WAY], out[PULL_AFTER], out[OFF_ANY_AFTER] = pull, pull_after, _degrees(best)
    out[OFF_LEAD_AFTER] = _degrees(_facing(walk, dx, dy, ux, uy, me["lead_x"], me["lead_y"]))
    if dx != 0 or dy != 0:
        out[OFF_LEAD] = _degrees(_cosine(dx, dy, me["lead_x"], me["lead_y"]))
    if route < math.inf:
        out[UNSEEN_AFTER] = route / walk.stride


@inner
def _facing(
    walk: Walk, dx: float, dy: float, ux: float, uy: float, to_x: float, to_y: float
) -> float:
    """The cosine from the last heading to a lead. A near lead runs on, so is not overshot."""
    stretch = max(1.0, 2 * walk.pace / (_length(to_x, to_y) + 1e-12))
    return _cosine(ux, uy, stretch * to_x - dx, stretch * to_y - dy)


@inner
def _describe_walls(walk: Walk, way: int, ux: float, uy: float, out: Readings) -> None:
    path = walk.paths[way]
    x, y, least = path[-1, 0], path[-1, 1], math.inf
    for tick in range(len(path)):
        wall = clearance(walk.terrain, path[tick, 0], path[tick, 1]) / walk.stride
        least = min(least, wall)
    out[WALL_AFTER], out[GRAZE], out[ROOM_AFTER] = wall, least, _room(walk, x, y, ux, uy)
    if wall < REACH:
        out_x, out_y = away_from_wall(walk.terrain, x, y)
        out[SLANT] = _degrees(ux * out_x + uy * out_y) - 90


@inner
def _knows_wall(walk: Walk, x: float, y: float) -> bool:
    """Whether the walls about a point a stride away are known: seen, or felt from here."""
    me = walk.me[0]
    if walk.sees:
        return bool(walk.memory.seen[place_at(walk.places, x, y)] != NEVER)
    return walk.touches and clearance(walk.terrain, me["x"], me["y"]) < REACH * walk.stride


@inner
def _room(walk: Walk, x: float, y: float, ux: float, uy: float) -> float:
    """The clear run from a point. A wall that has not been seen is no wall."""
    limit = LOOKOUT if walk.sees else REACH
    length = ray(walk.terrain, x, y, ux, uy, limit * walk.stride)
    short = max(length - walk.terrain.cell / 4, 0.0)
    unseen = walk.memory.seen[place_at(walk.places, x + short * ux, y + short * uy)] == NEVER
    return limit if walk.sees and unseen else length / walk.stride


@inner
def _known_goal(walk: Walk) -> int:
    """The nearest goal still to find, or -1 if there is none or the subject doesn't know it."""
    me, nearest, least = walk.me[0], -1, math.inf
    for goal in range(len(walk.goals) if walk.knows_goal else 0):
        distance = _length(walk.goals[goal, 0] - me["x"], walk.goals[goal, 1] - me["y"])
        if walk.unfound[goal] and distance < least:
            nearest, least = goal, distance
    return nearest


@inner
def _gain(walk: Walk, x: float, y: float, from_x: float, from_y: float) -> float:
    """How many strides further from a point (x, y) is than the walker."""
    me = walk.me[0]
    now = _length(me["x"] - from_x, me["y"] - from_y)
    return (_length(x - from_x, y - from_y) - now) / walk.stride


@inner
def _cosine(ax: float, ay: float, bx: float, by: float) -> float:
    return (ax * bx + ay * by) / math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by) + 1e-200)


@inner
def _degrees(cosine: float) -> float:
    return math.degrees(math.acos(min(max(cosine, -1.0), 1.0)))


@inner
def _length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)
