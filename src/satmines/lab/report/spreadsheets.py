"""The report's figures as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from satmines.errors import printable
from satmines.lab.report.statistics import Standings, median
from satmines.lab.report.summary import Summary
from satmines.lab.report.tables import with_ranks
from satmines.lab.study.record import ANSWERS, ERROR, STATUSES

_FAILURES = [status for status in STATUSES if status not in (*ANSWERS, ERROR)]


def ranking_csv(standings: Standings) -> str:
    unit = standings.cost.column
    rows = [
        {"rank": rank, "recipe": c.recipe, "solver": c.solver, "solved": c.solved, "runs": c.runs}
        | {f"par2_{unit}": c.par2}
        | {f"{part}_{unit}": float(value) for part, value in c.overall._asdict().items()}
        | {"median_clauses": c.medians.get("clauses"), "median_conflicts": c.conflicts}
        | {"peak_memory_mb": c.peak_memory_mb}
        | {status: c.failures[status] for status in _FAILURES}
        | {"settled": c.settled.sum(), "median_proof_bytes": c.proof_bytes}
        | {f"median_{figure}": c.medians.get(figure) for figure in standings.shared}
        | {"best_found": c.best_found if c.objectives else None}
        | {f"{figure}_instances": count for figure, count in standings.shared.items()}
        for rank, c in with_ranks(standings)
    ]
    return _csv(list(rows[0]), (row.values() for row in rows))


def boards_csv(standings: Standings) -> str:
    rows: list[Iterable[object]] = []
    for c in standings.ranked:
        columns: dict[str, Any] = {
            "board": standings.boards,
            "recipe": repeat(c.recipe),
            "solver": repeat(c.solver),
            "clauses": c.clauses,
            **{f"{part}_{standings.cost.column}": v for part, v in c.by_board._asdict().items()},
            "family": standings.families,
            "settled": c.settled,
            "bound": standings.bounds,
            **{figure: median(c.figures[figure]) for figure in ("variables", "encode_seconds")},
            "objective": map(c.objectives.get, standings.boards),
        }
        rows += zip(*columns.values(), strict=False)
    return _csv(list(columns), rows)


def families_csv(summary: Summary) -> str:
    head = ["family", "rank", "recipe", "solver", f"par2_{summary.standings.cost.column}"]
    return _csv(
        [*head, "solved", "runs", "settled"],
        (
            [family.name, rank, contender.recipe, contender.solver, *figures]
            for family in summary.families
            for rank, (contender, *figures) in enumerate(family.ranked, 1)
        ),
    )


def pairs_csv(summary: Summary) -> str:
    figures = ["wins", "losses", "ties", "ratio", "low", "high", "rank_biserial"]
    figures += ["p", "corrected_p", "significant"]
    return _csv(
        ["family", "first", "second", *figures],
        (
            [p.group.name, p.first.label, p.second.label, *(getattr(p, name) for name in figures)]
            for p in summary.pairs or []
        ),
    )


def _csv(head: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(head)
    writer.writerows([_csv_cell(cell) for cell in row] for row in rows)
    return text.getvalue()


def _csv_cell(cell: object) -> object:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.10g}"
    if isinstance(cell, str):
        # A spreadsheet would run it as a formula. The apostrophe is how they mark text.
        return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)
    return cell
