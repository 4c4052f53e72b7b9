"""Why a system has no solution: a MUS of its constraints."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from satmines.cnf.sink import Sink
from satmines.encoders.automatic import automatic
from satmines.engines.auto.decision import decide, deciding
from satmines.explanations.shrinking import shrunk
from satmines.model.system import System
from satmines.proofs.refutations import Refutation
from satmines.rows.main_row import prepared
from satmines.rows.model import Rows
from satmines.rows.problems import rows_of
from satmines.rows.unused import compacted
from satmines.runtime.arrays import Ints
from satmines.runtime.budget import Budget
from satmines.runtime.turns import Method, after, finish, race
from satmines.solvers.choice import choose_solver
from satmines.solvers.solving import Solving, solving

_MOST_LISTED = 200  # constraints; the JSON has them all
_FEW_CONSTRAINTS = 500  # more are first narrowed down by presolve alone, where that refutes them
_MOST_PIECES = 16  # shorter runs are left to the solver's cores
_SOLVER_FIRST = 3000  # work: about what the engine takes to get under way


@dataclass(frozen=True)
class SystemExplanation:
    """`constraints` are a minimal set that leaves no solution, by their indices from 0."""

    system: System
    solvable: bool
    constraints: tuple[int, ...] = ()

    @property
    def lines(self) -> tuple[int, ...]:
        """Where each stands in the file, or 0."""
        rows = np.searchsorted(self.system.owners, self.constraints)
        return tuple(self.system.lines[rows].tolist())

    def to_json(self) -> str:
        return json.dumps({key: getattr(self, key) for key in ("solvable", "constraints", "lines")})

    def to_text(self, *, colour: bool = False) -> str:
        if self.solvable:
            return "The system has a solution, so there is nothing to explain."
        lines = ["No solution. These cannot hold together, but without any one the others can:"]
        if len(self.constraints) == 1:
            lines = ["No solution. This cannot hold:"]
        lines += [f"  {self.system.described(index)}" for index in self.constraints[:_MOST_LISTED]]
        if len(self.constraints) > _MOST_LISTED:
            lines.append(f"  {len(self.constraints) - _MOST_LISTED:,} more, which the JSON lists")
        return "\n".join(lines)

    __str__ = to_text


def explain_system(system: System, budget: Budget) -> SystemExplanation:
    oracle = _Oracle(system, budget.silent())
    suspects: Ints = np.arange(system.constraints)
    reason = oracle.decide(suspects)
    if not isinstance(reason, Refutation):
        return SystemExplanation(system, True)
    if (named := getattr(reason, "origins", None)) is not None:
        # These miss the main row, and the rows by which presolve fixed their variables.
        starts = oracle.widening(named)
        suspects = next(s for s in starts if isinstance(oracle.decide(s), Refutation))
    if type(reason) is Refutation:
        suspects = oracle.halved(suspects)
    with solving(choose_solver(), budget) as search:
        oracle.load(search, suspects)
        mus = shrunk(suspects, oracle.core, budget)
    return SystemExplanation(system, False, tuple(sorted(mus.tolist())))


class _Oracle:
    """A solver with a selector for each constraint takes turns with the engine, which can count."""

    def __init__(self, system: System, budget: Budget) -> None:
        self._whole, self._owners, self._budget = (
            compacted(rows_of(system)).rows,
            system.owners,
            budget,
        )

    def _prepared(self, constraints: Ints) -> Rows:
        return prepared(self._whole.with_rows(np.isin(self._owners, constraints)), self._budget)

    def decide(self, constraints: Ints) -> Ints | Refutation:
        return decide(self._prepared(constraints), choose_solver(), self._budget)

    def widening(self, origins: Ints) -> Iterator[Ints]:
        """Ever more constraints round these rows and the longest. The last are all of them."""
        longest = self._whole.sizes.argmax()
        others = self._whole.with_rows(np.arange(len(self._whole)) != longest)
        near: Ints = np.flatnonzero(np.isin(others.origins, origins))
        yield np.unique(self._owners[origins])
        for _ in range(3):
            yield np.unique(self._owners[np.append(others.origins[near], longest)])
            near = others.near(near)
        yield np.unique(self._owners)

    def halved(self, constraints: Ints) -> Ints:
        """Cut away ever shorter runs of them, for as long as presolve refutes the rest."""
        pieces = 2
        while len(constraints) > _FEW_CONSTRAINTS and pieces <= _MOST_PIECES:
            for piece in np.array_split(constraints, pieces):
                rest = np.setdiff1d(constraints, piece, assume_unique=True)
                if self._prepared(rest).plainly_impossible:
                    constraints = rest
            pieces *= 2
        return constraints

    def load(self, search: Solving, constraints: Ints) -> None:
        self._search, self._loaded = search, constraints
        rows = self._whole.with_rows(np.isin(self._owners, constraints))
        owners = self._owners[rows.origins]
        sink, encoder = Sink(len(rows.values), self._budget), automatic(len(rows.members))
        self._selectors = np.array(sink.new_variables(len(constraints)))
        for row, selector in enumerate(
            self._selectors[np.searchsorted(constraints, owners)].tolist()
        ):
            terms = slice(rows.starts[row], rows.starts[row + 1])
            literals, weights = (
                (rows.members[terms] + 1).tolist(),
                rows.term_weights[terms].tolist(),
            )
            own = Sink(sink.new_variables(0).start - 1, self._budget)
            sides = [(">=", rows.lower[row]), ("<=", rows.upper[row])]
            for relation, bound in (
                [("=", rows.lower[row])] if rows.lower[row] == rows.upper[row] else sides
            ):
                encoder.add(literals, relation, int(bound), own, weights)
            clauses = own.constraints()
            sink.new_variables(clauses.variables + 1 - sink.new_variables(0).start)
            sink.add_clauses([-selector, *clause] for clause in clauses.clauses())
        search.add(sink.constraints())

    def core(self, kept: Ints, _dropped: Ints) -> Ints | None:
        found = finish(race(self._by_selectors(kept), after(_SOLVER_FIRST, self._by_engine(kept))))
        return found if isinstance(found, np.ndarray) else None

    def _by_selectors(self, kept: Ints) -> Method[Ints | bool]:
        selectors = self._selectors[np.searchsorted(self._loaded, kept)]
        if (yield from self._search.solve(selectors.tolist())):
            return True
        return kept[np.isin(selectors, self._search.session.core())]

    def _by_engine(self, kept: Ints) -> Method[Ints | bool]:
        found = yield from deciding(self._prepared(kept), choose_solver(), self._budget)
        return kept if isinstance(found, Refutation) else True
