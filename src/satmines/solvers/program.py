"""One run of an outside solver, read while it runs."""

import errno
import os
import select
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import PIPE, Popen

from satmines.errors import SolverError, quoted
from satmines.runtime.budget import Budget
from satmines.runtime.children import POLL_SECONDS, ending, last_words, program
from satmines.runtime.files.output import writing
from satmines.solvers.remarks import Remarks

OUTPUT = "{output}"
# Between two models. It is more than any model takes, and a runaway must not fill the memory.
_MOST_BYTES = 1 << 29
_PIPE_BYTES = 1 << 20  # the most that a pipe holds
_FULL_BYTES = 1 << 16  # a disk with less room than this may have failed a write
# Its input closes if we die, by whatever signal. By then the program is being killed too.
_JANITOR = """trap '' HUP INT TERM; read x; rm -rf "$0" || { sleep 1; rm -rf "$0"; }"""


class DeclinedError(SolverError):
    """The solver cannot take this formula."""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder for a program's files, which does not outlive this process."""
    with writing("the temporary folder"):
        temporary = tempfile.TemporaryDirectory(prefix="satmines-")
    with (
        temporary as folder,
        Popen(["/bin/sh", "-c", _JANITOR, folder], stdin=PIPE, process_group=0) as janitor,
    ):
        try:
            yield Path(folder)
        except SolverError:
            with writing(folder):
                if shutil.disk_usage(folder).free < _FULL_BYTES:  # no fault of the program's
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from None
            raise
        finally:
            janitor.kill()


@contextmanager
def running(
    words: Sequence[str], formula: Path, who: str, budget: Budget
) -> Iterator["ProgramRun"]:
    """Its other files go beside the formula, which is its standard input too."""
    result, errors = formula.with_name("result"), formula.with_name("stderr")
    with ExitStack() as stack:
        reader, writer = os.pipe()
        stack.callback(os.close, reader)
        with formula.open("rb") as stdin, open(writer, "wb") as out, errors.open("wb") as stderr:
            filled = [word.replace(OUTPUT, str(result)) for word in words]
            try:
                process = stack.enter_context(program(filled, stdin, out, stderr))
            except OSError as error:
                raise SolverError(f"{who} cannot be run: {error.strerror}") from None
        answer = result if filled != list(words) else None
        yield ProgramRun(process.poll, reader, answer, errors, who, budget)


class ProgramRun:
    """A pipe holds back a program that lists models faster than they are wanted."""

    def __init__(
        self,
        poll: Callable[[], int | None],
        pipe: int,
        result: Path | None,
        errors: Path,
        who: str,
        budget: Budget,
    ) -> None:
        self.status: int | None = None
        self.remarks = Remarks()
        self._poll, self._pipe, self._result, self._errors = poll, pipe, result, errors
        self._who, self._budget = who, budget
        self._unanswered = 0  # bytes since the last line of a model
        self._lines = self._read()

    def lines(self) -> Iterator[bytes]:
        """Those that hold the answer and are still unread. After the last, `status` is known."""
        return self._lines

    def output(self) -> bytes:
        """In place of `lines`: its result file if it wrote one, and else all that it printed."""
        printed = b"".join(self._pieces())
        written = self._result is not None and self._result.is_file() and self._result.read_bytes()
        return written or printed

    def check_supported(self) -> None:
        if self.remarks.unsupported:
            raise DeclinedError(f"{self._who} cannot take this formula: it says UNSUPPORTED")

    def failure(self) -> str:
        # A program that printed nonsense may be about to exit, with a status that says why.
        deadline = time.monotonic() + 10 * POLL_SECONDS
        while (status := self._poll()) is None and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 10)
        said = f" and said {quoted(words, 200)}" if (words := last_words(self._errors)) else ""
        return f"{self._who} {'was stopped' if status is None else ending(status)}{said}"

    def _read(self) -> Iterator[bytes]:
        if self._result is None:
            yield from self._printed()
            return
        printed = self._errors.with_name("stdout")
        with writing(str(printed)), printed.open("wb") as stream:
            stream.writelines(line + b"\n" for line in self._printed(streaming=False))
        # Glucose leaves its result file empty when it gives up, and says so on its output.
        written = self._result.exists() and self._result.stat().st_size
        with (self._result if written else printed).open("rb") as lines:
            for line in lines:
                self._budget.check()
                self.remarks.read(line)
                yield line

    def _printed(self, streaming: bool = True) -> Iterator[bytes]:
        pending = bytearray()
        for piece in self._pieces():
            pending += piece
            if b"\n" in piece:
                *lines, rest = bytes(pending).split(b"\n")
                pending = bytearray(rest)
                for line in lines:
                    self.remarks.read(line)
                    if streaming and line.startswith(b"v "):
                        self._unanswered = 0
                    yield line
        self.remarks.read(bytes(pending))
        yield bytes(pending)

    def _pieces(self) -> Iterator[bytes]:
        """Up to the program's end, not the pipe's: a helper that it leaves may hold the pipe."""
        started, pipe = time.monotonic(), select.poll()
        pipe.register(self._pipe, select.POLLIN)
        while True:
            self._budget.check()
            self.status = self._poll()
            # Short naps at first: an enumeration makes a quick run for every solution.
            nap = min((time.monotonic() - started) / 20 + 0.0005, POLL_SECONDS)
            ready = pipe.poll(1000 * nap if self.status is None else 0)
            piece = os.read(self._pipe, _PIPE_BYTES) if ready else b""
            self._unanswered += len(piece)
            if self._unanswered + self._errors.stat().st_size > _MOST_BYTES:
                raise SolverError(f"{self._who} printed over {_MOST_BYTES >> 20} MB")
            yield piece
            if self.status is not None:
                return
            if ready and not piece:  # it has closed its output
                time.sleep(nap)
