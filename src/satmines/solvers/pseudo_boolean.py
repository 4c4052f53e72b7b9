"""HiGHS and CP-SAT as contenders in a study. Each gets the sums as they are, and one thread."""

import importlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from satmines.cnf.constraints import Constraints
from satmines.errors import ConflictLimitError, InputError, SolverError
from satmines.runtime.arrays import Ints
from satmines.runtime.budget import Budget
from satmines.solvers.outside import satisfies
from satmines.solvers.program import UnsupportedError
from satmines.solvers.restarting import RestartingSession

_MOST_WEIGHT = 10**15  # of one row together: HiGHS refuses more, and floats soon lose the units
_MOST_TRUSTED = 10**9  # likewise: from here on HiGHS calls some solvable systems infeasible


class _Rows(NamedTuple):
    """Linear constraints over variables counted from 0, as a sparse matrix by rows."""

    starts: Ints  # with the end of the last row
    variables: Ints
    weights: Ints
    bounds: Ints
    exact: bool  # equalities, or else "at least"


def _heaviest(constraints: Constraints) -> int:
    """The greatest sum of one row's weights, or 0 if no row has any."""
    weighted = ((b.weights, b.starts) for b in constraints.blocks if b.weights is not None)
    return max((int(np.add.reduceat(*block).max()) for block in weighted), default=0)


def _linear_rows(constraints: Constraints, who: str) -> Iterator[_Rows]:
    if _heaviest(constraints) >= _MOST_WEIGHT:
        raise UnsupportedError(f"solver '{who}' cannot take weights that add up to 10^15 or more")
    for block in constraints.blocks:
        weights = (block.flat != 0).astype(np.int64) if block.weights is None else block.weights
        signed = weights.astype(np.int64) * np.sign(block.flat)
        # "Not x" is 1 - x, and its 1 moves to the right-hand side.
        moved = np.add.reduceat(np.minimum(signed, 0), block.starts)
        bounds = moved + (1 if block.bounds is None else block.bounds.astype(np.int64))
        # A clause may name a variable twice, which a matrix cannot.
        used, width = block.flat != 0, constraints.variables
        row = np.repeat(np.arange(len(block)), block.lengths)
        places, merged = np.unique(row * width + np.abs(block.flat[used]) - 1, return_inverse=True)
        sums = np.zeros(len(places), np.int64)
        np.add.at(sums, merged, signed[used])
        starts = np.searchsorted(places, np.arange(len(block) + 1) * width)
        exact = block.bounds is not None and block.exact
        yield _Rows(starts, places % width, sums, bounds.astype(np.int64), exact)


def _library(module: str, package: str, who: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cause = f"solver '{who}' needs the package {package}"
        raise InputError(cause, f"pip install {package}") from error


def _literals(values: Sequence[float]) -> list[int]:
    return [n if value > 0.5 else -n for n, value in enumerate(values, 1)]


class HighsSession(RestartingSession):
    """It works in floating point, so its "no model" is a claim for the study to check."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._highspy = _library("highspy", "highspy", "highs")
        self.version = self._highspy.Highs().version()

    def _solve_once(self, constraints: Constraints, conflicts: int | None) -> Sequence[int] | None:
        highs, count = self._highspy.Highs(), constraints.variables
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 1)
        highs.addVars(count, np.zeros(count), np.ones(count))
        highs.changeColsIntegrality(count, np.arange(count), np.ones(count, np.uint8))
        for rows in _linear_rows(constraints, "highs"):
            upper = rows.bounds if rows.exact else np.full(len(rows.bounds), np.inf)
            matrix = len(rows.variables), rows.starts[:-1], rows.variables, rows.weights
            highs.addRows(len(rows.bounds), rows.bounds, upper, *matrix)
        highs.run()
        status, statuses = highs.getModelStatus(), self._highspy.HighsModelStatus
        solved = status in (statuses.kOptimal, statuses.kModelEmpty)
        model = _literals(highs.getSolution().col_value) if solved else None
        if model is not None and satisfies(np.array([0, *model]), constraints):
            return model
        if solved or _heaviest(constraints) >= _MOST_TRUSTED:
            raise UnsupportedError(
                "solver 'highs' found no exact solution, which in floating point shows nothing "
                "with weights this large"
            )
        if status != statuses.kInfeasible:
            raise SolverError(f"solver 'highs' gave up: {highs.modelStatusToString(status)}")
        return None


class CpSatSession(RestartingSession):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._cp = _library("ortools.sat.python.cp_model", "ortools", "cp-sat")
        self.version = importlib.import_module("ortools").__version__

    def _solve_once(self, constraints: Constraints, conflicts: int | None) -> Sequence[int] | None:
        cp = self._cp
        model, solver = cp.CpModel(), cp.CpSolver()
        variables = [model.new_bool_var("") for _ in range(constraints.variables)]
        for rows in _linear_rows(constraints, "cp-sat"):
            terms, weights = [variables[n] for n in rows.variables.tolist()], rows.weights.tolist()
            starts = rows.starts.tolist()
            for a, b, bound in zip(starts, starts[1:], rows.bounds.tolist(), strict=False):
                total = cp.LinearExpr.weighted_sum(terms[a:b], weights[a:b])
                model.add_linear_constraint(total, bound, bound if rows.exact else cp.INT_MAX)
        solver.parameters.num_workers = 1
        if conflicts is not None:
            solver.parameters.max_number_of_conflicts = conflicts
        status = solver.solve(model)
        self._counters.update(conflicts=solver.num_conflicts, decisions=solver.num_branches)
        if status == cp.INFEASIBLE:
            return None
        if status == cp.UNKNOWN and conflicts is not None:
            raise ConflictLimitError("solver 'cp-sat' reached the limit on conflicts")
        if status not in (cp.OPTIMAL, cp.FEASIBLE):
            raise SolverError(f"solver 'cp-sat' gave up: {solver.status_name(status)}")
        return _literals(solver.response_proto.solution)
