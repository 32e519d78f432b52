"""A walker with hands during one run: its pose, what it remembers, and its measures."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.walker.hands.surfaces import TABLE, Surfaces, patch, surfaces_of
from onlooker.bodies.walker.terrain import from_terrain, to_terrain
from onlooker.layouts.layout import Layout
from onlooker.tracks.track import Track

STEP = 0.25  # seconds
RADIUS = 0.25  # metres: half a body's width
REACH = 0.75  # from the body's centre to a fingertip
SQUARE = 2 * RADIUS  # a body's width, which is the grain of the mental map
POSE_SIZE = 7  # x, y, heading, then x and y of the left hand and of the right

SELF = np.dtype(
    [
        ("position", complex),
        ("facing", complex),  # a unit vector
        ("clock", float),
        ("walked", float),
        ("going", int),  # the legs' last value other than standing
        ("away", int),  # the side that it is turning away to: -1 or 1
        ("holding", bool),  # whether it knows of an obstacle within reach
        ("held", complex),  # that obstacle's nearest point
        ("outward", complex),  # the unit vector that leads from it
        ("kind", int),
        ("touched_at", float),  # when it last touched anything,
        ("held_since", float),  # came upon the obstacle,
        ("novelty_at", float),  # and felt a new stretch of one
    ],
    align=True,
)


class Gait(NamedTuple):
    """How the legs move, for each value of their control variable."""

    strides: NDArray[np.float64]  # metres a step
    turns: NDArray[np.float64]  # radians a step
    gaps: NDArray[np.float64]  # metres to an obstacle that is followed


class Hunt(NamedTuple):
    """All that the kernels read and change."""

    surfaces: Surfaces
    me: np.void  # of type SELF
    hands: NDArray[np.complex128]  # left, right
    first_felt: NDArray[np.float64]  # [row, col] of body-width squares: the clock, or infinity
    trodden: NDArray[np.bool_]  # the same squares: where the body has been
    landmarks: NDArray[np.float64]  # [unique object]: metres walked at its last touch; came back
    treasures: NDArray[np.complex128]
    on_table: NDArray[np.bool_]  # [treasure]
    treasure_radius: float
    gait: Gait
    attributes: NDArray[np.float64]  # [test]: attribute, primitive, threshold, above


def new_hunt(layout: Layout, gait: Gait, attributes: NDArray[np.float64]) -> Hunt:
    """A walker that has felt nothing yet, and is not yet anywhere."""
    surfaces = surfaces_of(layout)
    squares = np.multiply(layout.blocked.shape, layout.cell_size / SQUARE).astype(int) + 1
    landmarks = np.tile([np.inf, 0.0], (len(layout.things) + 1, 1))
    treasures = to_terrain(layout, np.reshape(layout.goals, (-1, 2))) @ np.array([1, 1j])
    return Hunt(
        surfaces,
        np.zeros(1, dtype=SELF)[0],
        np.zeros(2, dtype=complex),
        np.full(squares, np.inf),
        np.zeros(squares, dtype=bool),
        landmarks,
        treasures,
        np.array([patch(surfaces.kind, each) == TABLE for each in treasures], dtype=bool),
        float(layout.goal_radius or layout.cell_size / 2),
        gait,
        attributes,
    )


def track_of(layout: Layout, poses: NDArray[np.float64]) -> Track:
    """Poses [step, POSE_SIZE] in the terrain's frame as a track."""
    return Track(
        from_terrain(layout, poses[:, :2]),
        STEP * np.arange(len(poses), dtype=float),
        layout=layout,
        heading=-poses[:, 2] if layout.y_up else poses[:, 2],
        hands=from_terrain(layout, poses[:, 3:].reshape(-1, 2, 2)),
    )
