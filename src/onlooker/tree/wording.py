"""A tree in words: as an indented outline, and as one rule per leaf."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from onlooker.tree.tree import Tree

Path = tuple[tuple[int, int], ...]  # the (node, branch) pairs from the root


@dataclass(frozen=True)
class Condition:
    """`column = value` for a nominal column, and `above < column <= at_most` for a numeric one."""

    column: str
    value: str | None = None
    above: float = -math.inf
    at_most: float = math.inf

    def __str__(self) -> str:
        if self.value is not None:
            return f"{self.column} = {self.value}"
        if self.at_most == math.inf:
            return f"{self.column} > {self.above:.12g}"
        floor = f"{self.above:.12g} < " if self.above > -math.inf else ""
        return f"{floor}{self.column} <= {self.at_most:.12g}"


@dataclass(frozen=True)
class Rule:
    """What one leaf says. `cases` is the training weight that it covers, `errors` included."""

    conditions: tuple[Condition, ...]
    label: str
    cases: float
    errors: float

    def __str__(self) -> str:
        tests = " and ".join(map(str, self.conditions))
        premise = f"If {tests}, then" if tests else "Always"
        right = _rounded(self.cases - self.errors)
        return f"{premise} {self.label} (right for {right} of {_rounded(self.cases)} cases)."


def outline(tree: Tree) -> str:
    """One line per branch. A leaf ends with its class and (cases/errors)."""
    lines = []
    for node, path in _walk(tree):
        line = "|   " * (len(path) - 1) + str(_conditions(tree, path[-1:])[0]) if path else ""
        if not tree.nodes.fanout[node]:
            rule = _rule(tree, node, ())
            wrong = f"/{_rounded(rule.errors)}" if round(rule.errors, 2) else ""
            line += f"{': ' if path else ''}{rule.label} ({_rounded(rule.cases)}{wrong})"
        lines.append(line)
    return "\n".join(filter(None, lines))


def rules(tree: Tree) -> list[Rule]:
    """The leaves that training cases reached, the largest first."""
    found = [
        _rule(tree, node, path)
        for node, path in _walk(tree)
        if not tree.nodes.fanout[node] and tree.nodes.counts[node].any()
    ]
    return sorted(found, key=lambda rule: -rule.cases)


def _walk(tree: Tree) -> Iterator[tuple[int, Path]]:
    waiting: list[tuple[int, Path]] = [(0, ())]
    while waiting:
        node, path = waiting.pop()
        yield node, path
        for branch in reversed(range(tree.nodes.fanout[node])):
            waiting.append((tree.nodes.first[node] + branch, (*path, (node, branch))))


def _rule(tree: Tree, node: int, path: Path) -> Rule:
    counts, label = tree.nodes.counts[node], tree.nodes.label[node]
    cases = float(counts.sum())
    return Rule(_conditions(tree, path), tree.classes[label], cases, cases - float(counts[label]))


def _conditions(tree: Tree, path: Path) -> tuple[Condition, ...]:
    """One condition per column: a later threshold narrows the range of an earlier one."""
    found: dict[int, Condition] = {}
    for node, branch in path:
        index, threshold = int(tree.nodes.column[node]), float(tree.nodes.threshold[node])
        column = tree.columns[index]
        known = found.get(index, Condition(column.name))
        if column.values is not None:
            found[index] = replace(known, value=column.values[branch])
        elif branch:
            found[index] = replace(known, above=max(known.above, threshold))
        else:
            found[index] = replace(known, at_most=min(known.at_most, threshold))
    return tuple(found.values())


def _rounded(weight: float) -> str:
    return f"{round(weight, 2):.12g}"
