"""The plots, by matplotlib. No pyplot: nothing here needs a screen or keeps global state."""

import io
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from satmines.lab.report import axes as shared
from satmines.lab.report.groups import Group, growth_groups, largest
from satmines.lab.report.page import Plot
from satmines.lab.report.series import Series, find_series
from satmines.lab.report.statistics import Contender, Standings, median
from satmines.lab.report.summary import Summary

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold "$"
    "svg.fonttype": "none",
    "svg.hashsalt": "satmines",  # the same runs give the same file
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "font.size": 9,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}
_MOST_VECTOR_POINTS = 3000  # past this, points become a picture, which keeps the files small
_MOST_PANELS = 12  # what fits a page
_MOST_EFFECTS = 30  # rows of one panel


class _Kind(NamedTuple):
    name: str
    draw: Callable[[Figure, Summary], None]  # it leaves the figure empty if it does not apply
    title: str
    caption: str


def draw_plots(summary: Summary) -> list[Plot]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return [plot for kind in _KINDS if (plot := _plot(kind, summary))]


def _plot(kind: _Kind, summary: Summary) -> Plot | None:
    figure = Figure(figsize=(6.2, 4.4), dpi=200)
    kind.draw(figure, summary)
    if not figure.axes:
        return None
    svg, pdf = io.BytesIO(), io.BytesIO()
    box = figure.get_tightbbox().padded(0.1)  # measured once, as that costs as much as drawing
    figure.savefig(svg, format="svg", bbox_inches=box, metadata={"Date": None})
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    title, caption = (t.format(noun=summary.standings.noun) for t in (kind.title, kind.caption))
    return Plot(kind.name, title, caption, svg.getvalue(), pdf.getvalue())


