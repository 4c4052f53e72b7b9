"""The fewest clues that settle a cell: a smallest MUS, by implicit hitting sets.

A rival that differs at a certain cell must break some clues, and whatever settles that cell must
include one of them. One solver proposes a cell and a set of clues, smaller than the best so far,
that meets every such demand. The other confirms it, or answers with a new rival.
"""

import contextlib
from itertools import combinations

from satmines.errors import ConflictLimitError
from satmines.puzzles.grid import CellSet, bits
from satmines.puzzles.position import Position
from satmines.puzzles.rivals import CONFLICTS, Rivals
from satmines.runtime.budget import Budget
from satmines.solvers.minicard import BareMiniCard

# Proposals times clues: a few seconds. Counting work, not time, keeps the answer repeatable.
_EFFORT = 2_000_000
_PROPOSAL_CONFLICTS = 20 * CONFLICTS


def fewest_clues(
    position: Position, certain: CellSet, budget: Budget, *, total: bool
) -> tuple[CellSet, bool]:
    """Clues that settle one of the certain cells, and whether no fewer do.

    Without the total, it takes for granted that two clues are not enough.
    """
    with _SwitchedRivals(position, certain, budget, total) as rivals, BareMiniCard() as proposer:
        best, proved = rivals.shrunk(rivals.switches, rivals.wanted[0]), False
        proposer.add_clauses([rivals.wanted])
        with contextlib.suppress(ConflictLimitError):
            bound = None
            for _ in range(_EFFORT // (len(rivals.switches) + 100)):
                budget.check()
                if proved := len(best) <= (0 if total else 3):
                    break
                if bound != len(best) - 1:
                    proposer.add_at_most(rivals.switches, bound := len(best) - 1)
                if not (answer := proposer.solve((), _PROPOSAL_CONFLICTS)):
                    proved = answer is not None
                    break
                proposal = proposer.model()
                cell = next(cell for cell in rivals.wanted if proposal[cell - 1] > 0)
                chosen = [switch for switch in proposal[len(rivals.bits) :] if switch > 0]
                if rivals.differs([cell, *chosen]):
                    proposer.add_clauses(rivals.demands(cell))
                else:
                    best = rivals.shrunk(chosen, cell)
    clue_of = dict(zip(rivals.switches, bits(rivals.position.clues), strict=True))
    return sum(1 << clue_of[switch] for switch in best), proved


class _SwitchedRivals(Rivals):
    """Each clue holds only while its switch, a variable after those of the cells, is true."""

    def __init__(self, position: Position, certain: CellSet, budget: Budget, total: bool) -> None:
        super().__init__(position, certain, total=total)
        self._budget = budget
        self.switches: list[int] = []
        for switch, (literals, need) in enumerate(budget.checking(self.sums()), len(self.bits) + 1):
            self.switches.append(switch)
            too_many = combinations([-literal for literal in literals], need + 1)
            too_few = combinations(literals, len(literals) - need + 1)
            self.add_clauses([-switch, *clause] for clause in (*too_many, *too_few))
        self._as_reference = [*range(-len(self.bits), 0), *self.switches]

    def differs(self, assumptions: list[int]) -> bool:
        self._budget.check()
        self.prefer(self._as_reference)
        return self.exists(assumptions)

    def shrunk(self, switches: list[int], cell: int) -> list[int]:
        """Of clues that settle the cell, some that still do, by deletion."""
        needed: list[int] = []
        untried = self._core_of(switches, cell) or switches.copy()
        while untried:
            switch = untried.pop()
            if (core := self._core_of([*needed, *untried], cell)) is None:
                needed.append(switch)
            else:
                untried = sorted(set(untried).intersection(core))
        return needed

    def _core_of(self, switches: list[int], cell: int) -> list[int] | None:
        """Those that took part in settling the cell. None if they were not shown to settle it."""
        with contextlib.suppress(ConflictLimitError):
            if not self.differs([cell, *switches]):
                return sorted(set(self.core()) - {cell})
        return None

    def demands(self, cell: int) -> list[list[int]]:
        """Clauses for the proposer, from the last rival once it breaks as few clues as it can."""
        model, cells = self.model(), len(self.bits)
        for switch in [-literal for literal in model[cells:] if literal < 0]:
            kept = [literal for literal in model[cells:] if literal > 0]
            if model[switch - 1] < 0 and self.differs([cell, switch, *kept]):
                model = self.model()
        broken = [-literal for literal in model[cells:] if literal < 0]
        return [[-other, *broken] for other in self.wanted if model[other - 1] > 0]
