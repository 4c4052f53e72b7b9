"""The proof of a template's clauses, which is written once more for each copy of the template."""

from collections.abc import Sequence
from typing import NamedTuple

from satmines.derivations.log import OWN_VARIABLES, Inequality, Log
from satmines.derivations.meanings import Meanings
from satmines.derivations.normal_forms import refute_by_divisibility


class Script(NamedTuple):
    text: str  # with a field for the name of each of the literals
    literals: list[int]
    sides: int  # of the row that it uses: the upper one, or both
    own_variables: int
    constraints: int

    def write(self, log: Log, sides: Sequence[int], table: Sequence[int]) -> None:
        """`sides` are the row's lower and upper constraint. Variable v stands for `table[v]`."""
        for side in [side and log.present(side) for side in sides[-self.sides :]]:
            log.step(f"pol {log.relative(side)};" if side else "rup >= 0;")
        shift = log.own_variables
        log.own_variables += self.own_variables
        names = []
        for literal in self.literals:
            variable = abs(literal)
            named = variable + shift if variable > OWN_VARIABLES else table[variable]
            names.append(log.names[named if literal > 0 else -named])
        log.step(self.text.format(*names), self.constraints)


class Recorder(Meanings):
    """The proof for a template's sink. Its inputs weigh exactly the bound, or at most that."""

    def __init__(self, weights: Sequence[int], exact: bool, bound: int) -> None:
        inputs = range(1, len(weights) + 1)
        sides = [Inequality(inputs, weights, bound)] * exact
        sides.append(Inequality.at_most(inputs, weights, bound))
        self._pieces: list[str] = []
        self._literals: list[int] = []
        log = Log(self._pieces.append, self._field)
        log.latest = len(sides)
        super().__init__(log, list(zip(sides, (1, 2), strict=False)))

    def script(self, is_refuted: bool) -> Script | None:
        """None if each clause follows from the row by unit propagation."""
        log = self.log
        if is_refuted and len(self.sides) == 2 and log.latest == 2:
            refute_by_divisibility(log, self.sides)
        if not (constraints := log.latest - len(self.sides)):
            return None
        log.flush()
        return Script(
            "".join(self._pieces).rstrip(),
            self._literals,
            len(self.sides),
            log.own_variables,
            constraints,
        )

    def _field(self, literal: int) -> str:
        self._literals.append(literal)
        return f"{{{len(self._literals) - 1}}}"
