"""Three ways to number an OPB file's variables. The reader takes the first that fits the file."""

import re
from abc import ABC, abstractmethod

from satmines.formats.systems.remarks import numbered

_PLAIN = rb"x[1-9]\d{0,8}+"


class UnfitNameError(Exception):
    """This numbering cannot take one of the file's names."""


class Numbering(ABC):
    quick_name = rb"[A-Za-z_][\w^\[\]{}]*+"  # the names that `literals` may be given in bulk
    names: list[str] | None = None

    @abstractmethod
    def literal(self, word: bytes) -> int:
        """For a name, which may have a "~" before it."""

    def literals(self, words: list[bytes]) -> list[int]:
        return list(map(self.literal, words))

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

    def literals(self, words: list[bytes]) -> list[int]:
        minus = bytes.maketrans(b"~", b"-")
        return list(map(int, b" ".join(words).translate(minus, b"x").split()))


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

    def literals(self, words: list[bytes]) -> list[int]:
        known = self._literals.get
        return [known(word) or self.literal(word) for word in words]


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
