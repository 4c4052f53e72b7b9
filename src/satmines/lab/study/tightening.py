"""The solver of a run that optimises. It meets a formula for each bound, and tells of each."""

from collections.abc import Callable

from satmines.cnf.constraints import Constraints
from satmines.runtime.budget import Budget
from satmines.solvers.choice import SolverChoice
from satmines.solvers.limited import ConflictLimited
from satmines.solvers.session import Session


class WatchedSolver(SolverChoice):
    conflict_limit: int | None  # for all its sessions together
    spent = 0
    loading: Callable[[Constraints], None]
    closing: Callable[[Session], None]

    def start(self, budget: Budget, *, proof: bool = False) -> Session:
        return _Step(super().start(budget), self)


class _Step(ConflictLimited):
    def __init__(self, session: Session, solver: WatchedSolver) -> None:
        super().__init__(session, solver.conflict_limit, solver.spent)
        self._solver = solver

    def add_constraints(self, constraints: Constraints) -> None:
        self._solver.loading(constraints)
        super().add_constraints(constraints)

    def close(self) -> None:
        self._solver.spent += self._session.statistics().get("conflicts", 0)
        self._solver.closing(self._session)
        self._session.close()
