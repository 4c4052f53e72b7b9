"""What the readers share: the text with its places, and the arrays that its constraints fill."""

import re
from dataclasses import dataclass, field

import numpy as np

from satmines.errors import InputError, plural, quoted
from satmines.model.system import Objective, System
from satmines.runtime.arrays import Ints
from satmines.runtime.limits import TooLargeError

MAX_VARIABLES = 100_000_000  # leaves most 32-bit numbers for the auxiliary variables
MAX_WEIGHT_DIGITS = 4000  # Python reads and prints up to 4,300, and a sum may be a little longer
BATCH_BYTES = 1 << 20  # so much of the text is held as Python objects at a time

_SAFE_SUM = 1 << 62


@dataclass
class Batch:
    """Some constraints in lists, which `Builder.add` packs into arrays."""

    literals: list[int] = field(default_factory=list)
    weights: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    relations: list[int] = field(default_factory=list)
    bounds: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)


class Builder:
    def __init__(self, data: bytes, name: str) -> None:
        """`data` has lost its comments, but none of its line ends."""
        self.data, self.name = data, name
        self.notes: list[str] = []
        self.objective: Objective | None = None
        self.largest = 0  # of the variables so far
        self.most_variables: int | None = None  # by the header
        self._columns: list[list[Ints]] = [[] for _ in range(6)]
        self._offset, self._line = 0, 1

    def line_at(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def error(self, offset: int, cause: str, hint: str = "") -> InputError:
        return InputError.at(self.name, self.line_at(offset), cause, hint)

    def unexpected(self, token: re.Match[bytes], wanted: str) -> InputError:
        if len(token[0]) > MAX_WEIGHT_DIGITS and token[0].lstrip(b"+-").isdigit():
            cause = f"a number is past the limit of {MAX_WEIGHT_DIGITS:,} digits"
            return TooLargeError.at(self.name, self.line_at(token.start()), cause)
        shown = quoted(token[0][:200].decode(errors="replace"))
        return self.error(token.start(), f"expected {wanted}, not {shown}")

    def note(self, line: int, text: str) -> None:
        self.notes.append(f"{self.name}:{line}: {text}")

    def check_variables(self, count: int, line: int) -> None:
        if count > MAX_VARIABLES:
            cause = f"this is past the limit of {MAX_VARIABLES:,} variables"
            raise TooLargeError.at(self.name, line, cause)

    def add(self, batch: Batch) -> None:
        lines = []
        for offset in batch.offsets:
            self._line += self.data.count(b"\n", self._offset, offset)
            self._offset = offset
            lines.append(self._line)
        literals = _integers(batch.literals)
        self._check_literals(literals, batch.lengths, lines)
        columns: tuple[Ints, ...] = (
            literals.astype(np.int32),
            _integers(batch.weights),
            np.array(batch.lengths, np.int64),
            np.array(batch.relations, np.int8),
            _integers(batch.bounds),
            np.array(lines, np.int32),
        )
        for pieces, column in zip(self._columns, columns, strict=True):
            pieces.append(column)

    def _check_literals(self, literals: Ints, lengths: list[int], lines: list[int]) -> None:
        most = MAX_VARIABLES if self.most_variables is None else self.most_variables
        if len(wrong := np.flatnonzero((literals == 0) | (literals > most) | (literals < -most))):
            variable = abs(int(literals[wrong[0]]))
            line = lines[np.searchsorted(np.cumsum(lengths), wrong[0], "right")]
            if not variable:
                raise InputError.at(self.name, line, "variables are numbered from 1, not 0")
            self.check_variables(variable, line)
            cause = f"variable {variable} is past the header's {plural(most, 'variable')}"
            raise InputError.at(self.name, line, cause)
        self.largest = max(self.largest, int(np.abs(literals).max(initial=0)))

    def check_count(self, declared: int, line: int) -> None:
        """A file that was cut short would have solutions that the whole one lacks."""
        found = sum(map(len, self._columns[2]))
        cause = f"the header promises {plural(declared, 'constraint')}, but the file has {found}"
        if found < declared:
            raise InputError.at(self.name, line, cause, "if it is not cut short, mend the header")
        if found > declared:
            self.note(line, f"{cause}; all are read")

    def system(self, variables: int) -> System:
        self.add(Batch())  # so that no column is without pieces
        literals, weights, lengths, relations, bounds, lines = map(_joined, self._columns)
        heaviest = max(_magnitude(weights), _magnitude(bounds))
        kind = np.int64 if heaviest * (len(weights) + 1) < _SAFE_SUM else object
        weights, bounds = weights.astype(kind, copy=False), bounds.astype(kind, copy=False)
        starts = np.append(0, np.cumsum(lengths))
        notes = tuple(self.notes)
        return System(
            variables,
            literals,
            weights,
            starts,
            relations,
            bounds,
            lines,
            self.name,
            notes,
            self.objective,
        )


def _integers(numbers: list[int]) -> Ints:
    try:
        return np.array(numbers, np.int64)
    except OverflowError:
        return np.array(numbers, object)


def _joined(pieces: list[Ints]) -> Ints:
    whole = np.concatenate(pieces)
    pieces.clear()
    return whole


def _magnitude(numbers: Ints) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))
