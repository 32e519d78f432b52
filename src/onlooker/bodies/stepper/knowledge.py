"""How a stepper comes to know its surroundings, and the routes it can work out from that."""

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.stepper.state import StepperState, inner, stride

SIGHT = 12  # cells, along each axis
NEARBY = 128  # cells that it weighs up at every step
RECALL = 4096  # cells that it goes through in search of somewhere new
NO_ROUTE = 1 << 30


@inner
def is_known_wall(cells: NDArray[np.void], cell: int) -> bool:
    """Whether the stepper knows that it cannot go there."""
    return bool(cells[cell].wall & cells[cell].known)


@inner
def look_around(state: StepperState) -> int:
    """Touch the four neighbours and see what is in sight. Counts the newly seen floor.

    A cell is in sight when no wall stands in the rectangle between it and the stepper.
    """
    me, cells = state.me[0], state.cells
    for heading in range(4):
        cells[me.cell + stride(me.width, heading)].known = True
    reach = SIGHT if me.sight else 0
    fresh = 0
    for quadrant in range(4):
        along, across = stride(me.width, quadrant), stride(me.width, quadrant + 1)
        clear = reach + 1
        for line in range(reach + 1):
            for place in range(clear):
                cell = me.cell + line * across + place * along
                if cells[cell].wall:
                    clear = place
                    break
                if not cells[cell].seen:
                    fresh += 1
                    cells[cell].seen = cells[cell].known = True
                    for side in (along, across, -along, -across):
                        cells[cell + side].known |= cells[cell + side].wall
                if me.plan and cells[cell].goal and me.goal < 0:
                    me.goal = cell
    return fresh


@inner
def flood(state: StepperState) -> int:
    """Queue the cells it can reach, nearest first, with the ways that lead to each.

    The flood ends at cells that it knows nothing of. Returns the length of the queue.
    """
    me, cells, queue = state.me[0], state.cells, state.queue
    stamp = me.step + 1
    ahead, right = stride(me.width, me.heading), stride(me.width, me.heading + 1)
    queue[0], length = me.cell, 1
    cells[me.cell].flooded_at, cells[me.cell].depth = stamp, 0
    depth, met_unseen = 0, False
    for index in range(len(queue)):
        if index == length:
            break
        origin = queue[index]
        here = cells[origin]
        if here.depth > depth and length >= (NEARBY if met_unseen else RECALL):
            break  # only between rings, so that no direction is favoured
        depth, first_ways = here.depth, here.first_ways
        if not here.known:
            continue
        for way in range(4):
            cell = origin + (
                ahead if way == 0 else -right if way == 1 else right if way == 2 else -ahead
            )
            there = cells[cell]
            if there.wall and there.known:
                continue
            if there.flooded_at != stamp:
                there.flooded_at, there.depth, there.first_ways = stamp, depth + 1, 0
                met_unseen |= not there.seen
                queue[length] = cell
                length += 1
            if there.depth == depth + 1:
                there.first_ways |= first_ways if index else 1 << way
    return length


@inner
def plan_route(state: StepperState) -> None:
    """Keep `to_goal` true along each straight run, taking every unknown cell for floor."""
    me, cells, queue = state.me[0], state.cells, state.queue
    stale = not _route_is_open(state, me.cell)
    for heading in range(4):
        run = run_toward_goal(state, heading)
        stale = stale or (
            run > 0 and not _route_is_open(state, me.cell + run * stride(me.width, heading))
        )
    if not stale:
        return
    length = 0
    for cell in range(len(cells)):
        cells[cell].to_goal = NO_ROUTE
        if cells[cell].goal and (me.knows_goal or cells[cell].seen):
            cells[cell].to_goal, queue[length] = 0, cell
            length += 1
    for index in range(len(queue)):
        if index == length:
            break
        for heading in range(4):
            cell = queue[index] + stride(me.width, heading)
            if cells[cell].to_goal == NO_ROUTE and not is_known_wall(cells, cell):
                cells[cell].to_goal, queue[length] = cells[queue[index]].to_goal + 1, cell
                length += 1


@inner
def run_toward_goal(state: StepperState, heading: int) -> int:
    """For how many steps in a line each one brings the goal nearer."""
    me, cells = state.me[0], state.cells
    for run in range(SIGHT):
        cell = me.cell + (run + 1) * stride(me.width, heading)
        if is_known_wall(cells, cell) or cells[cell].to_goal != cells[me.cell].to_goal - run - 1:
            return run
    return SIGHT


@inner
def _route_is_open(state: StepperState, cell: int) -> bool:
    """Whether the planned distance from a cell can still be walked. Walls only lengthen routes."""
    cells, width = state.cells, state.me[0].width
    if cells[cell].to_goal == NO_ROUTE:
        return True
    for left in range(cells[cell].to_goal - 1, -1, -1):
        for heading in range(4):
            onward = cell + stride(width, heading)
            if cells[onward].to_goal == left and not is_known_wall(cells, onward):
                cell = onward
                break
        else:
            return False
    return bool(cells[cell].goal)
