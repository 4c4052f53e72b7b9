"""Puzzles with one solution and no spare clue, by incremental SAT.

Every clue is switched on by a variable of its own. A clue can go when, with the others switched
on, no solution differs from the layout around it: any new solution would have to break that clue.
Dropping clues only ever adds solutions, so a clue that is needed once stays needed.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from satmines.compiler.board import compile_board
from satmines.compiler.formula import Formula
from satmines.compiler.recipes import textbook
from satmines.errors import LimitError
from satmines.model.board import CLOSED, NEIGHBOURS, Board
from satmines.runtime.arrays import Bools, Ints
from satmines.runtime.budget import Budget
from satmines.solvers.choice import choose_solver
from satmines.solvers.session import Session


def needed_clues(layout: Bools, order: Ints, budget: Budget) -> Bools:
    """The cells that show a clue in the puzzle. `order` has every safe cell, first to go first.

    The start is always unique, even with mines that no clue can see: with every safe cell open,
    the total leaves each closed cell a mine.
    """
    total = _total(layout, budget)
    with choose_solver("cadical").start(budget) as session:
        puzzle = _Puzzle(layout, session, total.variables)
        for clue in order.tolist():
            puzzle.add(clue)
        # Most clues follow from their neighbours, which is far quicker to show without the total.
        puzzle.drop_spare("dropping clues", budget)
        session.add_constraints(total.constraints)
        puzzle.drop_spare("dropping clues under the total", budget)
    shown = np.zeros(layout.shape, bool)
    shown.reshape(-1)[list(puzzle.switches)] = True
    return shown


def _total(layout: Bools, budget: Budget) -> Formula:
    blank = Board(np.full(layout.shape, CLOSED), int(np.count_nonzero(layout)))
    try:
        return compile_board(blank, textbook("kmtotalizer"), budget)
    except LimitError as error:
        size = f"{blank.rows}x{blank.cols} with {blank.mines} mines"
        raise LimitError(f"{size} is too large for a unique puzzle: try 50x50 or less") from error


class _Puzzle:
    """Variable place + 1 is the cell at that row-major place."""

    def __init__(self, layout: Bools, session: Session, variables: int) -> None:
        self.layout = layout
        self.session = session
        self.variables = variables
        cells = np.arange(1, layout.size + 1)
        self.planted: list[int] = np.where(layout.reshape(-1), cells, -cells).tolist()
        # For each clue, the variable that enforces it. The next asks for a change around it.
        self.switches: dict[int, int] = {}

    def add(self, clue: int) -> None:
        switch = self.switches[clue] = self.variables + 1
        self.variables += 2
        near = list(self._around(clue))
        need = sum(self.planted[cell] > 0 for cell in near)
        clauses = [
            *combinations([-cell - 1 for cell in near], need + 1),
            *combinations([cell + 1 for cell in near], len(near) - need + 1),
        ]
        self.session.add_clauses([-switch, *clause] for clause in [[-clue - 1], *clauses])
        self.session.add_clauses([[-switch - 1, *(-self.planted[c] for c in [clue, *near])]])

    def drop_spare(self, stage: str, budget: Budget) -> None:
        candidates = list(self.switches.items())
        for done, (clue, switch) in enumerate(candidates):
            budget.report(stage, done, len(candidates))
            others = [other for other in self.switches.values() if other != switch]
            self.session.set_phases(self.planted)  # a second solution is mostly the first
            if not self.session.solve([switch + 1, *others]):
                del self.switches[clue]
                self.session.add_clauses([[-switch], [-switch - 1]])

    def _around(self, place: int) -> Iterator[int]:
        rows, cols = self.layout.shape
        row, col = divmod(place, cols)
        for r, c in NEIGHBOURS:
            if 0 <= row + r < rows and 0 <= col + c < cols:
                yield place + r * cols + c
