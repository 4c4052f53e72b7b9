"""VeriPB accepts each kind of step, and rejects a proof of what is not so."""

import gzip
import itertools
import json
import random
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from pysat.solvers import Solver
from satmines.sums.components import linked_clues
from satmines.sums.duality import Combination, combine
from satmines.sums.model import Sums
from satmines.sums.presolve import presolve
from support import (
    SHARED,
    board_of,
    brute_force,
    known_boards,
    need_program,
    random_board,
    run,
)

import satmines
from satmines.engines.auto.totals import allowed_totals
from satmines.proofs import bounds, conflicts, prover
from satmines.proofs.log import Log
from satmines.proofs.refutations import ByBounds, ByConflicts, BySweep
from satmines.runtime.budget import Budget
from satmines.sweep.bitsets import highest, lowest
from satmines.sweep.memory import MemoryBudget
from satmines.sweep.parts import Part, swept

NO, COMPLETE = "s VERIFIED UNSATISFIABLE", "s VERIFIED SATISFIABLE"
GAP = board_of("123. ..** o.5. .3*. *3.2")


@pytest.fixture
def proof(tmp_path):
    return tmp_path / "proof.pbp"


def verdict(board, proof):
    """The checker's last line, or nothing if it rejects the proof."""
    satmines.encode(board, "native").write(formula := proof.with_suffix(".opb"), to="opb")
    words = [need_program("veripb"), "--hide-warnings", formula, proof]
    done = subprocess.run(words, capture_output=True, text=True)
    text = proof.read_text()
    # Nothing is assumed, and a new constraint may only define a new variable.
    assert set(re.findall(r"^[a-z]+", text, re.M)) <= {
        *("pseudo", "f", "pol", "rup", "red", "del", "solx", "output", "conclusion", "end")
    }
    assert not re.search(r"^red .*: (?!y\d+ -> [01];)", text, re.M)
    assert "\nrup >= 1;\noutput" in text
    return "" if done.returncode else done.stdout.splitlines()[-1]


def refuted(board, proof):
    assert satmines.solve(board, proof=proof, proof_format="veripb") is None
    return verdict(board, proof)


def listed(board, proof):
    found = list(satmines.solutions(board, proof=proof, proof_format="veripb"))
    assert len(re.findall("^solx", proof.read_text(), re.M)) == len(found)
    return found, verdict(board, proof)


def refuted_for(board, reason, proof):
    """With a reason that the engine might have given, had another method won."""
    with proof.open("wb") as stream:
        prover.Prover(stream, Sums.of(board), Budget()).refute(reason)
    return verdict(board, proof)


@pytest.mark.parametrize("unary_slack", [-1, 40], ids=["adders", "totalizer"])
def test_random_boards_are_refuted_or_listed_in_full(monkeypatch, unary_slack, proof):
    monkeypatch.setattr(conflicts, "_MOST_UNARY_SLACK", unary_slack)
    rng = random.Random(unary_slack)
    for _ in range(80):
        if len(solutions := brute_force(board := random_board(rng, side=6))) < 100:
            found, said = listed(board, proof)
            assert sorted(each.mines for each in found) == solutions
            assert said == (COMPLETE if solutions else NO), board


def pattern(name, side, **options):
    return satmines.generate(side, side, family="pattern", pattern=name, **options)


@pytest.mark.parametrize(
    ("board", "step"),
    [
        (lambda: board_of("4. .."), "a sum is out of range"),
        (lambda: board_of(".... .15. ...."), "pairs of clues"),
        (lambda: satmines.generate(5, 5, family="chessboard"), "learnt clauses"),
        (lambda: satmines.generate(31, 31, family="chessboard"), "a dual ray"),
        (lambda: pattern("rings", 22, clue=2, total="too-few"), "rounded up"),
        (lambda: satmines.Board(GAP.cells, gap_of(GAP)), "a gap in the totals"),
    ],
)
def test_each_way_to_say_no(board, step, proof):
    assert refuted(board(), proof) == NO
    assert step in proof.read_text()


