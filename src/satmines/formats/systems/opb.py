"""OPB, the format of the pseudo-Boolean competitions, with VeriPB's extensions.

    statement  = (objective | preserved | constraint) (";" | the end of its line)
    objective  = ("min:" | "max:") {term | NUMBER}
    preserved  = "preserved:" {LITERAL}
    constraint = [LABEL] [LITERAL {LITERAL} ARROW] {term} RELATION NUMBER
    term       = NUMBER ["*"] LITERAL

Runs of the commonest constraints bypass the grammar, which is several times slower.
"""

import contextlib
import re
from functools import cache

from satmines.errors import InputError, plural, quoted
from satmines.formats.systems import remarks
from satmines.formats.systems.collector import BATCH_BYTES, Collector
from satmines.formats.systems.opb_tokens import DIGITS, LABEL, Kind, Tokens
from satmines.formats.systems.opb_variables import (
    ByFirstUse,
    Numbering,
    Plain,
    Spelt,
    UnfitNameError,
)
from satmines.model.linear import (
    AT_LEAST,
    AT_MOST,
    EQUAL,
    SYMBOLS,
    Objective,
    Row,
    conditional_rows,
    literal_text,
)
from satmines.model.system import OBJECTIVE_IGNORED, System

_RELATIONS = {symbol.encode(): meaning for symbol, meaning in SYMBOLS.items()}
_HEADER = re.compile(rb"\s*+\*\s*+#variable=\s*+(\d{1,30})\b(?:\s++#constraint=\s*+(\d{1,30})\b)?")
_COMMENT = re.compile(rb"([\n;])[ \t]*+\*.*")
_SEMICOLON_FIRST = re.compile(rb"[^;<>=:]*+;")
_PRODUCTS = "products of variables are not supported, only linear sums"
_OLD_DIALECT = "sat4j's old dialect, with row names or terms with no weight, is not supported"


def read(data: bytes, name: str) -> System:
    for numbering in (Plain, Spelt):
        with contextlib.suppress(UnfitNameError):
            return _Parser(data, name, numbering()).system()
    return _Parser(data, name, ByFirstUse()).system()


