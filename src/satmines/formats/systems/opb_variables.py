"""Three ways to number an OPB file's variables. The reader takes the first that fits the file."""

import re
from abc import ABC, abstractmethod

import numpy as np

from satmines.formats.systems.remarks import numbered

_PLAIN = rb"x[1-9]\d{0,8}+"
_TO_SPACES = bytes.maketrans(b"*+", b"  ")
_SURELY_EXACT = 1 << 62


class UnfitNameError(Exception):
    """This numbering cannot take one of the file's names."""


class Numbering(ABC):
    quick_name = rb"[A-Za-z_][\w^\[\]{}]*+"  # the names that `terms` may be given
    names: list[str] | None = None

    @abstractmethod
    def literal(self, word: bytes) -> int:
        """For a name, which may have a "~" before it."""

    @abstractmethod
    def terms(self, text: bytes) -> tuple[list[int], list[int]]:
        """The literals and the weights of many plain terms at once."""

    @abstractmethod
    def length(self, text: bytes) -> int:
        """How many plain terms these are."""

    def find(self, word: bytes) -> int | None:
        """The variable that a comment means, without making a new one."""
        return numbered(word.lower())

    def name_of(self, variable: int) -> str:
        return self.names[variable - 1] if self.names else f"x{variable}"


class Plain(Numbering):
    """x1, x2 and so on, which need no table."""

    quick_name = _PLAIN

    def literal(self, word: bytes) -> int:
        if not re.fullmatch(b"~?" + _PLAIN, word):
            raise UnfitNameError
        return -int(word[2:]) if word.startswith(b"~") else int(word[1:])

    def terms(self, text: bytes) -> tuple[list[int], list[int]]:
        numbers = _integers(_spaced(text).translate(bytes.maketrans(b"~", b"-"), b"x"))
        return numbers[1::2], numbers[::2]

    def length(self, text: bytes) -> int:
        return text.count(b"x")


class _Tabled(Numbering):
    def __init__(self) -> None:
        self._literals: dict[bytes, int] = {}

    @abstractmethod
    def _new_variable(self, name: bytes) -> int: ...

    def literal(self, word: bytes) -> int:
        if word not in self._literals:
            name = word.removeprefix(b"~")
            variable = self._new_variable(name)
            self._literals[name], self._literals[b"~" + name] = variable, -variable
        return self._literals[word]

    def terms(self, text: bytes) -> tuple[list[int], list[int]]:
        words, known = _spaced(text).split(), self._literals.get
        literals = [known(word) or self.literal(word) for word in words[1::2]]
        return literals, list(map(int, words[::2]))

    def length(self, text: bytes) -> int:
        return len(_spaced(text).split()) // 2


class Spelt(_Tabled):
    """Also X1 and x01, so long as no number is spelt in two ways."""

    def __init__(self) -> None:
        super().__init__()
        self._used: set[int] = set()

    def _new_variable(self, name: bytes) -> int:
        variable = numbered(name.lower())
        if not variable or variable in self._used:
            raise UnfitNameError
        self._used.add(variable)
        return variable


class ByFirstUse(_Tabled):
    names: list[str]

    def __init__(self) -> None:
        super().__init__()
        self.names = []

    def _new_variable(self, name: bytes) -> int:
        self.names.append(name.decode())
        return len(self.names)

    def find(self, word: bytes) -> int | None:
        return self._literals.get(word)


def _spaced(terms: bytes) -> bytes:
    """With one word for each weight, and one for each literal."""
    return terms.translate(_TO_SPACES).replace(b"- ", b"-")


def _integers(text: bytes) -> list[int]:
    """numpy is twice as quick as `int`, but gives the largest int64 for anything past it."""
    quick = np.fromstring(text.strip(), np.int64, sep=" ")
    if quick.min(initial=0) > -_SURELY_EXACT and quick.max(initial=0) < _SURELY_EXACT:
        numbers: list[int] = quick.tolist()
        return numbers
    return list(map(int, text.split()))
