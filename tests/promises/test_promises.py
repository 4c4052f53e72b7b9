"""Programs written against the first release keep working, and its files keep their meaning.

All in `stored/` was written or read by that release. Never change it to make a test pass.
"""

import json
import shutil

import pytest
from promises.snapshots import (
    STORED,
    broken_facts,
    clause_hash,
    interface,
    recipe_named,
    table_rows,
)

import satmines
from satmines.cli.main import run
from satmines.compiler.structured import total

CLAUSES = json.loads((STORED / "clauses.json").read_text())
STUDY = (
    "compare boards/scatter.txt boards/too-many.txt --recipe auto --recipe recipe.toml "
    "--encoding totalizer --solver cadical -o study --repeats"
)


def test_the_released_interface_is_still_there():
    assert broken_facts(STORED, interface()) == []


@pytest.mark.parametrize("solver", (STORED / "solvers.txt").read_text().split())
def test_a_released_solver_name_still_works(solver):
    assert satmines.solve(satmines.Board(["1."]), solver=solver).mines == ((0, 1),)


@pytest.mark.parametrize("recipe", CLAUSES)
def test_a_recipe_gives_the_released_clauses(recipe):
    hashes = {board: clause_hash(board, recipe_named(recipe)) for board in CLAUSES[recipe]}
    assert hashes == CLAUSES[recipe]


def test_the_stored_boards_reach_the_binary_nodes_of_the_structured_total(monkeypatch):
    monkeypatch.setattr(total, "_MOST_UNARY_PAIRS", 10**9)
    board = "large-scatter.txt"
    assert clause_hash(board, "structured") != CLAUSES["structured"][board]


@pytest.fixture
def study(tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "study"


def test_a_released_study_gives_the_same_table(study):
    (study / "table.csv").unlink()
    assert run(["report", "study"]) == 0
    released, current = table_rows(STORED / "study"), table_rows(study)
    assert [{column: row[column] for column in released[0]} for row in current] == released


def test_a_released_study_resumes_with_only_the_runs_that_it_lacks(study):
    journal = study / "runs.jsonl"
    *kept, lost = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(kept))
    assert run([*STUDY.split(), "2"]) == 0
    *old, new = journal.read_bytes().splitlines(keepends=True)
    assert old == kept
    same = ("board", "recipe", "solver", "repeat", "status", "board_hash", "recipe_hash", "clauses")
    assert [json.loads(new)[field] for field in same] == [json.loads(lost)[field] for field in same]
