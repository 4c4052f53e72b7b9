"""What a run does: build the recipe's formula, give it to the solver, and time the two apart."""

import contextlib
import hashlib
import importlib
import pkgutil
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from satmines import compiler, encoders
from satmines.cnf.constraints import DEFAULT_MAX_CLAUSES, Constraints
from satmines.compiler.formula import Formula, compile_problem
from satmines.compiler.recipes import Recipe
from satmines.compiler.shuffle import shuffled
from satmines.engines.optimization import improvements
from satmines.engines.sat import formula_batches
from satmines.engines.search import Search
from satmines.errors import (
    ConflictLimitError,
    InputError,
    MemoryLimitError,
    SatminesError,
    SizeLimitError,
    WrongAnswerError,
    printable,
)
from satmines.lab.study import defaults, record
from satmines.lab.study.identity import formula_hash
from satmines.lab.study.job import Job, Send
from satmines.lab.study.record import RunFields
from satmines.lab.study.tightening import WatchedSolver
from satmines.lab.study.translators import Translation, translate, translator_words
from satmines.model.system import Assignment, System
from satmines.runtime.arrays import Bools, Floats
from satmines.runtime.budget import Budget
from satmines.runtime.decimals import decimal
from satmines.solvers import ganak
from satmines.solvers.choice import GANAK, SolverChoice, choose_solver
from satmines.solvers.limited import ConflictLimited
from satmines.solvers.outside import OutsideSession, form_of
from satmines.solvers.program import DeclinedError
from satmines.solvers.session import Session

# Otherwise imported on first use, and so on the clock of every run.
_LAZY_MODULES = (
    "concurrent.futures.thread",
    "highspy",
    "numpy.ma",
    "numpy.random",
    "pysat.card",
    "pysat.pb",
    "resource",
    "rustsat",
    "satmines.engines.auto.engine",
    "satmines.solvers.pseudo_boolean",
    "satmines.solvers.pysat_sessions",
)
_CLAUSES_PER_MB = 10_000  # a study with more memory may build larger formulas
_STATUSES = (
    (WrongAnswerError, record.WRONG),
    (SizeLimitError, record.TOO_LARGE),
    (MemoryLimitError, record.MEMOUT),
    (ConflictLimitError, record.CONFLICT_LIMIT),
    (InputError | DeclinedError, record.UNSUPPORTED),
)
_COUNTERS = ("conflicts", "decisions", "propagations")
_REPORT_SECONDS = 0.2  # a killed enumeration's count is at most this old


def warm_up(job: Job) -> None:
    """Before the fork. What fails here fails again in the run, where it is a result."""
    _import_lazy_modules(job.library)
    with contextlib.suppress(Exception):
        job.encoders.unpack()


@cache
def _import_lazy_modules(library: str | None) -> None:
    packages = (pkgutil.walk_packages(p.__path__, f"{p.__name__}.") for p in (compiler, encoders))
    ours = (module.name for package in packages for module in package)
    for name in filter(None, (*_LAZY_MODULES, *ours, library)):
        with contextlib.suppress(Exception):
            importlib.import_module(name)


def solver_version(solver: SolverChoice) -> str | None:
    """InputError if this machine lacks the solver. A program tells its version only as it runs."""
    if solver is GANAK:
        ganak.require_ganak()
        return ganak.version()
    with solver.start(Budget()) as session:
        return session.version or (None if solver.command else solver.name)


def measure(job: Job, send: Send) -> None:
    try:
        job.encoders.unpack()
        solver = choose_solver(job.key.solver, in_study=True)
        if job.translator:
            translator_words(job.translator)  # this machine may lack the program
        send({"solver_version": solver_version(solver)})
        kind = _Optimisation if job.key.settings.task == "optimize" else _Measurement
        measurement = kind(job, send)
    except Exception as error:  # unpickling may raise anything
        cause = error.message if isinstance(error, SatminesError) else repr(error)
        send({"status": record.ERROR, "message": cause, "seconds": 0.0})
    else:
        send(measurement.run(solver))


def verdict_fields(solutions: int) -> RunFields:
    return {"status": record.SAT if solutions else record.UNSAT, "solutions": solutions}


def count_fields(count: str) -> RunFields:
    return {"status": record.UNSAT if count == "0" else record.SAT, "model_count": count}


def objective_value(system: System, solution: Assignment) -> int:
    return system.required_objective().value(system.completed(solution.values))


