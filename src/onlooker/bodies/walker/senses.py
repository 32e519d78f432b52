"""What a walker senses: its situation, and where the stride on offer for each way would lead.

Distances are in strides, times in seconds and angles in degrees. What the subject could not know
reads NaN.
"""

import math

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Percept, Variable
from onlooker.bodies.walker.memory import NEVER, aim, find_leads, look
from onlooker.bodies.walker.places import place_at
from onlooker.bodies.walker.plane import degrees, dot, inner, length, unit
from onlooker.bodies.walker.terrain import away_from_wall, clearance, ray
from onlooker.bodies.walker.walk import Walk, offer

Readings = NDArray[np.float32]

REACH = 1.0  # strides within which a wall is felt
LOOKOUT = 5.0  # strides ahead within which a wall in view bears on steering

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
    _take_bearings(walk)
    _describe_situation(walk, percept.situation)
    for way in range(len(percept.allowed)):
        fits = offer(walk, way) or way == 0  # a pause that doesn't fit stays on the spot
        shape, out = walk.offered[way], percept.ways[way]
        percept.allowed[way] = fits
        describe(walk, way, walk.stock.turns[shape], walk.stock.courses[shape], fits, out)
    pose = percept.pose
    pose[0], pose[1] = me["here"].real, me["here"].imag
    pose[2] = math.atan2(me["heading"].imag, me["heading"].real)
    for tick in range(len(walk.trail)):
        pose[3 + 2 * tick], pose[4 + 2 * tick] = walk.trail[tick].real, walk.trail[tick].imag


@inner
def describe(walk: Walk, way: int, turn: float, course: complex, fits: bool, out: Readings) -> None:
    """Read the way variables of the stride along `walk.paths[way]`, which ends on a `course`."""
    me, end = walk.me[0], walk.paths[way, -1]
    for variable in range(len(out)):
        out[variable] = math.nan
    out[HABIT] = walk.stock.habit[walk.manner, me["ending"], way]
    if not fits:
        return
    heading = me["heading"] * course
    out[LENGTH] = length(end - me["here"]) / walk.pace
    out[TURN] = math.degrees(abs(turn))
    out[WINDING] = math.degrees(abs(me["winding"] + turn))
    out[ONWARD] = _gain(walk, end, me["lately"])
    out[OUTWARD] = _gain(walk, end, me["start"])

    fresh, ticks = 0, walk.paths.shape[1]
    for tick in range(ticks):
        known = walk.memory.of[place_at(walk.places, walk.paths[way, tick])]
        fresh += known["trodden"] == NEVER
    out[FRESH] = fresh / ticks
    if known["trodden"] != NEVER:
        out[AGE] = (me["now"] - known["trodden"]) * walk.seconds

    felt = walk.touches and me["wall"] < REACH * walk.stride
    if known["seen"] != NEVER and (walk.sees or felt):
        _describe_walls(walk, way, heading, out)
    if me["leads"] > 0:
        _describe_leads(walk, end - me["here"], heading, out)
    goal = _known_goal(walk)
    if goal >= 0:
        out[GOALWARD] = -_gain(walk, end, walk.goals[goal])
        out[OFF_GOAL_AFTER] = degrees(dot(heading, unit(walk.goals[goal] - end)))


@inner
def _take_bearings(walk: Walk) -> None:
    """Update the memory, and pick the main lead, favouring those ahead."""
    me, memory = walk.me[0], walk.memory
    here, now = me["here"], me["now"]
    me["wall"] = clearance(walk.terrain, here.real, here.imag)
    if me["all_seen"]:
        return
    if look(walk.terrain, walk.places, memory, here, now) > 0:
        me["view_at"] = now
    me["leads"] = find_leads(walk.places, memory, here, me["moved"], now)
    me["all_seen"] = me["leads"] == 0 and memory.of[place_at(walk.places, here)]["seen"] == now
    best = 0.0
    for index in range(me["leads"]):
        lead = memory.leads[index]
        lead["beyond"] = aim(lead["edge"], lead["beyond"], 2 * walk.pace)
        lead["edge"] = unit(lead["edge"])
        appeal = lead["pull"] * math.exp(1.5 * dot(me["heading"], lead["edge"]))
        if appeal > best:
            best, me["main_lead"] = appeal, index


