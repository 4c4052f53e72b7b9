"""Comments that other tools give a meaning: projections, the weights of literals, xor lines."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from satmines.errors import quoted
from satmines.formats.systems.collector import Collector
from satmines.model.system import PROJECTION_IGNORED

# Each wants more than its first word, which a sentence might start with too.
_REMARK = rb"""(?x) \n [ \t]*+ [%b] [ \t]*+ (?:
    p [ \t]++ show \b (?P<show> .*)
  | ind \b (?P<ind> (?: [ \t]++ x?\d++ )++ ) [ \t]*+ (?=\n|\Z)
  | (?P<weight> (?: p [ \t]++ weight | w ) [ \t]++ [-~]?x?\d++ [ \t]++ [-.\d] )
  | (?P<xor> xor [ \t]++ [-~]?x?\d )
)"""
_IGNORED = {
    "weight": "the weights of literals are ignored: every solution counts as 1",
    "xor": "xor lines are comments, and are ignored: a solution need not satisfy them",
}


class Shown(NamedTuple):
    """A line that lists variables of the projection."""

    line: int
    words: list[bytes]


def read_remarks(data: bytes, marks: bytes, collector: Collector) -> list[Shown]:
    """Note what is ignored, and give the lines of the projection. `data` starts with a line end."""
    shown, noted, line, offset = [], set(), 0, 0
    for remark in re.finditer(_REMARK % marks, data):
        line += data.count(b"\n", offset, remark.start() + 1)
        offset, kind = remark.start() + 1, remark.lastgroup or ""
        if kind not in _IGNORED:
            words = remark[kind].split()
            shown.append(Shown(line, words[:-1] if words[-1:] == [b"0"] else words))
        elif kind not in noted:
            noted.add(kind)
            collector.note(line, _IGNORED[kind])
    return shown


def numbered(word: bytes) -> int | None:
    digits = word.removeprefix(b"x")
    return int(digits) if digits.isdigit() and len(digits) < 20 else None


def projection(
    shown: Iterable[Shown],
    variables: int,
    number_of: Callable[[bytes], int | None],
    collector: Collector,
) -> tuple[int, ...] | None:
    """All the lines' variables. A faulty comment spoils the projection, but not the file."""
    chosen, first = set(), None
    for line, words in shown:
        first = first or line
        for word in words:
            if not 1 <= (variable := number_of(word) or 0) <= variables:
                name = quoted(word.decode(errors="replace"))
                collector.note(line, f"the projection is dropped, as {name} is not a variable")
                return None
            chosen.add(variable)
    if first is None:
        return None
    if len(chosen) < variables:
        collector.note(first, PROJECTION_IGNORED)
    return tuple(sorted(chosen))