def gap_of(board):
    totals = allowed_totals(board, Budget())
    return min(set(range(totals[0], totals[-1])) - set(totals))


def past_the_extremes():
    """Boards that fail by their total alone, each with the exact bounds of its components."""
    boards = [satmines.generate(14, 14, seed=seed, opened=0.35) for seed in range(6)]
    for board in [*boards, pattern("rings", 13, clue=2), pattern("brick", 8)]:
        sums, memory = (
            presolve(replace(Sums.of(board), total=None), Budget()),
            MemoryBudget(Budget()),
        )
        counts = [Part.of(root, memory).counts for root in swept(sums, memory)]
        totals = allowed_totals(board, Budget())
        yield (
            satmines.Board(board.cells, totals[0] - 1),
            ByBounds(1, np.array([*map(lowest, counts)])),
        )
        most = ByBounds(-1, -np.array([*map(highest, counts)]))
        yield satmines.Board(board.cells, totals[-1] + 1), most


@pytest.mark.parametrize("method", ["branching", "the states of a sweep"])
def test_bounds_past_the_relaxation(monkeypatch, method, proof):
    def without_duals(sums, sign, budget):
        """The weakest bound, so that every component needs its lemma."""
        yield 0
        counted, zeros = sums.values < 0, np.zeros(len(sums.needs))
        return combine(sums.members, sums.needs, zeros, counted, sums.total, sign), None

    monkeypatch.setattr(bounds, "extreme", without_duals)
    monkeypatch.setattr(bounds, "_FIRST_WORK", 10**9 * (method == "branching"))
    monkeypatch.setattr(bounds, "_WORK_PER_PAIR", 0)
    for board, reason in past_the_extremes():
        if not presolve(Sums.of(board), Budget()).plainly_impossible:
            assert refuted_for(board, reason, proof) == NO, board
            assert ("states of a sweep" in proof.read_text()) == (method != "branching")


@pytest.mark.parametrize("method", ["sweep", "branching", "totalizer", "adders"])
def test_the_complete_methods_refute_any_total(monkeypatch, method, proof):
    reason = BySweep(None) if method == "sweep" else ByConflicts(None)
    monkeypatch.setattr(prover, "_HEAD_START", 10**9 if method == "branching" else -(10**9))
    if method == "adders":
        monkeypatch.setattr(conflicts, "_MOST_UNARY_SLACK", -1)
    rings = pattern("rings", 10, clue=2, total="too-few")
    boards = [satmines.Board(GAP.cells, gap_of(GAP)), rings, pattern("brick", 7, total="too-many")]
    for board in boards:
        assert refuted_for(board, reason, proof) == NO, board


@pytest.mark.parametrize("unary_slack", [-1, 40], ids=["adders", "totalizer"])
def test_the_clauses_of_a_weighted_total_follow_from_it_and_say_as_much(
    monkeypatch, unary_slack, proof
):
    monkeypatch.setattr(conflicts, "_MOST_UNARY_SLACK", unary_slack)
    rng = random.Random("weights")
    for _ in range(15):
        weights = [rng.choice([1, 2, 3, 5, 12]) for _ in range(rng.randint(1, 7))]
        slack = rng.randint(1, sum(weights))
        terms = " ".join(f"+{weight} x{n}" for n, weight in enumerate(weights, 1))
        (formula := proof.with_suffix(".opb")).write_text(f"{terms} = {slack} ;\n")
        with proof.open("wb") as stream:
            log = Log(stream, len(weights), 2, Budget())
            total = Combination(None, 1, np.array(weights), slack)
            clauses = conflicts.total_as_clauses(log, total, at_most=2, at_least=1)
            log.line("output NONE;\nconclusion NONE;\nend pseudo-Boolean proof;")
            log.flush()
        subprocess.run([need_program("veripb"), formula, proof], check=True, capture_output=True)
        with Solver("minisat22", clauses) as solver:
            for values in itertools.product((0, 1), repeat=len(weights)):
                assumed = [n if value else -n for n, value in enumerate(values, 1)]
                assert solver.solve(assumed) == (np.dot(weights, values) == slack)


