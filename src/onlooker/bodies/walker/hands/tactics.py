"""The four tactics (section 4.3), and the control variables that they come down to (4.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import UNKNOWN
from onlooker.bodies.walker.hands import movements
from onlooker.bodies.walker.hands.following import STRENGTHS, strength
from onlooker.bodies.walker.hands.induction import Leaf
from onlooker.bodies.walker.hands.observables import Log
from onlooker.bodies.walker.hands.windows import mean_around, steady

Values = NDArray[np.int64]
Flags = NDArray[np.bool_]

SLOWEST_WALK = 0.05  # metres a step
SLOWEST_TURN = 0.12  # radians a step, on the spot
SLOWEST_VEER = 0.06  # and while walking
OUTSTRETCHED = 0.28  # metres from the body's centre
AHEAD = 0.45  # radians
_, WEAK, STRONG = range(len(STRENGTHS))


@dataclass(frozen=True)
class Tactics:
    """What each of the four tactics is doing at each step. All four go on at once."""

    sweeping: Flags  # search: [step, hand] over a table top,
    waving: Flags  # or through the air
    moving: Values  # moving: a value of the legs, from "stand" to the turns
    following: Values  # obstacle following: an index into STRENGTHS,
    on_right: Flags  # and the obstacle's side
    guarding: Flags  # obstacle detection: [step, hand] held out ahead

    def in_words(self) -> dict[str, NDArray[np.str_]]:
        """One column for each tactic."""
        search = [self.sweeping.any(axis=1), self.waving.any(axis=1)]
        guards = np.array(["none", "one hand ahead", "both hands ahead"])
        return {
            "search": np.select(search, ["sweep tables", "feel the air"], "none"),
            "moving": np.array(movements.LEGS.values)[self.moving],
            "obstacle following": np.array(STRENGTHS)[self.following],
            "obstacle detection": guards[self.guarding.sum(axis=1)],
        }


def recognise(log: Log, following: Sequence[Leaf]) -> Tactics:
    """The tactics at each step, told by the movement that follows it."""
    walking = log.strides > SLOWEST_WALK
    turn = np.where(walking, mean_around(np.where(walking, log.turns, np.nan), 1, 1), log.turns)
    moving = np.select(
        [walking & (abs(turn) > SLOWEST_VEER), walking, abs(turn) > SLOWEST_TURN],
        [movements.VEER + (turn > 0), movements.WALK, movements.TURN + (turn > 0)],
        movements.STAND,
    )
    followed = strength(log, following)
    to_right = (log.primitive("right") - 0.5) * np.sin(np.radians(log.primitive("angle")))
    on_right = mean_around(np.where(followed > 0, to_right, np.nan), 4, 6) > 0
    uses = np.column_stack([_use_of_hand(log, hand) for hand in range(2)])
    sweeping, waving = uses == movements.SWEEP, uses == movements.WAVE
    return Tactics(sweeping, waving, moving, followed, on_right, uses == movements.GUARD)


def _use_of_hand(log: Log, hand: int) -> Values:
    arm = np.roll(log.arms[:, hand], -1)
    on_top = mean_around(log.primitive(f"{('left', 'right')[hand]}_on_top"), 0, 3)
    hanging = ~(abs(arm) > OUTSTRETCHED)
    spread = mean_around(np.where(hanging, np.nan, abs(np.angle(arm))), 2, 2)
    uses = np.select(
        [hanging, on_top > 0.6, spread < AHEAD],
        [movements.HANG, movements.SWEEP, movements.GUARD],
        movements.WAVE,
    )
    return np.where(hanging, uses, steady(uses, 1))


def controls_of(log: Log, tactics: Tactics) -> Values:
    """[step, (legs, left hand, right hand)]. Sorted by body part, tactics cannot conflict."""
    along = np.where(tactics.following == STRONG, movements.FOLLOW, movements.FOLLOW_LOOSELY)
    legs = np.where(tactics.following > 0, along + tactics.on_right, tactics.moving)
    near = (tactics.following > 0)[:, None] & (tactics.on_right[:, None] == [False, True])
    hands = np.select(
        [
            tactics.sweeping,
            near & (tactics.following == WEAK)[:, None],
            near,
            tactics.guarding,
            tactics.waving,
        ],
        [movements.SWEEP, movements.TAP, movements.SLIDE, movements.GUARD, movements.WAVE],
        movements.HANG,
    )
    return np.where(np.isnan(log.strides)[:, None], UNKNOWN, np.column_stack([legs, hands]))
