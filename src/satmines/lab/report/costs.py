"""What a report may rank by."""

import math
from dataclasses import dataclass

from satmines.errors import InputError, unknown_name


@dataclass(frozen=True)
class Cost:
    field: str  # of a run
    noun: str  # for an axis
    unit: str  # for a column's head
    column: str  # the end of a CSV column's name
    least: float  # what 0 counts as in a ratio, or on a logarithmic axis
    encoding: str = "encode_seconds"  # the field for the time to encode that goes with it

    @property
    def timed(self) -> bool:
        return self.field != "conflicts"

    def text(self, value: float) -> str:
        """Infinity stands for a run with no answer."""
        if not math.isfinite(value):
            return "" if math.isnan(value) else "none"
        return three_digits(value) if self.timed else f"{value:,.0f}"

    def span_text(self, low: float, high: float) -> str:
        return f"{self.text(low)} to {self.text(high)}" if low < high else ""


COSTS = {
    "wall": Cost("seconds", "seconds", "s", "seconds", 1e-5),
    "cpu": Cost("cpu_seconds", "CPU seconds", "CPU s", "cpu_seconds", 1e-5, "encode_cpu_seconds"),
    "conflicts": Cost("conflicts", "conflicts", "conflicts", "cost_in_conflicts", 1),
}
WALL = COSTS["wall"]


def find_cost(name: str) -> Cost:
    if name not in COSTS:
        raise InputError(unknown_name("cost", str(name), COSTS))
    return COSTS[name]


def three_digits(value: float) -> str:
    """With no exponent, and at most four decimals."""
    return f"{value:.{min(4, max(0, 2 - math.floor(math.log10(max(value, 1e-9)))))}f}"
