"""An adder network (Warners 1998; Eén and Sörensson 2006), for weights of any size.

Each adder defines its outputs in both directions, so the encoding is parsimonious.
"""

from collections import deque
from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from satmines.cnf.sink import Sink
from satmines.runtime.arrays import Ints

_MANY_BITS = 30  # in a column, from which numpy is quicker than one adder at a time


def encode(literals: list[int], bound: int, sink: Sink, weights: list[int], exact: bool) -> None:
    (_equal if exact else add_at_most)(_binary_sum(literals, weights, sink), bound, sink)


def _equal(bits: Sequence[int | None], bound: int, sink: Sink) -> None:
    for place, bit in enumerate(bits):
        if bit is not None:
            sink.add_clause([bit if bound >> place & 1 else -bit])
        elif bound >> place & 1:
            sink.add_clause([])


def add_at_most(bits: Sequence[int | None], bound: int, sink: Sink) -> None:
    """The sum is too large if it has a 1 where the bound has a 0, and all the bound's 1s above."""
    below_already: list[int] = []
    for place, bit in reversed(list(enumerate(bits))):
        if bound >> place & 1:
            if bit is None:
                return
            below_already.append(-bit)
        elif bit is not None:
            sink.add_clause([*below_already, -bit])


def _binary_sum(literals: list[int], weights: list[int], sink: Sink) -> list[int | None]:
    """The bits of the sum, the lowest first. None is a bit that is always 0."""
    bits: list[int | None] = []
    carries: list[int] = []
    equalities: list[tuple[list[int], int]] = []  # for a proof: each adder's, with its place value
    for place in range(sum(weights).bit_length()):
        column = deque(x for x, w in zip(literals, weights, strict=True) if w >> place & 1)
        column.extend(carries)
        carries = []
        while len(column) >= _MANY_BITS and not sink.proof:
            column = _add_in_threes(np.array(column), carries, sink)
        while len(column) > 1:  # first in, first out keeps the network shallow
            inputs = [column.popleft() for _ in range(min(3, len(column)))]
            total, carry = sink.new_variables(2)
            if sink.proof:
                equalities.append((sink.proof.adder(inputs, total, carry), 1 << place))
            _add(inputs, total, carry, sink)
            column.append(total)
            carries.append(carry)
        bits.append(column[0] if column else None)
    if sink.proof:
        sink.proof.substitute(equalities)
    return bits


def _add_in_threes(column: Ints, carries: list[int], sink: Sink) -> deque[int]:
    """One round of the queue at once, in numpy. The carries are appended."""
    added = len(column) - len(column) % 3
    template = Sink(3)
    _add([1, 2, 3], template.new_variable(), template.new_variable(), template)
    first = sink.new_variables(0).start
    sink.add_copies(template.constraints(), column[:added].reshape(-1, 3))
    outputs = range(first, sink.new_variables(0).start)
    carries.extend(outputs[1::2])
    return deque([*column[added:].tolist(), *outputs[::2]])


def _add(inputs: list[int], total: int, carry: int, sink: Sink) -> None:
    """A half adder for two inputs, and a full adder for three."""
    for signs in product((1, -1), repeat=len(inputs)):
        unless = [-sign * x for sign, x in zip(signs, inputs, strict=True)]
        sink.add_clause([*unless, total if signs.count(1) % 2 else -total])
    sink.add_clauses([-x, -y, carry] for x, y in combinations(inputs, 2))
    sink.add_clauses([*others, -carry] for others in combinations(inputs, len(inputs) - 1))
