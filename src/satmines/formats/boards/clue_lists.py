"""What `triples` and `tuple` share: a size, a total and a list of (row, column, value)."""

import numpy as np

from satmines.formats.numerals import integers, offset_of_integer, records_text
from satmines.formats.text import Text
from satmines.model.board import Board
from satmines.model.cells import CLOSED, Cells, place_name

NUMBER = rb"[-+]?[0-9]{1,9}+(?![0-9])"


def place_clues(text: Text, start: int, end: int, rows: int, cols: int) -> Cells:
    """The cells, from a stretch of the text that is known to hold its numbers in threes."""
    clues = integers(text.data[start:end]).reshape(-1, 3)

    def line_of(index: int) -> int:
        return text.line_at(start + offset_of_integer(text.data[start:end], 3 * index))

    row, col, value = clues.T
    outside = (row < 1) | (row > rows) | (col < 1) | (col > cols)
    if (wrong := outside | (value < 0) | (value > 8)).any():
        index = int(wrong.argmax())
        place = place_name(int(row[index]) - 1, int(col[index]) - 1)
        if outside[index]:
            cause = f"{place} is off the board of {rows}x{cols} (rows x columns), counted from 1"
        else:
            cause = f"the clue at {place} is {value[index]}, but a clue is 0 to 8"
        raise text.error(line_of(index), cause)
    cells = np.full((rows, cols), CLOSED, np.int8)
    places = (row - 1) * cols + col - 1
    cells.reshape(-1)[places] = value
    if (overwritten := cells.reshape(-1)[places] != value).any():
        same_cell = places == places[overwritten.argmax()]
        first = int(same_cell.argmax())
        second = int((same_cell & (value != value[first])).argmax())
        place = place_name(int(row[first]) - 1, int(col[first]) - 1)
        one, other = (f"{value[index]} on line {line_of(index)}" for index in (first, second))
        raise text.error(line_of(second), f"{place} has two clues: {one} and {other}")
    return cells


def clues_text(board: Board, pattern: str) -> str:
    rows, cols = np.nonzero(board.cells >= 0)
    return records_text(pattern, rows + 1, cols + 1, board.cells[rows, cols])
