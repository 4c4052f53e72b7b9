"""The clauses of one linear constraint."""

import operator
from collections.abc import Iterable
from typing import Any

from satmines.cnf.constraints import DEFAULT_MAX_CLAUSES
from satmines.cnf.sink import Sink, TooManyClausesError
from satmines.compiler.formula import as_pysat
from satmines.compiler.registry import linear_encoder
from satmines.compiler.size_limit import clause_limit, too_large
from satmines.errors import InputError, quoted
from satmines.model.system import RELATIONS
from satmines.runtime.budget import Budget

_LARGEST_TOP = 2**31 - 2**28  # variables are 32-bit numbers, and the encoder needs some


def encode_sum(
    literals: Iterable[int],
    relation: str,
    bound: int,
    weights: Iterable[int] | None = None,
    encoding: str = "auto",
    top: int | None = None,
    *,
    max_clauses: int | None = DEFAULT_MAX_CLAUSES,
    timeout: float | None = None,
) -> Any:
    """A `pysat.formula.CNF` for "the weights of the true literals add up to `relation` `bound`".

    The relation is "<=", ">=" or "=". The weights are any integers, and 1 if not given. New
    variables come after `top` and after those of the literals. The result's `nv` is the last
    variable in use, so it is the `top` of the next call.
    """
    literals = [_integer("a literal", literal) for literal in literals]
    weights = [1] * len(literals) if weights is None else [_integer("a weight", w) for w in weights]
    relation = "=" if relation == "==" else relation
    if relation not in RELATIONS:
        raise InputError(f"the relation must be '<=', '>=' or '=', not {quoted(str(relation))}")
    if 0 in literals:
        raise InputError("0 is not a literal")
    if len(weights) != len(literals):
        raise InputError(f"the literals number {len(literals)}, but the weights {len(weights)}")
    top = max([0 if top is None else _integer("top", top), *map(abs, literals), 0])
    if top > _LARGEST_TOP:
        raise InputError(f"variables go up to {_LARGEST_TOP:,}")
    sink = Sink(top, Budget(timeout), clause_limit(max_clauses))
    try:
        linear_encoder(str(encoding)).add(
            literals, relation, _integer("the bound", bound), sink, weights
        )
        return as_pysat(sink.constraints())
    except TooManyClausesError:
        raise too_large(max_clauses, encoding) from None


def _integer(what: str, number: int) -> int:
    try:
        return int(operator.index(number))
    except TypeError:
        raise InputError(f"{what} must be a whole number, not {quoted(str(number))}") from None
