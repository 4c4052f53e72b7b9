"""Which encoder a recipe gives to which row."""

from dataclasses import dataclass
from functools import cached_property

from satmines.cnf.exports.registry import find_form
from satmines.compiler.automatic import AUTO, automatic_encoding
from satmines.compiler.groups import SHORT_ROW, has_short_counts_only
from satmines.compiler.recipes import Recipe
from satmines.compiler.reduction import Reduction
from satmines.compiler.registry import built_in, encoder_for, find_encoder
from satmines.compiler.totals import reading_rows
from satmines.encoders.automatic import automatic
from satmines.encoders.base import Encoder
from satmines.encoders.builtin import NATIVE, NATIVE_SUMS
from satmines.encoders.linear import Linear

_HEAVIEST_MEAN = 100  # of the main row's weights, for a tree that keeps a set of all its sums


@dataclass(frozen=True, eq=False)
class Choice:
    """`clues` encodes the short rows, and `total` the others. Rows as written all take `total`."""

    reduction: Reduction
    recipe: Recipe
    form: str = "dimacs"
    define: bool = False

    def for_row(self, linear: Linear) -> Encoder:
        size = len(linear.literals)
        if self.reduction.rows.grid is not None:
            return encoder_for(self.recipe.clues, size, linear.bound)
        is_short = size <= SHORT_ROW and not self.reduction.is_as_written
        if is_short and self.recipe.clues != AUTO and not self._is_native(linear):
            encoder = find_encoder(self.recipe.clues)
            if not size or not encoder.refusal(linear):
                return encoder
        return self.for_long_row(linear)

    def for_long_row(self, linear: Linear) -> Encoder:
        return NATIVE_SUMS if self._is_native(linear) else self._of_long_rows

    def for_main_row(self) -> Encoder:
        rows, order, total = self.reduction.rows, self.reduction.order, self.recipe.total
        assert rows.main is not None
        if rows.grid is None and find_form(self.form).native:
            return NATIVE_SUMS
        weights = rows.main.weights[order]
        if total != AUTO:
            is_heavy = abs(weights).sum() > _HEAVIEST_MEAN * len(order)
            encoder = find_encoder(total)
            return self._of_long_rows if is_heavy and reading_rows(encoder) else encoder
        is_exact_count = rows.main.lower == rows.main.upper and (weights == 1).all()
        if rows.grid or (is_exact_count and len(rows) and has_short_counts_only(rows)):
            name = automatic_encoding(len(order), rows.main.upper, self.reduction.may_be_tight)
            return built_in(name)
        return self._of_long_rows

    def _is_native(self, linear: Linear) -> bool:
        holds = find_form(self.form)
        return holds.native and sum(linear.weights) <= max(holds.heaviest_sum, len(linear.weights))

    @cached_property
    def _of_long_rows(self) -> Encoder:
        rows, total = self.reduction.rows, self.recipe.total
        if total != AUTO and not (total == NATIVE and find_form(self.form).native):
            encoder = find_encoder(total)
            if self.reduction.is_as_written or not reading_rows(encoder):
                return encoder
        terms = int(rows.sizes[~rows.is_clause].sum()) + len(self.reduction.order)
        return automatic(terms, self.define)
