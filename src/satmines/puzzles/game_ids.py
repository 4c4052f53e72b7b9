"""Game IDs of Simon Tatham's Mines: WIDTHxHEIGHT:X,Y,mHEX, with a bit for each cell.

X,Y is the first click, and may be absent. After "m" the bits are masked, so that a player cannot
read them; after "u" they are not.
"""

import hashlib
import re
from urllib.parse import unquote

import numpy as np

from satmines.errors import InputError, quoted
from satmines.formats.text import PADDING, Text
from satmines.puzzles.grid import Cell, check_game_size
from satmines.runtime.arrays import Bools

# The game's web page gives the ID after its address and a "#".
START = rb'^[ \t,;"]*+(?:https?://[^\s#]*+#)?\d++x\d++\w*+(?:[:#]|%3[Aa]|%23)'
_ID = re.compile(
    r"(?:https?://[^\s#]*#)?(\d{1,9})x(\d{1,9})\w*:(?:(\d{1,9}),(\d{1,9}),)?([mu]?)([0-9a-fA-F]+)"
)


def is_meant(text: Text) -> bool:
    return re.search(START, text.uncommented.data, re.MULTILINE) is not None


def read(text: Text) -> tuple[Bools, Cell | None]:
    first, *others = [line for line in text.uncommented.lines() if not line.is_blank]
    if others:
        raise text.error(others[0].number, "expected one game ID alone, but here is a second line")
    written = unquote(first.text.strip(PADDING))
    if re.search(r"x\w+(?:#|:r)", written):
        cause = "this is a random seed, or the ID of a game before its first click: it has no mines"
        raise text.error(first.number, cause, "click once, then copy the ID from Game > Specific")
    if not (found := _ID.fullmatch(written)):
        raise text.error(first.number, f"expected a game ID, WxH:X,Y,mHEX, not {quoted(written)}")
    cols, rows, digits = int(found[1]), int(found[2]), found[6]
    try:
        check_game_size(rows, cols)
    except InputError as error:
        raise error.located(text.name, first.number) from None
    if len(digits) != (wanted := _digits(rows * cols)):
        cause = f"a game ID of {cols}x{rows} has {wanted} hex digits, not {len(digits)}"
        raise text.error(first.number, cause)
    data = bytes.fromhex(digits + "0" * (len(digits) % 2))
    if found[5] == "m":
        data = _mixed(data, rows * cols, undo=True)
    mask = np.unpackbits(np.frombuffer(data, np.uint8), count=rows * cols).reshape(rows, cols)
    return mask.astype(bool), (int(found[4]), int(found[3])) if found[3] else None


def write(mask: Bools, click: Cell | None) -> str:
    rows, cols = mask.shape
    digits = _mixed(np.packbits(mask).tobytes(), mask.size, undo=False).hex()[: _digits(mask.size)]
    start = "" if click is None else f"{click[1]},{click[0]},"
    return f"{cols}x{rows}:{start}m{digits}"


def _digits(cells: int) -> int:
    return -(-cells // 4)


def _mixed(data: bytes, cells: int, *, undo: bool) -> bytes:
    """Two Feistel rounds: each half in turn is masked by a hash of the other."""
    halves = [data[: len(data) // 2], data[len(data) // 2 :]]
    for half in (1, 0) if undo else (0, 1):
        size, seed = len(halves[half]), halves[1 - half]
        stream = b"".join(hashlib.sha1(seed + b"%d" % n).digest() for n in range(size // 20 + 1))
        masked = int.from_bytes(halves[half]) ^ int.from_bytes(stream[:size])
        padding = -cells % 8 if half else 0
        halves[half] = (masked >> padding << padding).to_bytes(size)
    return b"".join(halves)
