"""The dual bound on the main row, and all that it fixes.

The relaxation of the other rows bounds the main row. Taking its multiples of those rows away from
the main row leaves "literals and surpluses, each with its weight, add up to at most the gap". So a
literal that weighs more than the gap is false, and such a row has no surplus.
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from satmines.derivations.log import Log
from satmines.rows.cuts import cuts, distances
from satmines.rows.duality import Combination, combinations, refutation_by_ray
from satmines.rows.inequalities import IMPLIED, is_weighted
from satmines.rows.main_row import folded, taken_out
from satmines.rows.model import NO_ORIGIN, UNKNOWN, Rows
from satmines.rows.presolve import presolve
from satmines.rows.reasons import make_present, multiples, surplus_bounds
from satmines.rows.relaxation import Relaxation
from satmines.rows.strengthening import strengthened
from satmines.runtime.arrays import Bools, Floats, Ints
from satmines.runtime.budget import Budget
from satmines.runtime.turns import Method, finish, within

# Work is counted in terms visited, of which about a hundred million take a second.
_MOST_WORK, _MORE_WORK_PER_TERM = 40_000_000, 100
_WORK_PER_SLICE = 5_000_000
_WORK_PER_PIVOT, _WORK_PER_ROUND, _WORK_PER_TERM = 2000, 400_000, 50
_MOST_TERMS = 400_000  # a larger relaxation would get nowhere with that work
_MOST_CUT_CELLS = 20_000  # variables and rows: a round of cuts has dense lines of both
_FEW_ROUNDS, _STALLED = 3, 0.97  # cuts end once so many rounds leave this much of the gap
# The surplus of a cut is not encoded, so a bound with cuts must leave much less to be better.
_GAP_WITH_CUTS = Fraction(1, 4)
_FAR = 0.05
_MOST_PASSES = 8


class Bound(NamedTuple):
    """A combination of some rows and their main one."""

    rows: Rows
    combination: Combination
    point: Floats | None = None  # the relaxation's extreme, if it was reached

    @property
    def refutes(self) -> bool:
        return self.combination.slack < 0

    @property
    def share(self) -> Fraction:
        """The part of the main row's room that the bound leaves. At 1 it says nothing new."""
        main = self.rows.main
        if main is None or self.refutes:
            return Fraction(-1)
        least, most = self.rows.main_range(self.rows.unknown)
        room = main.upper - least if self.combination.scale > 0 else most - main.lower
        return self.combination.gap / max(room, 1)

    @property
    def depth(self) -> Fraction:
        """The distance from the main row's bound to the relaxation's extreme, in the cube."""
        if self.rows.main is None or self.refutes:
            return Fraction(-1)
        weights = self.rows.main.weights[self.rows.unknown].tolist()
        return self.combination.gap / max(math.isqrt(sum(w * w for w in weights)), 1)

    def likely_literals(self) -> Ints:
        """The extreme, rounded. A literal is the surer the nearer to 1, and the more it saves."""
        if self.point is None:
            return np.zeros(0, np.intp)
        costs = self.combination.weights
        variables = np.flatnonzero(self.rows.constrained | (costs != 0))
        values = np.where(self.rows.constrained, self.point, costs < 0)[variables]
        order = np.argsort(np.abs(costs[variables]), kind="stable")
        order = order[np.argsort(np.abs(values[order] - 0.5).round(6), kind="stable")]
        literals: Ints = np.where(values > 0.5, variables + 1, -variables - 1)[order]
        return literals


@dataclass
class _Effort:
    budget: Budget
    left: int
    log: Log | None


def bounded(rows: Rows, with_cuts: bool, budget: Budget, log: Log | None = None) -> Rows | Bound:
    """For rows with no main one: rows with the same solutions, or a last bound on such rows."""
    effort, passes = (
        _Effort(budget, _MOST_WORK + _MORE_WORK_PER_TERM * len(rows.members), log),
        _MOST_PASSES,
    )
    while len(rows.members) <= _MOST_TERMS and (relaxed := _tightest(rows, effort)):
        bound = relaxed.with_cuts() if with_cuts else relaxed.bound
        if log:
            _add_reasons(log, bound)
        if bound.refutes:
            return rows.refuted()
        bound, passes = _without_heavy_surplus(bound, log), passes - 1
        if not (bound.combination.fixed and passes):
            return bound
        rows = presolve(_without_heavy_literals(bound), budget, log)
        if rows.plainly_impossible:
            break
        rows = strengthened(rows, log)
    return rows


def _add_reasons(log: Log, bound: Bound) -> None:
    """The combination then propagates all that it fixes, and so do the cuts."""
    rows, (multipliers, scale, _, _), _ = bound
    if not bound.refutes:
        make_present(log, folded(rows).with_rows(folded(rows).origins < 0))
    log.comment("a dual bound")
    log.add_up(multiples(rows, multipliers, scale))


def _without_heavy_surplus(bound: Bound, log: Log | None) -> Bound:
    """A row whose multiplier is more than the slack is at its bound."""
    rows, (multipliers, _, _, slack), _ = bound
    lower = np.where(multipliers < -slack, rows.upper, rows.lower)
    upper = np.where(multipliers > slack, rows.lower, rows.upper)
    ids, tight = rows.ids, np.flatnonzero((lower != rows.lower) | (upper != rows.upper))
    if log and ids is not None and len(tight):
        log.comment("rows with no surplus")
        ids, sides = ids.copy(), (multipliers[tight] > 0).astype(int)
        ids[tight, sides] = surplus_bounds(log, rows, bound.combination, tight, [0] * len(tight))
    return bound._replace(rows=replace(rows, lower=lower, upper=upper, ids=ids))


