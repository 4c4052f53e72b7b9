"""An outside program that turns an instance's sums into clauses, as a contender in a study."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from satmines.cnf.constraints import Block, Constraints, flat_blocks
from satmines.errors import InputError, SolverError, WrongAnswerError, quoted
from satmines.runtime.arrays import Bools, Ints
from satmines.runtime.budget import Budget
from satmines.solvers.choice import EXEC
from satmines.solvers.outside import form_of, handed_over, split_command
from satmines.solvers.program import DeclinedError, running, scratch_folder
from satmines.solvers.session import Session

_HEADER = re.compile(rb"^p[ \t]+cnf[ \t]+(\d{1,9})[ \t]+(\d{1,10})[ \t\r]*$", re.M)
_REMARK = re.compile(rb"\n[cs].*")
_VERDICT = re.compile(rb"^s[ \t]+(UNSATISFIABLE|UNSUPPORTED)\b", re.M)
_STATUSES = (0, 10, 20)  # a translator that is a solver too may exit as one


def translator_words(name: str) -> tuple[str, ...]:
    if not name.startswith(EXEC):
        cause = f"the translator {quoted(name, 200)} does not start with '{EXEC}'"
        raise InputError(cause, "write it as 'exec:COMMAND {opb}'")
    words = split_command(name.removeprefix(EXEC), "translator", "{opb}")
    if form_of(words) == "dimacs":
        raise InputError("a translator reads sums", "give it {opb}, {opb24} or {knf}, not {input}")
    return words


@dataclass(frozen=True)
class Translation:
    """Its first variables are the file's: by their numbers or, as in minisat+, by first use."""

    constraints: Constraints
    numberings: list[Ints]  # each says which of the file's variables is first, second and so on
    check: Callable[[list[int]], object]  # raises SolverError for literals that are no solution

    @property
    def inputs(self) -> int:
        return len(self.numberings[0])

    def solutions(self, session: Session) -> Iterator[Bools]:
        """Each model on the inputs, checked under the numberings that have held so far."""
        variables, numberings = np.arange(1, self.inputs + 1), self.numberings

        def blocking(values: Bools) -> list[int]:
            return list(np.where(values, -variables, variables).tolist())

        for values in session.all_values(self.inputs, blocking):
            fitting, faults = [], []
            for numbering in numberings:
                try:
                    self.check(np.where(values, numbering, -numbering).tolist())
                    fitting.append(numbering)
                except SolverError as error:
                    faults.append(error.message)
            if not (numberings := fitting):
                raise WrongAnswerError(
                    f"{faults[0]}; the translator is wrong, or its first variables are not the "
                    "file's, by their numbers or in the order of their first use"
                )
            yield values


def translate(
    name: str,
    sums: Constraints,
    check: Callable[[list[int]], object],
    off_the_clock: Callable[[], AbstractContextManager[None]],
) -> Translation:
    """Only the program's own time counts: not writing its input, nor reading its output."""
    words = translator_words(name)
    who = f"translator {quoted(words[0], 200)}"
    with scratch_folder() as folder:
        with off_the_clock():
            command, file = handed_over(words, sums, folder, Budget())
        with running(command, file, who, Budget()) as run:
            text = run.output()
        with off_the_clock():
            verdict = _VERDICT.search(text)
            if verdict and verdict[1] == b"UNSUPPORTED":
                raise DeclinedError(f"{who} cannot take this formula: it says UNSUPPORTED")
            if run.status not in _STATUSES:
                raise SolverError(run.failure())
            try:
                clauses = _refuted(sums.variables) if verdict else _clauses(text, sums.variables)
            except ValueError as error:
                raise SolverError(f"{run.failure()}, but gave no DIMACS: {error}") from None
            return Translation(clauses, _numberings(file.read_bytes(), sums.variables), check)


def _clauses(text: bytes, inputs: int) -> Constraints:
    """As strict as a SAT solver, and several times as quick as the reader of systems."""
    if not (header := _HEADER.search(text)):
        raise ValueError("there is no line 'p cnf VARIABLES CLAUSES'")
    body = _REMARK.sub(b"", text[header.end() :]).strip()
    with warnings.catch_warnings(action="error"):  # numpy 1 only warns where it stops early
        try:
            flat = np.fromstring(body, np.int64, sep=" ")
        except (ValueError, DeprecationWarning):
            raise ValueError("a clause holds something other than literals") from None
    variables, promised, ends = int(header[1]), int(header[2]), np.flatnonzero(flat == 0)
    if len(ends) != promised or flat[-1:].any():
        raise ValueError(f"the header counts {promised:,} clauses, and {len(ends):,} end with 0")
    if ((flat > variables) | (flat < -variables)).any():
        raise ValueError(f"a literal is beyond the header's {variables:,} variables")
    if (np.diff(ends, prepend=-1) == 1).any():  # the empty clause
        return _refuted(inputs)
    blocks = flat_blocks(flat.astype(np.int32)) if promised else ()
    return Constraints(max(variables, inputs), blocks)


def _refuted(inputs: int) -> Constraints:
    return Constraints(max(inputs, 1), (Block.of_lists([[1], [-1]]),), is_refuted=True)


def _numberings(opb: bytes, inputs: int) -> list[Ints]:
    by_number = list(range(1, inputs + 1))
    by_first_use = list(map(int, dict.fromkeys(re.findall(rb" x(\d+)", opb))))
    differs = len(by_first_use) == inputs and by_first_use != by_number
    return [np.array(each, int) for each in (by_number, by_first_use)[: 1 + differs]]
