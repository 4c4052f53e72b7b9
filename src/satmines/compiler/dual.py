"""The dual total: what is left of the total once the best multiples of the clues are taken away.

That is a weighted sum which must equal the slack, the total's distance from the linear bound. It is
encoded on the tree of the structured total. A component whose linear bound falls short of its true
one enters with its exact counts instead, if it is narrow enough to sweep.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from satmines.cnf.sink import KnownSum, Sink
from satmines.compiler.structured.total import encode_tree
from satmines.compiler.structured.tree import Node, balanced, exact_tree, known_rows
from satmines.runtime.arrays import Bools, Floats, Ints
from satmines.runtime.budget import Budget
from satmines.runtime.turns import finish, within
from satmines.sums.components import clue_labels
from satmines.sums.duality import FINE_SCALE, SMALL_SCALES, Combination, combine, is_fractional
from satmines.sums.model import typical_point
from satmines.sums.simplex import Relaxation
from satmines.sweep.bitsets import listed, lowest
from satmines.sweep.decomposition import top_down

# Most relaxations take a fifth of this. One that is cut short gives weights that leave more slack.
_WORK_PER_SUM = 300
_LEAST_WORK = 100_000
_NEAR = 0.02  # a slack of at most this share of the literals cannot be bettered by the other side


@dataclass(frozen=True, eq=False)
class Side:
    """The relaxation's extreme on one side. Arrays are indexed by variable."""

    members: Ints  # the known sums
    needs: Ints
    signs: Ints  # of each variable in the total
    bound: int  # of the total, with a negative literal as minus its variable
    sign: int  # 1 for the least count, -1 for the greatest
    duals: Floats
    fractional: Bools

    def rounded(self, scale: int, kept: Bools | slice = slice(None)) -> Combination:
        members, needs, duals = self.members[kept], self.needs[kept], self.duals[kept]
        return combine(members, needs, duals * scale, self.signs, self.bound, self.sign * scale)

    @property
    def slack(self) -> float:
        """In mines."""
        return self.rounded(FINE_SCALE).slack / FINE_SCALE


def encode(literals: list[int], bound: int, sink: Sink) -> None:
    _encode_side(_nearer_side(literals, bound, sink.known, sink.budget), sink)


def _nearer_side(
    literals: list[int], bound: int, known: Sequence[KnownSum], budget: Budget
) -> Side:
    members, needs = known_rows(known)
    inputs = np.array(literals)
    signs = np.zeros(max(int(np.abs(inputs).max()), members.max(initial=0)) + 1, np.int64)
    np.add.at(signs, np.abs(inputs), np.sign(inputs))
    bound -= int(np.count_nonzero(inputs < 0))
    likely = 1 if bound <= signs @ typical_point(members, needs, len(signs)) else -1
    sides: list[Side] = []
    for sign in (likely, -likely):
        duals, fractional = np.zeros(len(needs)), np.zeros(len(signs), bool)
        if len(needs):
            relaxation = Relaxation(members, needs, sign * signs.astype(float))
            work = _LEAST_WORK + _WORK_PER_SUM * len(needs)
            if finish(within(work, relaxation.solve(budget))):
                fractional = is_fractional(relaxation.point())
            duals = relaxation.duals()
        sides.append(Side(members, needs, signs, bound, sign, duals, fractional))
        if sides[-1].slack <= min(1, _NEAR * len(literals)):
            break
    return min(sides, key=lambda side: side.slack)


def _encode_side(side: Side, sink: Sink) -> None:
    fine = side.rounded(FINE_SCALE)
    if fine.slack < 0:
        sink.add_clause([])
        return
    is_fixed = np.abs(fine.weights) > fine.slack
    sink.add_clauses(-_literals(fine.weights, np.flatnonzero(is_fixed))[:, None])
    labels = clue_labels(side.members)
    label_of = np.full(len(side.signs) + 1, len(labels))  # NO_CELL lands on the spare last entry
    label_of[side.members] = labels[:, None]
    trees = _exact_trees(side, labels, label_of[:-1], sink.budget)
    kept, is_weighted = ~np.isin(labels, list(trees)), ~np.isin(label_of[:-1], list(trees))
    rest = replace(side, signs=side.signs * is_weighted)
    coarse = min((rest.rounded(scale, kept) for scale in SMALL_SCALES), key=_slack_in_mines)
    weights, slack = coarse.weights, coarse.slack
    # A fixed variable leaves the sum, and takes its weight along if its literal here is true.
    slack -= int(np.abs(weights[is_fixed & (weights * fine.weights < 0)]).sum())
    variables = np.flatnonzero((weights != 0) & ~is_fixed)
    variables = variables[np.argsort(label_of[variables], kind="stable")]
    pairs = zip(
        _literals(weights, variables).tolist(), np.abs(weights[variables]).tolist(), strict=True
    )
    nodes = [Node(1 | 1 << weight, literal=literal, weight=weight) for literal, weight in pairs]
    for tree in trees.values():
        slack -= _rescale(tree, coarse.scale)
    root = balanced([*trees.values(), *nodes], sink.budget)
    encode_tree(root, slack, slack, sink)


def _slack_in_mines(combination: Combination) -> float:
    return combination.slack / abs(combination.scale)


def _literals(weights: Ints, variables: Ints) -> Ints:
    literals: Ints = variables * np.sign(weights[variables])
    return literals


def _exact_trees(side: Side, labels: Ints, label_of: Ints, budget: Budget) -> dict[int, Node]:
    """By label. Where the relaxation's extreme is whole, its bound is the true one already."""
    trees: dict[int, Node] = {}
    if not np.isin(side.signs, (0, 1)).all():
        return trees
    for label in np.unique(label_of[side.fractional]).tolist():
        rows = labels == label
        counted = np.flatnonzero((label_of == label) & (side.signs == 1)).tolist()
        if tree := exact_tree(side.members[rows], side.needs[rows], counted, budget):
            trees[label] = tree
    return trees


def _rescale(root: Node, scale: int) -> int:
    """Multiply the tree by `scale`. A negative one counts safe cells, and a constant is left."""
    if not root.counts:
        return 0
    nodes = list(top_down(root))
    size: dict[Node, int] = {}
    for node in reversed(nodes):
        own = 1 if node.literal else lowest(node.counts)
        size[node] = sum(size[child] for child in node.children) if node.children else own
    for node in nodes:
        counts = listed(node.counts)
        if scale < 0:
            counts, node.literal = [size[node] - count for count in counts], -node.literal
        node.counts, node.weight = sum(1 << abs(scale) * count for count in counts), abs(scale)
    return min(scale, 0) * size[root]
