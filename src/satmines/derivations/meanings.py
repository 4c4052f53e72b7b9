"""What an encoder's variables mean, from which each of its clauses is derived.

An encoder splits its constraint into a tree of partial sums, and each of its variables says that
one of them is at least some value. If a clause is false, its literals bound a sum from one side and
the sum's parts from the other. The definitions of those literals then add up to a contradiction.
Where the sum itself has no literal in the clause, the constraint bounds it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from satmines.derivations.log import Definition, Inequality, Log
from satmines.derivations.normal_forms import factor, positive

# A bound is from below or from above. Each pair of constraints here is in this order.
BELOW, ABOVE = 0, 1

_TERMS_PER_BIT, _FEW_TERMS = 2, 6  # a sum with more terms than this is written in binary


class Sum:
    """Some weighted literals, and some smaller sums."""

    def __init__(self, literals: list[int], weights: list[int], parts: Sequence["Sum"]) -> None:
        self.parts = parts
        self.parent: Sum | None = None
        self.most: int = sum(weights) + sum(part.most for part in parts)
        # How definitions write it: all its terms, or the bits that stand for them.
        self.literals: list[int] = literals + [x for part in parts for x in part.literals]
        self.weights: list[int] = weights + [w for part in parts for w in part.weights]
        self.texts: tuple[str, str, int] | None = None
        self.links = [0, 0]  # that the bits are at least, and at most, what they stand for
        self.extremes: list[int] = [
            sum(part.extremes[side] for part in parts) for side in (BELOW, ABOVE)
        ]
        self.extremes[ABOVE] += sum(weights)
        self.limits = [0, 0]  # that it is within its extremes, where that takes a constraint
        self.allowed = [0, 0]  # what the whole constraint allows, once a clause has needed it
        self.thresholds: dict[int, Definition] = {}


class _Bound(NamedTuple):
    """What a true literal says."""

    sum: Sum
    side: int
    constraint: int


class Meanings:
    """The proof for one sink. An encoder finds it as `sink.proof`, which is None without one."""

    def __init__(self, log: Log, sides: Sequence[tuple[Inequality, int]]) -> None:
        """For a row with these sides, each with its constraint."""
        self.log, self.sides = log, sides
        self._linear = Inequality((), (), 0), False
        self._premises: list[int] = []  # of the normal form, once a clause needs them
        self._bounds: dict[int, _Bound] = {}
        self._subject: Sum | None = None

    def start(self, literals: list[int], weights: list[int], bound: int, exact: bool) -> None:
        """An encoder is given this normal form of the row, or of one side of it."""
        self._linear = Inequality(literals, weights, bound), exact
        self.stop()

    def stop(self) -> None:
        """The encoder is done, so its sums have no bearing on the next clauses."""
        self._premises, self._subject = [], None

    def sum(
        self, literals: Sequence[int] = (), weights: Sequence[int] = (), parts: Sequence[Sum] = ()
    ) -> Sum:
        """A partial sum of the constraint. Each term and each part can be in one sum."""
        self._derive_premises()
        total = self._subject = Sum(list(literals), list(weights), parts)
        for part in parts:
            part.parent = total
        limits = [[part.limits[side] for part in parts] for side in (BELOW, ABOVE)]
        if len(total.literals) > _TERMS_PER_BIT * total.most.bit_length() + _FEW_TERMS:
            bits = [self.log.new_variable() for _ in range(total.most.bit_length())]
            total.links = self.binary(total.literals, total.weights, bits, limits[ABOVE])
            total.literals, total.weights = bits, [1 << place for place in range(len(bits))]
            for side, extreme in enumerate(total.extremes):
                reasons = [total.links[side], *limits[side]]
                limits[side] = [self._implied(_bounded(total, side, extreme), reasons)]
        total.limits = [self._added(constraints) for constraints in limits]
        return total

    def about(self, subject: Sum | None) -> None:
        """The next clauses relate this sum to its parts. With None they follow by propagation."""
        self._subject = subject

    def define(self, literal: int, subject: Sum, least: int) -> None:
        """The literal, of a new variable, is true when the sum is at least `least`.

        The next clauses are about this sum.
        """
        if subject.texts is None:
            true = self.log.terms(subject.literals, subject.weights)
            false = self.log.terms([-x for x in subject.literals], subject.weights)
            subject.texts = true, false, sum(subject.weights)
        definition = self.log.define_by_text(*subject.texts, least, literal)
        subject.thresholds[least] = definition
        self._bounds[literal] = _Bound(subject, BELOW, definition.if_true)
        self._bounds[-literal] = _Bound(subject, ABOVE, definition.if_false)
        self._subject = subject

    def at_least(self, subject: Sum, least: int) -> int:
        """The literal that says so. If the encoder has none, the proof makes its own."""
        if least not in subject.thresholds:
            self.define(self.log.new_variable(), subject, least)
        return subject.thresholds[least].literal

    def add_clause(self, clause: Sequence[int]) -> None:
        """The sink passes on each clause that it takes."""
        if self._premises:  # otherwise the row itself propagates it
            self.lemma(clause)

    def lemma(self, clause: Sequence[int]) -> int:
        """Derive a clause, which need not be the formula's."""
        subject, log = self._subject, self.log
        if subject is None:
            return log.propagate(clause)
        bounds = [bound for literal in clause if (bound := self._bounds.get(-literal))]
        if not bounds:
            for side in (BELOW, ABOVE):
                self._added(self._reasons(subject, side, bounds))
            return log.propagate(clause)
        first = bounds[0]
        side = first.side if first.sum is subject else 1 - first.side
        if first.sum is subject and len(clause) == 1:
            reasons = [first.constraint, self.allowed(subject, 1 - side)]
        else:
            reasons = self._reasons(subject, side, bounds)
        return log.weaken(reasons, log.clause(clause))

    def close_gap(self, subject: Sum, low: int, high: int) -> None:
        """Unit propagation shows that the sum has no value between these two.

        From then on, the negation of "at least `high`" means "at most `low`".
        """
        past, reached = self.at_least(subject, low + 1), self.at_least(subject, high)
        if past != reached:
            gap = self.log.propagate([-past, reached])
            assert subject.texts is not None
            weight = max(1, subject.texts[2] - low)  # of the literal in its definition
            meaning = self.log.add_up([(subject.thresholds[low + 1].if_false, 1), (gap, weight)])
            self._bounds[-reached] = _Bound(subject, ABOVE, meaning)

    def limit(self, subject: Sum, side: int, value: int) -> None:
        """Unit propagation shows that the sum is at least the value, or from ABOVE at most."""
        literal = self.at_least(subject, value + side)
        self.log.propagate([literal if side == BELOW else -literal])
        definition = subject.thresholds[value + side]
        meaning = definition.if_true if side == BELOW else definition.if_false
        limit = self.log.derive(_bounded(subject, side, value), [(meaning, 1)])
        subject.limits[side] = subject.allowed[side] = limit
        subject.extremes[side] = value

    def binary(
        self, literals: list[int], weights: list[int], bits: list[int], limits: Sequence[int] = ()
    ) -> list[int]:
        """Define the bits of a sum, the lowest first. It must fit them, by `limits` if need be.

        The result is the two constraints that they are at least and at most the sum.
        """
        self._derive_premises()
        log, at_least, at_most = self.log, 0, 0
        if sum(weights) >> len(bits):
            self._implied(Inequality.at_most(literals, weights, (1 << len(bits)) - 1), limits)
        rest = Inequality(literals, weights, 0)  # what the higher bits leave of the sum
        for place in reversed(range(len(bits))):
            rest = Inequality([*rest.literals, bits[place]], [*rest.weights, -1 << place], 0)
            small = Inequality.at_most(rest.literals, rest.weights, (1 << place) - 1)
            at_most = log.extend(log.text(rest), -bits[place])
            at_least = log.extend(log.text(small), bits[place])
        return [at_least, at_most]

    def substitute(self, equalities: Sequence[tuple[list[int], int]]) -> None:
        """Add to the constraint these multiples of results of `binary`, to put bits for terms."""
        for side, premise in enumerate(self._premises):
            if premise:
                self.log.add_up([(premise, 1), *((pair[side], n) for pair, n in equalities)])

    def _reasons(self, subject: Sum, side: int, bounds: list[_Bound]) -> list[int]:
        """They contradict each other: the subject has a bound on this side, its parts opposite."""
        reasons = [bound.constraint for bound in bounds]
        bounded = [bound.sum for bound in bounds]
        if bounded.count(subject) > 1:
            return reasons
        if subject not in bounded:
            reasons.append(self.allowed(subject, side))
        opened = [subject]
        for part in bounded:
            while part is not subject and (part := part.parent or subject) not in opened:
                opened.append(part)
        for whole in opened:
            reasons.append(whole.links[1 - side])
            for part in whole.parts:
                if part not in bounded and part not in opened:
                    reasons.append(part.limits[1 - side])
        return reasons

    def allowed(self, subject: Sum, side: int) -> int:
        """The bound on a sum that `limit` has shown, or else the whole constraint."""
        if not subject.allowed[side] and self._premises[side]:
            (_, weights, bound), _ = self._linear
            value = bound if side == ABOVE else bound - sum(weights) + subject.most
            links = [each.links[side] for each in _tree(subject)]
            subject.allowed[side] = self._implied(
                _bounded(subject, side, value), [self._premises[side], *links]
            )
        return subject.allowed[side]

    def _implied(self, inequality: Inequality, constraints: Sequence[int]) -> int:
        return self.log.weaken(constraints, self.log.text(inequality))

    def _derive_premises(self) -> None:
        if not self._premises:
            at_least, exact = self._linear
            at_most = self._from_row(Inequality.at_most(*at_least))
            self._premises = [self._from_row(at_least) if exact else 0, at_most]

    def _from_row(self, normal: Inequality) -> int:
        sides = ((positive(side), constraint) for side, constraint in self.sides)
        row, constraint = next(side for side in sides if normal.literals[0] in side[0].literals)
        return self.log.derive(normal, [(constraint, 1)], factor(row, normal, to_normal=True))

    def _added(self, constraints: Sequence[int]) -> int:
        """Their sum. 0 stands for no constraint, here and in the result."""
        multiples = [(constraint, 1) for constraint in constraints if constraint]
        if len(multiples) > 1:
            return self.log.add_up(multiples)
        return multiples[0][0] if multiples else 0


def _bounded(subject: Sum, side: int, value: int) -> Inequality:
    make = Inequality if side == BELOW else Inequality.at_most
    return make(subject.literals, subject.weights, value)


def _tree(root: Sum) -> Iterator[Sum]:
    waiting = [root]
    while waiting:
        yield (each := waiting.pop())
        waiting += each.parts
