"""The table of the encoders that see one constraint alone. Tests establish each claim in it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from satmines.cnf.constraints import Block, negated
from satmines.cnf.sink import Sink
from satmines.encoders import adder, bdd, direct, ggt, library, mdd, rustsat, sizes, totalizer
from satmines.encoders.base import Claims, Encode, Encoder, Estimate
from satmines.encoders.linear import AT_MOST, EXACTLY, KINDS, WEIGHTED_AT_MOST, WEIGHTED_EXACTLY
from satmines.encoders.parameters import Parameter

NATIVE = "native"

_PRESTWICH = "Prestwich 2009, CNF Encodings"
_EEN = "Eén, Sörensson 2006, Translating Pseudo-Boolean Constraints into SAT"
_JOSHI = "Joshi, Martins, Manquinho 2015, Generalized Totalizer Encoding for PB Constraints"
_ABIO = "Abío et al. 2011, BDDs for Pseudo-Boolean Constraints - Revisited"
_BAILLEUX = "Bailleux, Boufkhad 2003, Efficient CNF Encoding of Boolean Cardinality Constraints"
_WARNERS = "Warners 1998, A Linear-Time Transformation of Linear Inequalities into CNF"
_BOFILL = "Bofill et al. 2022, SAT Encodings for PB Constraints Together with AMO Constraints"
_GENT = "Gent, Nightingale 2004, A New Encoding of Alldifferent into SAT"


_COUNTS = (EXACTLY, AT_MOST)
_EQUALITIES = (EXACTLY, WEIGHTED_EXACTLY)
_BUT_SUBSET_SUM = (*_COUNTS, WEIGHTED_AT_MOST)

_ByKind: TypeAlias = dict[str, Claims]  # for each kind of constraint that an encoder takes


def _claims(
    takes: Sequence[str], parsimonious: Sequence[str] = (), arc_consistent: Sequence[str] = ()
) -> _ByKind:
    return {kind: Claims(kind in parsimonious, kind in arc_consistent) for kind in takes}


_COUNTER = _claims(_COUNTS, parsimonious=_EQUALITIES, arc_consistent=_COUNTS)
_LOOSE_COUNTER = _claims(_COUNTS, arc_consistent=_COUNTS)
_MODULO_COUNTER = _claims(_COUNTS, parsimonious=_EQUALITIES)
_UNARY_SUMS = _claims(KINDS, parsimonious=_EQUALITIES, arc_consistent=_BUT_SUBSET_SUM)
_UNARY_DIGITS = _claims(KINDS, parsimonious=_EQUALITIES, arc_consistent=_COUNTS)
_LOOSE_DIGITS = _claims(KINDS, parsimonious=[EXACTLY], arc_consistent=_COUNTS)
_CIRCUIT = _claims(KINDS, parsimonious=KINDS)


def _encoder(name: str, paper: str, size: str, claims: _ByKind, function: Encode) -> Encoder:
    """`function` takes the keyword `exact`."""
    return Encoder(
        name,
        partial(function, exact=True),
        paper,
        size,
        *claims[EXACTLY],
        at_most=partial(function, exact=False),
        weighted=WEIGHTED_EXACTLY in claims,
        certified=name == "direct" or name.startswith("sm-"),
        other_claims={kind: each for kind, each in claims.items() if kind != EXACTLY},
    )


def _sized(encoder: Encoder, exactly: Estimate | None, others: Estimate | None) -> Encoder:
    return replace(encoder, estimate=exactly, other_estimate=others)


def _cardinality(name: str, paper: str, size: str, claims: _ByKind, at_most: Estimate) -> Encoder:
    encoder = _encoder(name, paper, size, claims, partial(library.cardinality, name))
    exactly = sizes.seqcounter if name == "seqcounter" else sizes.both_sides(at_most)
    return _sized(encoder, exactly, sizes.by_halves(at_most))


def _at_most_one(
    name: str, paper: str, size: str, claims: _ByKind, clauses: Callable[[int], float]
) -> Encoder:
    if name.startswith("rustsat-"):
        special = partial(rustsat.at_most_one, name.removeprefix("rustsat-").title())
    else:
        special = partial(library.cardinality, name)
    size += f" if k is 1 or n-1, else {library.AT_MOST_ONE_FALLBACK}"
    encoder = _encoder(name, paper, size, claims, partial(library.at_most_one, special))
    return _sized(encoder, sizes.at_most_one(clauses), sizes.at_most_one_linear(clauses))


def _pindakaas(
    name: str, paper: str, size: str, claims: _ByKind, exactly: Estimate, others: Estimate
) -> Encoder:
    function = partial(library.pseudo_boolean, name, others)
    encoder = _sized(_encoder(f"pb-{name}", paper, size, claims, function), exactly, others)
    shortcut = partial(library.short_pseudo_boolean, name)
    return replace(encoder, weight_bits=library.WEIGHT_BITS, shortcut=shortcut)


def _rustsat(
    name: str,
    theirs: str,
    paper: str,
    size: str,
    claims: _ByKind,
    exactly: Estimate,
    others: Estimate,
) -> Encoder:
    function = partial(rustsat.pseudo_boolean, theirs, others)
    encoder = _sized(_encoder(f"rustsat-{name}", paper, size, claims, function), exactly, others)
    if name == "adder":
        return replace(encoder, weight_bits=rustsat.ADDER_WEIGHT_BITS)
    # The others bound a sum from above only.
    return replace(encoder, encode=None, weight_bits=rustsat.WEIGHT_BITS)


def _native(literals: list[int], bound: int, sink: Sink, weights: list[int], exact: bool) -> None:
    if not exact:
        literals, bound = negated(literals), sum(weights) - bound
    sink.add_block(Block.of_sum(literals, bound, exact, weights))


DIRECT = _sized(
    _encoder(
        "direct",
        "folklore",
        "C(n,k+1) + C(n,k-1)",
        _claims(KINDS, parsimonious=KINDS, arc_consistent=_BUT_SUBSET_SUM),
        direct.encode_linear,
    ),
    sizes.direct,
    sizes.direct_linear,
)
KMTOTALIZER = _cardinality(
    "kmtotalizer",
    "Morgado, Ignatiev, Marques-Silva 2015, MSCG: Robust Core-Guided MaxSAT Solving",
    "O(n^1.5)",
    _MODULO_COUNTER,
    sizes.kmtotalizer_at_most,
)
NATIVE_SUMS = _sized(
    _encoder(
        NATIVE,
        "Liffiton, Maglalang 2012, A Cardinality Solver: More Expressive Constraints for Free",
        "2 native constraints",
        dict.fromkeys(KINDS, Claims()) | _claims(_COUNTS, _COUNTS, _COUNTS),
        _native,
    ),
    lambda n, k: 2,
    None,
)
TOTALIZER = replace(
    _encoder("sm-totalizer", _BAILLEUX, "O(n min(k,n-k))", _UNARY_SUMS, totalizer.encode),
    estimate=totalizer.estimate,
    other_estimate=totalizer.linear_estimate,
    parameters=totalizer.PARAMETERS,
)
_DIAGRAM_PARAMETERS = {
    "sort": Parameter(True, help="put the heavy literals first"),
    "define": Parameter(False, help="define the nodes both ways in an inequality too"),
}
BDD = replace(
    _encoder("sm-bdd", _ABIO, "4k(n-k)", _UNARY_SUMS, bdd.encode),
    estimate=lambda n, k, **_: 4 * (k + 1) * (n - k + 1),
    parameters=_DIAGRAM_PARAMETERS,
)
MDD = replace(
    _encoder("sm-mdd", _BOFILL, "4k(n-k)", _UNARY_SUMS, mdd.encode),
    estimate=BDD.estimate,
    parameters=_DIAGRAM_PARAMETERS,
    grouped=True,
)
GGT = replace(
    _encoder("sm-ggt", _BOFILL, "O(n min(k,n-k))", _UNARY_SUMS, ggt.encode),
    estimate=partial(totalizer.estimate, arity=2, balance=1.0, modulus=1),
    parameters={"define": totalizer.PARAMETERS["define"]},
    grouped=True,
)
ADDER = _sized(
    _encoder("sm-adder", _WARNERS, "O(n)", _CIRCUIT, adder.encode),
    sizes.pb_adder,
    sizes.bitwise_linear,
)

PLAIN = (
    DIRECT,
    _cardinality(
        "seqcounter",
        "Sinz 2005, Towards an Optimal CNF Encoding of Boolean Cardinality Constraints",
        "4k(n-k)",
        _COUNTER,
        sizes.seqcounter_at_most,
    ),
    _cardinality(
        "sortnetwrk",
        "Batcher 1968, Sorting Networks and Their Applications",
        "O(n log^2 n)",
        _LOOSE_COUNTER,
        sizes.sortnetwrk_at_most,
    ),
    _cardinality(
        "cardnetwrk",
        "Asín et al. 2009, Cardinality Networks and Their Applications",
        "O(n log^2 n)",
        _LOOSE_COUNTER,
        sizes.cardnetwrk_at_most,
    ),
    _cardinality("totalizer", _BAILLEUX, "O(n^2)", _LOOSE_COUNTER, sizes.totalizer_at_most),
    _cardinality(
        "mtotalizer",
        "Ogawa et al. 2013, Modulo Based CNF Encoding of Cardinality Constraints",
        "O(n^1.5)",
        _MODULO_COUNTER,
        sizes.mtotalizer_at_most,
    ),
    KMTOTALIZER,
    _at_most_one("pairwise", _PRESTWICH, "O(n^2)", _COUNTER, sizes.pairwise),
    _at_most_one("ladder", _GENT, "O(n)", _COUNTER, sizes.ladder),
    _at_most_one("bitwise", _PRESTWICH, "O(n log n)", _COUNTER, sizes.bitwise),
    NATIVE_SUMS,
    _pindakaas("bdd", _ABIO, "O(k(n-k))", _UNARY_SUMS, sizes.pb_bdd, sizes.diagram_linear),
    _pindakaas(
        "seqcounter",
        "Hölldobler, Manthey, Steinke 2012, A Compact Encoding of PB Constraints into SAT",
        "O(nk)",
        _UNARY_SUMS,
        sizes.pb_seqcounter,
        sizes.counter_linear,
    ),
    _pindakaas(
        "sortnetwrk",
        _EEN,
        "O(n log^2 k)",
        _UNARY_DIGITS,
        sizes.pb_sortnetwrk,
        sizes.unary_network_linear,
    ),
    _pindakaas("adder", _EEN, "O(n)", _CIRCUIT, sizes.pb_adder, sizes.bitwise_linear),
    _pindakaas(
        "binmerge",
        "Manthey, Philipp, Steinke 2014, A More Compact Translation of PB Constraints",
        "O(n log^2 n)",
        _LOOSE_DIGITS,
        sizes.pb_binmerge,
        sizes.bitwise_linear,
    ),
    _pindakaas(
        "watchdog",
        "Bailleux, Boufkhad, Roussel 2009, New Encodings of PB Constraints into CNF",
        "O(n^2)",
        _UNARY_DIGITS,
        sizes.pb_watchdog,
        sizes.watchdog_linear,
    ),
    _pindakaas("totalizer", _JOSHI, "O(nk)", _UNARY_SUMS, sizes.pb_totalizer, sizes.tree_linear),
    _pindakaas(
        "mixedradix",
        "Zha, Koshimura, Fujita 2019, N-level Modulo-based CNF Encodings of PB Constraints",
        "O(n log k)",
        _CIRCUIT,
        sizes.pb_mixedradix,
        sizes.bitwise_linear,
    ),
    _pindakaas(
        "best",
        "Bierlee, Dekker, Pindakaas (its default for the shape of the constraint)",
        "O(nk)",
        _UNARY_SUMS,
        sizes.pb_totalizer,
        sizes.tree_linear,
    ),
    TOTALIZER,
    BDD,
    MDD,
    GGT,
    ADDER,
    _sized(
        _encoder("rustsat-totalizer", _BAILLEUX, "O(n min(k,n-k))", _COUNTER, rustsat.totalizer),
        sizes.both_sides(sizes.rustsat_totalizer_at_most),
        sizes.by_halves(sizes.rustsat_totalizer_at_most),
    ),
    _rustsat(
        "gte",
        "GeneralizedTotalizer",
        _JOSHI,
        "O(n min(k,n-k))",
        _claims(KINDS, arc_consistent=_BUT_SUBSET_SUM),
        sizes.both_sides(sizes.rustsat_totalizer_at_most),
        sizes.tree_linear,
    ),
    _rustsat(
        "dpw",
        "DynamicPolyWatchdog",
        "Paxian, Reimer, Becker 2018, Dynamic Polynomial Watchdog Encoding for Weighted MaxSAT",
        "O(n min(k,n-k))",
        _LOOSE_DIGITS,
        sizes.both_sides(sizes.rustsat_totalizer_at_most),
        sizes.watchdog_linear,
    ),
    _rustsat(
        "adder",
        "BinaryAdder",
        _WARNERS,
        "O(n)",
        _claims(KINDS, parsimonious=_EQUALITIES),
        sizes.pb_adder,
        sizes.bitwise_linear,
    ),
    _at_most_one("rustsat-pairwise", _PRESTWICH, "O(n^2)", _COUNTER, sizes.pairwise),
    _at_most_one("rustsat-ladder", _GENT, "O(n)", _COUNTER, sizes.ladder),
    _at_most_one("rustsat-bitwise", _PRESTWICH, "O(n log n)", _COUNTER, sizes.bitwise),
    _at_most_one(
        "rustsat-commander",
        "Klieber, Kwon 2007, Efficient CNF Encoding for Selecting 1 from N Objects",
        "O(n^2)",
        _COUNTER,
        sizes.commander,
    ),
    _at_most_one(
        "rustsat-bimander",
        "Nguyen, Mai 2015, A New Method to Encode the At-Most-One Constraint into SAT",
        "O(n log n)",
        _COUNTER,
        sizes.bimander,
    ),
)
