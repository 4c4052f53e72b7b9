"""Linear sums of literals: their exact arrays, their text, and a sum as an objective."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satmines.runtime.arrays import Bools, Ints
from satmines.runtime.decimals import decimal

RELATIONS = ("<=", ">=", "=")
AT_MOST, AT_LEAST, EQUAL = range(3)
# Each way to write a relation, and what it adds to the bound.
SYMBOLS = {
    "<=": (AT_MOST, 0),
    ">=": (AT_LEAST, 0),
    "=": (EQUAL, 0),
    "==": (EQUAL, 0),
    "<": (AT_MOST, -1),
    ">": (AT_LEAST, 1),
}

_SAFE_SUM = 1 << 62
_TERMS_SHOWN = 12


class Row(NamedTuple):
    literals: Sequence[int]
    weights: Sequence[int]
    relation: int  # AT_MOST, AT_LEAST or EQUAL
    bound: int

    def text(self, name_of: Callable[[int], str]) -> str:
        """As OPB has it, with a long sum cut short."""
        words = [
            f"{'-' if weight < 0 else '+'}{decimal(abs(weight))} {literal_text(literal, name_of)}"
            for literal, weight in zip(self.literals[:_TERMS_SHOWN], self.weights, strict=False)
        ]
        if len(self.literals) > _TERMS_SHOWN:
            words.append(f"... ({len(self.literals):,} terms)")
        return " ".join([*(words or ["0"]), RELATIONS[self.relation], decimal(self.bound)])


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

    def as_cost(self) -> tuple[dict[int, int], int]:
        """A weight other than 0 for each literal, and the constant: all negated, if maximised."""
        sign = -1 if self.maximize else 1
        weights: Counter[int] = Counter()
        for literal, weight in zip(self.literals.tolist(), self.weights.tolist(), strict=True):
            weights[literal] += sign * weight
        return {x: weight for x, weight in weights.items() if weight}, sign * self.constant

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


def conditional_rows(conditions: Sequence[int], row: Row) -> list[Row]:
    """Rows that hold just when `row` does, or one of the conditions is false.

    A false condition weighs as much as the sum can fall short of its bound, or pass it.
    """
    literals, weights, relation, bound = row
    if relation == EQUAL:
        sides = (row._replace(relation=side) for side in (AT_LEAST, AT_MOST))
        return [half for side in sides for half in conditional_rows(conditions, side)]
    if relation == AT_LEAST:
        excuse = max(bound - sum(weight for weight in weights if weight < 0), 0)
    else:
        excuse = min(bound - sum(weight for weight in weights if weight > 0), 0)
    excuses = [-condition for condition in conditions] if excuse else []
    return [Row([*literals, *excuses], [*weights, *[excuse] * len(excuses)], relation, bound)]
