"""MiniCard straight from PySAT's extension module, for the `auto` engine's short first tries.

Most boards need no other solver, and importing `pysat.solvers` would be a tenth of their time.
"""

from collections.abc import Iterable, Sequence

import pysolvers

from satmines.cnf.constraints import Constraints
from satmines.solvers.session import Session

_NO = 0  # to PySAT's own handler of Ctrl-C: a call is short, and Python's acts when it ends


class BareMiniCard(Session):
    def __init__(self) -> None:
        self._solver = pysolvers.minicard_new()

    def add_clauses(self, clauses: Iterable[Sequence[int]]) -> None:
        for clause in clauses:
            pysolvers.minicard_add_cl(self._solver, clause)

    def add_constraints(self, constraints: Constraints) -> None:
        self.add_clauses(constraints.clauses())
        for literals, bound in constraints.at_mosts():
            self.add_at_most(literals, bound)

    def add_at_most(self, literals: Sequence[int], bound: int) -> None:
        pysolvers.minicard_add_am(self._solver, literals, bound)

    def prefer(self, literals: Sequence[int]) -> None:
        """Try these values first, until the search saves others."""
        pysolvers.minicard_setphases(self._solver, literals)

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> bool | None:
        pysolvers.minicard_cbudget(self._solver, conflicts or -1)
        answer: bool | None = pysolvers.minicard_solve_lim(self._solver, assumptions, _NO, _NO)
        return answer

    def model(self) -> Sequence[int]:
        return pysolvers.minicard_model(self._solver) or ()

    def core(self) -> list[int]:
        return pysolvers.minicard_core(self._solver) or []

    def statistics(self) -> dict[str, int]:
        return dict(pysolvers.minicard_acc_stats(self._solver))

    def close(self) -> None:
        pysolvers.minicard_del(self._solver)
