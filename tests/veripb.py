"""The real checker."""

import re
import subprocess

from support import need_program

import satmines

UNSATISFIABLE, DERIVABLE = "s VERIFIED UNSATISFIABLE", "s VERIFIED OUTPUT DERIVABLE"
SATISFIABLE, REJECTED = "s VERIFIED SATISFIABLE", "rejected"


def checked(*words):
    """VeriPB's first verdict. A warning, as of an assumed step, counts as a rejection.

    Only that of a logged solution does not: it says that the rule may change.
    """
    done = subprocess.run([need_program("veripb"), *words], capture_output=True, text=True)
    said = done.stdout + done.stderr
    if done.returncode or re.search("warning(?!: The `solx` rule)", said, re.IGNORECASE):
        print(said)
        return REJECTED
    return next(line for line in said.splitlines() if line.startswith("s "))


def against_native(problem, proof, **options):
    native = proof.with_name("native.opb")
    satmines.encode(problem, "native", **options).write(native, to="opb")
    return checked(native, proof)


def translated(source, proof, clauses):
    lines = ("".join(f"1 {'~' * (x < 0)}x{abs(x)} " for x in each) + ">= 1 ;\n" for each in clauses)
    (output := proof.with_name("clauses.opb")).write_text("".join(lines))
    return checked("-u", source, proof, output)
