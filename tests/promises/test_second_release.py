"""The promises of the second release, which wrote or read all in `stored/second/`."""

import json
import shutil

import pytest
from promises.second_snapshots import (
    SECOND,
    STUDY,
    board_content,
    formula_hash,
    second_interface,
    system_content,
)
from promises.snapshots import broken_facts, table_rows
from support import need_module

from satmines.cli.main import run

CLAUSES, SYSTEMS, DATA = (
    json.loads((SECOND / f"{name}.json").read_text()) for name in ("clauses", "systems", "data")
)
SAME = ("board", "recipe", "repeat", "status", "board_hash", "recipe_hash", "formula_hash")


def test_the_released_interface_is_still_there():
    assert broken_facts(SECOND, second_interface()) == []


def test_a_stored_system_has_the_same_constraints():
    assert {name: system_content(name) for name in SYSTEMS} == SYSTEMS


def test_a_stored_data_file_is_the_same_board():
    assert {name: board_content(name) for name in DATA} == DATA


@pytest.mark.parametrize("encoding", CLAUSES)
def test_an_encoding_gives_the_released_clauses(encoding, tmp_path):
    if encoding.startswith("rustsat-"):
        need_module("rustsat")
    hashes = {case: formula_hash(case, encoding, tmp_path) for case in CLAUSES[encoding]}
    assert hashes == CLAUSES[encoding]


@pytest.fixture
def study(tmp_path, monkeypatch):
    shutil.copytree(SECOND, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "study"


@pytest.mark.parametrize("command", [STUDY, "compare --again study"])
def test_a_study_of_systems_resumes_with_only_the_run_that_it_lacks(study, command):
    journal = study / "runs.jsonl"
    *kept, lost = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(kept))
    assert run(command.split()) == 0
    *old, new = journal.read_bytes().splitlines(keepends=True)
    assert old == kept
    assert [json.loads(new)[field] for field in SAME] == [json.loads(lost)[field] for field in SAME]


def test_a_study_of_systems_gives_the_same_table(study):
    (study / "table.csv").unlink()
    assert run(["report", "study"]) == 0
    released, current = table_rows(SECOND / "study"), table_rows(study)
    assert [{column: row[column] for column in released[0]} for row in current] == released
