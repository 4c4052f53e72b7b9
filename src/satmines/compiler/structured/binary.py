"""Counts in binary, for the nodes that have too many of them for the order encoding."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from satmines.cnf.constraints import negated
from satmines.cnf.sink import Sink
from satmines.encoders.adder import add_at_most
from satmines.encoders.unary import Unary


@dataclass(frozen=True, slots=True)
class Binary:
    offset: int
    bits: list[int]  # of the count less the offset, the lowest first
    # While a proof is written: multiples of the equalities that together say what the bits are.
    equalities: Sequence[tuple[list[int], int]] = ()


def add_bits(number: Unary, bits: list[int], sink: Sink) -> None:
    """Tie these to the number less its least count."""
    values = [count - number.values[0] for count in number.values]
    for place, bit in enumerate(bits):
        # One clause for each run of counts that agree on this bit.
        start = 0
        for is_set, run in itertools.groupby(value >> place & 1 for value in values):
            end = start + len(list(run))
            outside = [-number.steps[start - 1]] if start else []
            sink.add_clause([*outside, *number.steps[end - 1 : end], bit if is_set else -bit])
            start = end


def add_binary(first: Binary, second: Binary, most: int, sink: Sink) -> tuple[Binary, list[int]]:
    """Their sum, by a ripple of adders, and the bits past those that a count of `most` needs."""
    offset = first.offset + second.offset
    width = (most - offset).bit_length()
    bits: list[int] = []
    carry: list[int] = []
    equalities = [*first.equalities, *second.equalities]
    for place in range(width):
        inputs = first.bits[place : place + 1] + second.bits[place : place + 1] + carry
        if len(inputs) < 2:
            bits += inputs
            carry = []
            continue
        bits.append(sink.new_variable())
        carry = [sink.new_variable()]
        if sink.proof:
            equalities.append((sink.proof.adder(inputs, bits[-1], carry[0]), 1 << place))
        literals = [*inputs, bits[-1], *carry]
        for clause in adder_clauses(len(inputs)):
            sink.add_clause([sign * literals[index] for index, sign in clause])
    return Binary(offset, bits, equalities), first.bits[width:] + second.bits[width:] + carry


def bound_binary(number: Binary, least: int, most: int, sink: Sink) -> None:
    least, most, all_set = least - number.offset, most - number.offset, (1 << len(number.bits)) - 1
    if least == most:
        for place, bit in enumerate(number.bits):
            sink.add_clause([bit if most >> place & 1 else -bit])
    else:
        add_at_most(number.bits, min(most, all_set), sink)
        add_at_most(negated(number.bits), all_set - max(least, 0), sink)


@cache
def adder_clauses(inputs: int) -> list[list[tuple[int, int]]]:
    """The prime clauses of "the inputs add up to sum + 2 carry", as places and signs.

    With all of them, unit propagation works through an adder in every direction.
    """
    rows = [
        (*bits, sum(bits) & 1, sum(bits) >> 1) for bits in itertools.product((0, 1), repeat=inputs)
    ]
    clauses: list[list[tuple[int, int]]] = []
    for signs in sorted(
        itertools.product((0, 1, -1), repeat=inputs + 2), key=lambda s: -s.count(0)
    ):
        clause = [(index, sign) for index, sign in enumerate(signs) if sign]
        holds = all(any(row[index] == (sign > 0) for index, sign in clause) for row in rows)
        if holds and not any(set(shorter) <= set(clause) for shorter in clauses):
            clauses.append(clause)
    return clauses