def test_a_parity_argument_is_proved_by_the_sweep(proof):
    board = satmines.generate(24, 24, family="parity")
    sums = presolve(Sums.of(board), Budget())
    assert refuted_for(board, BySweep(sums.clue_places[linked_clues(sums)[-1]]), proof) == NO


def known(wanted):
    found = known_boards("edge", "public", "bench")
    return [each for each in found if each.values[1] is None or wanted(each.values[1])]


@pytest.mark.parametrize(("path", "facts"), known(lambda facts: not facts["satisfiable"]))
def test_known_boards_are_refuted(path, facts, proof):
    assert refuted(satmines.read(path), proof) == NO


@pytest.mark.parametrize(
    ("path", "facts"), known(lambda f: 0 < int((f["solutions"] or "0")[:9]) < 2000)
)
def test_known_lists_are_complete(path, facts, proof):
    found, said = listed(satmines.read(path), proof)
    assert (len(found), said) == (int(facts["solutions"]), COMPLETE)


def test_patterned_boards_are_refuted(proof):
    if not SHARED.exists():
        pytest.skip("no shared boards")
    for name, facts in json.loads((SHARED / "patterns/expected.json").read_text()).items():
        if not facts["solvable"] and "-10" not in name:
            assert refuted(satmines.read(SHARED / "patterns" / name), proof) == NO, name


@pytest.mark.parametrize("family", ["scatter", "lattice"])
def test_a_proof_is_rejected_for_a_total_that_has_a_solution(family, proof):
    board = satmines.generate(21, 21, family=family, total="too-few")
    assert refuted(board, proof) == NO
    assert not verdict(satmines.Board(board.cells, board.mines + 1), proof)


def test_a_list_with_one_solution_left_out_is_rejected(proof):
    board = board_of("1... .2.1 ..1.", 3)
    found, said = listed(board, proof)
    lines = proof.read_text().splitlines(keepends=True)
    logged = [n for n, line in enumerate(lines) if line.startswith("solx")]
    assert said == COMPLETE and len(logged) == len(found) > 2
    for left_out in logged:
        # A step that says nothing takes its place, so that the constraints keep their numbers.
        proof.write_text("".join([*lines[:left_out], "rup >= 0;\n", *lines[left_out + 1 :]]))
        assert not verdict(board, proof)


def test_the_commands(proof, tmp_path):
    board, options = board_of("1... .2.1 ..1.", 3), ("--proof-format", "veripb", "--proof")
    solved = run("solve", *options, proof, stdin=str(board))
    cut = run("enumerate", "--limit", 3, *options, proof, stdin=str(board))
    for result in (solved, cut):
        assert result.returncode == 0 and "no proof was written" in result.stderr
    assert not list(tmp_path.iterdir())
    assert run("enumerate", "--limit", 4, *options, proof, stdin=str(board)).returncode == 0
    assert verdict(board, proof) == COMPLETE
    packed = tmp_path / "no.pbp.gz"
    assert run("solve", "--mines", 7, *options, packed, stdin=str(board)).returncode == 1
    proof.write_bytes(gzip.decompress(packed.read_bytes()))
    assert verdict(satmines.Board(board.cells, 7), proof) == NO


def test_a_limit_leaves_no_file(monkeypatch, proof):
    def late(self, stage, *_):
        if stage == "writing the proof":
            self._deadline = 0

    monkeypatch.setattr(Budget, "report", late)
    with pytest.raises(satmines.LimitError):
        satmines.solve(board_of("1.3"), proof=proof, proof_format="veripb", timeout=60)
    assert not list(proof.parent.iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--proof-format veripb", "add --proof FILE"),
        ("--proof p --proof-format veripb --engine sat", "comes from the auto engine"),
        ("--proof p --proof-format veripb --recipe textbook", "comes from the auto engine"),
        ("--proof p --blocking mines", "blocking clause 'all'"),
        ("--proof -", "cannot both go to standard output"),
    ],
)
def test_refusals(options, cause):
    result = run("enumerate", *options.split(), stdin="1 2\n1.\n")
    assert result.returncode == 2 and cause in result.stderr
