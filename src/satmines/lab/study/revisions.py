"""The runs on record that would be made otherwise today: with another formula, or clock."""

import json
from collections.abc import Mapping
from functools import lru_cache

from satmines.compiler.automatic import AUTO
from satmines.lab.study.record import TIMEOUT, Run

# Raise it when `auto` chooses differently. Every other encoding keeps its clauses for good.
_AUTO_REVISION = 2


def revision(settings: Mapping[str, object]) -> int:
    return _AUTO_REVISION if AUTO in (settings.get("clues"), settings.get("total")) else 1


def outdated(runs: list[Run]) -> list[Run]:
    return [run for run in runs if (run.recipe_revision or 1) != _current(run.recipe_fields)]


def stopped_early(runs: list[Run], clock: str) -> list[Run]:
    """The timeouts on the other clock, which may have had time left on this one."""
    late = (run for run in runs if run.status == TIMEOUT and run.clock != clock)
    return [r for r in late if ((r.cpu_seconds if clock == "cpu" else r.seconds) or 0) < r.timeout]


@lru_cache(maxsize=1024)
def _current(fields: str | None) -> int:
    try:
        return revision(dict(json.loads(fields or "{}")))
    except (ValueError, TypeError, RecursionError):
        return 1
