"""`satmines check`: are these solutions right?"""

from functools import partial

import click

from satmines import api
from satmines.cli.board_options import BoardSource, refuse_terminal, required_board_argument
from satmines.cli.limit_options import Limits, limit_options
from satmines.cli.output import ANY_FORMS, PATH, output_option
from satmines.cli.results import check_form
from satmines.cli.status import NO_SOLUTION, finish, tell
from satmines.formats.names import ASSIGNMENT_FORMS, SOLUTION_FORMS
from satmines.model.board import Board
from satmines.runtime.files.output import open_output
from satmines.runtime.files.paths import input_name, is_standard


@click.command("check")
@required_board_argument
@click.argument("solutions", type=PATH)
@click.option(
    "--form",
    type=click.Choice(ANY_FORMS),
    help="The form of the solutions.  [default: detected from the content]",
)
@click.option("--complete", is_flag=True, help="Also hold the list against the exact count.")
@output_option
@limit_options
def command(
    source: BoardSource,
    solutions: str,
    form: str | None,
    complete: bool,
    output: str | None,
    limits: Limits,
) -> None:
    """Check solutions against the rules of a board or a system.

    Names a wrong solution and what it breaks, or a repeated one, and then exits with 1, as it does
    when there is no solution to check. One of BOARD and SOLUTIONS may be - for standard input.

    \b
    Example:
      satmines check board.txt mine.out
      satmines enumerate board.txt | satmines check board.txt - --complete
    """
    if source.path is None and is_standard(solutions):
        raise click.UsageError("Only one of BOARD and SOLUTIONS can be standard input.")
    refuse_terminal(solutions, "SOLUTIONS")
    problem, name = source.read_problem(), input_name(solutions)
    check_form(form, SOLUTION_FORMS if isinstance(problem, Board) else ASSIGNMENT_FORMS)
    with open_output(output, inputs=[source.path, solutions]) as stream:
        result = limits.call(partial(api.check, complete=complete, form=form), problem, solutions)
        stream.write(f"{name}: {result}\n".encode())
    if result.is_blank and result.right:
        tell(f"{name} is empty, which as coords is the solution with no mines")
    if not result:
        finish(NO_SOLUTION)
