"""What a walker has seen and trodden, and the ways that lead on to places it has not seen."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.walker.clock import Floats
from onlooker.bodies.walker.places import NOWHERE, Places, place_at
from onlooker.bodies.walker.terrain import inner, Terrain, ray

SIGHT = 18  # places
RAYS = 72
SECTORS = 24
FADE = 10.0  # places further to go, over which an unseen place's pull falls by e
HORIZON = 25  # places beyond the nearest unseen one that are still thought of
FICKLE = 1.0
LEAST_APPEAL = 0.05
GOLDEN = 0.6180339887498949
NEVER = -1

# The columns of a lead: the unseen places whose routes leave the view in one direction.
PULL, LEAD_X, LEAD_Y, ROUTE = range(4)


class Memory(NamedTuple):
    """Strides are counted from 0, and `NEVER` stands for none."""

    seen: NDArray[np.int64]  # [place]; the last stride at which it was in view
    trodden: NDArray[np.int64]  # [place]; the last stride that crossed it
    appeal: Floats  # [place]; of an unseen place, from 1 down as the walker heads elsewhere
    leads: Floats  # [lead, column]
    reached: NDArray[np.int64]  # [place]; the last stride whose search came to it
    via: NDArray[np.int64]  # [place]; where its route leaves the view
    waiting: NDArray[np.int64]  # [distance]; the first place at that distance still to search
    queued: NDArray[np.int64]  # [place]; the next at the same distance


def blank_memory(places: Places) -> Memory:
    """The memory of someone who has just arrived."""
    count = len(places.centres)
    seen, trodden, reached = np.full((3, count), NEVER)
    via, queued = np.zeros((2, count), dtype=np.int64)
    waiting = np.full(count + SIGHT + 3, NOWHERE)
    return Memory(seen, trodden, np.ones(count), np.zeros((SECTORS, 4)), reached, via, waiting, queued)


@inner
def look(terrain: Terrain, places: Places, memory: Memory, x: float, y: float, now: int) -> int:
    """Mark the places in line of sight all round, queue them by distance, and count new ones."""
    angle = 2 * math.pi / RAYS
    ux, uy = math.cos(angle * now * GOLDEN), math.sin(angle * now * GOLDEN)  # fills earlier gaps
    cos, sin, new = math.cos(angle), math.sin(angle), 0
    for _ in range(RAYS):
        length = ray(terrain, x, y, ux, uy, SIGHT * places.side)
        for i in range(math.ceil(2 * length / places.side)):
            gone = i * places.side / 2
            place = place_at(places, x + gone * ux, y + gone * uy)
            if memory.seen[place] != now and place != NOWHERE:
                new += memory.seen[place] == NEVER
                memory.seen[place] = now
                _queue(memory, place, place, i // 2, now)
        ux, uy = ux * cos - uy * sin, ux * sin + uy * cos
    return new


@inner
def find_leads(places: Places, memory: Memory, x: float, y: float, move_x: float, move_y: float, now: int) -> int:
    """Search out from the view over remembered floor, fill in `leads`, and count them.

    Only the edge of the unseen counts: how much lies behind it is more than the subject knows.
    A lead's pull is its share of that edge, nearer parts counting for more.
    """
    leads = memory.leads
    for sector in range(SECTORS):
        leads[sector, PULL] = leads[sector, LEAD_X] = leads[sector, LEAD_Y] = 0.0
    distance, nearest, pull = 0, NEVER, 1.0
    while distance <= SIGHT or memory.waiting[distance] != NOWHERE:
        place, memory.waiting[distance] = memory.waiting[distance], NOWHERE
        while place != NOWHERE and (nearest == NEVER or distance <= nearest + HORIZON):
            via = memory.via[place]
            if memory.seen[place] == NEVER:
                nearest = distance if nearest == NEVER else nearest
                dx, dy = places.centres[via, 0] - x, places.centres[via, 1] - y
                lead = leads[int((math.atan2(dy, dx) / (2 * math.pi) + 1) * SECTORS) % SECTORS]
                if lead[PULL] == 0:
                    lead[ROUTE] = distance * places.side
                toward = (move_x * dx + move_y * dy) / math.sqrt(dx * dx + dy * dy + 1e-200)
                appeal = min(max(memory.appeal[place] * math.exp(FICKLE * toward), LEAST_APPEAL), 1.0)
                memory.appeal[place] = appeal
                lead[PULL] += pull * appeal
                lead[LEAD_X] += pull * appeal * dx
                lead[LEAD_Y] += pull * appeal * dy
            else:
                for edge in range(places.offsets[place], places.offsets[place + 1]):
                    if memory.reached[places.neighbours[edge]] != now:
                        _queue(memory, places.neighbours[edge], via, distance + 1, now)
            place = memory.queued[place]
        distance += 1
        pull *= 1.0 if nearest == NEVER else math.exp(-1 / FADE)
    return _pack(leads)


@inner
def _queue(memory: Memory, place: int, via: int, distance: int, now: int) -> None:
    memory.reached[place], memory.via[place] = now, via
    memory.queued[place], memory.waiting[distance] = memory.waiting[distance], place


@inner
def _pack(leads: Floats) -> int:
    """Move the sectors that have a pull to the front, as shares and mean offsets."""
    count, total = 0, 0.0
    for sector in range(SECTORS):
        total += leads[sector, PULL]
    for sector in range(SECTORS):
        pull = leads[sector, PULL]
        if pull > 0:
            leads[count, LEAD_X] = leads[sector, LEAD_X] / pull
            leads[count, LEAD_Y] = leads[sector, LEAD_Y] / pull
            leads[count, PULL], leads[count, ROUTE] = pull / total, leads[sector, ROUTE]
            count += 1
    return count
