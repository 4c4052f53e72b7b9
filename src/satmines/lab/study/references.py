"""references.jsonl: what the exact engines say of the boards on which a run claims "no more".

A model proves itself, but "no solution", a finished enumeration and a count do not.
"""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from satmines.compiler.recipes import DEFAULT_RECIPE, load_recipe
from satmines.engines import counting
from satmines.engines.search import Search
from satmines.engines.systems import counting as system_counting
from satmines.errors import InputError, SatminesError
from satmines.lab.study.instances import Instance, Problem
from satmines.lab.study.job import Job, Send
from satmines.lab.study.journal import read_runs
from satmines.lab.study.measure import count_fields, verdict_fields
from satmines.lab.study.record import CRASH, Key, Named, Run, RunFields, Settings
from satmines.model.board import Board
from satmines.runtime.budget import DEFAULT_MEMORY_MB, Budget
from satmines.runtime.decimals import decimal
from satmines.solvers.choice import choose_solver

REFERENCES = "references.jsonl"
EXACT = "exact"  # stands for the recipe's name and hash
_SECONDS = 3.0  # for one board: most take milliseconds, and the rest seldom end in a minute


def read_references(folder: Path) -> list[Run]:
    return read_runs(folder, REFERENCES) if (folder / REFERENCES).is_file() else []


def unconfirmed(runs: list[Run], references: list[Run]) -> list[Run]:
    known = {reference.board_hash for reference in references if reference.claim is not None}
    return [run for run in runs if run.board_hash not in known and run.claim is not None]


def reference_jobs(
    runs: list[Run], references: list[Run], instances: Mapping[str, Instance], seconds: float
) -> Iterator[Job]:
    """One for each claim that has had no try, for as long as `seconds` last."""
    deadline = time.monotonic() + seconds
    tried = {(reference.board_hash, reference.task) for reference in references}
    recipe = load_recipe(DEFAULT_RECIPE)
    for run in unconfirmed(runs, references):
        task = "solve" if run.claim == "0" else "count"
        if (run.board_hash, task) not in tried and time.monotonic() < deadline:
            tried.add((run.board_hash, task))
            settings = Settings(task, None, _SECONDS, DEFAULT_MEMORY_MB)
            key = Key(Named(run.board, run.board_hash), Named(EXACT, EXACT), EXACT, 0, settings)
            yield Job(_answer, key, instances[run.board].problem, recipe)


def _answer(job: Job, send: Send) -> None:
    fields: RunFields
    try:
        if job.key.settings.task == "count":
            fields = count_fields(decimal(_count(job.problem)))
        else:
            fields = verdict_fields(_solve(job.problem))
    except SatminesError as error:
        fields = {"status": CRASH, "message": error.message}
    send(fields)


def _solve(problem: Problem) -> int:
    return sum(map(len, Search("auto", choose_solver()).batches(problem, Budget(), limit=1)))


def _count(problem: Problem) -> int:
    if isinstance(problem, Board):
        return counting.count(problem, Budget())
    try:
        return system_counting.count(problem, Budget())
    except InputError:  # Ganak is not installed
        return sum(map(len, Search("auto", choose_solver()).batches(problem, Budget())))
