"""PySAT's solvers, with their traps guarded."""

import contextlib
import math
import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import pysolvers
from pysat.solvers import Solver, SolverNames

from satmines.cnf.constraints import BLOCK_ROWS, Constraints
from satmines.errors import InputError
from satmines.runtime.budget import Budget
from satmines.runtime.signals import interruptible
from satmines.solvers.restarting import RestartingSession
from satmines.solvers.session import Session

_FIRST_SLICE = 500  # conflicts; few enough to be quick on the largest formulas
_SLICE_SECONDS = 0.2  # a timeout is about this late, and shorter slices restart too often
# These are reported as 0 whatever the solver did.
_NOT_KEPT = {("maplecm", "propagations"), ("maplesat", "propagations")}


def synonyms(name: str) -> tuple[str, ...]:
    """All of PySAT's names for the solver with this one."""
    groups = (group for group in vars(SolverNames).values() if isinstance(group, tuple))
    return next((group for group in groups if name in group), ())


def must_let_go(budget: Budget) -> bool:
    """A solver holds the GIL, and PySAT heeds Ctrl-C only in a call from the main thread."""
    return budget.timeout is not None or threading.current_thread() is not threading.main_thread()


class PysatSession(Session):
    def __init__(self, name: str, budget: Budget, has_budgets: bool, proof: bool = False) -> None:
        try:
            self._solver = Solver(name, with_proof=True) if proof else Solver(name)
        except AssertionError:
            raise InputError(f"solver '{name}' needs the package pycryptosat") from None
        self._name = name
        self._budget = budget
        self._has_budgets = has_budgets
        self._slice = _FIRST_SLICE
        self._literals: list[int] = []  # the model, or the core
        if name == "maplesat":
            self._solver.add_clause([1, -1])  # it crashes on a formula with no variable

    def add_clauses(self, clauses: Iterable[Sequence[int]]) -> None:
        add = self._solver.solver.add_clause
        for count, clause in enumerate(clauses, 1):
            add(clause)
            if not count % BLOCK_ROWS:
                self._budget.check()

    def add_constraints(self, constraints: Constraints) -> None:
        if constraints.native and not self._solver.supports_atmost():
            self._solver.activate_atmost()
        self.add_clauses(constraints.clauses())
        for literals, bound in self._budget.checking(constraints.at_mosts()):
            self._solver.add_atmost(literals, bound)

    def set_phases(self, literals: Sequence[int]) -> None:
        with contextlib.suppress(NotImplementedError):
            self._solver.set_phases(list(literals))

    def solve(self, assumptions: Sequence[int] = (), conflicts: int | None = None) -> bool | None:
        self._budget.check()
        assumed = list(assumptions)
        if self._name == "cryptominisat5":  # it refuses to assume a variable that is in no clause
            self.add_clauses([literal, -literal] for literal in assumed)
        if self._has_budgets and must_let_go(self._budget):
            return self._call_in_slices(assumed, conflicts)
        return self._call(assumed, conflicts if self._has_budgets else None)

    def _call_in_slices(self, assumptions: list[int], conflicts: int | None) -> bool | None:
        """CaDiCaL cannot be interrupted, so it gets as many conflicts as fit in a moment."""
        left = math.inf if conflicts is None else conflicts
        while True:
            started, allowed = time.monotonic(), int(min(left, self._slice))
            answer = self._call(assumptions, allowed)
            left -= allowed
            if answer is not None or left <= 0:
                return answer
            self._budget.check()
            quick = time.monotonic() - started < _SLICE_SECONDS
            self._slice = allowed * 3 // 2 if quick else max(allowed // 2, _FIRST_SLICE // 10)

    def _call(self, assumptions: list[int], conflicts: int | None) -> bool | None:
        solver = self._solver
        with interruptible(pysolvers.error):
            if conflicts is None:
                satisfiable = solver.solve(assumptions)
            else:
                solver.conf_budget(max(conflicts, 1))  # to some, 0 means no limit
                satisfiable = solver.solve_limited(assumptions)
        # Read at once: CaDiCaL aborts the process if asked for its model after one more clause.
        self._literals = (solver.get_model() or []) if satisfiable else []
        if assumptions and not satisfiable and satisfiable is not None:
            self._literals = solver.get_core() or []
        return None if satisfiable is None else bool(satisfiable)

    def model(self) -> Sequence[int]:
        return self._literals

    def core(self) -> list[int]:
        return self._literals

    def statistics(self) -> dict[str, int]:
        try:
            counted = self._solver.accum_stats()
        except NotImplementedError:
            return {}
        return {name: n for name, n in counted.items() if (self._name, name) not in _NOT_KEPT}

    def proof(self) -> Iterator[bytes]:
        try:
            lines = [line.strip() for line in self._solver.get_proof()]
        finally:
            # The solvers ignore a failed write. One more shows whether the file was cut short.
            if file := getattr(self._solver.solver, "prfile", None):
                os.write(file.fileno(), b"\n")
        # On a trivial formula Glucose omits the empty clause, and CaDiCaL goes on after it.
        steps = lines[: lines.index("0")] if "0" in lines else lines
        for start in range(0, len(steps), BLOCK_ROWS):
            yield "".join(f"{step}\n" for step in steps[start : start + BLOCK_ROWS]).encode()
        yield b"0\n"

    def close(self) -> None:
        self._solver.delete()


class OneShotSession(RestartingSession):
    """A new solver for each call, which runs in a child if this process must stay alert.

    It is for solvers with no conflict budget, and for Kissat, which aborts at a second call.
    """

    def __init__(self, name: str, budget: Budget) -> None:
        super().__init__(budget)
        self._name = name

    def _solve_once(self, constraints: Constraints, conflicts: int | None) -> Sequence[int] | None:
        solve = partial(_solve_afresh, self._name, constraints)
        if not must_let_go(self._budget):
            return solve()
        from satmines.runtime.isolation import call_isolated

        return call_isolated(solve, self._budget, f"solver '{self._name}'")


def _solve_afresh(name: str, constraints: Constraints) -> Sequence[int] | None:
    with PysatSession(name, Budget(), has_budgets=False) as session:
        session.add_constraints(constraints)
        return session.model() if session.solve() else None
