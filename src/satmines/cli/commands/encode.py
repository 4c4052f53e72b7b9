"""`satmines encode`."""

import os

import click
from click.core import ParameterSource

from satmines.cli.board_options import BoardSource, board_argument
from satmines.cli.output import output_option
from satmines.cli.progress import progress_display
from satmines.cli.recipe_options import RecipeChoice, recipe_options
from satmines.cli.stats import stats_lines
from satmines.cli.status import tell
from satmines.cnf.exports.dimacs import PROJECTIONS
from satmines.cnf.exports.registry import FORMS, check_projection, require_native
from satmines.compiler.formula import compile_problem
from satmines.compiler.recipes import recipe_for
from satmines.model.board import Board
from satmines.runtime.budget import Budget
from satmines.runtime.files.output import open_output


@click.command("encode")
@board_argument
@recipe_options
@click.option(
    "--to",
    "form",
    type=click.Choice(list(FORMS)),
    default="dimacs",
    help="The format. All but dimacs and wcnf carry the sums natively.",
)
@click.option(
    "--projection",
    type=click.Choice(list(PROJECTIONS)),
    default="show",
    help="Name the cells in DIMACS by 'c p show', or by 'c ind' for older tools.",
)
@click.option("--stats", is_flag=True, help="Show the formula's size on standard error.")
@output_option
def command(
    source: BoardSource,
    recipe: RecipeChoice,
    form: str,
    projection: str,
    stats: bool,
    output: str | None,
) -> None:
    """Write a board, or a system of constraints, as a formula.

    Variables 1..n are the closed cells in row-major order, true for a mine. A system's variables
    keep their numbers.

    \b
    Example:
      satmines encode board.txt > out.cnf
      satmines encode board.txt --encoding totalizer --stats -o out.cnf.gz
      satmines encode board.txt --to opb
      satmines encode problem.opb --encoding sm-totalizer,arity=3 --order proximity
    """
    chosen, problem = recipe.load(), source.read_problem(heeds_objective=FORMS[form].objective)
    check_projection(form, projection)
    if chosen.total == "native" or (chosen.native and isinstance(problem, Board)):
        require_native(form)
    if recipe.names_encoding and recipe_for(form, chosen) != chosen:
        unused = f"{form} carries the sums natively, so the chosen encoding is not used"
        partly = f"the chosen encoding is used only for what {form} cannot carry natively"
        tell(f"satmines: {unused if isinstance(problem, Board) else partly}")
    with open_output(output, inputs=[source.path, *recipe.files]) as stream:
        with progress_display() as progress:
            budget, limit = Budget(progress=progress), recipe.max_clauses
            formula = compile_problem(problem, chosen, budget, max_clauses=limit, form=form)
        formula.write(stream, to=form, projection=projection)
    for line in stats_lines(formula) if stats else ():
        tell(line)
    _note_ignored_ending(output)


def _note_ignored_ending(output: str | None) -> None:
    """Only --to chooses the format, which someone who writes "-o x.opb" may not expect."""
    name = (output or "").lower().removesuffix(".gz").removesuffix(".xz")
    ending = os.path.splitext(name)[1].removeprefix(".")
    named = {"mzn": "minizinc", "cnfp": "cnf+"}.get(ending, ending)
    is_default = click.get_current_context().get_parameter_source("form") is ParameterSource.DEFAULT
    if is_default and named in FORMS and named != "dimacs":
        tell(f"satmines: {output} holds DIMACS, whatever its name; for {named}, add --to {named}")
