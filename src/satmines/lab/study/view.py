"""The choices that change a report, and need no run to be made again."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from satmines.errors import InputError, quoted

_MOST_OFFERED = 12  # names in a hint


class View(NamedTuple):
    cost: str = "wall"
    baseline: str | None = None  # the contender that all others are tested against
    pair: tuple[str, ...] = ()  # the scatter plot's two contenders

    @property
    def clock(self) -> str:
        """That the timeout is on."""
        return "cpu" if self.cost == "cpu" else "wall"

    def changed(self, cost: str | None, baseline: str | None, pair: Sequence[str] | None) -> "View":
        if pair and (isinstance(pair, str) or len(pair) != 2):
            raise InputError("the scatter plot's pair must be the names of two contenders")
        return View(cost or self.cost, baseline or self.baseline, tuple(pair or self.pair))


def find_contender(name: str, contenders: Iterable[tuple[str, str]]) -> int:
    """Its place among (recipe, solver) pairs, by "RECIPE / SOLVER" or by either alone."""
    pairs = list(contenders)
    labels = [" / ".join(pair) for pair in pairs]
    found = [at for at, pair in enumerate(pairs) if name in (labels[at], *pair)]
    if len(found) != 1:
        offered = [labels[at] for at in found] or labels
        cause = "more than one contender" if found else "no contender that is ranked"
        hint = "choose from '" + "', '".join(offered[:_MOST_OFFERED]) + "'"
        raise InputError(f"{quoted(name, 200)} names {cause}", hint)
    return found[0]
