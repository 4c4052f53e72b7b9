"""DIMACS CNF and its extensions: KNF's `k 2 1 2 3 0`, CNF+'s `1 2 3 <= 2`, and WCNF's `5 1 2 0`."""

import re

from satmines.errors import InputError
from satmines.formats.systems import remarks
from satmines.formats.systems.collector import BATCH_BYTES, MAX_WEIGHT_DIGITS, Collector
from satmines.formats.systems.soft_clauses import HARD, softened
from satmines.model.system import AT_LEAST, AT_MOST, OBJECTIVE_IGNORED, System

_KINDS = {"dimacs": b"cnf", "knf": b"knf", "cnf+": b"cnf+", "wcnf": b"wcnf"}
_NUMBER = rb"[-+]?\d{1,%d}+" % MAX_WEIGHT_DIGITS
_COST = rb"h|\+?\d{1,%d}+" % MAX_WEIGHT_DIGITS
_END = rb"(?<!\S)0(?!\S)"
_SURELY_TERMS = rb"(?:-?+[1-9]\d*+ )*+"  # spares most terms a search for the end at each character
# Each has the groups: where it starts, KNF's bound, the terms, and CNF+'s relation and bound.
# The first group also holds what stands before the terms in CNF+ and in WCNF.
_CONSTRAINTS = {
    "dimacs": rb"\s*+()()(%b[-+\d\s]*?)%b()()" % (_SURELY_TERMS, _END),
    "knf": rb"\s*+()(?:k\s++(%b)\s)?(%b[-+\d\s]*?)%b()()" % (_NUMBER, _SURELY_TERMS, _END),
    "cnf+": rb"\s*+(w?)()([-+\d \t*]*?)(?:%b|([<>])=[ \t]*+(%b)(?=[ \t]*+(?:\n|\Z)))"
    % (_END, _NUMBER),
    # One to a line: after a lost 0, the next clause's weight would pass for a literal.
    "wcnf": rb"\s*+(%b)[ \t]()(%b[-+\d \t]*?)%b()()" % (_COST, _SURELY_TERMS, _END),
}
_COMMENT = re.compile(rb"\n[ \t]*+[cC].*")
_HEADER = re.compile(rb"\s*+(p)[ \t]++(\S*+)(.*)")
# The last is WCNF's weight of a hard clause, or the size of a model counter's projection.
_COUNTS = re.compile(
    rb"[ \t]++(\d{1,30})[ \t]++(\d{1,30})(?:[ \t]++(\d{1,%d}))?[ \t]*+" % MAX_WEIGHT_DIGITS
)
_TRAILER = re.compile(rb"\s*+(?:%\s*+0?\s*+)?")  # SATLIB's files end with "%" and "0"
_TOKEN = re.compile(rb"[<>]=|[^\s<>]++|\S")


def read(data: bytes, name: str, format: str) -> System:
    data = b"\n" + data
    collector = Collector(_COMMENT.sub(b"\n", data)[1:].lower(), name)
    shown = remarks.read_remarks(data, b"cC", collector)
    header = _HEADER.match(collector.data)
    declared, top = _read_header(collector, header, format) if header else (0, None)
    costs: list[int] = []
    position = header.end() if header else 0
    while (after := _read_batch(collector, position, format, costs)) > position:
        position = after
    if not _TRAILER.fullmatch(collector.data, position):
        raise _fault(collector, position, format)
    if header:
        collector.check_count(declared, collector.line_at(header.start(1)))
    variables = collector.most_variables or collector.largest
    projection = remarks.projection(shown, variables, remarks.numbered, collector)
    if format != "wcnf":
        return collector.system(variables, projection=projection)
    if top is not None:
        costs = [HARD if cost >= top else cost for cost in costs]
    if max(costs, default=0) > 0:
        collector.notes.append(f"{name}: the soft clauses need not hold, as {OBJECTIVE_IGNORED}")
    return softened(collector.system(variables, projection=projection), costs)


