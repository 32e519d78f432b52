"""Random rooms: rows of tables, cupboards and radiators, with a way round everything."""

import math

import numpy as np

from onlooker.layouts.layout import Layout, Position, Thing
from onlooker.layouts.rooms import CELL, make_room

Box = tuple[float, float, float, float]

AISLE = 0.9  # metres: the narrowest gap left between two things that do not touch
# Length, depth, square metres of room for each, the longest row, and the share against a wall.
FURNISHING = {
    "cupboard": (1.0, 0.5, 50, 1, 1.0),
    "radiator": (1.0, 0.15, 50, 1, 1.0),
    "table": (1.2, 0.6, 6, 3, 0.3),
}
MOST_OF_A_KIND = 400
ATTEMPTS = 200


def generate_room(seed: int, size: Position | None = None) -> Layout:
    """A furnished room with a door, a light switch, keys and a treasure.

    Without `size`, the room is 7 to 10 metres wide and 6 to 8 deep.
    """
    rng = np.random.default_rng(seed)
    size = size or (_snap(rng.uniform(7, 10)), _snap(rng.uniform(6, 8)))
    make_room(size, (), (0.5, 0.5))  # refuses a bad size before any work
    door = _snap(rng.uniform(0, max(size[1] - 1.3, 0)))
    start = (0.5, _snap(door + 0.45))
    switch = _snap(min(door + 1, size[1] - 0.1))
    things = [
        Thing("unique", (0, door, CELL, _snap(door + 0.9)), "door"),
        Thing("unique", (0, switch, CELL, _snap(switch + 0.1)), "light switch"),
    ]
    taken: list[Box] = [(0, door, 0.6, door + 1.1)]
    for kind, (length, depth, area, longest, by_wall) in FURNISHING.items():
        wanted = len(things) + min(math.ceil(size[0] * size[1] / area), MOST_OF_A_KIND)
        for _ in range(ATTEMPTS + 5 * wanted):
            count, wall = int(rng.integers(1, longest + 1)), rng.random() < by_wall
            row = _row(rng, size, count, length, depth, wall)
            whole = (*row[0][:2], *row[-1][2:])
            if len(things) < wanted and _fits(whole, size, taken):
                taken.append(whole)
                things += [Thing(kind, box) for box in row]

    tables = [thing.box for thing in things if thing.kind == "table"]
    if tables:
        left, top, *_ = tables[rng.integers(len(tables))]
        things.append(Thing("unique", (left, top, _snap(left + 0.1), _snap(top + 0.1)), "keys"))
    if tables and rng.random() < 0.5:
        box = np.array(tables[rng.integers(len(tables))])
        x, y = rng.uniform(box[:2] + 0.1, box[2:] - 0.1)
    else:
        floor = np.argwhere(~make_room(size, things, start).blocked)
        y, x = (rng.choice(floor) + 0.5) * CELL
    return make_room(
        size, things, start, (round(float(x), 3), round(float(y), 3)), f"generated-{seed}"
    )


def _row(
    rng: np.random.Generator, size: Position, count: int, length: float, depth: float, wall: bool
) -> list[Box]:
    """`count` things end to end, somewhere, across the room or down it."""
    across = rng.random() < 0.5
    long_side, short_side = size if across else size[::-1]
    along = _snap(rng.random() * (long_side - count * length))
    aside = _snap((rng.integers(2) if wall else rng.random()) * (short_side - depth))
    spans = [(_snap(along + n * length), _snap(along + (n + 1) * length)) for n in range(count)]
    far = _snap(aside + depth)
    return [(a, aside, b, far) if across else (aside, a, far, b) for a, b in spans]


def _fits(box: Box, size: Position, taken: list[Box]) -> bool:
    """Whether `box` leaves an aisle to every thing, and to every wall but one that it may touch."""
    left, top, right, bottom = box
    to_walls = [round(gap, 3) for gap in (left, top, size[0] - right, size[1] - bottom)]
    to_things = (max(a - right, left - c, b - bottom, top - d) for a, b, c, d in taken)
    open_sides = sum(gap >= AISLE for gap in to_walls)
    return open_sides + (0 in to_walls) == 4 and all(gap >= AISLE for gap in to_things)


def _snap(metres: float) -> float:
    return round(round(metres / CELL) * CELL, 2)
