"""A SAT solver as a method that takes turns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from satmines.cnf.constraints import BLOCK_ROWS, Constraints
from satmines.runtime.arrays import Ints
from satmines.runtime.budget import Budget
from satmines.runtime.turns import Method
from satmines.solvers.choice import SolverChoice
from satmines.solvers.session import Session

_FIRST_SLICE = 1000  # conflicts; at 2,000 CaDiCaL starts on preprocessing that seldom pays here
_LONGEST_SLICE = 8000  # a few tenths of a second on a small formula
_SHORTEST_SLICE = 100
_SLICE_TIMES_VARIABLES = 40_000_000  # a conflict costs more in a larger formula
_CONFLICT_WORK = 10
_WORK_PER_PROPAGATION = 0.12  # at the least
_WORK_PER_CLAUSE_OF_A_VARIABLE = 0.05  # for a propagation, which visits those that watch it
_CACHED_CLAUSES = 300_000  # with more, each visit takes twice as long


class Solving:
    """The slices do not depend on the clock, so a timeout does not change the search."""

    def __init__(self, session: Session, budget: Budget) -> None:
        self.session = session
        self._budget = budget
        self._variables = 1
        self._clauses = 0
        self._charged = 0

    def add(self, constraints: Constraints) -> None:
        self._variables = max(self._variables, constraints.variables)
        self._clauses += constraints.size.clauses
        for block in constraints.blocks:
            self._budget.check()
            self.session.add_constraints(Constraints(constraints.variables, (block,)))

    def add_rows(self, clauses: Ints) -> None:
        """A clause a row. The session has no clock, so the time limit is checked here."""
        self._variables = max(self._variables, int(clauses.max(initial=0)))
        self._clauses += len(clauses)
        for start in range(0, len(clauses), BLOCK_ROWS):
            self._budget.check()
            self.session.add_clauses(clauses[start : start + BLOCK_ROWS].tolist())

    def solve(self, assumptions: Sequence[int] = ()) -> Method[bool]:
        longest = min(
            max(_SLICE_TIMES_VARIABLES // self._variables, _SHORTEST_SLICE), _LONGEST_SLICE
        )
        density = self._clauses / self._variables * (1 + min(self._clauses / _CACHED_CLAUSES, 1))
        each = max(_WORK_PER_PROPAGATION, _WORK_PER_CLAUSE_OF_A_VARIABLE * density)
        conflicts = min(_FIRST_SLICE, longest)
        while True:
            self._budget.check()
            if (answer := self.session.solve(assumptions, conflicts)) is not None:
                return answer
            propagations = self.session.statistics().get("propagations", 0)
            yield conflicts * _CONFLICT_WORK + int(each * (propagations - self._charged))
            self._charged, conflicts = propagations, min(conflicts * 5 // 4, longest)


@contextmanager
def solving(solver: SolverChoice, budget: Budget, proof: bool = False) -> Iterator[Solving]:
    with solver.start(Budget(), proof=proof) as session:
        yield Solving(session, budget)
