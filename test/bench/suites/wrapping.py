"""Key wrap, whose messages are keys."""

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times, size_label
from bench.workload import KEY_BITS, block_cipher

SIZES = (16, 32, 64, 1024)


def _row(bits: int, mode: str) -> Row:
    workloads = [block_cipher("LEA", bits, mode, size) for size in SIZES]

    def cells(times: Times) -> list[str]:
        return [f"{times.best[each]:,.0f}" for each in workloads]

    return Row(workloads[0].name, workloads, cells)


def suite(_machine: Machine) -> Suite:
    rows = [_row(bits, mode) for mode in ("WRAP", "WRAP-PAD") for bits in KEY_BITS]
    columns = ["Cipher", *map(size_label, SIZES)]
    return Suite([Table("Wrapping a key, in nanoseconds", columns, rows)], seconds=2)
