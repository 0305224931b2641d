"""The worst case of a message that takes longer than a longer one.

As the worst of so many ratios, a few hundredths above 1 is noise.
"""

from collections.abc import Mapping

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times
from bench.workload import BLOCK, KIB, OPERATIONS, lea
from support.modes import Mode

EVERY_LENGTH_UP_TO = 1104
EVERY_BLOCK_UP_TO = 4 * KIB + BLOCK


def worst_cliff(times: Mapping[int, float]) -> tuple[int, int]:
    """The two lengths, the shorter first, with the highest ratio of their times."""
    fastest, *shorter = sorted(times, reverse=True)
    pairs = []
    for length in shorter:
        pairs.append((length, fastest))
        fastest = min(length, fastest, key=times.__getitem__)
    return max(pairs, key=lambda pair: times[pair[0]] / times[pair[1]])


def _row(mode: Mode, direction: str, backend: str) -> Row:
    lengths = [
        *range(max(mode.shortest, mode.step), EVERY_LENGTH_UP_TO, mode.step),
        *range(EVERY_LENGTH_UP_TO, EVERY_BLOCK_UP_TO + 1, BLOCK),
    ]
    workloads = [lea(128, mode.name, length, backend, direction) for length in lengths]

    def worst(best: dict[int, float]) -> list[str]:
        short, long = worst_cliff(best)
        return [
            f"{best[short] / best[long]:.2f}",
            f"{short} B in {best[short]:.0f} ns, {long} B in {best[long]:.0f}",
        ]

    def cells(times: Times) -> list[str]:
        best = {each.size: times.best[each] for each in workloads}
        return worst(best) + worst({size: best[size] for size in best if size % BLOCK == 0})

    return Row(f"{workloads[0].name} {direction}", workloads, cells)


def suite(machine: Machine) -> Suite:
    backend = machine.backends[0]
    rows = [_row(mode, direction, backend) for mode, direction in OPERATIONS]
    title = f"The highest ratio of a message's time to a longer one's, on {backend}"
    columns = ["Cipher", "Any length", "Where", "Whole blocks", "Where"]
    return Suite([Table(title, columns, rows)], seconds=35, sample_nanoseconds=8_000)
