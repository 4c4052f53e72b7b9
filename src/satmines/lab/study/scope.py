"""study.json: which runs the last `compare` in a folder asked for.

The journal keeps every run ever made there. This tells a report which of them are current.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from satmines.errors import InputError
from satmines.lab.study.record import (
    FORMAT_VERSION,
    Entry,
    Key,
    Named,
    Run,
    RunFields,
    Settings,
    check_version,
    entry_of,
    settings_of,
)
from satmines.lab.study.view import View
from satmines.runtime.files.output import open_output

SCOPE = "study.json"


@dataclass(frozen=True)
class Scope:
    boards: dict[str, str]  # each name's hash
    recipes: dict[str, str]
    entries: list[Entry]
    repeats: int
    settings: Settings
    programs: dict[str, str] = field(default_factory=dict)  # each outside solver's hash
    view: View = field(default_factory=View)
    inputs: dict[str, Any] = field(default_factory=dict)  # what `inputs.keep` stored
    facts: dict[str, RunFields] = field(default_factory=dict)  # see `Instance.facts`
    unreadable: list[str] = field(default_factory=list)  # why each file was left out
    translators: list[str] = field(default_factory=list)  # among the recipes' names

    @property
    def solvers(self) -> list[str]:
        return list(dict.fromkeys(entry.solver for entry in self.entries))

    @property
    def size(self) -> int:
        return len(self.boards) * len(self.entries) * self.repeats

    def __iter__(self) -> Iterator[Key]:
        """All contenders meet a board in a row, so that a study cut short is still a fair one."""
        boards = [Named(*board) for board in self.boards.items()]
        recipes = {name: Named(name, digest) for name, digest in self.recipes.items()}
        for repeat, board, entry in product(range(self.repeats), boards, self.entries):
            recipe = recipes[entry.recipe]
            yield Key(board, recipe, entry.solver, repeat, self.settings, entry.blocking)

    def select(self, runs: list[Run]) -> list[Run]:
        """The runs that belong to this study. Of one that was made again, the last."""
        entries = set(self.entries)
        current = {
            (run.board, entry, run.repeat): run
            for run in runs
            if self.boards.get(run.board) == run.board_hash
            and self.recipes.get(run.recipe) == run.recipe_hash
            and (entry := entry_of(run)) in entries
            and run.program_hash in (None, self.programs.get(run.solver, run.program_hash))
            and 0 <= run.repeat < self.repeats
            and settings_of(run) == self.settings
        }
        for run in current.values():  # a family may have been given since the run was made
            vars(run).update(self.facts.get(run.board, ()))
        return list(current.values())

    def save(self, folder: Path) -> None:
        stored = {"format_version": FORMAT_VERSION, "solvers": self.solvers, **vars(self)}
        stored |= {"settings": self.settings._asdict(), "view": self.view._asdict()}
        with open_output(folder / SCOPE) as stream:
            stream.write(json.dumps(stored, indent=1).encode() + b"\n")


def load_scope(folder: Path, runs: list[Run]) -> Scope:
    """Without the file: everything run under the last settings, each name in its last version."""
    return read_scope(folder) if (folder / SCOPE).exists() else _inferred(runs)


def read_scope(folder: Path) -> Scope:
    path = folder / SCOPE
    try:
        stored = json.loads(path.read_bytes())
        check_version(stored)
        entries = stored.get("entries") or product(stored["recipes"], stored["solvers"])
        view = View(**stored.get("view", {}))
        return Scope(
            dict(stored["boards"]),
            dict(stored["recipes"]),
            [Entry(str(r), str(s), *(b and str(b) for b in rest)) for r, s, *rest in entries],
            int(stored["repeats"]),
            Settings(**stored["settings"]),
            dict(stored.get("programs", {})),
            View().changed(
                str(view.cost), view.baseline and str(view.baseline), list(map(str, view.pair))
            ),
            dict(stored.get("inputs", {})),
            {name: _facts(**facts) for name, facts in dict(stored.get("facts", {})).items()},
            list(map(str, stored.get("unreadable", ()))),
            list(map(str, stored.get("translators", ()))),
        )
    except InputError as error:
        raise error.located(str(path), None) from None
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError.at(
            str(path), None, "damaged", "delete it to report on every run"
        ) from None


def _facts(**stored: Any) -> RunFields:
    kinds = {"family": str, "bound": int | str | None, "objective_ignored": bool}
    if not all(isinstance(value, kinds[name]) for name, value in stored.items()):
        raise TypeError(stored)
    return stored


def _inferred(runs: list[Run]) -> Scope:
    settings = runs[-1].settings
    alike = [run for run in runs if run.settings == settings]
    return Scope(
        boards={run.board: run.board_hash for run in alike},
        recipes={run.recipe: run.recipe_hash for run in alike},
        entries=list(dict.fromkeys(run.entry for run in alike)),
        repeats=max(run.repeat for run in alike) + 1,
        settings=settings,
        programs={run.solver: run.program_hash for run in alike if run.program_hash},
    )
