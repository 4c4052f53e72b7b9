"""What an outside program says besides its verdict: its version, counters, a count of models."""

import re
from decimal import Decimal

from satmines.errors import printable

_COMMENT = rb"(?:c (?:o )?)? *"
_VERSION = re.compile(
    _COMMENT + rb"(?:[\w-]+ ){0,3}version:? +(v?[\w.+-]{0,30}\d[\w.+-]{0,30})", re.I
)
# A figure that is rounded, such as "12 K" or "1.5", is no counter.
_COUNTER = re.compile(
    _COMMENT + rb"(conflicts|decisions|choices|propagations)\s*:?\s*(\d{1,18})(?![\w.]| [KMG]\b)",
    re.I,
)
# The model counting competition's two forms, d4's, PicoSAT's and clasp's.
_COUNT = re.compile(rb"(?:c s exact arb int|s p?mc|s|s SOLUTIONS|c Models *:) +(\d+)")
# The competition's line in full, such as "c s approx arb int 64" or "c s exact double float 1e+20".
_NUMBER = re.compile(
    rb"c s (exact|approx) (\w+) (?:int|float|prec-sci) +(\d+(?:\.\d*)?(?:[eE][-+]?\d{1,9})?)"
)
_EXACT_BITS = {b"single": 24, b"double": 53}  # up to which a float holds every whole number


class Remarks:
    """Of one run of the program."""

    def __init__(self) -> None:
        self.version: str | None = None
        self.counters: dict[str, int] = {}
        self.count: str | None = None
        self.estimate: str | None = None  # an approximate or rounded count, as it was printed
        self.approximate = False  # then even a line such as "s mc 64" is an estimate
        self.unsupported = False
        self._count_follows = False

    def read(self, line: bytes) -> None:
        if line.startswith(b"v "):
            return
        line = line.strip()
        if counter := _COUNTER.match(line):
            name = counter[1].decode().lower().replace("choices", "decisions")
            self.counters[name] = int(counter[2])
        elif self.version is None and (version := _VERSION.match(line)):
            self.version = printable(version[1].decode())
        elif count := _COUNT.fullmatch(b"s " + line if self._count_follows else line):
            self.count = count[1].decode().lstrip("0") or "0"
        elif number := _NUMBER.fullmatch(line):
            self._read_number(*number.groups())
        self.unsupported |= line.split() == [b"s", b"UNSUPPORTED"]
        self._count_follows = line == b"# solutions"  # sharpSAT

    def _read_number(self, method: bytes, precision: bytes, digits: bytes) -> None:
        self.approximate |= method == b"approx"
        value = Decimal(digits.decode())
        every_digit = int(value.as_tuple().exponent) <= 0 and value == value.to_integral_value()
        if not value or (every_digit and value < 2 ** _EXACT_BITS.get(precision, 53)):
            self.count = str(int(value))
        else:
            self.estimate = digits.decode()
