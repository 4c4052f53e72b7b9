"""Real optimisers find a system's optimum in its exports."""

import io
import itertools
import re
import subprocess

import numpy as np
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from support import need_program

from satmines import encode
from satmines.formats.systems.reader import parse_system

ROWS = "3 x1 2 x2 2 x3 1 ~x4 >= 4 ;\n1 x1 1 x2 1 x3 <= 2 ;\n"
systems = pytest.mark.parametrize(
    "text",
    [
        "min: 5 x1 2 x2 -1 x2 3 ~x3 -2 x5 7 ;\n" + ROWS,
        "min: 5 x1 -4 ~x2 -3 ;\n" + ROWS,
        "max: 2 x1 3 x2 4 x3 -1 ~x1 10 ;\n" + ROWS,
        "min: ;\n" + ROWS,
        "min: 2 a 1 b ;\n1 b 1 a >= 1 ;",
        "h 1 2 0\nh -1 -2 0\n3 1 0\n4 2 3 0\n2 -3 -2 0\n6 -3 -1 0\n",
    ],
)


def optimum(system):
    every = map(np.array, itertools.product((False, True), repeat=system.variables))
    values = [system.objective.value(system.completed(v)) for v in every if not system.violation(v)]
    return max(values) if system.objective.maximize else min(values)


def exported(system, form):
    encode(system).write(stream := io.BytesIO(), to=form)
    return stream.getvalue().decode()


def last_value(program, arguments, text, folder, name):
    (folder / name).write_text(text)
    command = [need_program(program), *arguments, folder / name]
    output = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    return int(re.findall(r"^o (-?\d+)", output, re.M)[-1])


@systems
def test_opb_keeps_the_objective(text):
    system = parse_system(text.encode())
    sign = -1 if system.objective.maximize else 1
    assert optimum(parse_system(exported(system, "opb24").encode())) == sign * optimum(system)
    assert "min:" not in exported(system.bounded(3), "opb")


@systems
def test_clasp_finds_the_optimum(text, tmp_path):
    system = parse_system(text.encode())
    sign = -1 if system.objective.maximize else 1
    assert last_value("clasp", [], exported(system, "opb"), tmp_path, "a") == sign * optimum(system)


@pytest.mark.parametrize("sense", ["min", "max"])
def test_minizinc_finds_the_optimum(sense, tmp_path):
    system = parse_system(f"{sense}: 2 x1 3 x2 -4 ~x3 -10 ;\n{ROWS}".encode())
    text = exported(system, "minizinc")
    found = last_value("minizinc", ["--solver", "gecode"], text, tmp_path, "a.mzn")
    assert found == optimum(system)


@systems
def test_rc2_finds_the_optimum(text):
    system = parse_system(text.encode())
    text = exported(system, "wcnf")
    with RC2(WCNF(from_string=text)) as solver:
        model, cost = solver.compute(), solver.cost
    if found := re.search(r"^c the objective is (-?\d+) minus the cost", text, re.M):
        cost = int(found[1]) - cost
    elif found := re.search(r"^c the objective is the cost plus (-?\d+)", text, re.M):
        cost += int(found[1])
    values = system.completed(encode(system).decode(model).values)
    assert cost == system.objective.value(values) == optimum(system)


def test_exports_give_the_names_and_keep_every_variable():
    assert "c name 2 pear\n" in exported(parse_system(b"1 apple 1 pear >= 1 ;"), "dimacs")
    assert parse_system(exported(parse_system(b"p cnf 5 1\n1 2 0"), "wcnf").encode()).variables == 5
