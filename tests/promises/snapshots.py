"""What a release promises to keep, in a form that can be stored and compared.

It uses only public names, so any version can run it. With the first release on PYTHONPATH,
`python tests/promises/snapshots.py` stores its interface and clauses.
"""

import csv
import dataclasses
import hashlib
import inspect
import json
import re
from pathlib import Path

import click

import satmines
from satmines.cli.main import cli

STORED = Path(__file__).with_name("stored")
_SPECIAL = {"__eq__", "__hash__", "__iter__", "__len__", "__bool__", "_repr_svg_", "_repr_html_"}


def interface():
    """Facts about the Python API and the commands, one a line. Additions only add lines."""
    frame = {
        f"frame.{name}": value
        for name, value in vars(satmines.frame).items()
        if getattr(value, "__module__", "") == "satmines.frame" and not name.startswith("_")
    }
    public = {name: getattr(satmines, name) for name in satmines.__all__} | frame
    for name, value in public.items():
        yield f"{name} = {value}" if isinstance(value, int) else name
        if inspect.isclass(value):
            yield from _class_facts(name, value)
        elif callable(value):
            yield from _parameter_facts(name, value)
    for function in (satmines.compare, satmines.check_encoder):
        result = inspect.signature(function).return_annotation
        yield from member_facts(f"{function.__name__}()", result)
    yield from (f"Sink.{key}" for key in vars(satmines.Sink(0)) if not key.startswith("_"))
    yield from _command_facts("satmines", cli)
    for name in cli.list_commands(None):
        yield from _command_facts(f"satmines {name}", cli.get_command(None, name))


def _class_facts(name, kind):
    yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-1])
    if not issubclass(kind, Exception):
        yield from _parameter_facts(name, kind)
    yield from member_facts(name, kind)


def member_facts(name, kind):
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    own = [key for base in kind.__mro__ if "satmines" in base.__module__ for key in vars(base)]
    for key in dict.fromkeys(fields + own):
        if not key.startswith("_") or key in _SPECIAL:
            member = getattr(kind, key, None)
            is_method = callable(member)
            yield f"{name}.{key}{'()' if is_method else ''}"
            if is_method and key not in _SPECIAL:
                yield from _parameter_facts(f"{name}.{key}", member)


def _parameter_facts(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    if any(p.name.startswith("_") for p in parameters):
        return  # callers get such an object, but cannot make one
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires ({', '.join(required)})"
    for place, p in enumerate(parameters):
        if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD, p.VAR_POSITIONAL):
            yield f"{name} takes {p.name} in place {place}"
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY, p.VAR_KEYWORD):
            yield f"{name} takes {p.name} by name"
        if p.default is not p.empty:
            yield f"{name} has {p.name}={p.default!r}"


def _command_facts(name, command):
    yield name
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    for place, argument in enumerate(arguments):
        yield f"{name}: argument {place} takes {'many' if argument.nargs < 0 else 'one'}"
    for option in (p for p in command.params if isinstance(p, click.Option)):
        for flag in option.opts + option.secondary_opts:
            yield f"{name} {flag}{'' if option.is_flag else ' VALUE'}"
        flag = f"{name} {max(option.opts, key=len)}"
        yield from (f"{flag} {choice}" for choice in getattr(option.type, "choices", ()))
        if option.multiple:
            yield f"{flag} repeats"
        if not option.required:
            yield f"{flag} is optional"
        if isinstance(option.default, str | int | float) and not option.is_flag:
            yield f"{flag} has the default {option.default}"


def broken_facts(folder, facts):
    """Those that a release stored in the folder, and that no longer hold."""
    current = set(facts)
    released = (folder / "interface.txt").read_text().splitlines()
    required = dict(fact.split(" requires ") for fact in current if " requires " in fact)

    def requires_less(fact):
        name, _, arguments = fact.partition(" requires ")
        words = [set(re.findall(r"\w+", text)) for text in (required.get(name, ""), arguments)]
        return name in required and words[0] < words[1]

    return [fact for fact in released if fact not in current and not requires_less(fact)]


def table_rows(study):
    return list(csv.DictReader((study / "table.csv").read_text().splitlines()))


def clause_hash(board, recipe):
    """Of the variables, the clauses and the native sums, in their order."""
    cnf = satmines.encode(satmines.read(STORED / "boards" / board), recipe).to_pysat()
    content = json.dumps([cnf.nv, cnf.clauses, getattr(cnf, "atmosts", [])])
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def recipe_named(name):
    return STORED / name if name.endswith(".toml") else name


def _clause_hashes():
    shipped = Path(satmines.__file__).parents[2] / "encodings"
    files = sorted(path.name for path in STORED.glob("*.toml"))
    names = sorted({path.stem for path in shipped.glob("*.toml")} - {"auto"}) + files
    boards = sorted(path.name for path in (STORED / "boards").iterdir())
    for name in names:
        # The other recipes' formulas are too large on the large boards.
        takes_large = name in ("structured", "reduced", "native-total", "pb-adder", *files)
        hashes = {}
        for board in boards:
            if takes_large or not board.startswith("large"):
                try:
                    hashes[board] = clause_hash(board, recipe_named(name))
                except (satmines.InputError, satmines.LimitError):
                    continue  # a refusal is no promise
        yield name, hashes


if __name__ == "__main__":
    (STORED / "interface.txt").write_text("".join(f"{fact}\n" for fact in interface()))
    (STORED / "clauses.json").write_text(json.dumps(dict(_clause_hashes()), indent=1) + "\n")
