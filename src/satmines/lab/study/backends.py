"""Where a study's runs are made: the interface, and this machine."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Protocol

from satmines.errors import SolverError
from satmines.lab.study.job import Job
from satmines.lab.study.record import Run
from satmines.lab.study.watch import watch
from satmines.runtime.children import ForkServers
from satmines.solvers.choice import STUDY_SOLVERS

# A server waits while other solvers have their turn. It must end unasked, because a Dask worker is
# not told that a study has ended.
IDLE_SECONDS = 60.0
_POLL_SECONDS = 0.5  # how soon a cluster that has grown gets more jobs
_ATTEMPTS = 3  # one loss of a server can be bad luck, but not several in a row


class Backend(Protocol):
    def capacity(self) -> int:
        """How many jobs to have under way now: at least one."""

    def submit(self, job: Job) -> Future[Run]: ...

    def result(self, future: Future[Run]) -> Run | None:
        """None if the job was lost through no fault of its own, and must be submitted again."""

    def close(self) -> None:
        """Stop the runs that are under way."""


def completed(backend: Backend, jobs: Iterable[Job]) -> Iterator[Run]:
    """The runs as they end. Jobs are drawn as there is room, so a study may be of any size."""
    waiting = iter(jobs)
    running: dict[Future[Run], Job] = {}
    while True:
        for job in itertools.islice(waiting, max(0, backend.capacity() - len(running))):
            running[backend.submit(job)] = job
        if not running:
            return
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            job = running.pop(future)
            if run := backend.result(future):
                yield run
            else:
                running[backend.submit(job)] = job


class Servers:
    """Fork servers, kept apart by solver library so that no run is charged for another's memory."""

    def __init__(self, idle_seconds: float) -> None:
        libraries = [None, *(solver.library for solver in STUDY_SOLVERS.values())]
        self._by_library = {library: ForkServers(idle_seconds) for library in libraries}

    def of(self, job: Job) -> ForkServers:
        return self._by_library[job.library]

    def close(self) -> None:
        for servers in self._by_library.values():
            servers.close()


def run_job(servers: Servers, job: Job, unwanted: Callable[[], bool]) -> Run:
    """Raises CancelledError, with the run stopped, once it is unwanted."""

    def check() -> None:
        if unwanted():
            raise CancelledError

    for _ in range(_ATTEMPTS):
        with contextlib.suppress(EOFError):  # the loss of a server says nothing about the run
            runs: list[Run] = list(servers.of(job).run(partial(watch, job), check))
            return runs[0]
    raise SolverError(f"the process that starts the runs died {_ATTEMPTS} times in a row")


class Local:
    """The threads only wait, each on a fork server."""

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._threads = ThreadPoolExecutor(jobs)
        self._servers = Servers(IDLE_SECONDS)
        self._closing = threading.Event()

    def capacity(self) -> int:
        return self._jobs

    def submit(self, job: Job) -> Future[Run]:
        return self._threads.submit(run_job, self._servers, job, self._closing.is_set)

    def result(self, future: Future[Run]) -> Run:
        return future.result()

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown(cancel_futures=True)
        self._servers.close()
