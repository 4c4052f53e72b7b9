"""OPB, the format of the pseudo-Boolean competitions: `+2 x1 -3 ~x2 >= -1 ;`."""

import re

from satmines.errors import InputError
from satmines.formats.systems.builder import BATCH_BYTES, MAX_WEIGHT_DIGITS, Batch, Builder
from satmines.model.system import AT_LEAST, AT_MOST, EQUAL, OBJECTIVE_IGNORED, Objective, System

# Each relation, and what it adds to the bound.
_RELATIONS = {
    b">=": (AT_LEAST, 0),
    b"<=": (AT_MOST, 0),
    b"=": (EQUAL, 0),
    b"==": (EQUAL, 0),
    b">": (AT_LEAST, 1),
    b"<": (AT_MOST, -1),
}
_NUMBER = rb"\d{1,%d}+" % MAX_WEIGHT_DIGITS
_HEADER = re.compile(rb"\s*+\*\s*+#variable=\s*+(\d{1,30})\b(?:\s++#constraint=\s*+(\d{1,30})\b)?")
_COMMENT = re.compile(rb"([\n;])[ \t]*+\*.*")
_OBJECTIVE = re.compile(rb"\s*+(m(?:in|ax))\s*+:([^;]*+);")
_CONSTRAINT = re.compile(rb"\s*+([^;<>=]*+)([<>=]=?)\s*+([-+]?)\s*+(%b)\s*+;" % _NUMBER)
_TERM = re.compile(rb"(?:[-+]\s*+|(?<![\dx]))%b\s*+\*?\s*+~?x\d{1,30}+(?!\d)" % _NUMBER)
_SPACE_AFTER_MINUS = re.compile(rb"-\s++")
_TOKEN = re.compile(rb"[<>=!]++|;|[-+]?[^\s<>=!;+-]++|\S")
_VARIABLE = re.compile(rb"~?x\d++")
_TO_SPACES = bytes.maketrans(b"x*;+", b"    ")


def read(data: bytes, name: str) -> System:
    header = _HEADER.match(data)
    data = _COMMENT.sub(rb"\1", b"\n" + data)[1:].lower()
    builder = Builder(data.replace("≥".encode(), b">=").replace("≤".encode(), b"<="), name)
    position = _skip_objective(builder)
    while (after := _read_batch(builder, position)) > position:
        position = after
    if builder.data[position:].strip():
        raise _fault(builder, position)
    if header is None:
        return builder.system(builder.largest)
    line, declared = header[0].count(b"\n") + 1, int(header[1])
    builder.check_variables(declared, line)
    if builder.largest > declared:
        builder.note(line, f"the header has #variable= {declared}, but x{builder.largest} is used")
    if header[2]:
        builder.check_count(int(header[2]), line)
    return builder.system(max(declared, builder.largest))


def _skip_objective(builder: Builder) -> int:
    """Where the constraints start. The objective's variables belong to the system all the same."""
    if not (objective := _OBJECTIVE.match(builder.data)):
        return 0
    if (numbers := _numbers(objective[2])) is None:
        raise _fault(builder, objective.start(2), objective=True)
    line = builder.line_at(objective.start(1))
    builder.largest = max(map(abs, numbers[1::2]), default=0)
    builder.check_variables(builder.largest, line)
    builder.note(line, OBJECTIVE_IGNORED)
    builder.objective = Objective.of(numbers[1::2], numbers[::2], 0, objective[1] == b"max", line)
    return objective.end()


def _read_batch(builder: Builder, position: int) -> int:
    batch, sums, stop = Batch(), [], position + BATCH_BYTES
    while position < stop and (found := _CONSTRAINT.match(builder.data, position)):
        terms, symbol, sign, digits = found.groups()
        relation, shift = _RELATIONS[symbol]
        sums.append(terms)
        batch.lengths.append(terms.count(b"x"))
        batch.relations.append(relation)
        batch.bounds.append(int(sign + digits) + shift)
        batch.offsets.append(found.start(1))
        position = found.end()
    if (numbers := _numbers(b";".join(sums))) is None:
        wrong = next(index for index, terms in enumerate(sums) if _numbers(terms) is None)
        raise _fault(builder, batch.offsets[wrong])
    batch.weights, batch.literals = numbers[::2], numbers[1::2]
    builder.add(batch)
    return position


def _numbers(terms: bytes) -> list[int] | None:
    """A weight and a literal for each term, or None if the text holds anything but terms."""
    if _TERM.sub(b"", terms).translate(None, b"; \t\n"):
        return None
    terms = _SPACE_AFTER_MINUS.sub(b"-", terms).replace(b"-", b" -").replace(b"~x", b" -")
    return list(map(int, terms.translate(_TO_SPACES).split()))


def _fault(builder: Builder, start: int, objective: bool = False) -> InputError:
    """What is wrong with the statement that starts here."""
    wanted, last = "a weight", start
    for token in _TOKEN.finditer(builder.data, start):
        word, offset = token[0], token.start()
        if word.startswith((b"soft:", b"[")):
            return builder.error(offset, "soft constraints (WBO) are not supported")
        if word.startswith((b"min:", b"max:")):
            cause = "an objective comes once, before the constraints, and ends with ';'"
            return builder.error(offset, cause)
        is_variable = _VARIABLE.fullmatch(word) is not None
        if re.search(rb"x\d++\*?~?x\d", word) or (is_variable and wanted.startswith("a weight or")):
            return builder.error(
                offset, "products of variables are not supported, only linear sums"
            )
        is_number = re.fullmatch(rb"[-+]?%b\*?" % _NUMBER, word) is not None
        if word in (b"+", b"-", b"*") and wanted != "';'":
            continue
        if wanted.startswith("a weight") and (is_number or _TERM.fullmatch(word)):
            wanted = "a variable such as x1" if is_number else _after_term(objective)
        elif wanted.startswith("a weight") and word in _RELATIONS and not objective:
            wanted = "a whole number as the bound"
        elif wanted.startswith("a variable") and is_variable:
            wanted = _after_term(objective)
        elif wanted.endswith("bound") and is_number:
            wanted = "';'"
        elif wanted == "';'" and word != b";":
            return builder.error(last, "expected ';' after the bound")
        elif wanted == "';'":
            break
        else:
            return builder.unexpected(token, wanted.replace("a weight", "a whole number as weight"))
        last = offset
    else:
        return builder.error(last, f"expected {wanted}, but the file ends")
    return builder.error(last, "expected terms such as '+2 x1', a relation, a bound and ';'")


def _after_term(objective: bool) -> str:
    return "a weight or ';'" if objective else "a weight or a relation (>=, <= or =)"