def _cactus(figure: Figure, summary: Summary) -> None:
    axes, standings = figure.subplots(), summary.standings

    def curve(contender: Contender, **look: Any) -> Line2D:
        costs = shared.drawable(np.sort(contender.costs[np.isfinite(contender.costs)]), standings)
        # Counted from the last point, which shows how many were solved.
        marked = list(range(len(costs) - 1, -1, -max(1, len(costs) // 8)))
        return axes.plot(np.arange(1, len(costs) + 1), costs, markevery=marked, **look)[0]

    shown = list(standings.ranked)
    lines = [curve(contender, **shared.look(rank)) for rank, contender in enumerate(shown)]
    if len(shown) > 1:
        shown.append(standings.virtual_best)
        lines.append(curve(standings.virtual_best, color="black", linewidth=2.2, zorder=1.9))
    axes.set(xlabel="runs solved", xlim=(0, standings.virtual_best.runs * 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    shared.cost_axis(axes, standings)
    shared.legend(axes, lines, [contender.label for contender in shown])


def _duel(figure: Figure, summary: Summary) -> None:
    if len(summary.duel) < 2:
        return
    axes, cost, limit = figure.subplots(), summary.standings.cost, summary.duel[0].limit
    x, y = (np.clip(c.by_board.median, cost.least, 2 * limit) for c in summary.duel)
    low = np.fmin.reduce([*x, *y, limit]) / 2
    span = (low, np.fmax.reduce([*x * 1.6, *y * 1.6, low * 10]))
    axes.plot(span, span, **shared.GUIDE)
    several = 1 < len(summary.families) <= _MOST_PANELS
    groups = summary.families if several else summary.groups[:1]
    crowded = len(x) > _MOST_VECTOR_POINTS
    lines = [
        axes.plot(x[group.boards], y[group.boards], **_points(number, crowded))[0]
        for number, group in enumerate(groups)
    ]
    axes.axhline(limit, linestyle="--", **shared.GUIDE)
    axes.axvline(limit, linestyle="--", **shared.GUIDE)
    axes.set(xscale="log", yscale="log", xlim=span, ylim=span, aspect="equal")
    for axis, contender in zip((axes.xaxis, axes.yaxis), summary.duel, strict=True):
        axis.set_label_text(f"{shared.wrapped(contender.label)} ({cost.noun})")
        shared.plain_ticks(axis)
    if several:
        shared.legend(axes, lines, [group.name for group in groups])


def _points(rank: int, crowded: bool) -> dict[str, Any]:
    return shared.look(rank) | {"linestyle": "none", "alpha": 0.75, "rasterized": crowded}


def _size(figure: Figure, summary: Summary) -> None:
    axes, standings = figure.subplots(), summary.standings
    crowded = len(standings.boards) * len(standings.ranked) > _MOST_VECTOR_POINTS
    lines = []
    for rank, contender in enumerate(standings.ranked):
        costs = shared.drawable(contender.by_board.median, standings)
        lines += axes.plot(np.maximum(contender.clauses, 1), costs, **_points(rank, crowded))
    shared.size_axis(axes, np.array([c.clauses for c in standings.ranked]), "clauses")
    shared.cost_axis(axes, standings, "median")
    shared.legend(axes, lines, [contender.label for contender in standings.ranked])


def _growth(figure: Figure, summary: Summary) -> None:
    standings = summary.standings
    groups = largest(growth_groups(standings), _MOST_PANELS)
    panels, corner = shared.panels(figure, [group.name for group in groups])
    for axes, group in zip(panels, groups, strict=True):
        lines = _growth_panel(axes, standings, group)
    shared.legend(corner, lines, [contender.label for contender in standings.ranked])


def _growth_panel(axes: Axes, standings: Standings, group: Group) -> list[Line2D]:
    sizes, starts = np.unique(standings.cells[group.boards], return_index=True)  # come by size
    lines = []
    for rank, contender in enumerate(standings.ranked):
        by_size = np.split(contender.costs[group.boards], starts[1:])
        costs = np.array([median(alike.reshape(-1)) for alike in by_size])
        lines += axes.plot(sizes, shared.drawable(costs, standings), **shared.look(rank))
    shared.size_axis(axes, sizes, "cells" if standings.noun == "board" else "variables")
    shared.cost_axis(axes, standings, "median")
    return lines


def _effects(figure: Figure, summary: Summary) -> None:
    """A forest plot."""
    groups = largest([group for group in summary.groups if summary.pairs_of(group)], _MOST_PANELS)
    if summary.baseline is None or not groups:
        return
    others = [c for c in summary.standings.ranked if c is not summary.baseline][:_MOST_EFFECTS]
    height = 1.3 + 0.28 * len(others)
    figure.set_size_inches(5, height)
    panels, _ = shared.panels(figure, [group.name for group in groups], height)
    for axes, group in zip(panels, groups, strict=True):
        pairs = [pair for pair in summary.pairs_of(group) if pair.second in others]
        for pair in pairs:
            row, colour = others.index(pair.second), shared.look(0)["color"]
            axes.plot([pair.low, pair.high], [row, row], color=colour)
            axes.plot(pair.ratio, row, "o", color=colour, mfc=None if pair.significant else "white")
        axes.axvline(1, **shared.GUIDE)
        ends = np.array([1, *(end for pair in pairs for end in (pair.low, pair.high))])
        axes.set(xscale="log", xlim=shared.span(ends, 1), ylim=(len(others) - 0.5, -0.5))
        axes.set(xlabel=shared.wrapped(f"cost over that of {summary.baseline.label}", 34))
        labels = [shared.wrapped(c.label) if shared.is_leftmost(axes) else "" for c in others]
        axes.set_yticks(range(len(others)), labels)
        shared.plain_ticks(axes.xaxis)


def _parameters(figure: Figure, summary: Summary) -> None:
    by_parameter = list(find_series(summary.standings.ranked).items())[:_MOST_PANELS]
    if not by_parameter:
        return
    groups = largest(summary.groups, _MOST_PANELS // len(by_parameter))
    wanted = [(name, lines, group) for name, lines in by_parameter for group in groups]
    panels, corner = shared.panels(figure, [group.name for *_, group in wanted])
    labels = sorted({line.label for _, lines in by_parameter for line in lines})
    drawn: dict[str, Line2D] = {}
    for axes, (name, lines, group) in zip(panels, wanted, strict=True):
        drawn |= _parameter_panel(axes, lines, group, labels, summary.standings)
        axes.set(xlabel=name)
    shared.legend(corner, list(drawn.values()), list(drawn))


def _parameter_panel(
    axes: Axes, lines: list[Series], group: Group, labels: list[str], standings: Standings
) -> dict[str, Line2D]:
    values = {value for line in lines for value, _ in line.points}
    numeric = all(type(value) in (int, float) for value in values)
    ordered = sorted(values, key=None if numeric else str)
    place = {value: value if numeric else at for at, value in enumerate(ordered)}
    par2 = {score.contender: max(score.par2, standings.cost.least) for score in group.ranked}
    drawn, costs = {}, []
    for line in lines:
        x, y = zip(*sorted((place[v], par2.get(c, np.nan)) for v, c in line.points), strict=True)
        number = labels.index(line.label)
        look = shared.look(number) if numeric else _points(number, crowded=False)
        drawn[line.label] = axes.plot(x, y, **look)[0]
        costs += y
    if numeric and ordered[0] > 0 and ordered[-1] >= 8 * ordered[0]:  # such as 2, 4, 8, 16
        axes.set(xscale="log")
        axes.set_xticks([], minor=True)
    ticks = ordered[:: -(-len(ordered) // 8)]
    axes.set_xticks([place[value] for value in ticks], [shared.wrapped(str(v), 12) for v in ticks])
    label = f"PAR-2, {standings.cost.noun}" if shared.is_leftmost(axes) else ""
    axes.set(ylabel=label, yscale="log", ylim=shared.span(np.array(costs), 1))
    shared.plain_ticks(axes.yaxis)
    return drawn


_KINDS = (
    _Kind(
        "effects",
        _effects,
        "Against the baseline",
        "Each contender's cost over the baseline's: the geometric mean over the {noun}s, with its "
        "95% interval. Left of 1 is better. A filled point is significant after the correction.",
    ),
    _Kind(
        "sweep",
        _parameters,
        "Cost against a parameter",
        "A line joins contenders that differ in this parameter alone.",
    ),
    _Kind(
        "cactus",
        _cactus,
        "Cactus plot",
        "Each contender's solved runs, from its cheapest to its dearest. "
        "Lower and further right is better. The legend is in rank order.",
    ),
    _Kind(
        "scatter",
        _duel,
        "One against another",
        "A point for each {noun}, at its median costs. Above the diagonal, the contender on the "
        "horizontal axis is the better. Points past the dashed limit were not solved.",
    ),
    _Kind(
        "size",
        _size,
        "Size against cost",
        "A point for each {noun} and contender, unless its median run was not solved.",
    ),
    _Kind(
        "growth",
        _growth,
        "Growth with {noun} size",
        "The median run on the {noun}s of each size. A line breaks where that run was not "
        "solved. Each family has its own panel, with the solvable apart from the unsolvable. "
        f"At most the {_MOST_PANELS} largest are shown.",
    ),
)
