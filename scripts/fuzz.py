"""Fuzz the parsers with atheris (the `fuzz` extra). Each must give a result or our own error.

    python scripts/fuzz.py boards --seconds 120

The run starts from tests/formats/fuzz_inputs/TARGET/. An input that breaks the parser is saved
there, where the tests replay it, and the exit status is not 0.
"""

import argparse
import importlib
import io
import pkgutil
import sys
import tempfile
from pathlib import Path

INPUTS = Path(__file__).resolve().parent.parent / "tests" / "formats" / "fuzz_inputs"
# Boards that the solutions and the solvers' models are read against.
BOARDS = [(["1..", ".o.", "..*"], 3), ([".."], None)]


def boards(data: bytes) -> None:
    """A first byte below 9 chooses the options. What is read must also survive `convert`."""
    from satmines.formats.boards.reader import parse
    from satmines.formats.boards.writers import format_board, losses
    from satmines.formats.names import BOARD_FORMATS

    choices = [{"format": name} for name in BOARD_FORMATS]
    choices += [{"symbols": "x=closed,.=0,#=mine,10=safe"}, {"symbols": "empty=0,%=closed"}]
    chosen = data and data[0] < len(choices)
    board = parse(data[1:], **choices[data[0]]) if chosen else parse(data)
    for form in BOARD_FORMATS if board.cells.size < 1000 else ():
        if not losses(board, form) and (board.mines is not None or form in ("grid", "puzzlink")):
            try:
                assert parse(format_board(board, form)) == board
            except ValueError as error:
                raise AssertionError(f"{form} does not read back") from error


def solutions(data: bytes) -> None:
    """In small pieces, as from a pipe, the verdict must be the same as in one."""
    from satmines.engines.checking import check
    from satmines.formats.solutions.reader import solutions_in
    from satmines.model.board import Board
    from satmines.runtime.budget import Budget

    board = Board(*BOARDS[len(data) % 2])
    whole = check(board, solutions_in(board, [data], "input"), False, Budget())
    if data.isascii() and whole.fault is None:
        pieces = [data[start : start + 5] for start in range(0, len(data), 5)]
        assert check(board, solutions_in(board, pieces, "input"), False, Budget()) == whole


def recipes(data: bytes) -> None:
    from satmines.compiler.recipes import parse_recipe

    parse_recipe(data)


def solver_output(data: bytes) -> None:
    from satmines.model.board import Board
    from satmines.solvers.decoding import decode_output

    stdin, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO(data))
    try:
        list(decode_output(Board(*BOARDS[len(data) % 2]), "-"))
    finally:
        sys.stdin = stdin


def systems(data: bytes) -> None:
    """A first byte below 5 names the format. What is read must keep its solutions as OPB."""
    import itertools

    import numpy as np

    from satmines import encode
    from satmines.formats.names import SYSTEM_FORMATS
    from satmines.formats.systems.reader import parse_system

    chosen = data and data[0] < len(SYSTEM_FORMATS)
    system = parse_system(data[1:], SYSTEM_FORMATS[data[0]]) if chosen else parse_system(data)
    assert all(map(str.isprintable, system.notes))
    assert all(system.described(index).isprintable() for index in range(system.constraints))
    if not 0 < system.variables <= 4:
        return
    encode(system, "sm-adder").write(stream := io.BytesIO(), to="opb")
    again = parse_system(stream.getvalue())
    for values in map(np.array, itertools.product((False, True), repeat=system.variables)):
        whole = system.completed(values)
        # The export may add a variable that must be true, for the objective's constant.
        padded = np.append(whole, np.ones(again.variables - len(whole), bool))
        if system.violation(values) is not None:
            assert again.violation(padded) is not None
        elif again.variables - len(whole) <= bool(system.objective and system.objective.constant):
            assert again.violation(padded) is None
        if system.objective is not None:
            sign = -1 if system.objective.maximize else 1
            assert again.objective.value(padded) == sign * system.objective.value(whole)


def assignments(data: bytes) -> None:
    from satmines.api import check
    from satmines.formats.systems.reader import parse_system

    system = parse_system((b"p cnf 3 1\n1 -2 0", b"1 x0 1 x1 1 pear >= 1 ;")[len(data) % 2])
    stdin, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO(data))
    try:
        check(system, "-")
    finally:
        sys.stdin = stdin


_ALL = (boards, solutions, recipes, solver_output, systems, assignments)
TARGETS = {target.__name__: target for target in _ALL}


def attempt(target: str, data: bytes) -> None:
    from satmines.errors import SatminesError

    try:
        TARGETS[target](data)
    except SatminesError as error:
        assert str(error).isprintable(), "a message must be one line, with no terminal escapes"


def import_formats() -> None:
    """The readers import many of their modules only when an input needs them."""
    formats = importlib.import_module("satmines.formats")
    for module in pkgutil.walk_packages(formats.__path__, "satmines.formats."):
        importlib.import_module(module.name)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--corpus", type=Path, help="a folder that keeps the progress between runs")
    options = parser.parse_args()

    import atheris

    kept = INPUTS / options.target
    # Nothing of satmines is imported before this, so that atheris can instrument it all.
    with atheris.instrument_imports(include=["satmines"]):
        import_formats()
        attempt(options.target, b"")
    # libFuzzer ends the process itself, so a temporary folder could not be removed after it.
    corpus = options.corpus or Path(tempfile.gettempdir(), "satmines-fuzz", options.target)
    corpus.mkdir(parents=True, exist_ok=True)
    limits = [f"-max_total_time={options.seconds}", "-max_len=300", "-timeout=5"]
    arguments = [sys.argv[0], str(corpus), str(kept), f"-artifact_prefix={kept}/", *limits]
    atheris.Setup(arguments, lambda data: attempt(options.target, data))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
