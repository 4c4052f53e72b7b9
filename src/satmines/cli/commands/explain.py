"""`satmines explain`."""

import re

import click

from satmines import api
from satmines.cli.board_options import BoardSource, board_argument
from satmines.cli.limit_options import Limits, limit_options
from satmines.cli.output import form_option, output_option
from satmines.cli.results import wants_colour, write_text
from satmines.cli.status import tell
from satmines.errors import quoted
from satmines.runtime.files.output import open_output


def _cell(_context: object, _option: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r" *([0-9]{1,9}) *, *([0-9]{1,9}) *", text)):
        raise click.BadParameter(f"{quoted(text)} is not ROW,COL, such as 3,12.")
    return int(found[1]) - 1, int(found[2]) - 1


@click.command("explain")
@click.option(
    "--cell", metavar="ROW,COL", callback=_cell, help="Explain this cell, counted from 1."
)
@form_option(["text", "json"], "Words and a drawing, or data.")
@output_option
@limit_options
@board_argument
def command(
    source: BoardSource, limits: Limits, cell: tuple[int, int] | None, form: str, output: str | None
) -> None:
    """Say why there is no solution, or why a cell is forced.

    The answer is a set from which none can be dropped: of a system's constraints, or of a board's
    clues and marks, perhaps with the total. For a cell's easiest reason, see `satmines hint`.

    \b
    Example:
      satmines explain board.txt
      satmines explain board.txt --cell 3,2
    """
    board = source.read_problem()
    with open_output(output, inputs=[source.path]) as stream:
        found = limits.call(api.explain, board, cell)
        text = found.to_json() if form == "json" else found.to_text(colour=wants_colour(stream))
        write_text(stream, text)
    if getattr(found, "forced", None) and form == "text":
        tell(
            "this reason takes no open cell as given; for the easiest one, see satmines hint --cell"
        )
