"""The CPU time and memory of reading large systems, beside another version of satmines.

python scripts/benchmark/reading.py --against OTHER/src
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"
READ = """
import resource, sys, time
from satmines import InputError, read_system
def seconds():
    start = time.process_time()
    read_system(sys.argv[1])
    return time.process_time() - start
try:
    best = min(seconds() for _ in range(3))
    print(f"{best:.2f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
except InputError:
    print("refused")
"""


def files(terms):
    """Each kind of file, as its name and its lines."""
    rng, variables = random.Random(0), terms // 5

    def sums(length, term, ending=" >= 3 ;"):
        for _ in range(terms // length):
            pairs = ((rng.randint(-99, 99), rng.randint(1, variables)) for _ in range(length))
            yield " ".join(term.format(*pair) for pair in pairs) + ending

    yield "OPB, 3 terms a row", sums(3, "{:+} x{}")
    yield "OPB, 100 terms a row", sums(100, "{:+} x{}")
    yield "OPB, one objective", ("min: " + line for line in sums(terms, "{:+} x{}", " ;"))
    yield "OPB, as +2*x1", sums(10, "{:+}*x{}")
    yield "OPB, named", sums(10, "{:+} v{}")
    yield "OPB, no semicolons", sums(10, "{:+} x{}", " >= 3")
    yield "DIMACS", (f"p cnf {variables} {terms // 3}", *sums(3, "{1}", " 0"))
    yield "WCNF", ("h 1 0", *("5 " + line for line in sums(3, "{1}", " 0")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="the other version's src folder")
    parser.add_argument("--terms", type=int, default=600_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "system")
        for name, lines in files(options.terms):
            with path.open("w") as stream:
                stream.writelines(line + "\n" for line in lines)
            figures = [
                subprocess.check_output(
                    [sys.executable, "-c", READ, path],
                    env=os.environ | {"PYTHONPATH": str(source)},
                    text=True,
                ).strip()
                for source in filter(None, (SOURCE, options.against))
            ]
            print("|", " | ".join([name, *figures]), "|", flush=True)


if __name__ == "__main__":
    main()
