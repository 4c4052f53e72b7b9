"""Linear sums of literals: their exact arrays, their text, and a sum as an objective."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from satmines.runtime.arrays import Bools, Ints
from satmines.runtime.decimals import decimal

RELATIONS = ("<=", ">=", "=")
AT_MOST, AT_LEAST, EQUAL = range(3)

_SAFE_SUM = 1 << 62
_TERMS_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Objective:
    """The constant plus the weights of the true literals. A variable may occur more than once."""

    literals: Ints
    weights: Ints  # int64 if no sum of them can overflow, and Python ints otherwise
    constant: int = 0
    maximize: bool = False
    line: int = 0  # in the file, or 0

    @classmethod
    def of(
        cls,
        literals: Sequence[int] | Ints,
        weights: Sequence[int] | Ints,
        constant: int = 0,
        maximize: bool = False,
        line: int = 0,
    ) -> "Objective":
        exact, _ = exact_arrays(integers(weights), integers([]))
        return cls(np.array(literals, np.int32), exact, constant, maximize, line)

    def value(self, values: Bools) -> int:
        """For these values of the variables. With soft clauses, pass `System.completed(values)`."""
        return self.constant + int(self.weights[holding(self.literals, values)].sum())


def holding(literals: Ints, values: Bools) -> Bools:
    """Which of the literals are true."""
    true: Bools = values[np.abs(literals) - 1] == (literals > 0)
    return true


def integers(numbers: Sequence[int] | Ints) -> Ints:
    try:
        return np.array(numbers, np.int64)
    except OverflowError:
        return np.array(numbers, object)


def exact_arrays(weights: Ints, bounds: Ints) -> tuple[Ints, Ints]:
    """Both as int64 if no sum of them can overflow, and else as Python ints."""
    heaviest = max(_magnitude(weights), _magnitude(bounds))
    kind = np.int64 if heaviest * (len(weights) + 1) < _SAFE_SUM else object
    return weights.astype(kind, copy=False), bounds.astype(kind, copy=False)


def _magnitude(numbers: Ints) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def literal_text(literal: int, name_of: Callable[[int], str]) -> str:
    return name_of(literal) if literal > 0 else "~" + name_of(-literal)


def constraint_text(
    literals: Sequence[int],
    weights: Sequence[int],
    relation: str,
    bound: int,
    name_of: Callable[[int], str],
) -> str:
    """As OPB has it, with a long sum cut short."""
    words = [
        f"{'+' if weight >= 0 else '-'}{decimal(abs(weight))} {literal_text(literal, name_of)}"
        for literal, weight in zip(literals[:_TERMS_SHOWN], weights, strict=False)
    ]
    if len(literals) > _TERMS_SHOWN:
        words.append(f"... ({len(literals):,} terms)")
    return " ".join([*(words or ["0"]), relation, decimal(bound)])
