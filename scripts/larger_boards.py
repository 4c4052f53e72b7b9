"""The differential test's boards that are too large for brute force. See differential.py.

`patterned` holds the engine and the default formula against CP-SAT and the sweep.
`unsolvable_board` makes those for random_proofs.py.
"""

import contextlib
import functools
import random
from collections import Counter

import numpy as np

import satmines
from satmines import CLOSED, FLAG, SAFE, Board
from satmines.engines.auto.totals import allowed_totals, total_bound
from satmines.runtime.budget import Budget

SECONDS = 5  # for each contestant; one that needs more has no say
_PIECES = 6  # with a gap: few boards have one, so they take long to find


def around(mask):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(mask, 1), (3, 3))
    return windows.sum(axis=(2, 3)) - mask


def patterned_clues(rng, side):
    """Clues on a random lattice or a repeated tile, planted or all equal, and perhaps one wrong."""
    rows, cols = np.indices((side, side))
    draw = np.random.default_rng(rng.getrandbits(64)).random
    if rng.random() < 0.5:
        period = rng.randint(3, 8)
        shown = (rng.randint(1, period - 1) * rows + cols) % period == 0
    else:
        tile = draw((rng.randint(2, 6), rng.randint(2, 6))) < rng.uniform(0.15, 0.35)
        tile[0, 0] = True
        shown = tile[rows % tile.shape[0], cols % tile.shape[1]]
    mines = (draw((side, side)) < rng.choice([0.3, 0.5])) & ~shown
    cells = np.where(shown, rng.choice([0, 0, 2, 3]) or around(mines), CLOSED)
    if rng.random() < 0.2:
        place = tuple(rng.choice(np.argwhere(shown).tolist()))
        cells[place] = abs(cells[place] - 1)
    return cells


def with_tight_total(cells, rng):
    fewest, most = (total_bound(Board(cells), side, Budget()) for side in (False, True))
    near = [fewest + rng.randint(-1, 2), most - rng.randint(-1, 2), (fewest + most) // 2]
    return Board(cells, max(0, rng.choice(near)))


def obeys_rules(board, mask):
    is_clue = board.cells >= 0
    return (
        (around(mask)[is_clue] == board.cells[is_clue]).all()
        and not mask[is_clue].any()
        and board.mines in (None, mask.sum())
    )


def by_cp_sat(board):
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    mine = {tuple(p): model.new_bool_var("") for p in np.argwhere(board.cells == CLOSED).tolist()}
    for r, c in np.argwhere(board.cells >= 0).tolist():
        near = [(r + i, c + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        model.add(sum(mine.get(place, 0) for place in near) == int(board.cells[r, c]))
    model.add(sum(mine.values()) == board.mines)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, SECONDS
    status = solver.solve(model)
    return None if status == cp_model.UNKNOWN else status != cp_model.INFEASIBLE


def by_satmines(board, **options):
    try:
        found = [each.mask for each in satmines.solutions(board, 30, timeout=SECONDS, **options)]
    except satmines.LimitError:
        return None
    if not all(obeys_rules(board, mask) for mask in found):
        raise AssertionError(f"{options} broke a rule")
    if len({mask.tobytes() for mask in found}) < len(found):
        raise AssertionError(f"{options} repeated a solution")
    return len(found)


def patterned(rng, tally):
    board = with_tight_total(patterned_clues(rng, rng.randint(20, 40)), rng)
    yield board
    found = {
        "auto engine": by_satmines(board),
        "auto formula": by_satmines(board, engine="sat"),
        "sweep": by_satmines(board, engine="sweep", memory=100),
    }
    found = {name: count for name, count in found.items() if count is not None}
    verdicts = {count > 0 for count in found.values()} | {peer := by_cp_sat(board)}
    tally.update(f"answered by {name}" for name in [*found, *["CP-SAT"] * (peer is not None)])
    tally["with a solution"] += True in verdicts
    if len(set(found.values())) > 1 or verdicts >= {True, False}:
        raise AssertionError(f"they disagree: {found}, CP-SAT {peer}")


def clues_with_a_gap(rng):
    """Copies of small boards that each allow two totals and not one between them."""
    pieces = [_piece_with_a_gap(rng.randrange(_PIECES)) for _ in range(rng.randint(1, 4))]
    return np.hstack([piece[:: rng.choice([1, -1]), :: rng.choice([1, -1])] for piece in pieces])


@functools.cache
def _piece_with_a_gap(seed):
    draw = np.random.default_rng(seed).random
    while True:
        mines, kind = draw((4, 5)) < 0.5, draw((4, 5))
        cells = np.where(mines | (kind < 0.2), CLOSED, np.where(kind < 0.7, around(mines), SAFE))
        cells[(around(cells >= 0) == 0) & (cells == CLOSED)] = SAFE
        totals = allowed_totals(Board(cells), Budget())
        if totals[-1] - totals[0] >= len(totals):
            return np.pad(cells, 1, constant_values=SAFE)


def unsolvable_board(rng):
    while True:
        kind, side, seed = rng.random(), rng.randint(5, 11), rng.getrandbits(32)
        if kind < 0.02:
            return satmines.generate(side + 10, side + 10, family="parity", seed=seed)
        if kind < 0.04:
            cells = satmines.generate(side + 8, 22, family="pattern", pattern="rings", clue=2).cells
        elif kind < 0.5:
            cells = patterned_clues(rng, side)
        else:
            opened = rng.uniform(0.3, 0.6)
            cells = satmines.generate(side, side, side * side // 3, opened=opened, seed=seed).cells
            cells = cells.copy()
            for _ in range(rng.choice([0, 0, 2])):
                cells[rng.randrange(side), rng.randrange(side)] = rng.choice([FLAG, SAFE, 2, 3])
        with contextlib.suppress(satmines.LimitError):
            if not (totals := allowed_totals(Board(cells), Budget(memory=20))):
                return Board(cells, rng.choice([None, side * side // 3]))
            gaps = sorted(set(range(totals[0], totals[-1])) - set(totals))
            past = [total for total in (totals[0] - 1, totals[-1] + 1) if total >= 0]
            return Board(cells, rng.choice(gaps or past))


def try_boards(numbers, seed):
    tally, failures = Counter(), []
    for number in numbers:
        tally["boards"] += 1
        trial = patterned(random.Random(f"{seed}/{number}"), tally)
        board = next(trial)
        try:
            next(trial, None)
        except Exception as error:
            failures.append(
                f"FAILED patterned\n{type(error).__name__}: {error}\n{board}\n"
                f"replay with: --kind patterned --seed {seed} --first {number} --boards 1\n"
            )
    return tally, failures
