"""What a suite is made of: tables whose rows name their workloads and turn times into cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from re import Pattern

from bench.workload import KIB, Workload, Yardstick


@dataclass
class Times:
    """The best time of each workload, in nanoseconds a message, and how many samples it had."""

    best: dict[Workload, float] = field(default_factory=dict)
    samples: dict[Workload, int] = field(default_factory=dict)

    def record(self, workload: Workload, nanoseconds: float) -> None:
        self.best[workload] = min(nanoseconds, self.best.get(workload, nanoseconds))
        self.samples[workload] = self.samples.get(workload, 0) + 1

    def speed(self, workload: Workload) -> float:
        """In MB/s."""
        return 1000 * workload.size / self.best[workload]

    def share(self, workload: Workload, yardstick: Yardstick) -> float:
        return self.speed(workload) / (self.speed(yardstick.workload) * yardstick.factor)


@dataclass(frozen=True)
class Row:
    label: str
    workloads: Sequence[Workload]
    cells: Callable[[Times], list[str]]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]  # the first heads the labels
    rows: Sequence[Row]

    def lines(self, times: Times) -> list[list[str]]:
        return [[row.label, *row.cells(times)] for row in self.rows]

    def keeping(self, columns: Sequence[str]) -> "Table":
        """Returns the table with only its labels and these columns."""
        kept = [self.columns.index(name) - 1 for name in columns]

        def narrow(row: Row) -> Row:
            return replace(row, cells=lambda times: [row.cells(times)[index] for index in kept])

        return Table(self.title, [self.columns[0], *columns], [narrow(row) for row in self.rows])

    def markdown(self, times: Times) -> str:
        """Padded, so that it reads as well on a terminal."""
        lines = [list(self.columns), *self.lines(times)]
        first, *others = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
        lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
        padded = ([label.ljust(first), *map(str.rjust, cells, others)] for label, *cells in lines)
        return f"{self.title}:\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in padded)


@dataclass(frozen=True)
class Suite:
    tables: Sequence[Table]
    seconds: float  # its part of a full run
    sample_nanoseconds: int = 100_000

    @property
    def workloads(self) -> list[Workload]:
        rows = (row for table in self.tables for row in table.rows)
        return list(dict.fromkeys(workload for row in rows for workload in row.workloads))

    def matching(self, pattern: Pattern[str]) -> "Suite":
        """Keeps the rows whose "label title" matches, and as much of the time as they need."""
        tables = (
            replace(t, rows=[row for row in t.rows if pattern.search(f"{row.label} {t.title}")])
            for t in self.tables
        )
        kept = replace(self, tables=[table for table in tables if table.rows])
        fraction = len(kept.workloads) / max(1, len(self.workloads))
        return replace(kept, seconds=max(min(2, self.seconds), self.seconds * fraction))

    def markdown(self, times: Times) -> str:
        return "\n".join(table.markdown(times) for table in self.tables)


def size_label(size: int) -> str:
    for unit, name in ((KIB * KIB, "MiB"), (KIB, "KiB")):
        if size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} B"


def speed_row(label: str, workloads: Sequence[Workload]) -> Row:
    return Row(label, workloads, lambda times: [f"{times.speed(w):,.0f}" for w in workloads])
