"""Where a chart's marks go. Positions across are percentages: a chart fits any width, and its text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from benchwright.store.run import CriterionSummary, Run

TREND_RUNS = 30
_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5)


@dataclass(frozen=True)
class Scale:
    low: float = 0
    high: float = 1
    step: float = 0.25

    @classmethod
    def around(cls, values: Iterable[float | None], ticks: int = 4) -> Self:
        known = [value for value in values if value is not None] or [0, 1]
        step = next((step for step in _STEPS if max(known) - min(known) <= step * ticks), 1.0)
        low, high = math.floor(min(known) / step + 1e-9) * step, math.ceil(max(known) / step - 1e-9) * step
        return cls(low, high, step) if high > low else cls(0, 1) if low >= 0 else cls(-1, 1, 0.5)

    @classmethod
    def of_changes(cls, values: Iterable[float | None]) -> Self:
        """With no change in the middle."""
        reach = max([0.01, *(abs(value) for value in values if value is not None)])
        return cls.around([-reach, reach])

    def share(self, value: float) -> float:
        return min(1, max(0, (value - self.low) / (self.high - self.low)))

    def x(self, value: float) -> str:
        return f"{100 * self.share(value):.2f}%"

    def y(self, value: float, height: int) -> str:
        return f"{height * (1 - self.share(value)):.1f}"

    @property
    def ticks(self) -> list[float]:
        return [
            round(self.low + at * self.step, 6) + 0.0 for at in range(round((self.high - self.low) / self.step) + 1)
        ]


@dataclass(frozen=True)
class Point:
    x: str
    run: Run
    summary: CriterionSummary

    @property
    def span(self) -> tuple[float | None, float | None]:
        """The interval or, while results are pending, what the score can still become."""
        summary = self.summary
        return (summary.at_least, summary.at_most) if summary.pending else (summary.low, summary.high)


@dataclass(frozen=True)
class Trend:
    criterion: str
    scale: Scale
    series: dict[str, list[Point]]
    """By target."""
    first: Run
    last: Run


def trends(newest_first: Sequence[Run]) -> list[Trend]:
    """Of one pipeline's runs, evenly spaced in the order in which they began."""
    runs = sorted([run for run in newest_first if run.criteria][:TREND_RUNS], key=attrgetter("started_at", "target"))
    found = []
    for name in dict.fromkeys(name for run in reversed(runs) for name in run.criteria):
        series: dict[str, list[Point]] = {target: [] for target in sorted({run.target for run in runs})}
        for at, run in enumerate(runs):
            if (summary := run.criteria.get(name)) and (summary.pending or summary.mean is not None):
                series[run.target].append(Point(f"{100 * (at + 0.5) / len(runs):.2f}%", run, summary))
        if ends := [end for points in series.values() for point in points for end in (*point.span, point.summary.mean)]:
            found.append(Trend(name, Scale.around(ends), series, runs[0], runs[-1]))
    return found
