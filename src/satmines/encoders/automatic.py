"""The encoder that `auto` stands for, given one linear constraint of any kind.

It takes the strongest encoding that stays small. Its equalities are parsimonious, and with `define`
so are its inequalities.
"""

from dataclasses import dataclass
from functools import partial

from satmines.cnf.sink import Sink
from satmines.encoders import bdd, mdd
from satmines.encoders.base import Encoder
from satmines.encoders.builtin import ADDER, DIRECT, KMTOTALIZER, TOTALIZER
from satmines.encoders.linear import Groups, Linear

_MOST_DIRECT_CLAUSES = 112  # as for a board's worst clue, 4 of 8
_MOST_PAIRWISE_TERMS = 6
_MOST_DIRECT_TERMS = 6  # with weights: then an inequality has at most 20 minimal covers
_MOST_BDD_TERMS = 12  # for so few, numpy's overhead is more than building a node at a time
# Each of the next three is a fraction of a second's work, and a formula that loads in less.
_MOST_TOTALIZER_CLAUSES = 200_000
_MOST_MODULO_CLAUSES = 2_000_000
MOST_DIAGRAM_CLAUSES = 400_000
_SHARED_CLAUSES = 4_000_000  # among all the constraints of a system: a fifth of the usual limit
_LEAST_SHARE = 16  # clauses for each literal. An adder needs 14, so less would save nothing.
_THIN_DIAGRAM = 48  # clauses for each literal: no more than adders take for a few bits

_DEFINED_TOTALIZER = TOTALIZER.configured(["define=true"])


def automatic(
    terms: int = 0, define: bool = False, diagram_clauses: int = MOST_DIAGRAM_CLAUSES
) -> Encoder:
    """For a system whose constraints, clauses apart, have so many terms.

    With `define`, every auxiliary variable is a function of the inputs, which suits a counter.
    """
    share = max(_LEAST_SHARE, _SHARED_CLAUSES / max(terms, 1))
    encode = _Chooser(share, define, diagram_clauses).encode
    exactly, at_most = partial(encode, exact=True), partial(encode, exact=False)
    return Encoder("auto", exactly, at_most=at_most, weighted=True, grouped=True, certified=True)


@dataclass(frozen=True)
class _Chooser:
    share: float  # the clauses that each literal may have
    define: bool
    diagram_clauses: int

    def encode(
        self,
        literals: list[int],
        bound: int,
        sink: Sink,
        weights: list[int],
        groups: Groups,
        exact: bool,
    ) -> None:
        linear = Linear(literals, weights, bound, exact)
        if not linear.weighted:
            self._for_count(linear, sink).add_linear(linear, sink)
        elif len(literals) <= _MOST_DIRECT_TERMS:
            DIRECT.add_linear(linear, sink)
        elif diagram := self._diagram(linear, groups, sink):
            diagram.add_to(sink, self.define or exact)
        else:
            ADDER.add_linear(linear, sink)

    def _diagram(
        self, linear: Linear, groups: Groups, sink: Sink
    ) -> bdd.Diagram | mdd.MultiDiagram | None:
        size = len(linear.literals)
        clauses = min(self.share * size, max(self.diagram_clauses, _THIN_DIAGRAM * size))
        edges = clauses / (2 if self.define or linear.exact else 1)
        if len(groups) == size <= _MOST_BDD_TERMS:
            return bdd.build(*linear, sink.budget, edges / 2)
        return mdd.build(linear, groups, sink.budget, edges)

    def _for_count(self, linear: Linear, sink: Sink) -> Encoder:
        size, define = len(linear.literals), self.define or linear.exact
        lesser, allowed = min(linear.bound, size - linear.bound), self.share * size
        is_long_at_most_one = lesser == 1 and size > _MOST_PAIRWISE_TERMS
        if not is_long_at_most_one and _fits(DIRECT, linear, min(_MOST_DIRECT_CLAUSES, allowed)):
            return DIRECT
        if size * lesser * (2 if define else 1) <= min(
            max(_MOST_TOTALIZER_CLAUSES, _LEAST_SHARE * size), allowed
        ):
            return _DEFINED_TOTALIZER if define else TOTALIZER
        # A library's clauses cannot be derived, nor can its inequalities be defined.
        may_be_modulo = linear.exact == define and not sink.proof
        if may_be_modulo and _fits(KMTOTALIZER, linear, min(_MOST_MODULO_CLAUSES, allowed)):
            return KMTOTALIZER
        return ADDER


def _fits(encoder: Encoder, linear: Linear, clauses: float) -> bool:
    return (encoder.estimate_for(linear) or 0) <= clauses


AUTOMATIC = automatic()
