"""Primitives (section 4.2): egocentric, and only what the subject has touched.

The same kernel senses a log and a simulated run, so a rule means the same in both.
"""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Variable
from onlooker.bodies.walker.hands.recall import recall, square_of
from onlooker.bodies.walker.hands.state import RADIUS, REACH, STEP, Hunt
from onlooker.bodies.walker.hands.surfaces import (
    EDGE,
    FINGER,
    NOTHING,
    SIDE,
    TABLE,
    TOP,
    inner,
    length,
    nearest_surface,
    patch,
    stop_short,
)
from onlooker.bodies.walker.terrain import Terrain, clearance

FORGOTTEN_AFTER = 1.5  # seconds without a touch, and an obstacle's place is no longer sure
FAMILIAR_AFTER = 15.0  # seconds; before that a stretch is still being felt for the first time
COMING_BACK = 4.0  # metres walked between two touches of a unique object, for them to be two
BUMP = RADIUS + 0.02
SQUARELY = 30  # degrees; an obstacle nearer than this to straight ahead can be passed either way
ASIDE = cmath.rect(1, math.pi / 4)


def _flag(name: str, clause: str, word: str, negation: str) -> Variable:
    return Variable(name, clause, clause.replace(word, negation, 1))


PRIMITIVES = (
    _flag("obstacle", "it has touched an obstacle within reach", "an", "no"),
    _flag("table", "it is at a table", "is", "is not"),
    _flag("wall", "it is at a wall", "is", "is not"),
    _flag("fixture", "it is at a cupboard or radiator", "is", "is not"),
    _flag("ahead", "an obstacle is ahead", "an", "no"),
    _flag("behind", "an obstacle is behind", "an", "no"),
    _flag("left", "an obstacle is to the left", "an", "no"),
    _flag("right", "an obstacle is to the right", "an", "no"),
    _flag("followable_left", "it could follow an obstacle on its left", "could", "could not"),
    _flag("followable_right", "it could follow an obstacle on its right", "could", "could not"),
    _flag("familiar", "it has felt this stretch before", "has", "has not"),
    Variable("distance", "the obstacle is {} metres away"),
    Variable("angle", "the obstacle is {} degrees from straight ahead"),
    Variable("seconds_at_obstacle", "it has been at the obstacle for {} seconds"),
    Variable("seconds_since_touch", "it has touched nothing for {} seconds"),
    Variable("seconds_since_new", "it has felt nothing new for {} seconds"),
    Variable("room_ahead", "it knows of no obstacle ahead for {} metres"),
    Variable("new_ahead", "{} metres of untrodden floor may lie ahead"),
    _flag("newer_left", "more untrodden floor may lie to the left than ahead", "more", "no more"),
    _flag("newer_right", "more untrodden floor may lie to the right than ahead", "more", "no more"),
    _flag("bumped", "it has bumped into something", "something", "nothing"),
    _flag("unique", "it touches a unique object", "a ", "no "),
    _flag("unique_again", "it touches a unique object that it has come back to", "a ", "no "),
    *(
        _flag(f"{hand}_on_{part}", f"its {hand} hand is on {what}", "is", "is not")
        for hand in ("left", "right")
        for part, what in (("top", "a table top"), ("edge", "an edge"), ("side", "a side"))
    ),
)
NAMES = tuple(variable.name for variable in PRIMITIVES)
_OBSTACLE, _DISTANCE, _SINCE_TOUCH, _ROOM = map(
    NAMES.index, ("obstacle", "distance", "seconds_since_touch", "room_ahead")
)
FOLLOWABLE = NAMES.index("followable_left")
_BUMPED, _UNIQUE, _HANDS = map(NAMES.index, ("bumped", "unique", "left_on_top"))


