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


def test_each_contender_proves_the_optimum(files, out):
    (files / "soft.wcnf").write_text("h 1 2 0\n3 -1 0\n5 -2 0\n2 1 0\n")
    (files / "plain.opb").write_text("+1 x1 +1 x2 >= 1 ;\n")
    options = {"recipes": "auto", "encodings": "pb-adder", "task": "optimize", "repeats": 1}
    found = satmines.compare(files, out, solvers=["cadical", "kissat", "highs"], **options)
    assert (len(found.runs), found.faults, found.failures) == (20, [], [])
    assert [cause.rpartition(": ")[2] for cause in found.unreadable] == [
        "this system has no objective"
    ]
    assert not any("confirmed" in note or "ignored" in note for note in found.notes)
    best = {name: value for name, (_, value) in SYSTEMS.items()} | {"soft.wcnf": 3}
    for run in found.runs:
        assert (run.status, run.objective) == (
            "unsat" if run.board == "none.opb" else "sat",
            best[run.board],
        )
        assert 0 < run.encode_seconds < run.seconds
        assert run.clauses > 0
        assert (run.propagations is None) == (run.solver != "cadical")


def test_another_objective_is_another_instance(files, out):
    def optimum(text):
        (files / "most.opb").write_text(text)
        options = {"recipes": "auto", "task": "optimize", "repeats": 1}
        found = satmines.compare(files / "most.opb", out, **options)
        return found.runs[0].objective, found.faults

    text = SYSTEMS["most.opb"][0]
    assert [optimum(text), optimum(text.replace("+4", "+1"))] == [(7, []), (5, [])]


def test_an_encoder_that_loses_the_best_solution_is_caught_alone(tmp_path, out):
    def lossy(literals, bound, sink):
        sink.add_clauses([list(literals), [-literal for literal in literals], [-literals[-1]]])

    satmines.register_encoder("lossy", lossy)
    (file := tmp_path / "a.opb").write_text("max: +1 x2 ;\n+1 x1 +1 x2 = 1 ;\n")
    found = satmines.compare(file, out, encodings="lossy", task="optimize", repeats=1)
    (fault,) = found.faults
    assert str(fault).endswith("calls 0 optimal, but satmines' exact engine reached 1")


def test_a_limit_on_conflicts_is_for_all_the_bounds_and_keeps_the_best_value(tmp_path, out):
    places = [[f"x{7 * pigeon + hole + 1}" for hole in range(7)] for pigeon in range(8)]
    lines = ["max: " + " ".join(f"+1 {x}" for row in places for x in row) + " ;"]
    lines += [
        " ".join(f"+1 {x}" for x in row) + " <= 1 ;"
        for row in [*places, *zip(*places, strict=True)]
    ]
    (file := tmp_path / "pigeons.opb").write_text("\n".join(lines))
    options = {"encodings": "pb-adder", "task": "optimize", "conflicts": 2000, "repeats": 1}
    (run,) = satmines.compare(file, out, **options).runs
    assert (run.status, run.objective in range(1, 8), run.maximize) == (
        "conflict-limit",
        True,
        True,
    )
    assert 2000 < run.conflicts < 2020
