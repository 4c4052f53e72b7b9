"""The rows of a grid: which lines they are, and the cells that they hold."""

from typing import NamedTuple

from satmines.errors import InputError, plural
from satmines.formats.boards.cell_reader import CellReader, UnclearSymbolError
from satmines.formats.boards.grid_header import Header
from satmines.formats.boards.grid_splitter import DELIMITERS, PACKED, SPACES, Splitter, splitter_for
from satmines.formats.boards.symbols import Symbols
from satmines.formats.text import Line, Text
from satmines.model.cells import Cells
from satmines.runtime.limits import MAX_SIDE, TooLargeError, check_size


class GridRows(NamedTuple):
    cells: Cells
    lines: list[Line]
    choices: tuple[str, ...]


def read_rows(text: Text, lines: list[Line], symbols: Symbols, header: Header | None) -> GridRows:
    """The cells in `lines`, which hold comments too. They must have the header's size."""
    if " " in symbols.named:
        from satmines.formats.boards.grid_spaces import rows_with_spaces, unstripped

        if not _is_delimited(lines, symbols):
            rows, choices = rows_with_spaces(text, lines)
            return _read(text, rows, None, symbols, header, choices)
        lines = [line if line.is_comment else unstripped(text, line) for line in lines]
    rows, splitter, choices = _rows(text, lines, symbols, header)
    try:
        return _read(text, rows, splitter, symbols, header, choices)
    except (UnclearSymbolError, TooLargeError):
        raise
    except InputError as error:
        from satmines.formats.boards.grid_spaces import spaces_may_be_zeros

        if not spaces_may_be_zeros(text, lines):
            raise
        unclear = UnclearSymbolError(error.message, "a space may stand for 0")
        unclear.maps = [{" ": 0}]
        raise unclear from None


def _is_delimited(lines: list[Line], symbols: Symbols) -> bool:
    first = next((line.text for line in lines if not line.is_comment), "")
    return any(mark in first and mark not in symbols.named for mark in ",;\t")


def _rows(
    text: Text, lines: list[Line], symbols: Symbols, header: Header | None
) -> tuple[list[Line], Splitter, tuple[str, ...]]:
    if text.titles or any(line.is_comment for line in lines):
        from satmines.formats.boards.grid_comments import sort_lines

        return sort_lines(text, lines, symbols, header)
    splitter = splitter_for(text, lines, symbols, header)
    return [line for line in lines if not splitter.is_spacing(line)], splitter, ()


def _read(
    text: Text,
    lines: list[Line],
    splitter: Splitter | None,  # none if each character of a line is a cell
    symbols: Symbols,
    header: Header | None,
    choices: tuple[str, ...],
) -> GridRows:
    if not lines and header:
        raise text.error(header.line, f"no rows follow the header of {header.rows}x{header.cols}")
    if not lines:
        raise text.error(None, "no board here, only comments or a total")
    split = splitter.cells if splitter else lambda line: line.text
    width = len(split(lines[0]))
    if width > MAX_SIDE:
        cause = f"this row is past the limit of {MAX_SIDE:,} cells"
        raise TooLargeError.at(text.name, lines[0].number, cause)
    check_size(len(lines), width, text.name, lines[0].number)
    reader, rows = CellReader(text, symbols), []
    for line in lines:
        rows.append(reader.row(line, split(line)))
        if len(rows[-1]) != width:
            odd, count = line, len(rows[-1])
            wanted = f"the one on line {lines[0].number} has {width}"
            if header:
                odd, count = (odd, count) if width == header.cols else (lines[0], width)
                wanted = f"the header gives {plural(header.cols, 'column')}"
            cause = f"this row has {plural(count, 'cell')}, but {wanted}"
            raise text.error(odd.number, cause + reader.stray_symbol())
    if header and (len(rows), width) != (header.rows, header.cols):
        raise text.error(header.line, header.disagreement(len(rows), width))
    separator = splitter.separator if splitter else PACKED
    cells, more = reader.cells(rows, holes=header is not None and separator != PACKED)
    if separator in (PACKED, SPACES) and splitter and not header and 0 not in cells:
        more += _blank_row(text, len(lines[0].text))
    if separator in DELIMITERS and not header and all(x.text.endswith(separator) for x in lines):
        more += ("took the last column, empty in every row, for cells",)
    return GridRows(cells, lines, choices + more)


def _blank_row(text: Text, length: int) -> tuple[str, ...]:
    """A line of spaces as long as a row may be a row of zeros, in a file that writes no 0."""
    blank = b" " * length + b"\n"
    if length > 2 and (text.data.startswith(blank) or b"\n" + blank in text.data):
        return ("skipped a line of spaces",)
    return ()