def _without_heavy_literals(bound: Bound) -> Rows:
    """The main row goes back among the others, marked so that it is the main one again."""
    assert bound.rows.main is not None
    rows = replace(folded(bound.rows), objective=max(bound.rows.main.origin, NO_ORIGIN))
    return rows.with_values(bound.combination.values(rows.values))


def _tightest(rows: Rows, effort: _Effort) -> "_Relaxed | None":
    """Among the sides of the rows that may be the main one, the one with the least room."""
    best = None
    for row in _candidates(rows):
        sides = (1, rows.upper[row] < rows.most[row]), (-1, rows.lower[row] > rows.least[row])
        for sign in (sign for sign, is_there in sides if is_there):
            if best is not None and (best.bound.share <= 0 or effort.left < _MOST_WORK // 2):
                return best
            relaxed = _Relaxed(taken_out(rows, row), sign, effort)
            if best is None or relaxed.bound.depth < best.bound.depth / 2:
                best = relaxed
    return best


def _candidates(rows: Rows) -> list[int]:
    """A bounded objective, or else the longest row that is no clause.

    A file may have an objective's bound as a plain row. That is mostly its first or its last one,
    so the first and the last long inequalities are tried too.
    """
    if rows.objective != NO_ORIGIN and len(found := np.flatnonzero(rows.origins == rows.objective)):
        return [int(found[0])]
    lengths = np.where(rows.is_clause, 0, rows.sizes)
    if (is_own := (rows.origins != IMPLIED) & (lengths > 0)).any():
        lengths = lengths * is_own
    if not lengths.any():
        return []
    long = np.flatnonzero((2 * lengths >= lengths.max()) & (rows.lower != rows.upper)).tolist()
    return list(dict.fromkeys([int(lengths.argmax()), *long[-1:], *long[:1]]))


class _Relaxed:
    """The main row at its least in the relaxation of the others, or at its greatest for -1."""

    def __init__(self, rows: Rows, sign: int, effort: _Effort) -> None:
        assert rows.main is not None
        self._rows, self._sign, self._effort = rows, sign, effort
        self._costs = sign * np.where(rows.values == UNKNOWN, rows.main.weights, 0)
        pivots = _WORK_PER_SLICE // self._pivot_work + 1
        self._relaxation = Relaxation(rows, self._costs, pivots)
        self._is_optimal = self._solve()
        self.bound = self._exact_bound()

    def with_cuts(self) -> Bound:
        """Rounds of cuts, for as long as they close the gap. It is the old bound if they fail."""
        plain, rows = self.bound, self._rows
        if rows.upper.dtype == object or not 0 < len(rows) <= _MOST_CUT_CELLS - len(rows.values):
            return plain
        gaps = [float(plain.combination.gap)] if plain.share > 0 else [0.0]
        while self._is_optimal and self._effort.left > 0 and _is_closing(gaps):
            self._effort.left -= _WORK_PER_ROUND + _WORK_PER_TERM * len(self._rows.members)
            if not len(found := cuts(self._rows, self._relaxation, self._effort.log)):
                break
            before = self._cost()
            self._exchange_cuts(found)
            self._is_optimal = self._solve()
            gaps.append(gaps[-1] - (self._cost() - before))
        if len(gaps) == 1:
            return plain
        bound, had_cuts = self._exact_bound(), _is_cut(rows).any()
        return bound if bound.share < plain.share * (1 if had_cuts else _GAP_WITH_CUTS) else plain

    @property
    def _pivot_work(self) -> int:
        return _WORK_PER_PIVOT + 3 * len(self._rows) + len(self._rows.members) // 4

    def _cost(self) -> float:
        return float(self._costs @ self._relaxation.point())

    def _solve(self) -> bool | None:
        """Whether the relaxation has a point. None if the work ran out first."""
        relaxation, effort = self._relaxation, self._effort
        before, slices = relaxation.pivots, max(effort.left // _WORK_PER_SLICE, 0)
        is_optimal = finish(within(slices, _counted(relaxation.solve(effort.budget))))
        effort.left -= (relaxation.pivots - before) * self._pivot_work
        effort.left -= _WORK_PER_TERM * len(self._rows.members)
        return is_optimal

    def _exact_bound(self) -> Bound:
        rows, duals = self._rows, self._relaxation.duals()
        if self._is_optimal is False and (ray := refutation_by_ray(rows, self._relaxation.ray())):
            return Bound(rows, ray)
        best = min(combinations(rows, duals, self._sign), key=lambda each: each.gap)
        return Bound(rows, best, self._relaxation.point() if self._is_optimal else None)

    def _exchange_cuts(self, found: Rows) -> None:
        """The cuts that are far from the point make way for the new ones."""
        is_idle = _is_cut(self._rows) & (distances(self._rows, self._relaxation.point()) > _FAR)
        self._relaxation.remove(np.flatnonzero(is_idle))
        self._relaxation.add(found)
        self._rows = self._rows.with_rows(~is_idle).followed_by(found)


def _is_cut(rows: Rows) -> Bools:
    """Cliques and covers, which have no weights, are cheap enough to count as rows."""
    is_cut: Bools = (rows.origins == IMPLIED) & is_weighted(rows)
    return is_cut


def _is_closing(gaps: list[float]) -> bool:
    """Whether there is a gap, and the last few rounds took a fair part of it."""
    is_stalled = len(gaps) > _FEW_ROUNDS and gaps[-1] > gaps[-1 - _FEW_ROUNDS] * _STALLED
    return gaps[-1] > 0 and not is_stalled


def _counted(solving: Method[bool]) -> Method[bool]:
    """With each slice of pivots as one unit of work."""
    while True:
        try:
            next(solving)
        except StopIteration as end:
            return bool(end.value)
        yield 1