def _read_header(
    collector: Collector, header: re.Match[bytes], format: str
) -> tuple[int, int | None]:
    """The number of constraints, and the least weight of a hard clause."""
    offset, kind = header.start(1), header[2]
    if kind in (b"wknf", b"wcnf+"):
        cause = f"soft constraints are read only in WCNF, not in {kind.decode().upper()}"
        raise collector.error(offset, cause)
    if kind not in _KINDS.values() or not (counts := _COUNTS.fullmatch(header[3])):
        example = f"p {_KINDS[format].decode()} VARIABLES CONSTRAINTS"
        raise collector.error(offset, f"expected a header such as '{example}'")
    if (kind == b"wcnf") != (format == "wcnf"):
        raise collector.error(offset, f"the header 'p {kind.decode()}' is not one of {format}")
    collector.most_variables = int(counts[1])
    collector.check_variables(collector.most_variables, collector.line_at(offset))
    return int(counts[2]), int(counts[3]) if counts[3] else None


def _read_batch(collector: Collector, position: int, format: str, costs: list[int]) -> int:
    rows, match = collector.rows, re.compile(_CONSTRAINTS[format]).match
    offsets, stop = [], position + BATCH_BYTES
    literals, weights = rows.literals, rows.weights
    while position < stop and (found := match(collector.data, position)):
        opening, at_least, terms, relation, bound = found.groups()
        words = terms.split()
        try:
            if opening == b"w":  # PySAT's "w 3*1 2*-4 <= 4"
                pairs = [word.split(b"*") for word in words]
                if not relation or any(len(word) > MAX_WEIGHT_DIGITS for word in words):
                    raise ValueError
                weights += [int(weight) for weight, _ in pairs]
                literals += [int(literal) for _, literal in pairs]
            else:
                literals += map(int, words)
                weights += [1] * len(words)
                if opening:
                    costs.append(HARD if opening == b"h" else int(opening))
        except ValueError:
            raise _fault(collector, position, format) from None
        rows.lengths.append(len(words))
        rows.relations.append(AT_MOST if relation == b"<" else AT_LEAST)
        rows.bounds.append(int(at_least or bound) if at_least or bound else 1)
        offsets.append(found.start(1))
        position = found.end()
    rows.lines += collector.lines_at(offsets)
    collector.pack()
    return position


def _fault(collector: Collector, start: int, format: str) -> InputError:
    """What is wrong with the constraint that starts here."""
    term, wanted, first, last = _NUMBER, "a literal", start, start
    ending = "0, or a relation and a bound" if format == "cnf+" else "0"
    for index, token in enumerate(_TOKEN.finditer(collector.data, start)):
        word, offset = token[0], token.start()
        first = first if index else offset
        if format in ("cnf+", "wcnf") and index and b"\n" in collector.data[last:offset]:
            break
        last = offset
        if format == "wcnf" and not index and word != b"p":
            if not re.fullmatch(_COST, word):
                return collector.unexpected(offset, word, "'h' or a whole weight of 0 or more")
        elif word == b"w" and format == "cnf+" and not index:
            term, wanted = rb"%b\*%b" % (_NUMBER, _NUMBER), "WEIGHT*LITERAL"
        elif word == b"k" and format == "knf" and index:
            return collector.error(first, "this constraint does not end with 0")
        elif word in (b"<=", b">=") and format == "cnf+":
            return collector.error(offset, "expected one whole number after the relation")
        elif (
            word in (b"k", b"<=", b">=") and (other := "knf" if word == b"k" else "cnf+") != format
        ):
            cause = f"{format} has no '{word.decode()}' lines"
            return collector.error(offset, cause, f"{other} does, with the header 'p {other}'")
        elif word == b"h" and not index:
            return collector.error(offset, f"{format} has no 'h' lines", "wcnf does")
        elif re.fullmatch(rb"x-?\d*", word) and not index:
            return collector.error(offset, "xor clauses are not supported")
        elif word == b"p":
            return collector.error(offset, "the header comes once, before the constraints")
        elif word != b"k" and not re.fullmatch(term, word):
            return collector.unexpected(offset, word, wanted)
    return collector.error(last, f"this constraint does not end with {ending}")
