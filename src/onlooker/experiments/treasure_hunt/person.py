"""A synthetic blindfolded person's body.

It shares no code with the walker or the strategy model, so that fitting its logs proves something.
Points are complex numbers x + yj in metres. With y down, multiplying by 1j turns to the right.
"""

import cmath
import math
import random
from typing import NamedTuple

from onlooker.layouts.layout import Layout, Thing

TICK = 0.25  # seconds
GIRTH = 0.25  # from the body's centre to its outline
ARM = 0.75
FASTEST_TURN = 0.5  # radians a step
LEFT, RIGHT = -1, 1


class Feel(NamedTuple):
    """The nearest point of a thing."""

    thing: Thing
    point: complex
    distance: float


class Move(NamedTuple):
    """What a person means to do for one step, and what an observer would call it."""

    speed: float  # metres a second
    turn: float  # radians
    hands: dict[int, complex]  # by side, where each hand goes; a hand left out hangs down
    search: str
    following: str = "none"


class Person:
    """Where the body and hands are, and what they are up against."""

    def __init__(self, room: Layout, start: complex, rng: random.Random) -> None:
        self.rng, self.clock, self.position = rng, 0.0, start
        self.facing = cmath.rect(1, rng.uniform(-math.pi, math.pi))
        self.uniques = [thing for thing in room.things if thing.kind == "unique"]
        depth, width = (side * room.cell_size for side in room.blocked.shape)
        walls = [(-1, -1, 0, depth + 1), (width, -1, width + 1, depth + 1)]
        walls += [(0, -1, width, 0), (0, depth, width, depth + 1)]
        self._solids = [Thing("wall", box) for box in walls]
        self._solids += [thing for thing in room.things if thing.kind != "unique"]
        self._near: dict[complex, list[Thing]] = {}
        self._drift = 0.0
        self._settle()
        if self.around:  # led in, and left before the nearest thing with a hand on it
            self.facing *= cmath.rect(1, self.bearing(self.around[0].point) + rng.gauss(0, 0.2))
        held = self.around[0].point if self.around else self.hanging(RIGHT)
        self.hands = {LEFT: self.hanging(LEFT), RIGHT: held}

    def bearing(self, point: complex) -> float:
        """The angle to a point, positive to the right."""
        return cmath.phase((point - self.position) / self.facing)

    def reach(self, distance: float, angle: float) -> complex:
        """The point at a distance and a bearing."""
        return self.position + self.facing * cmath.rect(distance, angle)

    def hanging(self, side: int) -> complex:
        """Where an idle hand is."""
        return self.reach(0.15, side * math.pi / 2)

    def obstacle(self) -> Feel | None:
        """What the body or a hand has run into, if it is in the way."""
        for feel in self.around:
            if abs(self.bearing(feel.point)) >= 1.3:
                continue
            touched = any(nearest(feel.thing, hand).distance < 0.03 for hand in self.hands.values())
            if touched or feel.distance < GIRTH + 0.01:
                return feel
        return None

    def unique_in_hand(self) -> Thing | None:
        """The unique object under a hand."""
        for thing in self.uniques:
            if any(nearest(thing, hand).distance < 0.02 for hand in self.hands.values()):
                return thing
        return None

    def perform(self, move: Move) -> None:
        """Carry out a move, as imperfectly as one does with no sight."""
        before, noise = self.position, self.rng.gauss
        self._drift = 0.95 * self._drift + noise(0, 0.004)  # nobody walks straight blindfolded
        turn = max(-FASTEST_TURN, min(FASTEST_TURN, move.turn)) * noise(1, 0.1)
        self.facing *= cmath.rect(1, turn + (self._drift + noise(0, 0.02)) * (move.speed > 0))
        self.position += self.facing * min(move.speed * TICK * noise(1, 0.12), 0.9 * GIRTH)
        self._settle()
        self.clock += TICK
        for side, hand in self.hands.items():
            carried = hand + self.position - before
            way = move.hands.get(side, self.hanging(side)) - carried
            way += complex(noise(0, 0.01), noise(0, 0.01))
            self.hands[side] = self._stretch(carried + _at_most(way, 0.45))

    def _settle(self) -> None:
        """Step back out of whatever the body has walked into."""
        square = complex(round(4 * self.position.real), round(4 * self.position.imag)) / 4
        if square not in self._near:
            self._near[square] = [s for s in self._solids if nearest(s, square).distance < 1.1]
        feels = [nearest(thing, self.position) for thing in self._near[square]]
        for index in range(len(feels)):
            _, point, distance = feels[index]
            if 0 < distance < GIRTH:
                self.position = point + (self.position - point) * GIRTH / distance
                feels = [nearest(feel.thing, self.position) for feel in feels]
        self.around = sorted((f for f in feels if f.distance < ARM), key=lambda f: f.distance)

    def _stretch(self, target: complex) -> complex:
        """A hand passes over tables and stops at anything taller."""
        arm = _at_most(target - self.position, ARM)
        for thing, _, _ in self.around:
            if thing.kind != "table":
                arm *= _share_outside(thing, self.position, arm)
        return self.position + arm


def nearest(thing: Thing, point: complex) -> Feel:
    """The point of a thing that is nearest to `point`."""
    left, top, right, bottom = thing.box
    x, y = point.real, point.imag
    on = complex(left if x < left else min(x, right), top if y < top else min(y, bottom))
    return Feel(thing, on, abs(on - point))


def _at_most(vector: complex, length: float) -> complex:
    return vector if abs(vector) <= length else vector * length / abs(vector)


def _share_outside(thing: Thing, start: complex, arm: complex) -> float:
    """How much of a segment lies before it enters a thing."""
    left, top, right, bottom = thing.box
    enter, leave = 0.0, 1.0
    for low, high, at, way in (
        (left, right, start.real, arm.real),
        (top, bottom, start.imag, arm.imag),
    ):
        first, last = sorted(((low - at) / (way or 1e-12), (high - at) / (way or 1e-12)))
        enter, leave = max(enter, first), min(leave, last)
    return enter if enter < leave else 1.0
