"""Translators from OPB to CNF, each followed by `cadical`, beside pseudo-Boolean solvers.

    cd scripts && python -m benchmark.translators FOLDER [--loose 1] [--only auto --only pblib]

A translator and `cadical` share the CPU seconds. Every answer is checked. Any contender that is
not in the table is taken as options for `satmines encode`, as in --only=--no-dual.
"""

import argparse
import importlib.util
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmark import decisions
from benchmark.contestants import SATMINES, SCRIPTS, competition_answer
from benchmark.table import heading, row

SLOW_SECONDS = 1
_PEER = [sys.executable, SCRIPTS / "opb_peer.py"]
# What each needs, and its command. One that names no "{cnf}" prints the formula.
TRANSLATORS = {
    "auto": ("satmines", [*SATMINES, "encode", "{opb}"]),
    "pindakaas": ("pindakaas", [*_PEER, "pindakaas", "{opb}"]),
    "pblib": ("pypblib", [*_PEER, "pblib", "{opb}"]),
    "minisat+": ("minisat+", ["minisat+", "{opb}", "-v0", "-cnf={cnf}"]),
    # Its default mix of encodings exports formulas with solutions that the input lacks.
    "minisat+ -cb": ("minisat+", ["minisat+", "{opb}", "-v0", "-cb", "-cnf={cnf}"]),
}
SOLVERS = {
    "clasp": ("clasp", ["clasp", "{opb}"]),
    "exact": ("exact", [*_PEER, "exact", "{opb}"]),
    "cp-sat": ("ortools", [*_PEER, "cp-sat", "{opb}"]),
}


def run(command, seconds, output, environment=()):
    """The CPU seconds that it took, or None if it was stopped at the limit."""
    with open(output, "wb") as stream:
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=stream,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | dict(environment),
            preexec_fn=lambda: signal.setitimer(signal.ITIMER_PROF, seconds),  # outlives the exec
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    used = usage.ru_utime + usage.ru_stime
    return None if process.returncode == -signal.SIGPROF or used >= seconds else used


def attempt(name, case, options, scratch):
    """One contender's figures on one instance."""
    cnf, log = Path(scratch, "formula.cnf"), Path(scratch, "answer.txt")
    if name in SOLVERS:
        seconds = run(_filled(SOLVERS[name][1], case, cnf), options.seconds, log)
        return {"seconds": seconds, "verdict": seconds and _verdict(name, case, log)}
    command = TRANSLATORS.get(name, TRANSLATORS["auto"])[1]
    if name.startswith("-"):
        command = [*command, *name.split()]
    environment = {"PYTHONPATH": options.before} if name == "before" else {}
    cnf.write_bytes(b"")
    output = log if "-cnf={cnf}" in command else cnf
    encoding = run(_filled(command, case, cnf), options.seconds, output, environment)
    figures = {"encoding": encoding, "clauses": encoding and _clauses(cnf), "verdict": None}
    if figures["clauses"] is None:  # minisat+ writes no formula for what it settles itself
        return figures | {"verdict": encoding and output == log and _verdict(name, case, log)}
    if (solving := run(["cadical", "-q", cnf], options.seconds - encoding, log)) is None:
        return figures
    return figures | {"seconds": encoding + solving, "verdict": _verdict(name, case, log)}


def _filled(command, case, cnf):
    return [str(word).format(opb=case.path, cnf=cnf) for word in command]


def _clauses(cnf):
    with cnf.open() as lines:
        return next((int(line.split()[3]) for line in lines if line.startswith("p cnf")), None)


def _verdict(name, case, log):
    try:
        true = competition_answer(log.read_text())
    except LookupError:
        return None
    if true is None:
        return "wrong" if case.solvable else "no"
    if name.startswith("minisat+"):  # its formula numbers them by first use
        used = list(dict.fromkeys(variable for terms, _, _ in case.rows for variable in terms))
        true = [used[number - 1] for number in true if number <= len(used)]
    return "yes" if case.is_solution(true) else "wrong"


def show(results, cases, base):
    """Sizes are compared where neither formula is a bare contradiction."""
    heading(f"of {len(cases)}", "answered", "wrong", "lost", "slow", "settled", "clauses")
    for name, runs in results.items():
        pairs = [(runs[case.name], results[base][case.name]) for case in cases]
        answered = sum(_is_answered(ours) for ours, _ in pairs)
        wrong = sum(ours["verdict"] == "wrong" for ours, _ in pairs)
        lost = sum(_is_answered(theirs) and not _is_answered(ours) for ours, theirs in pairs)
        sizes = ["", "", ""]
        if name not in SOLVERS:
            slow = sum((ours["encoding"] or 2 * SLOW_SECONDS) > SLOW_SECONDS for ours, _ in pairs)
            clauses = [(ours["clauses"], theirs.get("clauses")) for ours, theirs in pairs]
            ratios = [a / b for a, b in clauses if a and b and min(a, b) > 2]
            settled = sum(a is not None and a <= 2 for a, _ in clauses)
            sizes = [slow, settled, f"{statistics.geometric_mean(ratios or [1]):.2f}x"]
        row(name, *map(str, [answered, wrong, lost, *sizes]))
    print(f"\nLost and clauses are against '{base}'. Slow is over {SLOW_SECONDS} s to encode.")


def _is_answered(figures):
    return figures["verdict"] in ("yes", "no")


def _is_installed(needs):
    return bool(shutil.which(needs) or importlib.util.find_spec(needs))


def arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="with its FOLDER.json beside it")
    parser.add_argument("--match", action="append", help="only files with such a name")
    parser.add_argument("--loose", type=int, metavar="PERCENT", help="of the way to the greatest")
    parser.add_argument("--only", action="append", help="a contender; the first is the base")
    parser.add_argument("--before", metavar="SRC", help="another satmines, as contender 'before'")
    parser.add_argument("--seconds", type=float, default=3, help="of CPU time for each instance")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the runs, and resume")
    return parser.parse_args()


def main():
    options = arguments()
    known = [name for name, (needs, _) in (TRANSLATORS | SOLVERS).items() if _is_installed(needs)]
    names = options.only or ["before"] * bool(options.before) + known
    with tempfile.TemporaryDirectory() as scratch:
        where = {"folder": options.folder, "scratch": scratch, "patterns": options.match or ["*"]}
        if options.loose is None:
            cases = list(decisions.tight(**where))
        else:
            cases = list(decisions.loose(percent=options.loose, **where))
        results = {}
        for name in names:
            kept = Path(options.keep or scratch, f"{name}.json")
            runs = results[name] = json.loads(kept.read_text()) if kept.exists() else {}
            for case in cases:
                if case.name not in runs:
                    runs[case.name] = attempt(name, case, options, scratch)
                    row(name, case.name, json.dumps(runs[case.name]), file=sys.stderr)
                    kept.write_text(json.dumps(runs))
    show(results, cases, names[0])
    ours = [runs for name, runs in results.items() if name == "auto" or name.startswith("-")]
    return int(any(run["verdict"] == "wrong" for runs in ours for run in runs.values()))


if __name__ == "__main__":
    sys.exit(main())
