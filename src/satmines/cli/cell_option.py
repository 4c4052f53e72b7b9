"""An option that names a cell."""

import re
from collections.abc import Callable
from typing import Any

import click

from satmines.errors import quoted


def cell_option(name: str, text: str) -> Callable[[Callable[..., Any]], Any]:
    """The user counts from 1, and the command gets (row, column) from 0, or None."""
    return click.option(name, metavar="ROW,COL", callback=_cell, help=text)


def _cell(_context: object, _option: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r" *([0-9]{1,9}) *, *([0-9]{1,9}) *", text)):
        raise click.BadParameter(f"{quoted(text)} is not ROW,COL, such as 3,12.")
    return int(found[1]) - 1, int(found[2]) - 1
