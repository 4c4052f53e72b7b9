"""Rows and their multiples, as a proof states them. The rows must have `ids`."""

from dataclasses import replace

import numpy as np

from satmines.derivations.log import Inequality, Log
from satmines.rows.model import Rows
from satmines.runtime.arrays import Ints, distinct

LOWER, UPPER = 0, 1


def inequality(rows: Rows, row: int, side: int) -> Inequality:
    terms = slice(rows.starts[row], rows.starts[row + 1])
    literals, weights = (rows.members[terms] + 1).tolist(), rows.term_weights[terms].tolist()
    if side == LOWER:
        return Inequality(literals, weights, int(rows.lower[row]))
    return Inequality.at_most(literals, weights, int(rows.upper[row]))


def sides(rows: Rows, row: int) -> list[tuple[Inequality, int]]:
    """Those that the proof has, each with its constraint."""
    assert rows.ids is not None
    ids = enumerate(rows.ids[row].tolist())
    return [(inequality(rows, row, side), constraint) for side, constraint in ids if constraint]


def multiples(rows: Rows, multipliers: Ints, scale: int = 0) -> list[tuple[int, int]]:
    """As in a `Combination`: a row's lower side if its multiplier is positive, and the main row's
    upper side if the scale is.
    """
    assert rows.ids is not None
    used = np.flatnonzero(multipliers)
    constraints = rows.ids[used, (multipliers[used] < 0).astype(int)].tolist()
    found = list(zip(constraints, np.abs(multipliers[used]).tolist(), strict=True))
    if scale:
        assert rows.main is not None
        found.append((rows.main.ids[UPPER if scale > 0 else LOWER], abs(scale)))
    return found


def add_pairs(log: Log, rows: Rows, these: Ints, those: Ints) -> None:
    """The difference of two counts, each way round, propagates all that the pair forces."""
    assert rows.ids is not None
    count = np.int64(len(rows))
    pairs = distinct(np.concatenate([these * count + those, those * count + these]))
    first, second = np.divmod(pairs, count)
    if len(pairs):
        log.comment("pairs of rows")
    for lower, upper in zip(
        rows.ids[first, LOWER].tolist(), rows.ids[second, UPPER].tolist(), strict=True
    ):
        if lower and upper:
            log.add_up([(lower, 1), (upper, 1)])


def restated(log: Log, old: Rows, new: Rows, divisors: Ints | None = None) -> Rows:
    """The new rows with their constraints. Each is its old one weakened, saturated or divided."""
    assert old.ids is not None
    ids = old.ids.copy()
    is_changed = old.sizes != new.sizes
    if not is_changed.any():
        is_changed = old.row_sums(old.term_weights != new.term_weights) > 0
    else:
        is_changed[:] = True
    for row in np.flatnonzero(is_changed).tolist():
        times = 1 if divisors is None else int(divisors[row])
        can_fail = new.lower[row] > new.least[row], new.upper[row] < new.most[row]
        for side in (LOWER, UPPER):
            reasons = [(int(ids[row, side]), 1)]
            ids[row, side] = can_fail[side] and log.derive(
                inequality(new, row, side), reasons, times
            )
    return replace(new, ids=ids)


def without_surplus(log: Log, rows: Rows, multipliers: Ints, scale: int, heavy: Ints) -> Ints:
    """The rows' constraints, once those whose multipliers outweigh the slack are at their bounds.

    Each follows from the combination of all the other rows, which is added up from both ends.
    """
    assert rows.ids is not None
    ids, light = rows.ids.copy(), multipliers.copy()
    light[heavy] = 0
    own = multiples(rows.with_rows(heavy), multipliers[heavy])
    later = [0]
    for multiple in reversed(own[1:]):
        later.append(log.add_up([(later[-1], 1), multiple]))
    earlier = log.add_up(multiples(rows, light, scale))
    for row, multiple in zip(heavy.tolist(), own, strict=True):
        side = UPPER if multipliers[row] > 0 else LOWER
        literals, weights, degree = inequality(rows, row, 1 - side)
        tight, rest = Inequality.at_most(literals, weights, degree), [earlier, later.pop()]
        ids[row, side] = log.derive(tight, [(each, 1) for each in rest], times=multiple[1])
        earlier = log.add_up([(earlier, 1), multiple])
        log.delete(filter(None, rest))
    log.delete([earlier])
    return ids
