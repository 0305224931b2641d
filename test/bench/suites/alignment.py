"""What a buffer costs that doesn't start on a cache line."""

from dataclasses import replace

from bench.machine import Machine
from bench.table import Row, Suite, Table, size_label
from bench.workload import BULK, OPERATIONS, lea

OFFSETS = (1, 8, 16, 32)


def _row(mode: str, direction: str, backend: str) -> Row:
    aligned = lea(128, mode, BULK, backend, direction)
    shifted = [replace(aligned, offset=offset) for offset in OFFSETS]
    return Row(
        f"{aligned.name} {direction}",
        [aligned, *shifted],
        lambda times: [f"{times.speed(each) / times.speed(aligned):.3f}" for each in shifted],
    )


def suite(machine: Machine) -> Suite:
    backend = machine.backends[0]
    rows = [_row(mode.name, direction, backend) for mode, direction in OPERATIONS]
    title = f"Speed on {size_label(BULK)} as a share of an aligned buffer's, on {backend}"
    columns = ["Cipher", *(f"Offset {offset}" for offset in OFFSETS)]
    return Suite([Table(title, columns, rows)], seconds=5)
