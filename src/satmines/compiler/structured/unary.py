"""Counts in the order encoding, with a variable only for each count that is possible."""

from bisect import bisect_left
from itertools import pairwise

from satmines.cnf.sink import Sink
from satmines.encoders.unary import Unary


def shifted(first: Unary, second: Unary) -> Unary | None:
    """Their sum, if one is a constant."""
    for number, constant in ((first, second), (second, first)):
        if not constant.steps:
            return Unary([count + constant.values[0] for count in number.values], number.steps)
    return None


def add_unary(first: Unary, second: Unary, total: Unary, sink: Sink) -> None:
    """Each count of the total must be a count of one plus a count of the other."""
    for lower, upper in pairwise(total.steps):
        sink.add_clause((lower, -upper))
    _add_at_least(first, second, total, sink)
    _add_at_least(first.negative(), second.negative(), total.negative(), sink)


def restricted(number: Unary, counts: list[int], sink: Sink) -> Unary:
    """The same variables, held to some of the counts."""
    places = [bisect_left(number.values, count) for count in counts]
    if places[0] > 0:
        sink.add_clause([number.steps[places[0] - 1]])
    if places[-1] < len(number.steps):
        sink.add_clause([-number.steps[places[-1]]])
    for lower, upper in pairwise(places):
        if upper > lower + 1:
            sink.add_clause((-number.steps[lower], number.steps[upper - 1]))
    return Unary(counts, [number.steps[place] for place in places[:-1]])


def _add_at_least(first: Unary, second: Unary, total: Unary, sink: Sink) -> None:
    """A clause is left out if a smaller count of either child already forces as much."""
    beyond = len(total.values)
    above = [0] * len(second.values)
    for i, count in enumerate(first.values):
        reached = [bisect_left(total.values, count + other) for other in second.values]
        premise = [-first.steps[i - 1]] if i else []
        for j, step in enumerate(reached):
            if step > above[j] and (j == 0 or step > reached[j - 1]):
                clause = [*premise, -second.steps[j - 1]] if j else premise
                sink.add_clause(clause if step == beyond else [*clause, total.steps[step - 1]])
        above = reached
