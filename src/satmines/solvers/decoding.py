"""The solutions in the output of an outside solver."""

from collections.abc import Iterator

import numpy as np

from satmines.compiler.decoding import decode_assignment, decode_model
from satmines.errors import InputError, LimitError, SolverError
from satmines.formats.answers import Verdict, read_answers
from satmines.model.board import Board, closed_places
from satmines.model.solution import Batch
from satmines.model.system import Assignments, System
from satmines.runtime.arrays import Bools, Ints
from satmines.runtime.files.input import read_lines
from satmines.runtime.files.paths import PathLike, input_name

_LONGEST_LINE = 1 << 27  # MiniSat puts a whole model on one


def decode_output(board: Board | System, path: PathLike | None) -> Iterator[Batch | Assignments]:
    """Each solution in a solver's output, once. There is none if the solver says so."""
    source = input_name(path)
    seen: set[bytes] = set()  # models that differ only in auxiliary variables are one solution
    for answer in read_answers(read_lines(path, _LONGEST_LINE), source):
        if answer.verdict is Verdict.UNKNOWN:
            raise LimitError.at(source, answer.line, "the solver gave up: its answer is UNKNOWN")
        if answer.verdict is Verdict.SATISFIABLE:
            try:
                values, batch = _decoded(board, answer.literals)
            except SolverError as error:
                raise InputError.at(source, answer.line, error.message) from None
            if (key := np.packbits(values).tobytes()) not in seen:
                seen.add(key)
                yield batch


def _decoded(problem: Board | System, model: Ints) -> tuple[Bools, Batch | Assignments]:
    if isinstance(problem, System):
        values = decode_assignment(problem, model).values
        return values, Assignments(values[None])
    values = decode_model(problem, model).mask.reshape(-1)[closed_places(problem)]
    return values, Batch.single(problem, values)
