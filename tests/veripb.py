"""The real checker."""

import subprocess

from support import need_program

UNSATISFIABLE, DERIVABLE = "s VERIFIED UNSATISFIABLE", "s VERIFIED OUTPUT DERIVABLE"


def checked(*words):
    """VeriPB's first verdict, or its complaint. A warning, as of an assumed step, is one too."""
    done = subprocess.run([need_program("veripb"), *words], capture_output=True, text=True)
    said = done.stdout + done.stderr
    if done.returncode or "warning" in said.lower():
        return f"rejected: {said}"
    return next(line for line in said.splitlines() if line.startswith("s "))