@inner
def feel(hunt: Hunt, out: NDArray[np.float32]) -> None:
    """Take in one step's touches. `out` gets the primitives, then the constructed attributes."""
    me, surfaces = hunt.me, hunt.surfaces
    for index in range(len(out)):
        out[index] = index >= len(NAMES)
    position = me["position"]
    out[_BUMPED] = clearance(surfaces.terrain, position.real, position.imag) < BUMP
    _hold(hunt, out[_BUMPED] > 0)
    _describe_obstacle(hunt, out)
    out[_SINCE_TOUCH] = me["clock"] - me["touched_at"]
    out[_SINCE_TOUCH + 1] = me["clock"] - me["novelty_at"]
    _describe_floor(hunt, out)
    for side in range(2):
        part = patch(surfaces.feel, hunt.hands[side])
        out[_HANDS + 3 * side] = part == TOP
        out[_HANDS + 3 * side + 1] = part == EDGE
        out[_HANDS + 3 * side + 2] = part == SIDE
        landmark = patch(surfaces.unique, hunt.hands[side])
        if landmark:
            if me["walked"] - hunt.landmarks[landmark, 0] > COMING_BACK:
                hunt.landmarks[landmark, 1] = 1
            hunt.landmarks[landmark, 0] = me["walked"]
            out[_UNIQUE] = 1
            out[_UNIQUE + 1] = max(out[_UNIQUE + 1], hunt.landmarks[landmark, 1])
    for test in range(len(hunt.attributes)):
        value, threshold = out[int(hunt.attributes[test, 1])], hunt.attributes[test, 2]
        if not (value >= threshold if hunt.attributes[test, 3] else value < threshold):
            out[len(NAMES) + int(hunt.attributes[test, 0])] = 0
    me["clock"] += STEP


@inner
def _hold(hunt: Hunt, bumped: bool) -> None:
    """Keep in mind the nearest obstacle touched. Between touches it is presumed to run straight."""
    me, terrain = hunt.me, hunt.surfaces.terrain
    position = me["position"]
    held, distance = position, math.inf
    if bumped:
        held = nearest_surface(terrain, position)
        distance = length(held - position)
    for hand in hunt.hands:
        if patch(hunt.surfaces.feel, hand) != NOTHING:
            point = _foot(terrain, position, stop_short(terrain, position, hand))
            if length(point - position) < distance:
                held, distance = point, length(point - position)
    if 0 < distance < math.inf:
        if not me["holding"]:
            me["held_since"] = me["clock"]
        me["holding"], me["held"], me["touched_at"] = True, held, me["clock"]
        me["outward"] = (position - held) * (1 / distance)
        me["kind"] = patch(hunt.surfaces.kind, held - FINGER / 2 * me["outward"])
    elif me["holding"]:
        distance = ((position - me["held"]) * me["outward"].conjugate()).real
        me["held"] = position - distance * me["outward"]
        me["holding"] = 0 < distance < REACH and me["clock"] - me["touched_at"] < FORGOTTEN_AFTER


@inner
def _foot(terrain: Terrain, position: complex, touched: complex) -> complex:
    """The point nearest to the body on the surface that was touched, as its lie tells."""
    for _ in range(3):
        touched = nearest_surface(terrain, (touched + position) * 0.5)
    return touched


@inner
def bearing(hunt: Hunt) -> float:
    """The angle to the obstacle in mind, positive to the right."""
    return cmath.phase(-hunt.me["outward"] * hunt.me["facing"].conjugate())


@inner
def _describe_floor(hunt: Hunt, out: NDArray[np.float32]) -> None:
    facing = hunt.me["facing"]
    hunt.trodden[square_of(hunt, hunt.me["position"])] = True
    out[_ROOM], out[_ROOM + 1] = recall(hunt, facing)
    out[_ROOM + 2] = recall(hunt, facing / ASIDE)[1] > out[_ROOM + 1]
    out[_ROOM + 3] = recall(hunt, facing * ASIDE)[1] > out[_ROOM + 1]


@inner
def _describe_obstacle(hunt: Hunt, out: NDArray[np.float32]) -> None:
    me = hunt.me
    if not me["holding"]:
        out[_DISTANCE] = out[_DISTANCE + 1] = out[_DISTANCE + 2] = math.nan
        return
    row, col = square_of(hunt, me["held"])
    if hunt.first_felt[row, col] > me["clock"]:
        hunt.first_felt[row, col] = me["novelty_at"] = me["clock"]
    angle = math.degrees(bearing(hunt))
    flags = (
        True,
        me["kind"] == TABLE,
        me["kind"] < TABLE,
        me["kind"] > TABLE,
        abs(angle) < 60,
        abs(angle) > 120,
        angle < 0,
        angle >= 0,
        not SQUARELY < angle < 170,
        not -170 < angle < -SQUARELY,
        me["clock"] - hunt.first_felt[row, col] > FAMILIAR_AFTER,
    )
    for index in range(len(flags)):
        out[_OBSTACLE + index] = flags[index]
    out[_DISTANCE] = length(me["held"] - me["position"])
    out[_DISTANCE + 1] = abs(angle)
    out[_DISTANCE + 2] = me["clock"] - me["held_since"]
