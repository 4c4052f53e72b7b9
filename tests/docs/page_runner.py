"""Run the examples of one Markdown page, in order, in the current folder.

A program of its own, so that what a page imports or registers cannot reach other pages or tests.
It stops at the first example that goes wrong, says why, and exits with 1.
"""

import doctest
import re
import subprocess
import sys
import textwrap
import traceback
from pathlib import Path

FENCE = re.compile(r"^( *)(`{3,})(\S*).*\n((?:.*\n)*?)\1\2 *$", re.MULTILINE)
NOT_RUN = ("", "sh", "text", "toml", "json", "mermaid")
_END = "\x1e"  # follows the output of each command
# On a descriptor of its own, which an example's redirections and pipes cannot hide.
_REPORT_MISSING = """exec 9>&1
command_not_found_handle() { echo "$1: command not found" >&9; return 127; }
"""


def commands_of(block):
    """Pairs of a command and its output. A backslash or a here-document continues a command."""
    found, lines = [], iter(block.splitlines())
    for line in lines:
        if line.startswith("$ "):
            command = line[2:]
            while command.endswith("\\"):
                command += "\n" + next(lines).removeprefix("> ")
            if here := re.search(r"<<-? *['\"]?(\w+)", command):
                while command.rpartition("\n")[2] != here[1]:
                    command += "\n" + next(lines)
            found.append((command, []))
        elif found:
            found[-1][1].append(line)
        else:
            raise ValueError("a console block must start with '$ '")
    return [(command, "\n".join(output)) for command, output in found]


def matches(expected, actual):
    """`...` stands for any text, and on a line of its own for any lines, or none."""

    def tidy(text):
        return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())

    # Only exactly three dots: longer runs are closed cells.
    pieces = re.split(r"^\.\.\.\n|(?<!\.)\.\.\.(?!\.)", tidy(expected), flags=re.MULTILINE)
    return re.fullmatch(".*?".join(map(re.escape, pieces)), tidy(actual), re.DOTALL) is not None


def run_console(block, _names):
    """One shell runs the whole block, so `cd`, variables and `$?` carry over."""
    commands = commands_of(block)
    mark = f"_mark() {{ local status=$?; printf '{_END}'; return $status; }}\n"
    script = _REPORT_MISSING + mark + "".join(f"{command}\n_mark\n" for command, _ in commands)
    done = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    outputs = done.stdout.decode().split(_END) + [""] * len(commands)
    for (command, expected), actual in zip(commands, outputs, strict=False):
        if not matches(expected, actual) or "command not found" in actual:
            return f"$ {command}\nExpected:\n{expected}\nGot:\n{actual[:5000]}"
    return None


def run_pycon(block, names):
    test, report = doctest.DocTestParser().get_doctest(block, {}, "example", None, 0), []
    test.globs = names
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.FAIL_FAST)
    runner.run(test, out=report.append, clear_globs=False)
    return "".join(report) if test.examples else "a pycon block needs '>>> '"


def run_python(block, names):
    try:
        exec(compile(block, "example", "exec"), names)
    except Exception:
        return traceback.format_exc()
    return None


RUNNERS = {"console": run_console, "pycon": run_pycon, "python": run_python}


def first_fault(page):
    text, names = page.read_text(), {"__name__": "__main__"}
    for fence in FENCE.finditer(text):
        kind, line = fence[3], text.count("\n", 0, fence.start()) + 1
        if kind in RUNNERS:
            if fault := RUNNERS[kind](textwrap.dedent(fence[4]), names):
                return f"{page.name}:{line}: {fault}"
        elif kind not in NOT_RUN:  # or a misspelt kind would silently go untested
            return f"{page.name}:{line}: unknown kind of block '{kind}'"
    return None


if __name__ == "__main__":
    sys.path[0] = ""  # as in an interactive session
    sys.exit(first_fault(Path(sys.argv[1])))
