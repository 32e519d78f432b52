"""Control variables by body part (section 4.4), and the body movements that enact them (4.5)."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Control
from onlooker.bodies.walker.hands.state import RADIUS, REACH, Hunt
from onlooker.bodies.walker.hands.surfaces import TABLE, length, nearest_surface, stop_short
from onlooker.bodies.walker.hands.touch import bearing
from onlooker.bodies.walker.terrain import move
from onlooker.jit import kernel

# Where a movement has two sides, left comes first and right is the next value.
STAND, WALK, VEER, TURN, FOLLOW, FOLLOW_LOOSELY = 0, 1, 2, 4, 6, 8
LEGS = Control(
    "legs",
    (
        "stand",
        "walk straight",
        *(
            f"{movement} {side}"
            for movement in (
                "veer",
                "turn on the spot to the",
                "follow the obstacle on its",
                "loosely follow the obstacle on its",
            )
            for side in ("left", "right")
        ),
    ),
)
# Following takes the nearer hand, to slide along the obstacle or to tap it. It can still sweep.
HANG, GUARD, WAVE, SWEEP = range(4)
_HAND = (
    "keep a free {} hand down",
    "hold a free {} hand ahead",
    "wave a free {} hand about",
    "sweep the table top with the {} hand",
)
CONTROLS = (
    LEGS,
    *(Control(f"{side} hand", tuple(v.format(side) for v in _HAND)) for side in ("left", "right")),
)

FASTEST_TURN = 0.5  # radians a step, while following
HANGING = 0.15  # metres from the body's centre to an idle hand
WOBBLE = 0.03  # radians a step
UNEVENNESS = 0.1  # of a stride or a turn


@kernel(_nrt=False)
def act(hunt: Hunt, controls: NDArray[np.int64], random: np.random.Generator) -> bool:
    """Move the legs and then the hands for one step, and say whether the treasure is found."""
    me, legs = hunt.me, controls[0]
    stride, turn = hunt.gait.strides[legs], hunt.gait.turns[legs]
    if legs >= FOLLOW and me["holding"]:
        side = 2 * (legs % 2) - 1
        too_far = length(me["held"] - me["position"]) - hunt.gait.gaps[legs]
        error = bearing(hunt) - side * (math.pi / 2 - min(max(2 * too_far, -0.6), 0.6))
        error = cmath.phase(cmath.rect(1.0, error))
        stride *= min(max(1.2 * math.cos(error), 0.0), 1.0)  # slower at corners
        turn = min(max(error, -FASTEST_TURN), FASTEST_TURN)
    turn = turn * (1 + UNEVENNESS * _jitter(random)) + WOBBLE * _jitter(random) * (legs != STAND)
    facing = me["facing"] * cmath.rect(1.0, turn)
    carry(hunt, facing * stride * (1 + UNEVENNESS * _jitter(random)), facing, RADIUS)
    for hand in range(2):
        guide = legs - hand if legs % 2 == hand and me["holding"] else STAND
        stretch(hunt, hand, _aim(hunt, 2.0 * hand - 1, controls[1 + hand], guide, random.random()))
    return has_found(hunt)


@kernel(_nrt=False)
def _jitter(random: np.random.Generator) -> float:
    """Uniform noise of standard deviation 1."""
    return (random.random() - 0.5) * math.sqrt(12)


@kernel(_nrt=False)
def _aim(hunt: Hunt, side: float, control: int, guide: int, chance: float) -> complex:
    """Where a hand means to be. `side` is -1 or 1; `guide` is any following that it serves."""
    me = hunt.me
    position, facing, swing = me["position"], me["facing"], math.sin(4 * me["clock"])
    sweeping = control == SWEEP and me["holding"] and me["kind"] == TABLE
    if sweeping or guide >= FOLLOW:
        onward = (position + me["held"]) * 0.5 + 0.15 * facing
        surface = nearest_surface(hunt.surfaces.terrain, onward)
        if sweeping:
            inward = complex(0.1 + 0.3 * chance, 0.15 * side * swing)
            return complex(surface - me["outward"] * inward)
        if guide == FOLLOW or me["clock"] - me["touched_at"] > 0.25 + 0.5 * chance:
            return surface
        return complex(position + facing * cmath.rect(0.35, side))
    if control == HANG:
        return complex(position + facing * HANGING * 1j * side)
    if control == WAVE:
        return complex(position + facing * cmath.rect(REACH, side * (0.8 + 0.6 * swing)))
    return complex(position + facing * cmath.rect(0.6, 0.25 * side))


@kernel(_nrt=False)
def carry(hunt: Hunt, step: complex, facing: complex, radius: float) -> None:
    """Move the body. It slides along what it meets and never passes through."""
    me = hunt.me
    before = me["position"]
    x, y = move(hunt.surfaces.terrain, before.real, before.imag, step.real, step.imag, radius)
    me["position"], me["facing"] = complex(x, y), facing
    me["walked"] += length(me["position"] - before)


@kernel(_nrt=False)
def stretch(hunt: Hunt, hand: int, target: complex) -> None:
    """Move a hand as far toward `target` as the arm goes: over tables, but through nothing."""
    position = hunt.me["position"]
    arm = (target - position) * min(1.0, REACH / length(target - position))
    hunt.hands[hand] = stop_short(hunt.surfaces.tall, position, position + arm)


@kernel(_nrt=False)
def has_found(hunt: Hunt) -> bool:
    """A treasure on a table is found by hand, and one on the floor by foot."""
    for index in range(len(hunt.treasures)):
        treasure = hunt.treasures[index]
        by_hand = min(length(hunt.hands[0] - treasure), length(hunt.hands[1] - treasure))
        by_foot = length(hunt.me["position"] - treasure) - RADIUS
        if (by_hand if hunt.on_table[index] else by_foot) < hunt.treasure_radius:
            return True
    return False


def lead_in(hunt: Hunt) -> None:
    """Let both hands hang, but lay the nearer on an obstacle that is within reach."""
    position, facing = complex(hunt.me["position"]), complex(hunt.me["facing"])
    for hand, side in enumerate((-1, 1)):
        stretch(hunt, hand, position + facing * HANGING * 1j * side)
    nearest = nearest_surface(hunt.surfaces.terrain, position)
    if 0 < abs(nearest - position) < REACH:
        stretch(hunt, int(((nearest - position) / facing).imag > 0), nearest)