class _Parser:
    def __init__(self, data: bytes, name: str, numbering: Numbering) -> None:
        self.header = _HEADER.match(data)
        data = b"\n" + data
        text = _COMMENT.sub(rb"\1", data)[1:]
        self.text = text.replace("≥".encode(), b">=").replace("≤".encode(), b"<=")
        self.collector = Collector(self.text, name)
        self.shown = remarks.read_remarks(data, b"*", self.collector)
        self.tokens, self.numbering = Tokens(self.text), numbering
        self.objective: Objective | None = None
        self.objective_fault: str | None = None
        self.by_lines = False  # whether a statement has ended with its line, and no semicolon

    def system(self) -> System:
        tokens, collector = self.tokens, self.collector
        while not tokens.at(Kind.END):
            stop = tokens.start + BATCH_BYTES
            while not tokens.at(Kind.END) and tokens.start < stop:
                if not self._quick_constraints(stop):
                    self._statement()
            collector.pack()
        variables, names = self._variables(), self.numbering.names
        return collector.system(
            variables,
            projection=remarks.projection(self.shown, variables, self.numbering.find, collector),
            objective=self.objective,
            objective_fault=self.objective_fault,
            names=tuple(names) if names else None,
        )

    def _variables(self) -> int:
        """How many there are, once the file is held against its header."""
        collector, used = self.collector, self.collector.largest
        if self.header is None:
            return used
        line, declared = self.header[0].count(b"\n") + 1, int(self.header[1])
        collector.check_variables(declared, line)
        claim = f"the header has #variable= {declared}"
        if self.numbering.names and used != declared:
            collector.note(line, f"{claim}, but the system has the {plural(used, 'name')} in use")
        elif used > declared:
            collector.note(line, f"{claim}, but x{used} is used")
        if self.header[2]:
            collector.check_count(int(self.header[2]), line)
        return used if self.numbering.names else max(declared, used)

    def _quick_constraints(self, stop: int) -> bool:
        """Read the plain constraints ahead, if there are any."""
        rows, text, position = self.collector.rows, self.text, self.tokens.start
        match = _plain_constraint(self.numbering.quick_name, self.by_lines).match
        offsets, sums = [], []
        while position < stop and (found := match(text, position)):
            _, label, terms, symbol, bound = found.groups()
            if label:
                rows.labels[len(rows)] = label[1:].decode()
            sums.append(terms)
            rows.relations.append(_RELATIONS[symbol][0])
            rows.bounds.append(int(bound))
            offsets.append(found.start(1))
            position = found.end()
        if offsets:
            literals, weights = self.numbering.terms(b" ".join(sums))
            rows.literals += literals
            rows.weights += weights
            rows.lengths += map(self.numbering.length, sums)
            rows.lines += self.collector.lines_at(offsets)
            self.tokens.move_to(position)
        return bool(offsets)

    def _statement(self) -> None:
        tokens, start = self.tokens, self.tokens.start
        keyword = tokens.take().lower() if tokens.at(Kind.KEYWORD) else None
        if keyword is None:
            self._constraint(start)
        elif keyword in (b"min:", b"max:"):
            self._objective(start, maximize=keyword == b"max:")
        elif keyword == b"preserved:":
            self._preserved(start)
        elif keyword == b"soft:":
            raise self.collector.error(start, "soft constraints (WBO) are not supported")
        else:
            raise self.collector.error(start, _OLD_DIALECT, "a label is written as @name")
        self._ending(start)

    def _ending(self, start: int) -> None:
        tokens, last = self.tokens, self.tokens.behind
        if not tokens.skip(Kind.SEMICOLON):
            if not tokens.on_new_line and not tokens.at(Kind.END):
                raise self._unexpected("';' or the end of the line")
            if not tokens.on_new_line and not self.by_lines and b";" in self.text:
                cause = "expected ';', but the file ends, and may be cut short"
                raise self.collector.error(last, cause)
            self.by_lines = True
        if self.by_lines and self.text.find(b"\n", start, last) >= 0:
            cause = "this goes on past its line, which it may only if every statement ends with ';'"
            raise self.collector.error(start, cause)

    def _list_end(self) -> int:
        """Where an objective or a list of variables stops, as neither has a bound to end it."""
        start = self.tokens.behind
        if closed := _SEMICOLON_FIRST.match(self.text, start):
            return closed.end() - 1
        return self.text.find(b"\n", start) % (len(self.text) + 1)

    def _objective(self, start: int, maximize: bool) -> None:
        tokens, collector, end = self.tokens, self.collector, self._list_end()
        line = collector.line_at(start)
        if self.objective or self.objective_fault:
            raise collector.error(start, "an objective comes once, and this is a second")
        literals, weights = self._quick_objective(end)
        constant, has_product = 0, False
        while tokens.start < end:
            weight = self._weight("a whole number as weight, or ';'")
            if tokens.start < end and (tokens.at(Kind.TIMES) or tokens.at(Kind.LITERAL)):
                literals.append(self._factor())
                weights.append(weight)
                while tokens.start < end and (tokens.at(Kind.TIMES) or tokens.at(Kind.LITERAL)):
                    has_product = bool(self._factor())
            else:
                constant += weight
        if has_product:
            cause = "the objective has a product of variables"
            self.objective_fault = f"{collector.name}:{line}: {cause}, and only a sum can be used"
            collector.note(line, f"{cause} and is ignored; optimize and --bound refuse this file")
        else:
            self.objective = Objective.of(literals, weights, constant, maximize, line)
            collector.note(line, OBJECTIVE_IGNORED)

    def _quick_objective(self, end: int) -> tuple[list[int], list[int]]:
        """Its literals and weights, if it has plain terms and nothing else."""
        start = self.tokens.start
        found = re.compile(_plain_terms(self.numbering.quick_name)).match(self.text, start, end + 1)
        if not found or found.end() != end:
            return [], []
        literals, weights = self.numbering.terms(found[0])
        self._count_in(max(map(abs, literals), default=0), start)
        self.tokens.move_to(end)
        return literals, weights

    def _preserved(self, start: int) -> None:
        end, names = self._list_end(), []
        while self.tokens.start < end:
            names.append(self.numbering.name_of(abs(self._literal())).encode())
        self.shown.append(remarks.Shown(self.collector.line_at(start), names))

    def _constraint(self, start: int) -> None:
        tokens, line = self.tokens, self.collector.line_at(start)
        label = tokens.take()[1:].decode() if tokens.at(Kind.LABEL) else ""
        conditions = []
        while tokens.at(Kind.LITERAL):
            conditions.append(self._literal())
        if not conditions:
            self.collector.rows.add([self._row()], line, label)
            return
        if not tokens.at(Kind.ARROW):
            first = quoted(self.numbering.name_of(abs(conditions[0])))
            cause = f"expected a whole number as weight before {first}, or '==>' after it"
            raise self.collector.error(start, cause, "a comment starts with '*'")
        arrow, row = tokens.take().decode(), self._row()
        rows = conditional_rows(conditions, row) if arrow.endswith(">") else []
        if arrow.startswith("<"):
            if len(conditions) > 1 or row.relation == EQUAL:
                cause = f"'{arrow}' takes one literal and an inequality"
                raise self.collector.error(start, cause)
            rows += conditional_rows([-conditions[0]], _opposite(row))
        name_of = self.numbering.name_of
        words = [*(literal_text(each, name_of) for each in conditions), arrow, row.text(name_of)]
        self.collector.rows.add(rows, line, label, " ".join(words))

    def _row(self) -> Row:
        tokens, literals, weights = self.tokens, [], []
        while not tokens.at(Kind.RELATION):
            weights.append(self._weight("a whole number as weight, or a relation (>=, <= or =)"))
            literals.append(self._factor())
            if tokens.at(Kind.LITERAL) or tokens.at(Kind.TIMES):
                raise self.collector.error(tokens.start, _PRODUCTS)
        relation, shift = _RELATIONS[tokens.take()]
        return Row(literals, weights, relation, self._number("a whole number as the bound") + shift)

    def _weight(self, wanted: str) -> int:
        tokens = self.tokens
        if tokens.at(Kind.OTHER):
            if tokens.word.startswith(b"["):
                raise self.collector.error(tokens.start, "soft constraints (WBO) are not supported")
            if re.compile(rb"[-+]\s*+~?[A-Za-z_]").match(self.text, tokens.start):
                raise self.collector.error(tokens.start, _OLD_DIALECT, "write +1 x for +x")
        return self._number(wanted)

    def _number(self, wanted: str) -> int:
        if not self.tokens.at(Kind.NUMBER):
            raise self._unexpected(wanted)
        return int(self.tokens.take())

    def _factor(self) -> int:
        self.tokens.skip(Kind.TIMES)
        return self._literal()

    def _literal(self) -> int:
        start = self.tokens.start
        if not self.tokens.at(Kind.LITERAL):
            raise self._unexpected("a variable such as x1")
        literal = self.numbering.literal(self.tokens.take())
        self._count_in(abs(literal), start)
        return literal

    def _count_in(self, variable: int, offset: int) -> None:
        """A variable belongs to the system even if it ends up in no row."""
        if variable > self.collector.largest:
            self.collector.check_variables(variable, self.collector.line_at(offset))
            self.collector.largest = variable

    def _unexpected(self, wanted: str) -> InputError:
        tokens = self.tokens
        if tokens.at(Kind.END):
            return self.collector.error(tokens.behind, f"expected {wanted}, but the file ends")
        return self.collector.unexpected(tokens.start, tokens.word, wanted)


def _opposite(row: Row) -> Row:
    """The inequality that holds just when this one does not."""
    if row.relation == AT_LEAST:
        return row._replace(relation=AT_MOST, bound=row.bound - 1)
    return row._replace(relation=AT_LEAST, bound=row.bound + 1)


def _plain_terms(name: bytes, space: bytes = rb"\s") -> bytes:
    weight = rb"[-+]?+ ?+%b" % DIGITS
    return rb"(?:%b(?:%b++|\*)~?+%b(?:%b++|(?=[<>=;])))*+" % (weight, space, name, space)


@cache
def _plain_constraint(name: bytes, by_lines: bool) -> re.Pattern[bytes]:
    """The groups are its start, the label, the terms, the relation and the bound."""
    space, ending = (rb"[ \t]", rb"(?:;|\n(?!\s*+;))") if by_lines else (rb"\s", b";")
    label, terms = rb"(?:(%b)%b++)?+" % (LABEL, space), _plain_terms(name, space)
    side = rb"([<>]?=)%b*+([-+]?+%b)%b*+" % (space, DIGITS, space)
    return re.compile(rb"\s*+()%b(%b)%b%b" % (label, terms, side, ending))
