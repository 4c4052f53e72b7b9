"""A hash of all that a user's function depends on: its code, and the values that it can reach.

It follows closures, `functools.partial`, defaults, globals, attributes and the functions that are
called. It stops at installed packages, which it knows by their files. When in doubt it includes
more, since a needless rerun costs only time.
"""

import contextlib
import functools
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_PLAIN = (type(None), type(...), bool, float, complex, str, bytes)
_MOST_DEPTH = 60  # far past any encoder's own structure, and well within Python's stack
_CLASS_BOOKKEEPING = ("__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__")


class Dependencies:
    def __init__(self, *roots: object) -> None:
        self.modules: dict[str, ModuleType] = {}  # the user's own, among those that were reached
        self._hash = hashlib.sha256()
        # Each object stays alive, or a later one could take its id.
        self._seen: dict[int, tuple[int, object]] = {}
        self._add(roots, 0)

    def digest(self) -> str:
        return self._hash.hexdigest()

    def _add(self, value: Any, depth: int) -> None:
        self._hash.update(f"<{type(value).__qualname__}>".encode(errors="replace"))
        if type(value) is int or type(value) in _PLAIN:
            self._hash.update((hex(value) if type(value) is int else ascii(value)).encode())
        elif id(value) in self._seen:
            self._hash.update(b"%d" % self._seen[id(value)][0])
        elif depth < _MOST_DEPTH:
            if not isinstance(value, tuple):  # equal tuples are shared or not, by chance
                self._seen[id(value)] = len(self._seen), value
            for part in self._parts(value):
                self._add(part, depth + 1)
            self._hash.update(b"</>")

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (tuple, list):
            yield from value
        elif type(value) is dict:
            yield from value.items()
        elif isinstance(value, set | frozenset):
            yield from sorted(value, key=repr)
        elif isinstance(value, CodeType):  # without line numbers, so that comments do not count
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, MethodType):
            yield from (value.__func__, value.__self__)
        elif isinstance(value, property):
            yield value.fget
        elif isinstance(value, functools.cached_property):
            yield value.func
        elif isinstance(value, ModuleType):
            self._is_own(value.__name__)
            yield from (value.__name__, _file_hash(getattr(value, "__file__", None)))
        elif isinstance(value, type):
            yield value.__qualname__
            if self._is_own(value.__module__):
                yield value.__bases__
                yield from (i for i in vars(value).items() if i[0] not in _CLASS_BOOKKEEPING)
        else:
            yield from _object_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield from (function.__defaults__, function.__kwdefaults__, vars(function))
        cells = []
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # not assigned yet
                cells.append(cell.cell_contents)
        yield from cells
        if _is_installed(code.co_filename):
            yield from (function.__qualname__, _file_hash(code.co_filename))
            return
        self._is_own(function.__module__)
        yield code
        names = sorted(set(_names(code)))
        yield from (function.__globals__.get(name) for name in names)
        # A module's attribute is among the names too, and so is a module that the body imports.
        reached = [*cells, *map(function.__globals__.get, names)]
        for module in reached:
            if isinstance(module, ModuleType) and self._is_own(module.__name__):
                attributes = [vars(module).get(name) for name in names]
                reached += [a for a in attributes if all(a is not known for known in reached)]
                yield attributes
        yield from (_file_hash(_own_file(name)) for name in names)

    def _is_own(self, name: str | None) -> bool:
        module = sys.modules.get(name or "")
        file = getattr(module, "__file__", None)
        if module is None or name == "__main__":
            return True
        if file is None or _is_installed(file):
            return False
        self.modules[module.__name__] = module
        return True


def _object_parts(value: Any) -> Iterator[Any]:
    """What pickling it would keep. That covers `partial`, arrays and the user's own classes."""
    yield type(value)
    with contextlib.suppress(Exception):  # the object's own code may raise anything
        if wrapped := getattr(value, "__wrapped__", None):  # such as a function behind a cache
            yield wrapped
        reduced = value.__reduce_ex__(4)
        yield from (list(p) if isinstance(p, Iterator) else p for p in reduced)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _own_file(name: str) -> str | None:
    """The file of the user's top-level module with this name, found without importing it."""
    with contextlib.suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(name.partition(".")[0])
        if spec and spec.has_location and spec.origin and not _is_installed(spec.origin):
            return spec.origin
    return None


def _file_hash(file: str | None) -> str | None:
    with contextlib.suppress(OSError):
        return file and hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return None


def _is_installed(file: str) -> bool:
    return file.startswith(_installed_folders())


@functools.cache
def _installed_folders() -> tuple[str, ...]:
    ours = Path(__file__).parents[2]
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return ("<frozen ", *(f"{folder}/" for folder in (ours, *folders)))