class _Measurement:
    """The fork server enforces the limits, so the solver's search is not cut into slices."""

    def __init__(self, job: Job, send: Send) -> None:
        self.job, self.send, self.settings = job, send, job.key.settings
        self.recipe = job.varied_recipe()
        self.session: Session | None = None
        self.proving = False
        self.room = max(DEFAULT_MAX_CLAUSES, self.settings.memory_limit_mb * _CLAUSES_PER_MB)
        send({"shuffle_seed": self.recipe.shuffle})
        self.began, self.uncounted = _clocks(), np.zeros(2)

    def run(self, solver: SolverChoice) -> RunFields:
        try:
            return self._encode_and_solve(solver)
        except MemoryError:
            status, message = record.MEMOUT, "the system had no more memory to give"
        except OSError as error:
            status, message = record.ERROR, printable(str(error))
        except SatminesError as error:  # its hint is left out: it names options that a study lacks
            status = next((s for kind, s in _STATUSES if isinstance(error, kind)), record.CRASH)
            if isinstance(error.__cause__ or error.__context__, ImportError | OSError):
                status = record.ERROR
            message = error.message
        return {"status": status, "message": message, **self._times(), **self._counters()}

    @contextlib.contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        """For work that is the study's own, and no contender's."""
        self.send({"paused": True})
        paused = _clocks()
        try:
            yield
        finally:
            self.uncounted += _clocks() - paused
            wall, cpu = self.uncounted.tolist()
            self.send({"paused": False, "uncounted": {"wall": wall, "cpu": cpu}})

    def _encode_and_solve(self, solver: SolverChoice) -> RunFields:
        formula: Formula | Translation
        if self.job.translator:
            formula = self._translate(self.job.translator)
        else:
            formula = self._encode(self.recipe, solver.form)
        encode_seconds, cpu_seconds = self._times().values()
        with self._off_the_clock():
            made = formula.constraints
            settled = _settled(made) or (isinstance(formula, Formula) and formula.settled)
            self.send({"encode_seconds": encode_seconds, "encode_cpu_seconds": cpu_seconds})
            self.send(_sizes(made) | {"formula_hash": formula_hash(made), "settled": settled})
        if formula.constraints.native:
            solver.require_native()
        count = self.settings.task == "count"
        fields = self._count(formula, solver) if count else self._search(formula, solver)
        fields |= self._times() | self._counters()
        fields["solve_seconds"] = round(fields["seconds"] - encode_seconds, 6)
        if self.proving and self.session and fields["status"] == record.UNSAT:
            fields["proof_bytes"] = sum(map(len, self.session.proof()))
        return fields

    def _encode(self, recipe: Recipe, form: str) -> Formula:
        return compile_problem(self.job.problem, recipe, Budget(), max_clauses=self.room, form=form)

    def _translate(self, translator: str) -> Translation:
        with self._off_the_clock():
            sums = self._encode(self.job.recipe, form_of(translator_words(translator)))
        made = translate(translator, sums.constraints, sums.decode, self._off_the_clock)
        if (seed := self.recipe.shuffle) is None:
            return made
        return replace(made, constraints=shuffled(made.constraints, made.inputs, seed, Budget()))

    def _start(self, constraints: Constraints, solver: SolverChoice) -> Session:
        self.proving = self.settings.proof_size and solver.proofs and not constraints.native
        # Not closed: freeing a large solver takes time, and the process is about to end.
        self.session = solver.start(Budget(), proof=self.proving)
        self.session.add_constraints(constraints)
        return self.session

    def _count(self, formula: Formula | Translation, solver: SolverChoice) -> RunFields:
        inputs = formula.inputs
        if solver is GANAK:
            shown = np.arange(1, inputs + 1)
            return count_fields(decimal(ganak.count_here(formula.constraints, shown)))
        session = self._start(formula.constraints, solver)
        assert isinstance(session, OutsideSession)
        count, exact = session.count(inputs, self.settings.projection or "show")
        return count_fields(count) if exact else {"status": record.SAT, "model_estimate": count}

    def _search(self, formula: Formula | Translation, solver: SolverChoice) -> RunFields:
        session = self._start(formula.constraints, solver)
        if self.settings.conflict_limit is not None:
            session = ConflictLimited(session, self.settings.conflict_limit)
        seen: set[bytes] = set()
        reported = time.perf_counter()
        for batch in self._checked_solutions(formula, session):
            before = len(seen)
            seen.update(hashlib.blake2s(np.packbits(values).data).digest() for values in batch)
            if len(seen) < before + len(batch):
                raise WrongAnswerError("the same solution came twice")
            if not before or time.perf_counter() > reported + _REPORT_SECONDS:
                self.send({"solutions": len(seen), **self._counters()})
                reported = time.perf_counter()
        return verdict_fields(len(seen))

    def _checked_solutions(
        self, formula: Formula | Translation, session: Session
    ) -> Iterator[list[Bools]]:
        limit = 1 if self.settings.task == "solve" else self.settings.limit
        if isinstance(formula, Translation):
            yield from ([values] for values in islice(formula.solutions(session), limit))
            return
        blocking = self.job.key.blocking or defaults.BLOCKING
        for batch in formula_batches(formula, session, limit, blocking):
            yield [each.values if isinstance(each, Assignment) else each.mask for each in batch]

    def _elapsed(self) -> Floats:
        return _clocks() - self.began - self.uncounted

    def _times(self) -> RunFields:
        seconds, cpu_seconds = self._elapsed().round(6).tolist()
        return {"seconds": seconds, "cpu_seconds": cpu_seconds}

    def _counters(self) -> RunFields:
        if self.session is None:
            return {}
        counted = self.session.statistics()
        return {name: counted.get(name) for name in _COUNTERS} | _version(self.session)


