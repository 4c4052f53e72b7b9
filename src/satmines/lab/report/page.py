"""The report as one HTML page that loads nothing and runs no script."""

import base64
import html
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from satmines.errors import printable
from satmines.lab.report.faults import Fault
from satmines.lab.report.groups import Score
from satmines.lab.report.statistics import Standings
from satmines.lab.report.summary import Summary, untested_text
from satmines.lab.report.tables import TextTable, ranking, tests

_MOST_BOARDS = 200
_MOST_LISTED = 50
_CSS = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 76rem; margin: 2rem auto; padding: 0 1.2rem; overflow-wrap: break-word }
h2 { margin: 2.2rem 0 .4rem; font-size: 1.2rem }
h3 { margin: 1.2rem 0 .2rem; font-size: 1rem }
p { margin: .4rem 0; max-width: 56rem }
.hint { color: #555 }
.alarm, .note { padding: .5rem 1rem; margin: 1rem 0; border-left: 5px solid }
.alarm { background: #fde8e6; border-color: #c0271b }
.alarm h2 { margin-top: .3rem }
.note { background: #fff6dd; border-color: #e69f00 }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #e2e2e2; vertical-align: top }
thead th { border-bottom: 2px solid #555; vertical-align: bottom }
tbody tr:hover { background: #f3f6fa }
.l { text-align: left; max-width: 22rem }
.r { text-align: right; white-space: nowrap }
.ranking tbody tr:last-child { font-style: italic; border-top: 2px solid #999 }
.each { font-size: 12.5px }
.each th, .each td { padding: .2rem .4rem }
.each tbody th { font-weight: normal; min-width: 9rem; max-width: 14rem }
.each th span { writing-mode: vertical-rl; rotate: 180deg; max-height: 13rem;
                  white-space: normal; text-align: left }
small { display: block; color: #666; font-size: 10.5px }
.best { background: #dff3e6; font-weight: 600 }
.none { color: #a3261c }
img { max-width: 100%; display: block }
"""
_RANKING_HINT = (
    "Time is encoding plus solving. PAR-2 is the mean cost, with {penalty} {unit} for each "
    "unsolved run. Each repeat has a median over the {noun}s: the table gives the median of those, "
    "and their spread from least to greatest; 'none' is an unsolved run. The time to encode, the "
    "sizes and the conflicts are medians over the {noun}s on which all contenders have that "
    "figure, whose number is in brackets. The virtual best takes the cheapest contender on each "
    "{noun} and repeat."
)
_TESTS_HINT = (
    "Wilcoxon's signed-rank test, two-sided, on the logarithm of each {noun}'s PAR-2. A "
    "difference is significant if p is below 0.05 after Holm's correction for {corrected}. The "
    "tests on all {noun}s are corrected together, and so are those of all the families. "
    "The cost ratio is the "
    "other's cost over the first's, as a geometric mean with its uncorrected t interval. Where "
    "runs are unsolved it depends on the limit. pairs.csv has every test."
)


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    svg: bytes
    pdf: bytes


def render_page(
    summary: Summary,
    *,
    headline: str,
    faults: list[Fault],
    notes: list[str],
    plots: list[Plot],
    failures: list[str],
    setting: list[str],
) -> str:
    standings, cost = summary.standings, summary.standings.cost
    penalty = cost.text(2 * standings.virtual_best.limit)
    hint = _RANKING_HINT.format(penalty=penalty, unit=cost.unit, noun=standings.noun)
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>satmines study</title>\n<style>{_CSS}</style>\n</head>\n<body>",
        f"<h1>satmines study</h1>\n<p>{_text(headline)}</p>",
        f'<div class="alarm">{_listing("Wrong answers", faults)}</div>' if faults else "",
        *(f'<p class="note">{_text(note)}</p>' for note in notes),
        _listing("Findings", summary.conclusions()),
        _section("Ranking", hint, _plain("ranking", ranking(standings))),
        _families(summary),
        _tests(summary),
        *(_section(plot.title, plot.caption, _image(plot)) for plot in plots),
        _boards(standings),
        _listing("Refusals and crashes", failures),
        _listing("Recipes, software and hardware", setting),
        "</body>\n</html>\n",
    ]
    return "\n".join(filter(None, parts))


def _text(value: object) -> str:
    return html.escape(printable(str(value)))


def _section(title: str, hint: str, content: str) -> str:
    return f'<h2>{_text(title)}</h2>\n<p class="hint">{_text(hint)}</p>\n{content}'


def _listing(title: str, items: Iterable[object]) -> str:
    lines = [f"<li>{_text(item)}</li>\n" for item in items]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"<li>and {len(lines) - _MOST_LISTED:,} more</li>"]
    return f"<h2>{title}</h2>\n<ul>\n{''.join(lines)}</ul>" if lines else ""


def _image(plot: Plot) -> str:
    """Not inline SVG, whose ids and styles would clash from plot to plot."""
    data = base64.b64encode(plot.svg).decode()
    return f'<img alt="{_text(plot.title)}" src="data:image/svg+xml;base64,{data}">'


def _table(kind: str, head: str, rows: Iterable[str]) -> str:
    body = "".join(f"<tr>{row}</tr>\n" for row in rows)
    return (
        f'<div class="wide"><table class="{kind}">\n<thead><tr>{head}</tr></thead>\n'
        f"<tbody>\n{body}</tbody></table></div>"
    )


def _plain(kind: str, table: TextTable) -> str:
    def cells(tag: str, row: list[str]) -> str:
        aligned = zip(table.align, row, strict=True)
        return "".join(f'<{tag} class="{side}">{_text(cell)}</{tag}>' for side, cell in aligned)

    return _table(kind, cells("th", table.head), (cells("td", row) for row in table.rows))


def _families(summary: Summary) -> str:
    families, cost = summary.groups[1:], summary.standings.cost
    if not families:
        return ""

    def cell(rank: int, score: Score, least: float) -> str:
        mark = " none" if not score.solved else " best" if score.par2 == least else ""
        settled = f"<br>{score.settled} settled" if score.settled else ""
        below = f"#{rank}, {score.solved}/{score.runs}{settled}"
        return f'<td class="r{mark}">{cost.text(score.par2)}<small>{below}</small></td>'

    columns = [
        {s.contender: cell(rank, s, f.ranked[0].par2) for rank, s in enumerate(f.ranked, 1)}
        for f in families
    ]
    head = "".join(f'<th class="r">{_text(family.name)}</th>' for family in families)
    rows = (
        f'<td class="l">{_text(contender.label)}</td>'
        + "".join(column.get(contender, "<td></td>") for column in columns)
        for contender in summary.standings.ranked
    )
    hint = f"PAR-2 in {cost.noun}, with the rank and the solved runs below. Green is the best."
    return _section("By family", hint, _table("families", f"<th></th>{head}", rows))


def _tests(summary: Summary) -> str:
    parts = [
        f"<h3>{_text(group.name)}: {_text(pairs[0].first.label)}</h3>\n"
        + _plain("tests", tests(summary, group))
        for group in summary.groups
        if (pairs := summary.pairs_of(group))
    ]
    corrected = "every comparison with the baseline" if summary.baseline else "every pair"
    hint = _TESTS_HINT.format(corrected=corrected, noun=summary.standings.noun)
    return _section("Paired tests", hint if parts else untested_text(summary), "\n".join(parts))


def _boards(standings: Standings) -> str:
    figures = np.array([(*c.by_board, c.settled) for c in standings.ranked])
    noun = standings.noun
    hint = (
        f"Median {standings.cost.noun}, with the least and greatest of the repeats below. Green is "
        f"the best. 'settled' marks each {noun} that the encoder decided before any solver ran."
    )
    shown = np.arange(len(standings.boards))
    if len(shown) > _MOST_BOARDS:
        hardest = np.argsort(-standings.virtual_best.by_board.median, kind="stable")
        shown = np.sort(hardest[:_MOST_BOARDS])
        hint += f" These are the {_MOST_BOARDS} hardest {noun}s; boards.csv has them all."
    head = f'<th class="l">{noun}</th>' + "".join(
        f'<th class="r"><span>{_text(contender.label)}</span></th>'
        for contender in standings.ranked
    )
    rows = (_board_row(standings, row, figures[:, :, row].tolist()) for row in shown.tolist())
    return _section(f"{noun.title()} by {noun}", hint, _table("each", head, rows))


def _board_row(standings: Standings, row: int, figures: list[list[float]]) -> str:
    cost, bound = standings.cost, standings.bounds[row]
    bounded = "" if bound is None else f"<small>bound {_text(bound)}</small>"
    best = min((median for median, *_ in figures if math.isfinite(median)), default=None)
    cells = [f'<th class="l">{_text(standings.boards[row])}{bounded}</th>']
    for contender, (median, low, high, settled) in zip(standings.ranked, figures, strict=True):
        mark = " best" if median == best else " none" if math.isinf(median) else ""
        below = [cost.span_text(low, high).replace(" to ", "<br>"), "settled" if settled else ""]
        if (value := contender.objectives.get(standings.boards[row])) is not None:
            below.append(f"value {_text(value)}")
        small = "<br>".join(filter(None, below))
        cells.append(f'<td class="r{mark}">{cost.text(median)}<small>{small}</small></td>')
    return "".join(cells)
