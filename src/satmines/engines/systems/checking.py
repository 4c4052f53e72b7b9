"""Check a file of solutions, or a solver's output, against a system's own constraints."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from satmines.compiler.decoding import model_values
from satmines.errors import InputError, WrongAnswerError, plural
from satmines.formats.answers import Verdict, read_answers
from satmines.formats.systems.detection import decoded
from satmines.model.system import System
from satmines.runtime.arrays import Ints
from satmines.runtime.files.input import read_lines
from satmines.runtime.files.paths import PathLike, input_name

_BYTES_PER_VARIABLE = 16  # with room for spaces
_SPARE_BYTES = 1 << 27  # for a solver's auxiliary variables


def check_assignments(system: System, path: PathLike, form: str | None) -> tuple[int, str | None]:
    """How many solutions are right and new, and what is amiss with the next, if there is one."""
    seen: dict[bytes, int] = {}
    for literals in _models(system, path, form):
        number = len(seen) + 1
        try:
            values = model_values(literals, system.variables)[0]
            fault = system.violation(values)
        except WrongAnswerError as error:
            fault = error.message
        if fault:
            return len(seen), f"solution {number} is wrong: {fault}"
        key = hashlib.blake2b(np.packbits(values).tobytes(), digest_size=16).digest()
        if (earlier := seen.setdefault(key, number)) != number:
            return len(seen), f"solution {number} repeats solution {earlier}"
    return len(seen), None


def _models(system: System, path: PathLike, form: str | None) -> Iterator[Ints]:
    name = input_name(path)
    lines = read_lines(path, _SPARE_BYTES + _BYTES_PER_VARIABLE * system.variables)
    start: list[bytes] = []
    for line in lines:
        start.append(decoded(line))
        if start[-1].strip():
            break
    else:
        return
    if form == "json" or (form is None and start[-1].lstrip().startswith(b"[")):
        for number, line in enumerate(chain(start, lines), 1):
            if line.strip():
                yield _true_variables(line, system.variables, name, number)
    else:
        answers = read_answers(_with_verdict(chain(start, lines)), name)
        yield from (answer.literals for answer in answers if answer.verdict is Verdict.SATISFIABLE)


def _with_verdict(lines: Iterable[bytes]) -> Iterator[bytes]:
    """A line such as `v x1 -x2` has no end of its own, and is whole only beside a verdict."""
    has_values = False
    for line in lines:
        has_values = has_values or line.lstrip().startswith(b"v")
        yield line
    if has_values:
        yield b"s SATISFIABLE"


def _true_variables(line: bytes, variables: int, name: str, number: int) -> Ints:
    try:
        true = json.loads(line)
    except (ValueError, RecursionError):
        true = None
    if not isinstance(true, list) or any(type(variable) is not int for variable in true):
        raise InputError.at(name, number, "expected an array of the true variables, such as [1,3]")
    for variable in true:
        if not 1 <= variable <= variables:
            cause = f"{variable} is not among the system's {plural(variables, 'variable')}"
            raise InputError.at(name, number, cause)
    return np.array(true, np.int64)
