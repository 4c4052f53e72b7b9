"""Read a file of a board's solutions, in whichever form it has."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from satmines.formats.names import SOLUTION_FORMS, check_name
from satmines.formats.solutions.listing_reader import read_coords, read_json, read_pairs
from satmines.formats.solutions.picture_reader import read_pictures
from satmines.formats.solutions.stream import Claimed, SolutionStream
from satmines.model.board import Board
from satmines.model.rules import violation
from satmines.runtime.files.input import read_chunks
from satmines.runtime.files.paths import PathLike, input_name

_LISTING_READERS = {"pairs": read_pairs, "coords": read_coords, "json": read_json}


def read_solutions(board: Board, path: PathLike, form: str | None = None) -> Iterator[Claimed]:
    return solutions_in(board, read_chunks(path), input_name(path), form)


def solutions_in(
    board: Board, chunks: Iterable[bytes], name: str, form: str | None = None
) -> Iterator[Claimed]:
    """They are not yet checked. Text of another form is an InputError."""
    stream = SolutionStream(chunks, name, _longest_solution(board))
    start = stream.start()
    no_mines_solves = violation(board, np.zeros(board.cells.shape, bool)) is None
    if form is None and start.strip() == b"[]" and not no_mines_solves:
        form = "pairs"  # its way of saying "no solution"
    form = form or _detect_form(start)
    found = _read_solutions(stream, board, form)
    if form == "coords":
        found = _without_spare_blanks(found, keep=int(no_mines_solves))
    for claims in found:
        yield claims if start else Claimed(claims.masks, claims.fault, is_blank=True)
        if len(claims.masks):
            stream.found_solution()


def _without_spare_blanks(found: Iterable[Claimed], keep: int) -> Iterator[Claimed]:
    """A blank line too many is the solution with no mines only once, and only if that is one."""
    for claims in found:
        wanted = np.any(claims.masks, axis=(1, 2))
        kept = np.flatnonzero(~wanted)[:keep]
        wanted[kept] = True
        keep -= len(kept)
        yield claims if wanted.all() else Claimed(claims.masks[wanted], claims.fault)


def _longest_solution(board: Board) -> int:
    """More bytes than one solution takes in any form, with room for spaces."""
    return 4_000_000 + 20 * board.cells.size


def _detect_form(start: bytes) -> str:
    """An empty file is `coords` and a lone "[]" is `json`: each then holds no mines."""
    if start.startswith(b"+"):
        return "box"
    if start.startswith(b"["):
        return "pairs" if re.match(rb"\[\s*\[\s*[(\]]", start) else "json"
    return "coords" if re.match(rb"\Z|-?\d+ +-?\d+(\n|\Z)", start) else "grid"


def _read_solutions(stream: SolutionStream, board: Board, form: str) -> Iterator[Claimed]:
    check_name("solution form", form, SOLUTION_FORMS)
    if form in _LISTING_READERS:
        return _LISTING_READERS[form](stream, board)
    return read_pictures(stream, board, form)
