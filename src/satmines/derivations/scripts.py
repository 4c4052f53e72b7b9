"""The proof of a template's clauses, which is written once more for each copy of the template."""

from collections.abc import Sequence
from typing import NamedTuple

from satmines.derivations.log import OWN_VARIABLES, Inequality, Log
from satmines.derivations.meanings import Meanings


class Script(NamedTuple):
    text: str  # with a field for the name of each of the literals
    literals: list[int]
    own_variables: int
    constraints: int

    def write(self, log: Log, sides: Sequence[int], table: Sequence[int]) -> None:
        """`sides` are the row's constraints, and variable v stands for the literal `table[v]`."""
        for side in [log.present(side) for side in sides]:
            log.add_up([(side, 1)])
        shift = log.own_variables
        log.own_variables += self.own_variables
        names = []
        for literal in self.literals:
            variable = abs(literal)
            named = variable + shift if variable > OWN_VARIABLES else table[variable]
            names.append(log.names[named if literal > 0 else -named])
        log.step(self.text.format(*names), self.constraints)


class Recorder(Meanings):
    """The proof for a template's sink. The row has one or two sides, on the template's inputs."""

    def __init__(self, sides: Sequence[Inequality]) -> None:
        self._pieces: list[str] = []
        self._literals: list[int] = []
        log = Log(self._pieces.append, self._field)
        log.latest = len(sides)
        super().__init__(log, list(zip(sides, (1, 2), strict=False)))

    def script(self) -> Script | None:
        """None if each clause follows from the row by unit propagation."""
        log = self.log
        if not (constraints := log.latest - len(self.sides)):
            return None
        log.flush()
        return Script(
            "".join(self._pieces).rstrip(), self._literals, log.own_variables, constraints
        )

    def _field(self, literal: int) -> str:
        self._literals.append(literal)
        return f"{{{len(self._literals) - 1}}}"
