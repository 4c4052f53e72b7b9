"""Rankings within groups of boards: each family, and all the boards together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from satmines.lab.report.statistics import Contender, Standings, ratio
from satmines.runtime.arrays import Ints

_VERDICTS = {True: "solvable", False: "unsolvable", None: "open"}


class Score(NamedTuple):
    contender: Contender
    par2: float
    solved: int
    runs: int
    settled: int


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    boards: Ints  # rows of the contenders' tables
    ranked: list[Score]  # the best first; one that has met none of these boards is absent


def every_board(standings: Standings) -> Group:
    return _groups(standings, [f"all {standings.noun}s"] * len(standings.boards))[0]


def by_family(standings: Standings) -> list[Group]:
    return _groups(standings, standings.families)


def growth_groups(standings: Standings) -> list[Group]:
    """Boards whose costs may be joined by a line: of one family, and with one verdict."""
    boards = list(zip(standings.families, standings.solvable, strict=True))
    known = set(boards)

    def label(family: str, solvable: bool | None) -> str:
        if (family, True) not in known or (family, False) not in known:
            return family  # a board that nobody solved has no point, and only breaks the line
        return f"{family}, {_VERDICTS[solvable]}"

    return _groups(standings, [label(*board) for board in boards])


def largest(groups: list[Group], most: int) -> list[Group]:
    """Those with the most boards, in their given order."""
    kept = set(sorted(groups, key=lambda group: -len(group.boards))[:most])
    return [group for group in groups if group in kept]


def _groups(standings: Standings, labels: list[str]) -> list[Group]:
    names = sorted(set(labels))
    number = {name: at for at, name in enumerate(names)}
    member = np.array([number[label] for label in labels])
    scores: list[list[Score]] = [[] for _ in names]
    for contender in standings.ranked:
        costs = contender.costs
        by_board = np.isfinite(costs).sum(1), (~np.isnan(costs)).sum(1), contender.settled
        counts = [np.bincount(member, count).astype(int) for count in by_board]
        par2 = ratio(
            np.bincount(member, np.nansum(contender.penalised, 1)).astype(float), counts[1]
        )
        for own, *figures in zip(scores, par2.tolist(), *(c.tolist() for c in counts), strict=True):
            own.append(Score(contender, *figures))
    rows = np.split(np.argsort(member, kind="stable"), np.cumsum(np.bincount(member))[:-1])
    return [
        Group(name, boards, sorted((s for s in own if s.runs), key=lambda score: score.par2))
        for name, boards, own in zip(names, rows, scores, strict=True)
    ]
