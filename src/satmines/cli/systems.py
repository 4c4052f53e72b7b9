"""The options that only a board takes."""

import click

from satmines.errors import InputError
from satmines.model.system import System


def refuse_board_options(system: System) -> None:
    given = click.get_current_context().params
    for option in ("clues", "total"):
        if given.get(option) is not None:
            hint = "--encoding sets the encoding of a system's constraints"
            raise InputError.at(system.name, None, f"--{option} is for boards, not systems", hint)
