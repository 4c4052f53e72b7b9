"""The tables that people read. Each form, such as LaTeX, escapes them in its own way."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from satmines.errors import printable
from satmines.lab.report.costs import WALL, three_digits
from satmines.lab.report.groups import Group
from satmines.lab.report.pairs import Pair
from satmines.lab.report.statistics import Contender, Standings
from satmines.lab.report.summary import Summary, p_text


@dataclass(frozen=True)
class TextTable:
    head: list[str]
    rows: list[list[str]]
    align: str  # "l" or "r" for each column

    def text(self) -> str:
        lines = [[printable(cell) for cell in row] for row in (self.head, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        sides = ["<" if side == "l" else ">" for side in self.align]
        form = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
        return "".join(form.format(*line).rstrip() + "\n" for line in lines)


def ranking(standings: Standings, *, short: bool = False) -> TextTable:
    """`short` keeps the columns that fit a printed page."""
    cost, contenders = standings.cost, [*standings.ranked, standings.virtual_best]
    columns: dict[str, list[str]] = {}

    def add(head: str, text: Callable[[Contender], str]) -> None:
        if any(cells := list(map(text, contenders))):
            columns[head] = cells

    def add_median(figure: str, head: str, text: Callable[[float], str] = _count_text) -> None:
        covered = f"{head} ({standings.shared[figure]:,})"
        add(covered, lambda c: text(c.medians.get(figure, math.nan)))

    columns["#"] = [str(rank or "") for rank, _ in with_ranks(standings)]
    add("recipe", lambda c: c.recipe)
    if not short or len({c.solver for c in standings.ranked}) > 1:
        add("solver", lambda c: c.solver)
    add("solved", lambda c: f"{c.solved}/{c.runs}")
    add("best found", lambda c: str(c.best_found) if c.objectives else "")
    add("settled", lambda c: str(c.settled.sum() or ""))
    add(f"PAR-2 {cost.unit}", lambda c: cost.text(c.par2))
    add(f"median {cost.unit}", lambda c: cost.text(float(c.overall.median)))
    if not short:
        add(f"spread {cost.unit}", lambda c: cost.span_text(*map(float, c.overall[1:])))
        add_median("encode_seconds", "encode s", WALL.text)
        add_median("variables", "variables")
    add_median("clauses", "clauses")
    if cost.timed:
        add_median("conflicts", "conflicts")
    add_median("proof_bytes", "proof bytes")
    if not short:
        add("peak MB", lambda c: _count_text(c.peak_memory_mb))
        add("unsolved", lambda c: ", ".join(f"{n} {s}" for s, n in c.failures.most_common()))
    align = "".join("l" if head in ("recipe", "solver", "unsolved") else "r" for head in columns)
    return TextTable(list(columns), list(map(list, zip(*columns.values(), strict=True))), align)


def winners(summary: Summary) -> TextTable:
    """Each group's best contender against its second best."""
    cost, rows = summary.standings.cost, []
    for group in summary.groups:
        best, *rest = group.ranked
        two = {score.contender for score in group.ranked[:2]}
        tests = (p for p in summary.pairs or [] if p.group is group and {p.first, p.second} == two)
        pair, tested = next(tests, None), ["", ""]
        if pair:
            ratio = pair.ratio if pair.first is best.contender else 1 / pair.ratio
            tested = [three_digits(ratio), p_text(pair.corrected_p)]
        second = rest[0].contender.label if rest else ""
        figures = [best.contender.label, cost.text(best.par2), second, *tested]
        rows.append([group.name, str(len(group.boards)), *figures])
    head = [
        "family",
        f"{summary.standings.noun}s",
        "best",
        f"PAR-2 {cost.unit}",
        "next",
        "ratio",
        "p",
    ]
    return TextTable(head, rows, "lrlrlrr")


def tests(summary: Summary, group: Group) -> TextTable:
    head = ["against", "wins", "losses", "ties", "cost ratio", "95% interval", "rank-biserial"]
    head += ["p", "corrected p", "finding"]
    rows = [
        [
            pair.second.label,
            *map(str, (pair.wins, pair.losses, pair.ties)),
            three_digits(pair.ratio),
            f"{three_digits(pair.low)} to {three_digits(pair.high)}",
            f"{pair.rank_biserial:+.2f}",
            p_text(pair.p),
            p_text(pair.corrected_p),
            _finding(pair),
        ]
        for pair in summary.pairs_of(group)
    ]
    return TextTable(head, rows, "lrrrrrrrrl")


def with_ranks(standings: Standings) -> list[tuple[int | None, Contender]]:
    return [*enumerate(standings.ranked, 1), (None, standings.virtual_best)]


def _finding(pair: Pair) -> str:
    if not pair.significant:
        return "not significant"
    return "significantly better" if pair.first_is_better else "significantly worse"


def _count_text(count: float) -> str:
    return f"{count:,.0f}" if math.isfinite(count) else ""
