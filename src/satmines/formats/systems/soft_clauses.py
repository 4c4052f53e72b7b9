"""From MaxSAT's weighted clauses to constraints and an objective."""

from dataclasses import replace

import numpy as np

from satmines.model.linear import AT_LEAST, Objective, integers
from satmines.model.system import System
from satmines.runtime.arrays import Ints

HARD = -1  # in place of a clause's cost


def softened(clauses: System, costs: list[int]) -> System:
    """The hard clauses, with the cost of the false soft ones as the objective.

    A soft clause of one literal is a term of the objective as it stands. A longer one gets an
    extra variable that is true just when the clause is false: "the clause or the variable", and
    then "not both" for each literal and the variable. These rows follow the hard clauses.
    """
    cost, lengths = integers(costs), clauses.lengths
    is_hard = cost == HARD
    is_unit, is_long = (cost > 0) & (lengths == 1), (cost > 0) & (lengths > 1)
    extras = clauses.variables + 1 + np.arange(np.count_nonzero(is_long))
    objective = Objective.of(
        np.concatenate([-clauses.literals[np.repeat(is_unit, lengths)], extras]),
        np.concatenate([cost[is_unit], cost[is_long]]),
        constant=sum(cost[(cost > 0) & (lengths == 0)].tolist()),
    )
    soft_lengths = lengths[is_long]
    defining, defining_lengths, firsts = _definitions(
        clauses.literals[np.repeat(is_long, lengths)], soft_lengths, extras
    )
    literals = np.concatenate([clauses.literals[np.repeat(is_hard, lengths)], defining])
    row_lengths = np.concatenate([lengths[is_hard], defining_lengths])
    rows, hard_rows = len(row_lengths), np.count_nonzero(is_hard)
    continues = np.arange(rows) >= hard_rows
    continues[hard_rows + firsts] = False
    soft_lines = np.repeat(clauses.lines[is_long], soft_lengths + 1)
    return replace(
        clauses,
        literals=literals,
        weights=np.ones(len(literals), np.int64),
        starts=np.append(0, np.cumsum(row_lengths)),
        relations=np.full(rows, AT_LEAST, np.int8),
        bounds=np.ones(rows, np.int64),
        lines=np.concatenate([clauses.lines[is_hard], soft_lines]),
        objective=objective,
        soft_rows=hard_rows + firsts,
        continues=continues if len(extras) else None,
    )


def _definitions(literals: Ints, lengths: Ints, extras: Ints) -> tuple[Ints, Ints, Ints]:
    """The literals and the lengths of the rows, and the first row of each clause."""
    clauses, before = np.arange(len(lengths)), np.cumsum(lengths) - lengths
    firsts = before + clauses
    row_lengths = np.full(len(literals) + len(lengths), 2)
    row_lengths[firsts] = lengths + 1
    # A clause of n literals takes n + 1 places, and its n pairs take the next 2n.
    starts = 3 * before + clauses
    within = np.arange(len(literals)) - np.repeat(before, lengths)
    pairs = np.repeat(starts + lengths + 1, lengths) + 2 * within
    flat = np.empty(3 * len(literals) + len(lengths), np.int32)
    flat[np.repeat(starts, lengths) + within] = literals
    flat[starts + lengths] = extras
    flat[pairs] = -literals
    flat[pairs + 1] = -np.repeat(extras, lengths)
    return flat, row_lengths, firsts
