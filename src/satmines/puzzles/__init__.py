"""Minesweeper as a person plays it: hints, layouts of mines, and how hard they are to clear."""

LAYOUT_FORMATS = ("layout", "mbf", "tatham")
# The kinds of deduction, easiest first: by one clue, by two, by more, and with the total of mines.
LEVELS = ("single", "pair", "clues", "total")
SINGLE, PAIR, CLUES, TOTAL = range(len(LEVELS))
