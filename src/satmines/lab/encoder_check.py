"""Check an encoder: right, parsimonious, arc consistent. Exhaustively if small, then by trial."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product

from satmines.cnf.sink import KnownSum, Sink, TooManyClausesError
from satmines.compiler.automatic import AUTO
from satmines.compiler.registry import find_encoder
from satmines.encoders.base import Encode, Encoder
from satmines.encoders.builtin import NATIVE
from satmines.encoders.linear import EXACTLY, KINDS, Groups, Linear, normalised
from satmines.errors import InputError, SolverError, unknown_name
from satmines.lab.encoder_case import Case, Findings

_LARGEST_SIZES = range(2, 17)
_MOST_CLAUSES = 1_000_000  # stops an encoder that never would
_SAMPLES_PER_SIZE = 6  # of known sums, and of weights
_HEAVIEST = (3, 9, 40)  # light weights tie and leave no gaps, heavy ones do the opposite
_CLAUSES_PER_SQUARE = 10  # times n^2: an encoding past this gets only the extreme bounds


@dataclass(frozen=True)
class EncoderReport:
    """Each counter-example is a sentence, or None. The report is true if the encoder is correct.

    `wrong` covers every kind of constraint that was checked, and the rest only the first kind.
    """

    wrong: str | None
    ambiguous: str | None  # a solution with two models
    unpropagated: str | None  # a forced input that unit propagation misses
    propagation: float = 0.0  # the share of the forced inputs that unit propagation found
    largest_tried: int = 0  # the most literals in a constraint
    kinds: Mapping[str, "EncoderReport"] = field(default_factory=dict, hash=False)

    @property
    def correct(self) -> bool:
        return self.wrong is None

    @property
    def parsimonious(self) -> bool:
        return self.correct and self.ambiguous is None

    @property
    def arc_consistent(self) -> bool:
        return self.correct and self.unpropagated is None

    def __bool__(self) -> bool:
        return self.correct

    def __str__(self) -> str:
        if not self.correct:
            return f"correct: no, {self.wrong}"
        findings = {"parsimonious": self.ambiguous, "arc consistent": self.unpropagated}
        lines = [f"{claim}: {f'no, {why}' if why else 'yes'}" for claim, why in findings.items()]
        if self.unpropagated:
            lines.append(f"propagation: {self._share} of the forced inputs")
        for kind, other in list(self.kinds.items())[1:]:
            one_model = "parsimonious" if other.parsimonious else "not parsimonious"
            strength = "arc consistent" if other.arc_consistent else f"propagation {other._share}"
            lines.append(f"{kind}: {one_model}, {strength}")
        return "\n".join(["correct: yes", *lines])

    @property
    def _share(self) -> str:
        return f"{int(self.propagation * 1000) / 10}%"  # rounded down: a miss never reads as 100%


def check_encoder(
    encoder: str | Encode,
    largest: int = 8,
    *,
    trials: int = 30,
    up_to: int = 400,
    seed: int = 0,
    kind: str | None = None,
) -> EncoderReport:
    """Check a function for "exactly k", or every kind of constraint of the encoder with a name.

    Every bound and input is tried up to `largest` literals, numbered 1..n and also scattered with
    both signs. Weights are sampled, and so are known sums and groups if it asks for them. Then come
    `trials` random constraints of sizes that grow to `up_to`. `kind` checks only that kind.
    """
    if largest not in _LARGEST_SIZES:
        raise InputError(f"largest must be from 2 to {_LARGEST_SIZES[-1]}, not {largest}")
    if encoder == AUTO:
        raise InputError(f"'{AUTO}' only chooses among the encoders: check one of those")
    if isinstance(encoder, str):
        subject = find_encoder(encoder)
    else:
        subject = Encoder(getattr(encoder, "__name__", "anonymous"), encoder)
    # No solver here takes weights natively.
    kinds = subject.kinds[:2] if subject.name == NATIVE else subject.kinds
    if kind is not None and kind not in kinds:
        cause = f"encoding '{subject.name}' can be checked on {', '.join(kinds)}"
        raise InputError(cause if kind in KINDS else unknown_name("kind", kind, KINDS))
    sizes = [round(largest * (up_to / largest) ** (t / trials)) for t in range(1, trials + 1)]
    reports = {}
    for each in kinds if kind is None else [kind]:
        reports[each] = _Check(subject, each, random.Random(seed)).run(largest, sizes)
        if not reports[each]:
            return replace(reports[each], kinds=reports)
    return replace(next(iter(reports.values())), kinds=reports)


@dataclass
class _Check:
    """One encoder on one kind of constraint."""

    encoder: Encoder
    kind: str
    rng: random.Random
    reads_known: bool = False
    findings: Findings = field(default_factory=Findings)

    def run(self, largest: int, sizes: list[int]) -> EncoderReport:
        found = self.findings
        for case in self._small_cases(largest):
            case.examine(found, case.all_inputs(), self.rng)
            if found.wrong:
                break
        else:
            self._run_trials([size for size in sizes if size > largest])
        if found.wrong:
            return EncoderReport(found.wrong, None, None, largest_tried=found.largest)
        share = found.propagated / found.forced if found.forced else 1.0
        return EncoderReport(None, found.ambiguous, found.unpropagated, share, found.largest)

    def _small_cases(self, largest: int) -> Iterator[Case]:
        for size in range(2, largest + 1):
            plain = list(range(1, size + 1))
            scattered = [3 * v if v % 2 else -3 * v for v in reversed(plain)]
            for literals in (plain, scattered):
                for linear in self._constraints(literals):
                    yield self._case(linear, max(map(abs, literals)) + (literals is scattered), [])
            if self.encoder.grouped:
                for linear in self._constraints(scattered):
                    yield self._case(linear, 3 * size, [], self._groups(len(linear.literals)))
            if self.reads_known and self.kind == EXACTLY:
                for (literals, known), bound in product(_known_sums(size), range(1, size)):
                    yield self._case(Linear.unweighted(literals, bound, True), size + 1, known)

    def _groups(self, size: int) -> Groups:
        labels = [self.rng.randrange(size) // self.rng.choice((1, 3)) for _ in range(size)]
        return [[p for p in range(size) if labels[p] == label] for label in dict.fromkeys(labels)]

    def _constraints(self, literals: list[int]) -> Iterator[Linear]:
        if self.kind.startswith("weighted"):
            bounds = [self.rng.randrange(1, len(literals)) for _ in range(_SAMPLES_PER_SIZE)]
        else:
            bounds = list(range(1, len(literals)))
        return filter(None, (self._constraint(literals, bound, _HEAVIEST) for bound in bounds))

    def _constraint(
        self, literals: list[int], count: int, heaviest: tuple[int, ...]
    ) -> Linear | None:
        """One that `count` true literals just meet; None if its normal form is of another kind."""
        most = self.rng.choice(heaviest) if self.kind.startswith("weighted") else 1
        weights = [self.rng.randint(1, most) for _ in literals]
        relation = "=" if self.kind.endswith(EXACTLY) else "<="
        _, linear = normalised(literals, weights, relation, sum(self.rng.sample(weights, count)))
        return linear if linear is not None and linear.kind == self.kind else None

    def _run_trials(self, sizes: list[int]) -> None:
        """Bounds in the middle, near the ends and anywhere take turns, while the formula fits."""
        rng, only_extremes = self.rng, False
        for turn, size in enumerate(sizes, -len(sizes)):  # the last is in the middle
            literals = [rng.choice((v, -v)) for v in rng.sample(range(1, 2 * size), size)]
            near_an_end = rng.choice((1, 1, 2, size - 2, size - 1))
            count = (near_an_end, rng.randrange(1, size), size // 2)[turn % 3]
            if only_extremes:
                count = rng.choice((1, size - 1)) if self.kind == EXACTLY else 1
            if (linear := self._constraint(literals, count, _HEAVIEST[:1])) is None:
                continue
            try:
                case = self._case(linear, 2 * size, [])
            except TooManyClausesError:
                if only_extremes:
                    return
                only_extremes = True
                continue
            except SolverError as error:
                self.findings.wrong = str(error)
                return
            case.examine(self.findings, case.sampled_inputs(rng), rng)
            if self.findings.wrong:
                return
            only_extremes |= case.constraints.size.clauses > _CLAUSES_PER_SQUARE * size**2

    def _case(
        self, linear: Linear, inputs: int, known: list[KnownSum], groups: Groups | None = None
    ) -> Case:
        def read() -> list[KnownSum]:
            self.reads_known = True
            return [(list(cells), value) for cells, value in known]

        sink = Sink(inputs, max_clauses=_MOST_CLAUSES, known=read)
        self.encoder.add_linear(linear, sink, groups)
        return Case(linear, inputs, known, sink.constraints(), groups or [])


def _known_sums(size: int) -> Iterator[tuple[list[int], list[KnownSum]]]:
    """Literals, and sums that can hold together. As after cover, one cell is no literal."""
    rng, cells = random.Random(size), range(1, size + 2)
    for _ in range(_SAMPLES_PER_SIZE):
        mines = {cell for cell in cells if rng.random() < 0.5}
        widths = [rng.randint(2, min(5, len(cells))) for _ in range(rng.randint(1, size // 2))]
        groups = [sorted(rng.sample(cells, width)) for width in widths]
        yield rng.sample(cells, size), [(group, len(mines & set(group))) for group in groups]
