"""What is left to encode once a recipe's presolve, cover and order have had their say."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from satmines.compiler.automatic import AUTO, may_be_tight
from satmines.compiler.literal_order import sorted_rows, variable_ranks
from satmines.compiler.recipes import Recipe
from satmines.rows.main_row import with_main_row
from satmines.rows.model import UNKNOWN, Rows
from satmines.rows.order import by_component
from satmines.rows.presolve import presolve
from satmines.runtime.arrays import Ints
from satmines.runtime.budget import Budget

if TYPE_CHECKING:
    from satmines.derivations.log import Log


@dataclass(frozen=True)
class Removed:
    fixed_cells: int = 0  # by presolve
    settled_clues: int = 0
    covered_cells: int = 0  # by cover, from the main row
    covered_mines: int = 0


@dataclass(frozen=True, eq=False)
class Reduction:
    rows: Rows
    order: Ints  # the main row's variables, in the recipe's order
    removed: Removed = Removed()
    may_be_tight: bool = False  # the main row
    is_as_written: bool = False  # then no row is the main one, and all are encoded alike


def reduce_rows(whole: Rows, recipe: Recipe, budget: Budget, log: "Log | None" = None) -> Reduction:
    """With a log, the rows have `ids`, and each reduction gives its reasons."""
    nothing = np.zeros(0, np.intp)
    if whole.grid is None and not (recipe.presolve or recipe.cover):
        ranks = variable_ranks(whole, recipe.order, recipe.seed, budget)
        return Reduction(sorted_rows(whole, ranks), nothing, is_as_written=True)
    rows = presolve(whole, budget, log) if recipe.presolve else whole
    if rows.plainly_impossible:
        return Reduction(whole.refuted(), nothing)
    removed = Removed(int(np.count_nonzero(rows.values != UNKNOWN)), len(whole) - len(rows))
    ranks = variable_ranks(rows, recipe.order, recipe.seed, budget)
    rows = with_main_row(rows if rows.grid else sorted_rows(rows, ranks))
    if (main := rows.main) is None:
        return Reduction(rows, nothing, removed)
    order = by_component(rows) if recipe.order == "component" else rows.unknown
    if ranks is not None:
        order = order[np.argsort(ranks[order])]
    order, is_tight = order[main.weights[order] != 0], recipe.total == AUTO and may_be_tight(rows)
    if recipe.cover:
        from satmines.rows.cover import cover, covered

        budget.check()
        rows = covered(rows, cover(rows), log)
    assert rows.main is not None
    left = order[rows.main.weights[order] != 0]
    known = main.upper - rows.main.upper
    removed = replace(removed, covered_cells=len(order) - len(left), covered_mines=known)
    return Reduction(rows, left, removed, is_tight)