class _Optimisation(_Measurement):
    """The times and the counters are sums over all the bounds. The sizes are the largest's."""

    def __init__(self, job: Job, send: Send) -> None:
        super().__init__(job, send)
        self.counted: Counter[str] = Counter()
        self.largest, self.settled = -1, True
        self.encoding, self.resumed = np.zeros(2), np.zeros(2)  # by both clocks

    def _encode_and_solve(self, solver: SolverChoice) -> RunFields:
        system, watched = self.job.problem, WatchedSolver(*solver)
        assert isinstance(system, System)
        watched.conflict_limit = self.settings.conflict_limit
        watched.loading, watched.closing = self._loading, self._closing
        maximize, values = system.required_objective().maximize, set()
        search = Search("sat", watched, self.recipe, self.room, in_process=True)
        for best in improvements(system, search, Budget()):
            if best.objective not in values:
                values.add(best.objective)
                found = {"objective": record.stored_integer(best.objective), "maximize": maximize}
                seconds = self._times()["seconds"]
                self.send(found | {"solutions": len(values), "objective_seconds": seconds})
            if best.objective > best.bound if maximize else best.objective < best.bound:
                raise WrongAnswerError("a solution is better than a bound that was refuted")
        fields = verdict_fields(len(values)) | self._times() | {"settled": self.settled}
        return fields | {"solve_seconds": round(fields["seconds"] - float(self.encoding[0]), 6)}

    def _loading(self, constraints: Constraints) -> None:
        self.encoding += self._elapsed() - self.resumed
        with self._off_the_clock():
            seconds, cpu_seconds = self.encoding.round(6).tolist()
            self.send({"encode_seconds": seconds, "encode_cpu_seconds": cpu_seconds})
            self.settled = self.settled and _settled(constraints)
            if constraints.size.clauses > self.largest:
                self.largest = constraints.size.clauses
                self.send(_sizes(constraints))

    def _closing(self, session: Session) -> None:
        self.counted.update({n: c for n, c in session.statistics().items() if n in _COUNTERS})
        self.send({**self.counted, **_version(session)})
        self.resumed = self._elapsed()


def _version(session: Session) -> RunFields:
    return {"solver_version": session.version} if session.version else {}


def _clocks() -> Floats:
    """Wall time, and the CPU time of this process and of the programs that it has run."""
    import resource

    programs = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = time.process_time() + programs.ru_utime + programs.ru_stime
    return np.array([time.perf_counter(), cpu])


def _sizes(constraints: Constraints) -> RunFields:
    return {name: int(count) for name, count in vars(constraints.size).items()}


def _settled(constraints: Constraints) -> bool:
    """Whether the formula is nothing but unit clauses, or has two that contradict each other."""
    clauses = [block for block in constraints.blocks if block.bounds is None]
    units = [unit for b in clauses for unit in b.flat[b.starts[b.lengths == 1]].tolist()]
    return len(units) == constraints.size.clauses or not set(units).isdisjoint(-u for u in units)
