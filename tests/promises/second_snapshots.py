"""What the second release added to the promises: systems, data files and more encodings.

With that release on PYTHONPATH, `python -m promises.second_snapshots`, run in `tests`, stores them.
"""

import hashlib
import json
import tempfile
from pathlib import Path

from promises.snapshots import STORED, clause_hash, interface, member_facts

import satmines
from satmines.cli.main import run

SECOND = STORED / "second"
STUDY = (
    "compare systems/weighted.opb systems/at-least.knf --encoding sm-totalizer,arity=3 "
    "--encoding pb-bdd --order proximity --solver cadical -o study --repeats 2"
)

_OPTIONS = (
    "",
    "--shuffle 3",
    "--order occurrence",
    "--order proximity --shuffle 5",
    "--order random --seed 4",
)
_NATIVE_OPTIONS = ("--to opb", "--to knf", "--to cnf+", "--to opb --order occurrence --shuffle 3")
_WITH_PARAMETERS = (
    "sm-totalizer,arity=3,balance=0.5",
    "sm-totalizer,modulus=3",
    "sm-totalizer,define=true",
    "sm-bdd,sort=false,define=true",
)
_BOARDS = ("game.txt", "scatter.txt", "one-mine.txt")


def second_interface():
    yield from interface()
    system = satmines.read_system(SECOND / "systems" / "equalities.opb")
    formula = satmines.encode(system, "textbook")
    yield from member_facts("encode(system)", type(formula))
    for part, size in formula.stats.items():
        yield from (f"encode(system).stats[{part}][{key}] = {size[key]}" for key in size)
    yield f"encode(system).inputs = {formula.inputs}"
    yield f"encode(system).system is the system: {formula.system is system}"
    decoded = formula.decode(satmines.solve(system).literals)
    yield f"encode(system).decode gives {type(decoded).__name__}"


def system_content(name):
    system = satmines.read_system(SECOND / "systems" / name)
    return {"variables": system.variables, "rows": [json.dumps(row) for row in system.rows()]}


def board_content(name):
    board = satmines.read(SECOND / "data" / name)
    return json.dumps([board.mines, board.cells.tolist()])


def formula_hash(case, encoding, folder):
    """`case` is a board, or a system with the options of `encode`, or with "Recipe" for Python."""
    name, *options = case.split()
    if name in _BOARDS:
        return clause_hash(name, satmines.Recipe(clues=encoding, total=encoding))
    source, target = SECOND / "systems" / name, Path(folder) / "formula"
    if options == ["Recipe"]:  # only its total names the encoding of a system
        satmines.encode(satmines.read_system(source), satmines.Recipe(total=encoding)).write(target)
    elif run(["encode", str(source), "--encoding", encoding, *options, "-o", str(target)]):
        raise satmines.InputError("refused")
    others = (b"c", b"*", b"min:")  # the release dropped the objective, which is no clause
    lines = [line for line in target.read_bytes().splitlines() if not line.startswith(others)]
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:12]


def _hashes(encoding, folder):
    options = (*_OPTIONS, "Recipe")
    if encoding in ("native", "sm-adder"):
        options += (*_NATIVE_OPTIONS, "--order natural")
    cases = []
    if encoding != "dual" and encoding not in (STORED / "encodings.txt").read_text().split():
        cases += _BOARDS  # the dual total of a board depends on HiGHS
    for system in ("weighted.opb", "cardinality.opb", "equalities.opb"):
        cases += [f"{system} {option}".strip() for option in options]
    hashes = {}
    for case in cases:
        # Equalities alone are for the encodings that take nothing else.
        if not (case.startswith("equalities") and "cardinality.opb" in hashes):
            try:
                hashes[case] = formula_hash(case, encoding, folder)
            except satmines.InputError:
                continue  # a refusal is no promise
    return hashes


def _store(name, content):
    (SECOND / name).write_text(json.dumps(content, indent=1) + "\n")


def _store_all(folder):
    first = set((STORED / "interface.txt").read_text().splitlines())
    private_bases = ("is a Exportable", "is a ABC")
    facts = [f for f in second_interface() if f not in first and not f.endswith(private_bases)]
    (SECOND / "interface.txt").write_text("".join(f"{fact}\n" for fact in facts))
    for kind, content in (("systems", system_content), ("data", board_content)):
        _store(f"{kind}.json", {p.name: content(p.name) for p in sorted((SECOND / kind).iterdir())})
    run(["encodings", "--to", "json", "-o", f"{folder}/names"])
    names = [encoder["name"] for encoder in json.loads(Path(folder, "names").read_text())]
    _store("clauses.json", {name: _hashes(name, folder) for name in (*names, *_WITH_PARAMETERS)})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _store_all(scratch)
