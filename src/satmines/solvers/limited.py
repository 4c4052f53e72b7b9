"""A session that may use only so many conflicts, over all its calls together."""

from collections.abc import Iterable, Sequence

from satmines.cnf.constraints import Constraints
from satmines.errors import ConflictLimitError, plural
from satmines.solvers.session import Session


class ConflictLimited(Session):
    def __init__(self, session: Session, conflicts: int | None, spent: int = 0) -> None:
        self._session = session
        self._conflicts = conflicts
        self._spent = spent  # by earlier sessions under the same limit

    def add_clauses(self, clauses: Iterable[Sequence[int]]) -> None:
        self._session.add_clauses(clauses)

    def add_constraints(self, constraints: Constraints) -> None:
        self._session.add_constraints(constraints)

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> bool:
        if self._conflicts is None:
            return bool(self._session.solve(assumptions))
        # One more than is left, so that a search which needs just the limit can finish.
        answer = self._session.solve(assumptions, self._left() + 1)
        if answer is None or self._left() < 0:  # Glucose looks at its budget only as it restarts
            raise ConflictLimitError(f"no answer in {plural(self._conflicts, 'conflict', ',')}")
        return answer

    def _left(self) -> int:
        return (self._conflicts or 0) - self._spent - self._session.statistics().get("conflicts", 0)

    def model(self) -> Sequence[int]:
        return self._session.model()

    def core(self) -> list[int]:
        return self._session.core()
