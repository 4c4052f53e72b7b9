"""A slow player that shares nothing with the product. A position is a dict from cell to value."""

from itertools import combinations

from support import around

from satmines import CLOSED, FLAG, SAFE

LEVELS = ["single", "pair", "clues", "total"]


def closed_in(position):
    return [cell for cell, value in position.items() if value == CLOSED]


def live_clues(position):
    clues = [cell for cell, value in position.items() if value >= 0]
    return [clue for clue in clues if any(position.get(n) == CLOSED for n in around(*clue))]


def settled(position, clues, total=None):
    """Cell to whether it is a mine, for each on which every way to meet these clues agrees."""
    ways, seen = [frozenset()], set()
    for clue in clues:
        near = {cell for cell in around(*clue) if position.get(cell) == CLOSED}
        need = position[clue] - sum(position.get(cell) == FLAG for cell in around(*clue))
        ways = [
            way.union(more)
            for way in ways
            if (short := need - len(way & near)) >= 0
            for more in combinations(near - seen, short)
        ]
        seen |= near
    found = {}
    if total is not None:
        rest = set(closed_in(position)) - seen
        left = total - sum(value == FLAG for value in position.values())
        ways = [way for way in ways if 0 <= left - len(way) <= len(rest)]
        if (counts := {left - len(way) for way in ways}) in ({0}, {len(rest)}):
            found = dict.fromkeys(rest, counts != {0})
    assert ways
    return found | {c: c in ways[0] for c in seen if len({c in way for way in ways}) == 1}


def by_level(position, level, total):
    """All that deductions of this level, or an easier one, settle at once."""
    clues = live_clues(position)
    if level in ("clues", "total"):
        return settled(position, clues, total if level == "total" else None)
    groups = [[clue] for clue in clues]
    if level == "pair":
        groups += [p for p in combinations(clues, 2) if set(around(*p[0])) & set(around(*p[1]))]
    return {cell: mine for group in groups for cell, mine in settled(position, group).items()}


def easiest_level(position, total, cell=None):
    for level in LEVELS:
        found = by_level(position, level, total)
        if found if cell is None else cell in found:
            return level
    return None


def check_step(position, step, total, cell=None):
    """The step is right, of the easiest level, and has the fewest clues."""
    assert step.level == easiest_level(position, total, cell)
    total = total if step.level == "total" else None
    claimed = dict.fromkeys(step.safe, False) | dict.fromkeys(step.mines, True)
    assert claimed and (cell is None or cell in claimed)
    assert claimed.items() <= settled(position, step.clues, total).items()
    assert step.fewest
    if step.level in ("single", "pair"):
        assert len(step.clues) == 1 + LEVELS.index(step.level)
    elif step.clues:
        for fewer in combinations(live_clues(position), len(step.clues) - 1):
            found = settled(position, fewer, total)
            assert not (found if cell is None else cell in found)


def opened(position, mines, cells):
    for cell in (cells := list(cells)):
        if position.get(cell) == CLOSED:
            assert cell not in mines
            position[cell] = len(mines.intersection(around(*cell)))
            cells += around(*cell) if position[cell] == 0 else []
    return position


def start(layout):
    position = {(r, c): CLOSED for r in range(layout.rows) for c in range(layout.cols)}
    return opened(position, set(layout.mines), [layout.click])


def game_grade(layout):
    """The hardest level that the layout needs: "" if the click clears it, and None for a guess."""
    position, mines, used = start(layout), set(layout.mines), []
    while set(closed_in(position)) - mines:
        if (level := easiest_level(position, len(mines))) is None:
            return None
        found = by_level(position, level, len(mines))
        position |= {cell: FLAG for cell, mine in found.items() if mine}
        opened(position, mines, [cell for cell, mine in found.items() if not mine])
        used.append(level)
    return max(used, key=LEVELS.index, default="")


def puzzle_grade(position, total):
    """As `game_grade`, where a safe cell shows no number."""
    position, used = dict(position), []
    while closed_in(position):
        if (level := easiest_level(position, total)) is None:
            return None
        position |= {c: FLAG if m else SAFE for c, m in by_level(position, level, total).items()}
        used.append(level)
    return max(used, key=LEVELS.index, default="")
