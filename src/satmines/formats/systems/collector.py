"""What the readers share: the text with its places, the rows so far, and the notes."""

import re
from typing import Any

import numpy as np

from satmines.errors import InputError, plural, quoted
from satmines.model.row_lists import RowLists
from satmines.model.system import MAX_VARIABLES, System
from satmines.runtime.arrays import Ints
from satmines.runtime.limits import TooLargeError

MAX_WEIGHT_DIGITS = 4000  # Python reads and prints up to 4,300, and a sum may be a little longer
BATCH_BYTES = 1 << 20  # so much of the text is held as Python objects at a time


class Collector:
    def __init__(self, data: bytes, name: str) -> None:
        """`data` has lost its comments, but none of its line ends."""
        self.data, self.name = data, name
        self.rows = RowLists()
        self.notes: list[str] = []
        self.largest = 0  # of the variables so far
        self.most_variables: int | None = None  # by the header
        self._offset, self._line = 0, 1

    def line_at(self, offset: int) -> int:
        """Counted on from the last call, so that a pass through the file counts each line once."""
        if offset < self._offset:
            return self._line - self.data.count(b"\n", offset, self._offset)
        self._line += self.data.count(b"\n", self._offset, offset)
        self._offset = offset
        return self._line

    def lines_at(self, offsets: list[int]) -> list[int]:
        """As `line_at`, for many ascending offsets."""
        if len(offsets) < 50:  # where numpy would cost more than it saves
            return list(map(self.line_at, offsets))
        text = np.frombuffer(self.data, np.uint8)[offsets[0] : offsets[-1]]
        ends = np.flatnonzero(text == ord("\n")) + offsets[0]
        lines: list[int] = (self.line_at(offsets[0]) + np.searchsorted(ends, offsets)).tolist()
        self._offset, self._line = offsets[-1], lines[-1]
        return lines

    def error(self, offset: int, cause: str, hint: str = "") -> InputError:
        return InputError.at(self.name, self.line_at(offset), cause, hint)

    def unexpected(self, offset: int, word: bytes, wanted: str) -> InputError:
        if re.match(rb"[-+]?\d{%d}" % (MAX_WEIGHT_DIGITS + 1), word):
            cause = f"a number is past the limit of {MAX_WEIGHT_DIGITS:,} digits"
            return TooLargeError.at(self.name, self.line_at(offset), cause)
        shown = quoted(word[:200].decode(errors="replace"))
        return self.error(offset, f"expected {wanted}, not {shown}")

    def note(self, line: int, text: str) -> None:
        self.notes.append(f"{self.name}:{line}: {text}")

    def check_variables(self, count: int, line: int) -> None:
        if count > MAX_VARIABLES:
            cause = f"this is past the limit of {MAX_VARIABLES:,} variables"
            raise TooLargeError.at(self.name, line, cause)

    def pack(self) -> None:
        self.rows.pack(self._check_literals)

    def _check_literals(self, literals: Ints) -> None:
        most = MAX_VARIABLES if self.most_variables is None else self.most_variables
        if len(wrong := np.flatnonzero((literals == 0) | (literals > most) | (literals < -most))):
            variable = abs(int(literals[wrong[0]]))
            line = self.rows.lines[np.searchsorted(np.cumsum(self.rows.lengths), wrong[0], "right")]
            if not variable:
                raise InputError.at(self.name, line, "variables are numbered from 1, not 0")
            self.check_variables(variable, line)
            cause = f"variable {variable} is past the header's {plural(most, 'variable')}"
            raise InputError.at(self.name, line, cause)
        self.largest = max(self.largest, int(np.abs(literals).max(initial=0)))

    def check_count(self, declared: int, line: int) -> None:
        """A file that was cut short would have solutions that the whole one lacks."""
        found = self.rows.constraints
        cause = f"the header promises {plural(declared, 'constraint')}, but the file has {found}"
        if found < declared:
            raise InputError.at(self.name, line, cause, "if it is not cut short, mend the header")
        if found > declared:
            self.note(line, f"{cause}; all are read")

    def system(self, variables: int, **others: Any) -> System:
        return self.rows.system(variables, name=self.name, notes=tuple(self.notes), **others)
