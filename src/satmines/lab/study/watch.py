"""One run under its time and memory limits, forked from a fork server that watches it.

The server has imported all that a run needs, so a run starts in milliseconds. It is a fresh
interpreter, so no run is charged for the memory of the study or of a Dask worker.
"""

import contextlib
import os
import signal
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from satmines.errors import printable
from satmines.lab.study import processes
from satmines.lab.study.job import Job
from satmines.lab.study.machine import machine_facts
from satmines.lab.study.measure import warm_up
from satmines.lab.study.record import CRASH, ERROR, MEMOUT, TIMEOUT, WRONG, Run, RunFields
from satmines.runtime.children import Channel, Check, Fork, ending, last_words

# A run that sleeps never reaches a limit on CPU time, so wall time has a distant limit too.
_PATIENCE_FACTOR, _PATIENCE_SECONDS = 10, 5.0


def watch(job: Job, check: Check) -> Iterator[Run]:
    """A fork server's task. If `check` raises, the run is stopped and there is no result."""
    processes.adopt_orphans()
    warm_up(job)
    started = datetime.now(UTC).isoformat(timespec="seconds")
    # A killed run cannot tidy up, so its temporary files go where this process can do it.
    try:
        with tempfile.TemporaryDirectory(prefix="satmines-", ignore_cleanup_errors=True) as scratch:
            run = _Watched(job, scratch, check).result()
    except OSError as error:
        run = job.record(status=ERROR, seconds=0.0, message=printable(f"cannot start: {error}"))
    yield replace(run, started=started, **machine_facts())


class _Over(Exception):
    """The run has ended or passed a limit."""


class _Watched:
    def __init__(self, job: Job, scratch: str, check: Check) -> None:
        self.job, self.scratch, self.check = job, scratch, check
        self.timeout = job.key.settings.timeout
        self.memory_bytes = job.key.settings.memory_limit_mb * 1_000_000
        self.output = Path(scratch, "output")
        self.output.touch()
        self.fields: RunFields = {"paused": False, "uncounted": {"wall": 0.0, "cpu": 0.0}}
        self.peak, self.cpu, self.late = 0, 0.0, False
        self.began = time.perf_counter()
        self.child = Fork(self._run, str(self.output))
        try:
            self._receive()
        finally:
            self.elapsed = time.perf_counter() - self.began
            self._stop()

    def _run(self, server: Channel) -> None:
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # outside solvers inherit it
        tempfile.tempdir = os.environ["TMPDIR"] = self.scratch
        if at_start := processes.resident_bytes(os.getpid()):
            server.send({"start_memory_mb": _megabytes(at_start)})
        self.job.work(self.job, server.send)

    def _receive(self) -> None:
        with contextlib.suppress(_Over, EOFError):
            while "status" not in self.fields:
                self.fields |= self.child.channel.receive(self._look)
        self.check()  # an EOFError may have been the study's

    def _look(self) -> None:
        self.check()
        family = processes.descendants(os.getpid())
        self.peak = max(self.peak, sum(map(processes.resident_bytes, family)))
        self.cpu = max(self.cpu, sum(map(processes.cpu_seconds, family)))
        elapsed = time.perf_counter() - self.began
        over = not self.fields["paused"] and self._used(elapsed)[self.job.clock] > self.timeout
        self.late = over or elapsed > _PATIENCE_FACTOR * self.timeout + _PATIENCE_SECONDS
        if self.late or self.peak > self.memory_bytes or self.child.ended():
            raise _Over

    def _used(self, elapsed: float) -> dict[str, float]:
        """On each clock, without what the run says that it did for the study's own sake."""
        clocks = {"wall": elapsed, "cpu": self.cpu}
        return {c: round(max(0.0, t - self.fields["uncounted"][c]), 6) for c, t in clocks.items()}

    def _stop(self) -> None:
        with contextlib.closing(self.child) as child:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()  # it may not have made its group yet
            processes.end_descendants()
            # The kernel's own mark catches a peak that came and went between two looks.
            self.peak = max(self.peak, child.peak_bytes)
            with contextlib.suppress(EOFError):
                while True:
                    self.fields |= child.channel.receive()

    def result(self) -> Run:
        used = self._used(self.elapsed)
        fields: RunFields = {"status": TIMEOUT if self.late else CRASH, "seconds": used["wall"]}
        fields |= {"cpu_seconds": used["cpu"] or None} | self.fields
        del fields["paused"], fields["uncounted"]
        spent = fields["cpu_seconds" if self.job.clock == "cpu" else "seconds"] or 0
        excusable = fields["status"] not in (WRONG, ERROR)  # no limit explains these
        if excusable and self.peak > self.memory_bytes:
            fields["status"] = MEMOUT
        elif excusable and spent > self.timeout:
            fields["status"] = TIMEOUT
        elif "status" not in self.fields and not self.late:
            cause = f"it {ending(self.child.status or 0)}: {last_words(self.output)}"
            fields["message"] = printable(cause.removesuffix(": "))
        fields |= {"peak_memory_mb": _megabytes(self.peak), "wall_seconds": round(self.elapsed, 6)}
        return self.job.record(**fields)


def _megabytes(count: int) -> float:
    return round(count / 1e6, 1)
