"""Boards for the terminal. Colour only adds emphasis: the plain text says everything."""

import numpy as np

from satmines.formats.drawing import palette
from satmines.model.cells import SYMBOLS, Cells
from satmines.runtime.arrays import Bools, Floats, Ints

_RESET = "\x1b[0m"
# Black is not bold here, which many terminals would show as grey.
_DIM, _HIGHLIGHT, _FOCUS, _MINE = "2", "30;103", "1;97;44", "1;97;41"
_EMPHASES = ((" {} ", ""), ("[{}]", _HIGHLIGHT), ("({})", _FOCUS), ("(S)", _FOCUS), ("(M)", _MINE))
_KEY = palette.MEANINGS | {palette.HOLE: "marked safe"}
_UNCROPPED = 30  # a board with no more rows and columns than this is never cropped
_AROUND = 2  # cells shown on each side of a highlighted one


def analysis_text(
    cells: Cells,
    probability: Floats,
    safe: Bools,
    mines: Bools,
    *,
    colour: bool,
    room: int | None = None,
) -> str:
    """The board with each closed cell's chance of a mine, then a key. Ends in a line break.

    A board that is wider than `room` characters comes in blocks of columns.
    """
    looks = palette.analysis_looks(cells, probability, safe, mines)
    rows, cols = looks.shape
    width = max(4, len(str(cols)) + 1)
    shown = [f"{f'{text} ' if len(text) == 1 else text:>{width}}" for text in palette.LABELS]
    if colour:
        shown = [_styled(text, _style_of(look)) for look, text in enumerate(shown)]
    heads = [f"{col} " if col < 100 else str(col) for col in range(1, cols + 1)]
    margin = len(str(rows))
    lines = []
    for part in _split(np.arange(cols), cols if room is None else (room - margin - 2) // width):
        lines.append(_ruler([heads[col] for col in part], margin, width, colour))
        for number, row in enumerate(looks[:, part].tolist(), 1):
            lines.append(_numbered(number, margin, "".join(map(shown.__getitem__, row)), colour))
        lines.append("")
    present = np.bincount(looks.reshape(-1), minlength=len(palette.LABELS)) > 0
    key = [f"{palette.LABELS[look]} {meaning}" for look, meaning in _KEY.items() if present[look]]
    key += ["% chance of a mine"] if present[palette.PERCENT :].any() else []
    return "\n".join([*lines, ", ".join(key)]).rstrip("\n") + "\n"


def highlighted_text(
    cells: Cells,
    highlighted: Bools,
    *,
    colour: bool,
    focus: tuple[int, int] | None = None,
    room: int | None = None,
) -> str:
    """The board with `highlighted` cells as [2] and `focus` as (.). Ends in a line break.

    A large board, or one wider than `room` characters, shows only their surroundings, in blocks
    of columns, and so is empty if there are none.
    """
    emphasis = highlighted.astype(np.int8)
    if focus is not None:
        emphasis[focus] = 2
    return _cropped(cells, emphasis, colour, room)


def deduction_text(
    cells: Cells, clues: Bools, safe: Bools, mines: Bools, *, colour: bool, room: int | None
) -> str:
    """As `highlighted_text`, with the clues as [2] and what they settle as (S) and (M)."""
    return _cropped(cells, np.select([clues, safe, mines], [1, 3, 4]), colour, room)


def whole_text(cells: Cells, highlighted: Bools, *, colour: bool, room: int | None) -> str:
    """As `highlighted_text`, with nothing left out."""
    rows, cols = map(np.arange, cells.shape)
    parts = _split(cols, _columns_in(room, cells))
    return "\n".join(_block(cells, highlighted.astype(np.int8), rows, p, colour) for p in parts)


def _columns_in(room: int | None, cells: Cells) -> int:
    margin, width = len(str(len(cells))) + 2, max(3, len(str(cells.shape[1])) + 1)
    return _UNCROPPED if room is None else (room - margin) // width


def _cropped(cells: Cells, emphasis: Ints, colour: bool, room: int | None) -> str:
    rows, cols = cells.shape
    most = min(_columns_in(room, cells), _UNCROPPED)
    if rows <= _UNCROPPED and cols <= most:
        return _block(cells, emphasis, np.arange(rows), np.arange(cols), colour)
    wanted = _near(np.flatnonzero(emphasis.any(axis=0)), cols)
    blocks = []
    for part in _split(wanted, most):
        marked = np.flatnonzero(emphasis[:, part].any(axis=1))
        blocks.append(_block(cells, emphasis, _near(marked, rows), part, colour))
    return "\n".join(blocks)


def _split(cols: Ints, most: int) -> list[Ints]:
    """Even blocks of at most this many."""
    return np.array_split(cols, -(-len(cols) // max(most, 1))) if len(cols) else []


def _near(marked: Ints, count: int) -> Ints:
    return np.unique((marked[:, None] + np.arange(-_AROUND, _AROUND + 1)).clip(0, count - 1))


def _block(cells: Cells, emphasis: Ints, rows: Ints, cols: Ints, colour: bool) -> str:
    """These rows and columns, with a ":" wherever some are left out."""
    margin, width = len(str(rows[-1] + 1)), max(3, len(str(cols[-1] + 1)) + 1)
    shown = [
        [" " * (width - 3) + _styled(form.format(s), style if colour else "") for s in SYMBOLS]
        for form, style in _EMPHASES
    ]
    gaps = ["" if step == 1 else " :" for step in np.diff(cols, prepend=cols[0] - 1).tolist()]
    heads = [
        " " * len(gap) + f"{col + 1} ".rjust(width) for gap, col in zip(gaps, cols, strict=True)
    ]
    lines = [_ruler(heads, margin, width, colour)]
    for row, step in zip(rows.tolist(), np.diff(rows, prepend=rows[0] - 1), strict=True):
        if step > 1:
            lines.append(":".rjust(margin))
        row_cells = zip(gaps, emphasis[row, cols].tolist(), cells[row, cols].tolist(), strict=True)
        text = "".join(gap + shown[level][cell] for gap, level, cell in row_cells)
        lines.append(_numbered(row + 1, margin, text, colour))
    return "\n".join(lines) + "\n"


def _ruler(heads: list[str], margin: int, width: int, colour: bool) -> str:
    text = " " * (margin + 2) + "".join(head.rjust(width) for head in heads)
    return _styled(text.rstrip(), _DIM if colour else "")


def _numbered(number: int, margin: int, row: str, colour: bool) -> str:
    return _styled(f"{number:>{margin}} |", _DIM if colour else "") + row.rstrip(" ")


def _style_of(look: int) -> str:
    """The heat map's colour, as the nearest of the 256 that nearly every terminal has."""
    if look <= palette.HOLE:
        return "1" if 0 < look < palette.HOLE else _DIM
    levels = np.array([0, 95, 135, 175, 215, 255])
    red, green, blue = np.abs(levels[:, None] - palette.COLOURS[look]).argmin(axis=0).tolist()
    return f"38;5;{231 if palette.IS_DARK[look] else 16};48;5;{16 + 36 * red + 6 * green + blue}"


def _styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}{_RESET}" if style else text