@inner
def _describe_situation(walk: Walk, out: Readings) -> None:
    me = walk.me[0]
    now, wall, goal = me["now"], me["wall"] / walk.stride, _known_goal(walk)
    out[WALL] = wall if walk.sees else min(wall, REACH) if walk.touches else math.nan
    out[ROOM] = _room(walk, me["here"], me["heading"]) if walk.sees or walk.touches else math.nan
    out[STANDING] = (now - me["moved_at"]) * walk.seconds
    out[GOING] = (now - me["halted_at"]) * walk.seconds
    out[STALE] = (now - me["fresh_at"]) * walk.seconds
    out[ELAPSED] = now * walk.seconds
    out[NOTHING_NEW] = (now - me["view_at"]) * walk.seconds
    out[GOAL] = length(walk.goals[goal] - me["here"]) / walk.stride if goal >= 0 else math.nan
    route = math.inf
    for lead in range(me["leads"]):
        route = min(route, walk.memory.leads[lead]["route"])
    out[UNSEEN] = route / walk.stride if me["leads"] > 0 else math.nan


@inner
def _describe_walls(walk: Walk, way: int, heading: complex, out: Readings) -> None:
    least = math.inf
    for tick in range(walk.paths.shape[1]):
        point = walk.paths[way, tick]
        wall = clearance(walk.terrain, point.real, point.imag) / walk.stride
        least = min(least, wall)
    out[WALL_AFTER], out[GRAZE], out[ROOM_AFTER] = wall, least, _room(walk, point, heading)
    if wall < REACH:
        away_x, away_y = away_from_wall(walk.terrain, point.real, point.imag)
        out[SLANT] = degrees(dot(heading, complex(away_x, away_y))) - 90


@inner
def _describe_leads(walk: Walk, move: complex, heading: complex, out: Readings) -> None:
    """How a stride that ends on a heading lies to the routes to unseen places."""
    me, leads, chord = walk.me[0], walk.memory.leads, unit(move)
    main = leads[me["main_lead"]]
    out[OFF_LEAD_AFTER] = degrees(dot(heading, unit(main["beyond"] - move)))
    if not walk.sees:
        return
    if move != 0:
        out[OFF_LEAD] = degrees(dot(chord, main["edge"]))
    pull, pull_after, best, route = 0.0, 0.0, -1.0, math.inf
    for index in range(me["leads"]):
        lead = leads[index]
        facing = dot(heading, unit(lead["beyond"] - move))
        pull += lead["pull"] * max(dot(chord, lead["edge"]), 0.0) ** 4
        pull_after += lead["pull"] * max(facing, 0.0) ** 4
        best = max(best, facing)
        if facing > 0.8:
            route = min(route, lead["route"])
    out[PULL_THAT_WAY], out[PULL_AFTER], out[OFF_ANY_AFTER] = pull, pull_after, degrees(best)
    if route < math.inf:
        out[UNSEEN_AFTER] = route / walk.stride


@inner
def _room(walk: Walk, point: complex, heading: complex) -> float:
    """The clear run from a point. A wall that has not been seen is no wall."""
    limit = LOOKOUT if walk.sees else REACH
    clear = ray(
        walk.terrain, point.real, point.imag, heading.real, heading.imag, limit * walk.stride
    )
    foot = point + max(clear - walk.terrain.cell / 4, 0.0) * heading
    unseen = walk.memory.of[place_at(walk.places, foot)]["seen"] == NEVER
    return limit if unseen else clear / walk.stride


@inner
def _known_goal(walk: Walk) -> int:
    """The nearest goal still to find, or -1 if there is none or the subject doesn't know it."""
    nearest, least = -1, math.inf
    for goal in range(len(walk.goals) if walk.knows_goal else 0):
        distance = length(walk.goals[goal] - walk.me[0]["here"])
        if walk.unfound[goal] and distance < least:
            nearest, least = goal, distance
    return nearest


@inner
def _gain(walk: Walk, end: complex, mark: complex) -> float:
    """How many strides further from a mark the end of a stride is than its start."""
    return (length(end - mark) - length(walk.me[0]["here"] - mark)) / walk.stride
