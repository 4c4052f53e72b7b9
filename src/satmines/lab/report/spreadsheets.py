"""The report's figures as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

from satmines.errors import printable
from satmines.lab.report.statistics import Spread, Standings, median
from satmines.lab.report.summary import Summary
from satmines.lab.report.tables import with_ranks
from satmines.lab.study.record import ANSWERS, ERROR, STATUSES

_FAILURES = [status for status in STATUSES if status not in (*ANSWERS, ERROR)]


def ranking_csv(standings: Standings) -> str:
    head = ["rank", "recipe", "solver", "solved", "runs"]
    head += [f"{part}_{standings.cost.column}" for part in ("par2", *Spread._fields)]
    head += ["median_clauses", "median_conflicts", "peak_memory_mb", *_FAILURES]
    head += ["settled", "median_proof_bytes", "median_variables", "median_encode_seconds"]
    head += ["best_found"]
    return _csv(
        [*head, *(f"{figure}_instances" for figure in standings.shared)],
        (
            [
                *(rank, c.recipe, c.solver, c.solved, c.runs, c.par2),
                *map(float, c.overall),
                *(c.medians.get("clauses"), c.conflicts, c.peak_memory_mb),
                *(c.failures[status] for status in _FAILURES),
                *(
                    c.settled.sum(),
                    c.proof_bytes,
                    *map(c.medians.get, ("variables", "encode_seconds")),
                ),
                c.best_found if c.objectives else None,
                *standings.shared.values(),
            ]
            for rank, c in with_ranks(standings)
        ),
    )


def boards_csv(standings: Standings) -> str:
    head = ["board", "recipe", "solver", "clauses"]
    head += [f"{part}_{standings.cost.column}" for part in Spread._fields]
    return _csv(
        [*head, "family", "settled", "bound", "variables", "encode_seconds", "objective"],
        (
            [board, contender.recipe, contender.solver, *figures]
            for contender in standings.ranked
            for board, *figures in zip(
                standings.boards,
                contender.clauses.tolist(),
                *(part.tolist() for part in contender.by_board),
                standings.families,
                contender.settled.tolist(),
                standings.bounds,
                *(median(contender.figures[f]).tolist() for f in ("variables", "encode_seconds")),
                map(contender.objectives.get, standings.boards),
                strict=True,
            )
        ),
    )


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


def _csv(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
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
