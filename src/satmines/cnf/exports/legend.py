"""The comments that say where a formula came from, and which cell each variable is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from satmines.cnf.constraints import BLOCK_ROWS
from satmines.cnf.exports.text import digits, joined
from satmines.errors import printable
from satmines.model.board import Board, closed_places
from satmines.model.system import Objective, System
from satmines.runtime.decimals import decimal
from satmines.version import __version__


@dataclass(frozen=True)
class Legend:
    board: Board | System | None  # None for a file that only a program will read
    recipe: str  # its name and its settings
    projection: str = "show"  # how DIMACS names the variables that are not auxiliary

    @property
    def cells(self) -> int:
        """How many variables are not auxiliary."""
        if isinstance(self.board, System):
            return self.board.variables
        return 0 if self.board is None else len(closed_places(self.board))

    @property
    def objective(self) -> Objective | None:
        """The system's, unless a bound has made it a constraint."""
        if isinstance(self.board, System) and self.board.bound is None:
            return self.board.objective
        return None

    def comments(self, mark: bytes) -> Iterator[bytes]:
        if self.board is None:
            return
        for line in self._summary(self.board):
            # A recipe is named after its file, and a file's name can hold a line break.
            yield b"%b %b\n" % (mark, printable(line).encode("ascii", "backslashreplace"))
        if isinstance(self.board, System):
            for variable, name in enumerate(self.board.names or (), 1):
                yield b"%b name %d %b\n" % (
                    mark,
                    variable,
                    name.encode("ascii", "backslashreplace"),
                )
            return
        for start in range(0, self.cells, BLOCK_ROWS):
            places = closed_places(self.board)[start : start + BLOCK_ROWS]
            variables = np.arange(start, start + len(places))
            cell, row, col = (
                digits(numbers + 1) for numbers in (variables, *np.divmod(places, self.board.cols))
            )
            yield joined(mark + b" cell ", cell, b" ", row, b" ", col, b"\n")

    def _summary(self, board: Board | System) -> list[str]:
        made = [f"satmines {__version__}", f"recipe {self.recipe}"]
        if isinstance(board, System):
            bound = "" if board.bound is None else f" bound={decimal(board.bound)}"
            size = f"system variables={self.cells} constraints={board.constraints}{bound}"
            return [*made, size, *(["names follow as: variable, name"] if board.names else [])]
        mines = "any" if board.mines is None else board.mines
        return [
            *made,
            f"board rows={board.rows} cols={board.cols} mines={mines}",
            *([f"board made by: {board.origin}"] if board.origin else []),
            "cells follow as: variable (true for a mine), row, column, all counted from 1",
        ]
