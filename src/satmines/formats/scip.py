"""Read SCIP's own form of an answer: its log, or the file that `write solution` makes."""

import re
from collections.abc import Container

_STATUS = re.compile(rb"(?:SCIP Status +: [^\[]*\[|solution status: )([^\]]*)\]?")
_VALUE = re.compile(rb"(\S+) +(\S+)\s+\(obj:[^)]*\)")
_VARIABLE = re.compile(rb"x[1-9][0-9]{0,9}")
_TOLERANCE = 1e-4  # SCIP prints floats. Each solution is checked exactly afterwards.


def status(line: bytes) -> bytes | None:
    """The status that this line gives, in the words of the competitions."""
    if not (found := _STATUS.fullmatch(line)):
        return None
    return {b"optimal solution found": b"SAT", b"infeasible": b"UNSAT"}.get(found[1], b"UNKNOWN")


def starts_solution(line: bytes) -> bool:
    return line.startswith(b"objective value:")


def true_names(line: bytes, names: Container[bytes]) -> list[bytes] | None:
    """The variable that a line of a solution makes true, if any. None if the solution has ended.

    ValueError if the value is neither 0 nor 1.
    """
    if not (found := _VALUE.fullmatch(line)):
        return None
    if found[1] not in names and not _VARIABLE.fullmatch(found[1]):
        return []  # one of SCIP's own
    value = float(found[2])
    if not min(abs(value), abs(value - 1)) <= _TOLERANCE:
        raise ValueError(value)
    return [found[1]] if value > 0.5 else []
