"""Make a system in Python, with no file."""

import operator
from collections.abc import Iterable
from typing import SupportsIndex

from satmines.errors import InputError, plural, quoted
from satmines.model.linear import SYMBOLS, Objective, Row, conditional_rows, literal_text
from satmines.model.row_lists import RowLists
from satmines.model.system import MAX_VARIABLES, System
from satmines.runtime.limits import TooLargeError


class SystemBuilder:
    """Variables from one pool, linear constraints on them, and an objective.

    A variable is an int, and a negative one is its negation.

    >>> builder = SystemBuilder()
    >>> x, on = builder.variables(4), builder.variable("on")
    >>> builder.add(x, "=", 2, only_if=on)
    0
    >>> builder.minimize(x, weights=[3, 1, 4, 1])
    >>> builder.system()
    <System <builder>: 5 variables, 1 constraint>
    """

    def __init__(self) -> None:
        self._count = 0
        self._names: dict[int, str] = {}
        self._taken: set[str] = set()
        self._rows = RowLists()
        self._objective: Objective | None = None

    def variable(self, name: str | None = None) -> int:
        """A new variable. One with no name is called after its number, as in x3."""
        if name is None:
            return self.variables(1)[0]
        return self._named([_text(name, "name")])[0]

    def variables(self, count: int, name: str | None = None) -> list[int]:
        """New variables. With the name "row", they are row[0], row[1] and so on."""
        if (count := _whole(count, "the count")) < 0:
            raise InputError(f"the count must be 0 or more, not {count}")
        if self._count + count > MAX_VARIABLES:
            raise TooLargeError(f"this is past the limit of {MAX_VARIABLES:,} variables")
        if name is not None:
            return self._named([f"{_text(name, 'name')}[{index}]" for index in range(count)])
        self._count += count
        return list(range(self._count - count + 1, self._count + 1))

    def add(
        self,
        literals: Iterable[int],
        relation: str,
        bound: int,
        weights: Iterable[int] | None = None,
        only_if: int | Iterable[int] | None = None,
        *,
        label: str | None = None,
    ) -> int:
        """Require the weights of the true literals to add up to "<=", ">=" or "=" the bound.

        The weights are 1 if not given. "<" and ">" work too. With `only_if`, a literal or several,
        the constraint need hold only when they are all true. Explanations show the `label`, and
        give the index that is returned.
        """
        if not isinstance(relation, str) or relation not in SYMBOLS:
            shown = quoted(str(relation))
            raise InputError(f"unknown relation {shown}; choose from {', '.join(SYMBOLS)}")
        side, shift = SYMBOLS[relation]
        row = Row(*self._terms(literals, weights), side, _whole(bound, "the bound") + shift)
        label = "" if label is None else _text(label, "label")
        if only_if is None:
            self._rows.add([row], label=label)
        else:
            conditions = self._literals(only_if if isinstance(only_if, Iterable) else [only_if])
            given = [literal_text(literal, self._name_of) for literal in conditions]
            wording = " ".join([*given, "==>", row.text(self._name_of)])
            self._rows.add(conditional_rows(conditions, row), label=label, wording=wording)
        return self._rows.constraints - 1

    def minimize(
        self, literals: Iterable[int], weights: Iterable[int] | None = None, constant: int = 0
    ) -> None:
        """Make this sum the objective, in place of any other."""
        terms = self._terms(literals, weights)
        self._objective = Objective.of(*terms, _whole(constant, "the constant"))

    def maximize(
        self, literals: Iterable[int], weights: Iterable[int] | None = None, constant: int = 0
    ) -> None:
        """As `minimize`, for a sum that should be large."""
        terms = self._terms(literals, weights)
        self._objective = Objective.of(*terms, _whole(constant, "the constant"), maximize=True)

    def system(self, name: str = "<builder>") -> System:
        """What has been added so far. Later additions do not change it."""
        names = tuple(map(self._name_of, range(1, self._count + 1))) if self._names else None
        return self._rows.system(self._count, name=name, objective=self._objective, names=names)

    def _named(self, names: list[str]) -> list[int]:
        for name in filter(self._taken.__contains__, names):
            raise InputError(f"there is already a variable named {quoted(name)}")
        variables = self.variables(len(names))
        self._taken.update(names)
        self._names.update(zip(variables, names, strict=True))
        return variables

    def _name_of(self, variable: int) -> str:
        if variable in self._names:
            return self._names[variable]
        name = f"x{variable}"
        while name in self._taken:  # the user has given it to another variable
            name = "_" + name
        return name

    def _terms(
        self, literals: Iterable[int], weights: Iterable[int] | None
    ) -> tuple[list[int], list[int]]:
        checked = self._literals(literals)
        if weights is None:
            return checked, [1] * len(checked)
        amounts = [_whole(weight, "a weight") for weight in _listed(weights, "weights")]
        if len(amounts) != len(checked):
            counts = plural(len(checked), "literal"), plural(len(amounts), "weight")
            raise InputError(
                "each literal needs one weight, but there are {} and {}".format(*counts)
            )
        return checked, amounts

    def _literals(self, literals: Iterable[int]) -> list[int]:
        checked = []
        for given in _listed(literals, "literals"):
            # `not x` is a bool, and True would pass for variable 1.
            if isinstance(given, bool):
                raise InputError(f"{given} is not a literal", "the negation of x is -x")
            if not 0 < abs(literal := _whole(given, "a literal")) <= self._count:
                made = plural(self._count, "variable")
                raise InputError(f"{literal} is not a literal of this builder, which has {made}")
            checked.append(literal)
        return checked


def _listed(items: Iterable[int], what: str) -> Iterable[int]:
    if not isinstance(items, Iterable):
        raise InputError(f"the {what} must be a list, not {type(items).__name__}")
    return items


def _whole(number: SupportsIndex, what: str) -> int:
    try:
        return int(operator.index(number))
    except TypeError:
        raise InputError(f"{what} must be an int, not {quoted(repr(number))}") from None


def _text(text: str, what: str) -> str:
    if not isinstance(text, str) or not text or not text.isprintable():
        raise InputError(f"a {what} must be text on one line, not {quoted(repr(text))}")
    return text
