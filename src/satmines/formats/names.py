"""The names of the formats, apart from their code so that --help need not import numpy."""

from satmines.errors import InputError, unknown_name
from satmines.formats.boards.registry import FORMATS

BOARD_FORMATS = tuple(FORMATS)
SOLUTION_FORMS = ("grid", "box", "pairs", "coords", "json")
SHEET_FORM = "svg"  # a board to print, or one solution as its key
SYSTEM_FORMATS = ("opb", "knf", "cnf+", "dimacs", "wcnf")
ASSIGNMENT_FORMS = ("v", "json")  # for the solutions of a system
ANSWER_FORMS = (*ASSIGNMENT_FORMS, "competition")  # for one solution with its verdict


def check_name(kind: str, name: str, known: tuple[str, ...]) -> None:
    if name not in known:
        raise InputError(unknown_name(kind, str(name), known))
