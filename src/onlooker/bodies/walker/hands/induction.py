"""C4.5's leaves as conditions, which can be saved with a strategy and tested without the tree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.conditions import Condition

Table = Mapping[str, NDArray[np.float64]]

LEAST_SHARE = 0.01  # of the steps, in a leaf: neighbouring steps are hardly separate evidence
MOST_STEPS = 20_000


@dataclass(frozen=True)
class Leaf:
    """The class of the steps that meet all the conditions, which stand in order from the root."""

    conditions: tuple[Condition, ...]
    label: str


def induce(table: Table, labels: NDArray[np.str_]) -> tuple[Leaf, ...]:
    """The leaves of the pruned tree that tells the labels from the table."""
    from onlooker.tree.c45 import C45

    every = 1 + len(labels) // MOST_STEPS
    names, rows = list(table), np.column_stack(list(table.values()))[::every]
    tree = C45(min_cases=max(LEAST_SHARE * len(rows), 2)).fit(rows, labels[::every]).tree_

    def leaves(node: int, path: tuple[Condition, ...]) -> Iterator[Leaf]:
        if not tree.nodes.fanout[node]:
            yield Leaf(path, tree.classes[tree.nodes.label[node]])
            return
        # C4.5 tests `<=` a value that occurs. Halfway to the next is the same test as `<`.
        column, last = tree.nodes.column[node], tree.nodes.threshold[node]
        threshold = round(float(last + rows[rows[:, column] > last, column].min()) / 2, 3)
        for above in (False, True):
            condition = Condition(names[column], threshold, above)
            yield from leaves(tree.nodes.first[node] + above, (*path, condition))

    return tuple(leaves(0, ()))


def meets(table: Table, conditions: Sequence[Condition]) -> NDArray[np.bool_]:
    """Which steps meet all the conditions. NaN meets none."""
    met = np.ones(len(next(iter(table.values()))), dtype=bool)
    for each in conditions:
        values = table[each.variable]
        met &= values >= each.threshold if each.above else values < each.threshold
    return met
