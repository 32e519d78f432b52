"""Value iteration in place, from the states nearest the episode's end outwards.

In that order one sweep carries value across a whole map, where plain value iteration carries it
one cell. The later sweeps only have to settle what noise sends the other way.
"""

import math

import numpy as np
from numpy.typing import NDArray

from onlooker.jit import kernel
from onlooker.progress import progress
from onlooker.worlds.search import search
from onlooker.worlds.table import Table, outcome_rows

SETTLED = 1e-12  # change in a sweep, relative to the values nearby: far ones can be 1e-100
TIED = 1e-9  # relative
WINDOW = 32  # steps deep, on a map whose front is as wide as the map
WINDOW_SWEEPS = 300
SETBACK = 8  # steps
SLICE = 1 << 20  # states between two chances for Ctrl-C


def iterate(
    table: Table, discount: float, order: NDArray[np.int32], sweeps: int, guess: bool = True
) -> tuple[NDArray[np.float64], bool]:
    """The optimal values, with the end's last, and whether they settled within `sweeps`.

    States that are not in `order` must not be reachable from those that are. To `guess` first
    values is much quicker than to start from zero, and right if there is only one fixed point.
    """
    values = np.full(len(table.reward) + 1, np.nan if guess else 0.0)
    values[-1] = 0.0
    slices = [order[at : at + SLICE] for at in range(0, len(order), SLICE)]
    digits, shown = -math.log10(SETTLED), 0.0
    with progress("Solving", 2 * digits) as advance:
        if guess:
            stride = math.ceil(WINDOW * math.sqrt(len(order))) + 1
            for at in range(0, len(order), stride):
                window = order[max(0, at - stride // 2) : at + stride]
                for _ in range(WINDOW_SWEEPS):
                    if _sweep(table, discount, window, values) <= SETTLED:
                        break
                advance(digits * stride / len(order))
        for _ in range(sweeps):
            change = max(_sweep(table, discount, states, values) for states in slices)
            if change <= SETTLED:
                return values, True
            gained = max(0.0, -math.log10(change) - shown)
            advance(gained)
            shown += gained
    return values, False


def backward_order(table: Table) -> NDArray[np.int32]:
    """Every state: by the fewest steps to the end, and then those that never get there."""
    states, actions = table.reward.shape
    found = search(table.successor, outcome_rows(table) // actions, [states], states + 1)
    order = np.concatenate([found.order[1:], np.flatnonzero(~found.reached)], dtype=np.int32)
    # Those that depend on no other, such as walls, go first, or they would part neighbours.
    alone = np.logical_and.reduceat(table.successor == states, table.first[:-1:actions])[order]
    return np.concatenate([order[alone], order[~alone]])


def best_actions(table: Table, discount: float, values: NDArray[np.float64]) -> NDArray[np.int64]:
    """[state]: an optimal action, and among equally good ones the one that can end soonest.

    Ties matter: undiscounted, or far from a goal, standing still can look as good as going on.
    """
    states, actions = table.reward.shape
    worth = values[table.successor]
    worth *= table.chance
    worth = np.add.reduceat(worth, table.first[:-1]).reshape(states, actions)
    worth *= discount
    worth += table.reward
    policy = worth.argmax(axis=1)
    best = np.take_along_axis(worth, policy[:, None], axis=1)
    rows = outcome_rows(table)
    tied = (worth >= best - TIED * np.abs(best)).ravel()[rows]
    rows = rows[tied]
    via = search(table.successor[tied], rows // actions, [states], states + 1).via[:-1]
    policy[via >= 0] = rows[via[via >= 0]] % actions
    return np.asarray(policy)


@kernel
def _sweep(
    table: Table, discount: float, order: NDArray[np.int32], values: NDArray[np.float64]
) -> float:
    """Back up each state of `order`, and return the largest relative change."""
    first, successor, chance, reward, noise = table
    actions = reward.shape[1]
    change = 0.0
    for state in order:
        old = values[state]
        if math.isnan(old):
            old, change = _first_guess(table, discount, state, values), 1.0
        best, total, scale = -math.inf, 0.0, 1e-300
        for action in range(actions):
            row, ahead = state * actions + action, 0.0
            for outcome in range(first[row], first[row + 1]):
                value = values[successor[outcome]]
                ahead += chance[outcome] * (old if math.isnan(value) else value)
            worth = reward[state, action] + discount * ahead
            best, total, scale = max(best, worth), total + worth, max(scale, abs(ahead))
        values[state] = new = (1 - noise) * best + noise * total / actions
        change = max(change, abs(new - old) / (scale + abs(new)))
    return change


@kernel(inline="always")
def _first_guess(table: Table, discount: float, state: int, values: NDArray[np.float64]) -> float:
    """A few steps worse than the best successor with a value.

    Better low than high: a maximum forgets a low value at once, but a high one props itself up.
    """
    actions = table.reward.shape[1]
    best, worst_reward = -math.inf, 0.0
    for row in range(state * actions, (state + 1) * actions):
        worst_reward = min(worst_reward, table.reward[state, row - state * actions])
        for outcome in range(table.first[row], table.first[row + 1]):
            if values[table.successor[outcome]] > best:
                best = values[table.successor[outcome]]
    if best == -math.inf:
        return 0.0
    return min(best, best * discount**SETBACK) + SETBACK * worst_reward
