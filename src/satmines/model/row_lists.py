"""A system's rows while they are still being added, by a reader or by `SystemBuilder`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from satmines.model.linear import Row, exact_arrays, integers
from satmines.model.system import System
from satmines.runtime.arrays import Ints


class RowLists:
    """The latest rows are in lists, which a reader may extend itself. `pack` makes them arrays."""

    def __init__(self) -> None:
        self.literals: list[int] = []
        self.weights: list[int] = []
        self.lengths: list[int] = []
        self.relations: list[int] = []
        self.bounds: list[int] = []
        self.lines: list[int] = []
        self.labels: dict[int, str] = {}
        self.wordings: dict[int, str] = {}
        self._continuing: list[int] = []
        self._packed_rows = 0
        self._columns: list[list[Ints]] = [[] for _ in range(6)]

    def __len__(self) -> int:
        return self._packed_rows + len(self.bounds)

    @property
    def constraints(self) -> int:
        return len(self) - len(self._continuing)

    def add(self, rows: Sequence[Row], line: int = 0, label: str = "", wording: str = "") -> None:
        """One constraint, which takes these rows."""
        first = len(self)
        if label:
            self.labels[first] = label
        if wording:
            self.wordings[first] = wording
        self._continuing += range(first + 1, first + len(rows))
        for literals, weights, relation, bound in rows:
            self.literals += literals
            self.weights += weights
            self.lengths.append(len(literals))
            self.relations.append(relation)
            self.bounds.append(bound)
            self.lines.append(line)

    def pack(self, check: Callable[[Ints], None] | None = None) -> None:
        """`check` sees the literals first, as they may not fit in 32 bits."""
        literals = integers(self.literals)
        if check is not None:
            check(literals)
        arrays: tuple[Ints, ...] = (
            literals.astype(np.int32),
            integers(self.weights),
            np.array(self.lengths, np.int64),
            np.array(self.relations, np.int8),
            integers(self.bounds),
            np.array(self.lines, np.int32),
        )
        for pieces, array in zip(self._columns, arrays, strict=True):
            pieces.append(array)
        self._packed_rows = len(self)
        lists = self.literals, self.weights, self.lengths, self.relations, self.bounds, self.lines
        for numbers in lists:
            numbers.clear()

    def system(self, variables: int, **others: Any) -> System:
        """The rows so far, with `System`'s other fields."""
        self.pack()
        literals, weights, lengths, relations, bounds, lines = map(_joined, self._columns)
        weights, bounds = exact_arrays(weights, bounds)
        continues = None
        if self._continuing:
            continues = np.zeros(len(self), bool)
            continues[self._continuing] = True
        return System(
            variables,
            literals,
            weights,
            np.append(0, np.cumsum(lengths)),
            relations,
            bounds,
            lines,
            continues=continues,
            labels=dict(self.labels),
            wordings=dict(self.wordings),
            **others,
        )


def _joined(pieces: list[Ints]) -> Ints:
    """The whole takes the place of its pieces, so that the column is not held twice."""
    pieces[:] = [np.concatenate(pieces)]
    return pieces[0]
