"""Narrow the tree's counts by the bound from the top, then encode it from the bottom."""

from satmines.cnf.sink import Sink
from satmines.compiler.structured.binary import Binary, add_binary, as_binary, bound_binary
from satmines.compiler.structured.tree import Node, tree_of
from satmines.compiler.structured.unary import add_unary, restricted
from satmines.encoders.unary import Unary
from satmines.rows.model import Rows
from satmines.runtime.arrays import Ints
from satmines.runtime.budget import Budget
from satmines.sweep.bitsets import differences, highest, listed, lowest
from satmines.sweep.decomposition import bottom_up, top_down

# Larger unary nodes propagate more and cost more. From 64 to 1,000 the solving times differ little.
_MOST_UNARY_PAIRS = 256


def encode(rows: Rows, variables: Ints, sink: Sink) -> None:
    assert rows.main is not None
    least, root = rows.main_range(variables)[0], tree_of(rows, variables, sink.budget)
    encode_tree(root, rows.main.lower - least, rows.main.upper - least, sink)


def encode_tree(root: Node, lower: int, upper: int, sink: Sink) -> None:
    """Hold the root's count to these bounds."""
    lower, upper = max(lower, 0), min(upper, highest(root.counts))
    if lower > upper or not (allowed := root.counts & ((2 << upper) - (1 << lower))):
        sink.add_clause([])
        return
    # Binary counts start from the end that the bound is nearer, so that they need fewer bits.
    sign = 1 if lower + upper <= lowest(root.counts) + highest(root.counts) else -1
    shares = _shares(root, allowed, sink.budget)
    numbers: dict[Node, Unary | Binary] = {}
    for node in bottom_up(root):
        counts = listed(shares.pop(node))
        if node.children is None:
            leaf = Unary([0, node.weight], [node.literal]) if node.literal else Unary(counts, [])
            numbers[node] = restricted(leaf, counts, sink)
        else:
            first, second = map(numbers.pop, node.children)
            numbers[node] = _sum(first, second, counts, sign, sink)
    if isinstance(top := numbers[root], Binary):
        least, most = sorted(sign * end for end in (lowest(allowed), highest(allowed)))
        bound_binary(top, least, most, sink)


def _shares(root: Node, allowed: int, budget: Budget) -> dict[Node, int]:
    """For each node, the counts that leave the rest of the tree a way to meet the bound."""
    shares = {root: allowed}
    for node in top_down(root):
        if node.children is not None:
            budget.check()
            for child, other in (node.children, node.children[::-1]):
                shares[child] = child.counts & differences(shares[node], other.counts)
    return shares


def _sum(
    first: Unary | Binary, second: Unary | Binary, counts: list[int], sign: int, sink: Sink
) -> Unary | Binary:
    if (
        isinstance(first, Unary)
        and isinstance(second, Unary)
        and len(first.steps) * len(second.steps) <= _MOST_UNARY_PAIRS
    ):
        return add_unary(first, second, counts, sink)
    most = counts[-1] if sign > 0 else -counts[0]
    return add_binary(_binary(first, sign, sink), _binary(second, sign, sink), most, sink)


def _binary(number: Unary | Binary, sign: int, sink: Sink) -> Binary:
    if isinstance(number, Binary):
        return number
    return as_binary(number if sign > 0 else number.negative(), sink)
