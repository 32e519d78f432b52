"""Error-based pruning with subtree raising (Quinlan, C4.5, chapter 4)."""

from statistics import NormalDist

import numpy as np

from onlooker.tree.batches import Batch, Cases, divide
from onlooker.tree.nodes import TIE, Floats, Ints, Nodes, children_of, levels

BATCH_CASES = 500_000
SLACK = 0.1 + TIE  # the simpler tree wins unless it is expected to make this many more errors


def expected_errors(weight: Floats, errors: Floats, confidence: float) -> Floats:
    """N U_CF(E, N): the upper confidence limit of the errors of leaves that get E of N wrong.

    It is exact for no errors, Wilson's bound from one error on, and a straight line between.
    """
    z, n = NormalDist().inv_cdf(1 - confidence), np.maximum(weight, 1e-12)
    flawless = n * (1 - confidence ** (1 / n))
    wrong = np.maximum(errors, 1.0)
    rate = np.minimum((wrong + 0.5) / n, 1.0)
    bound = (
        n * (n * rate + z * z / 2 + z * np.sqrt(n * rate * (1 - rate) + z * z / 4)) / (n + z * z)
    )
    return np.asarray(flawless + np.minimum(errors, 1.0) * (np.maximum(bound, wrong) - flawless))


def collapse(nodes: Nodes) -> None:
    """Make a leaf of every subtree that gets no more training cases right than a leaf would."""
    as_leaf = nodes.counts.sum(axis=1) - nodes.counts.max(axis=1)
    as_tree = as_leaf.copy()
    for level in reversed(levels(nodes)[:-1]):
        tests = level[nodes.fanout[level] > 0]
        as_tree[tests] = _sum_children(nodes, tests, as_tree)
    nodes.fanout[as_tree >= as_leaf - 1e-3] = 0


def prune(nodes: Nodes, cases: Cases, root: Batch, confidence: float, raising: bool) -> None:
    """From the bottom up, put a leaf or its largest branch in place of each subtree no better."""
    errors = np.zeros(len(nodes.first))  # expected of each pruned subtree
    waiting = [(root, False)]
    while waiting:
        batch, children_done = waiting.pop()
        if not children_done:
            nodes.counts[batch.nodes] = batch.counts
            errors[batch.nodes] = _as_leaves(batch.counts, confidence)
            batch = batch.take(np.flatnonzero(nodes.fanout[batch.nodes]))
            if len(batch.nodes):
                waiting.append((batch, True))
                waiting += [(piece, False) for piece in _below(nodes, cases, batch)]
            continue

        as_leaf, as_tree = errors[batch.nodes], _sum_children(nodes, batch.nodes, errors)
        largest = _largest_children(nodes, batch.nodes)
        as_branch = np.full(len(largest), np.inf)
        if raising:
            as_branch = _as_subtrees(nodes, cases, batch._replace(nodes=largest), confidence)
        cut = as_leaf <= np.minimum(as_tree, as_branch) + SLACK
        nodes.fanout[batch.nodes[cut]] = 0
        errors[batch.nodes] = np.where(cut, as_leaf, as_tree)
        raised = np.flatnonzero(~cut & (as_branch <= as_tree + SLACK))
        if len(raised):
            for field in (nodes.column, nodes.threshold, nodes.first, nodes.fanout):
                field[batch.nodes[raised]] = field[largest[raised]]
            waiting.append((batch.take(raised), False))  # it has more cases now, so prune it anew


def _as_leaves(counts: Floats, confidence: float) -> Floats:
    weight = counts.sum(axis=1)
    return expected_errors(weight, weight - counts.max(axis=1), confidence)


def _as_subtrees(nodes: Nodes, cases: Cases, batch: Batch, confidence: float) -> Floats:
    """The errors expected of each node's subtree, were it given the batch's cases."""
    waiting = [batch._replace(tags=np.arange(len(batch.nodes)))]
    counts, tags = [], []
    while waiting:
        piece = waiting.pop()
        is_leaf = nodes.fanout[piece.nodes] == 0
        counts.append(piece.counts[is_leaf])
        tags.append(piece.tags[is_leaf])
        if not is_leaf.all():
            waiting += _below(nodes, cases, piece.take(np.flatnonzero(~is_leaf)))
    errors = _as_leaves(np.concatenate(counts), confidence)
    return np.bincount(np.concatenate(tags), errors).astype(float)


def _below(nodes: Nodes, cases: Cases, batch: Batch) -> list[Batch]:
    return divide(nodes, cases, batch)[0].pieces(BATCH_CASES)


def _sum_children(nodes: Nodes, parents: Ints, values: Floats) -> Floats:
    fanout = nodes.fanout[parents]
    return np.add.reduceat(values[children_of(nodes, parents)], np.cumsum(fanout) - fanout)


def _largest_children(nodes: Nodes, parents: Ints) -> Ints:
    """Each parent's heaviest child; the last of equals."""
    fanout, children = nodes.fanout[parents], children_of(nodes, parents)
    starts, weight = np.cumsum(fanout) - fanout, nodes.counts[children].sum(axis=1)
    heaviest = weight >= np.repeat(np.maximum.reduceat(weight, starts), fanout) - TIE
    return np.maximum.reduceat(children * heaviest, starts)
