"""Attribute construction and selection against the class (section 5.2).

Each path down C4.5's tree for the class is a conjunction of primitives. The few that say most about
the class become situation variables of their own. Logs with no class get none.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from onlooker.bodies.body import Variable
from onlooker.bodies.conditions import Condition
from onlooker.bodies.walker.hands.induction import induce, meets
from onlooker.bodies.walker.hands.observables import Floats, Log
from onlooker.bodies.walker.hands.touch import NAMES, PRIMITIVES

Attribute = tuple[Condition, ...]

MOST_ATTRIBUTES = 4
LONGEST = 3  # conditions
LEAST_GAIN = 0.02  # bits a step
FEWEST_LABELS = 200


def construct_attributes(logs: Sequence[Log]) -> tuple[Attribute, ...]:
    """The conjunctions of primitives that best tell the kinds of search apart."""
    labels = np.concatenate([log.labels["search"] for log in logs])
    table = {name: np.concatenate([log.primitive(name) for log in logs]) for name in NAMES}
    used = (labels != "") & np.isfinite(table["obstacle"])
    if used.sum() < FEWEST_LABELS:
        return ()
    table, labels = {name: values[used] for name, values in table.items()}, labels[used]
    paths = (leaf.conditions[:n] for leaf in induce(table, labels) for n in range(2, LONGEST + 1))
    candidates = {path: meets(table, path) for path in map(_tightest, paths) if len(path) > 1}
    return _select(candidates, np.unique(labels, return_inverse=True)[1])


def _tightest(path: Attribute) -> Attribute:
    """The path without the bounds that it goes on to narrow."""
    return tuple({(each.variable, each.above): each for each in path}.values())


def _select(
    candidates: dict[Attribute, NDArray[np.bool_]], classes: NDArray[np.intp]
) -> tuple[Attribute, ...]:
    """Forward selection: each must add to what the earlier ones say about the class."""
    chosen: list[Attribute] = []
    groups = np.zeros_like(classes)
    while candidates and len(chosen) < MOST_ATTRIBUTES:
        doubts = {path: _doubt(classes, 2 * groups + met) for path, met in candidates.items()}
        best = min(doubts, key=doubts.__getitem__)
        if _doubt(classes, groups) - doubts[best] < LEAST_GAIN:
            break
        chosen.append(best)
        groups = 2 * groups + candidates[best]
    return tuple(chosen)


def _doubt(classes: NDArray[np.intp], groups: NDArray[np.intp]) -> float:
    """The entropy of the class within groups, in bits."""
    pairs = groups * (classes.max() + 1) + classes
    return float(-np.mean(np.log2(np.bincount(pairs)[pairs] / np.bincount(groups)[groups])))


def attribute_variables(attributes: Sequence[Attribute]) -> tuple[Variable, ...]:
    """The attributes as flags, worded from their conditions."""
    variables = []
    for number, attribute in enumerate(attributes, 1):
        clause = " and ".join(c.clause(PRIMITIVES[NAMES.index(c.variable)]) for c in attribute)
        variables.append(Variable(f"attribute_{number}", clause, f"it is not so that ({clause})"))
    return tuple(variables)


def pack_attributes(attributes: Sequence[Attribute]) -> Floats:
    """The attributes as `Hunt.attributes` holds them."""
    tests = [
        (index, NAMES.index(each.variable), each.threshold, each.above)
        for index, attribute in enumerate(attributes)
        for each in attribute
    ]
    return np.array(tests, dtype=float).reshape(-1, 4)
