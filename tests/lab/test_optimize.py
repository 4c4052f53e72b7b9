"""Studies of the task `optimize`."""

import csv

import pytest

import satmines
from satmines.lab.report.faults import find_faults
from satmines.lab.report.writer import report
from satmines.lab.study.instances import Instance
from satmines.lab.study.references import reference_jobs

pytestmark = pytest.mark.usefixtures("no_plot_extra", "own_registry", "shared_servers")

SYSTEMS = {
    "least.opb": ("min: +2 x1 +3 x2 +4 x3 -9 x4 ;\n+1 x1 +1 x2 +1 x3 -1 x4 >= 2 ;\n", 0),
    "most.opb": ("max: +2 x1 +3 x2 +4 x3 ;\n+1 x1 +1 x2 +1 x3 <= 2 ;\n", 7),
    "none.opb": ("min: +1 x1 ;\n+1 x1 +1 x2 >= 2 ;\n+1 x1 +1 x2 <= 1 ;\n", None),
}


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "pb").mkdir()
    for name, (text, _) in SYSTEMS.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("first", "second", "maximize", "blamed"),
    [
        (("sat", 5), ("sat", 5), False, []),
        (("sat", 5), ("timeout", 4), False, ["first"]),
        (("sat", 5), ("timeout", 4), True, []),
        (("sat", 0), ("sat", 1), True, ["first"]),
        (("sat", str(10**40)), ("sat", str(10**40 + 1)), True, ["first"]),
        (("unsat", None), ("timeout", 0), False, ["first"]),
    ],
)
def test_a_better_value_refutes_an_optimum(made_up, first, second, maximize, blamed):
    usual = {"task": "optimize", "maximize": maximize}
    runs = [
        made_up("b", name, 1, status, objective=value, solutions=int(value is not None), **usual)
        for name, (status, value) in (("first", first), ("second", second))
    ]
    assert [fault.run.recipe for fault in find_faults(runs, runs)] == blamed


@pytest.mark.parametrize(("name", "claimed"), [("least.opb", 5), ("least.opb", 0), ("most.opb", 3)])
def test_the_exact_engines_go_on_from_a_claimed_optimum(made_up, files, name, claimed):
    run = made_up(name, task="optimize", objective=claimed, maximize=name == "most.opb")
    instance = Instance(satmines.read_system(files / name), b"", "")
    (job,) = reference_jobs([run], [], {name: instance}, 60)
    fields = {"seconds": 0}
    job.work(job, fields.update)
    reference = job.record(**fields)
    assert (reference.status, reference.objective) == ("sat", SYSTEMS[name][1])
    assert len(find_faults([run], [run, reference])) == (claimed != SYSTEMS[name][1])


def test_the_report_tells_finding_the_best_from_proving_it(made_up, store):
    ends = {"proves": ("sat", 3), "finds": ("timeout", 3), "lags": ("timeout", 8)}
    runs = [made_up("b", r, 1, s, task="optimize", objective=v) for r, (s, v) in ends.items()]
    found = report(folder := store(*runs))
    table, each = (
        list(csv.DictReader((folder / name).read_text().splitlines()))
        for name in ("table.csv", "boards.csv")
    )
    assert [(row["recipe"], row["solved"], row["best_found"]) for row in table[:3]] == [
        ("proves", "1", "1"),
        ("finds", "0", "1"),
        ("lags", "0", "0"),
    ]
    assert [row["objective"] for row in each] == ["3", "3", "8"]
    assert "value 8" in found.page.read_text()
