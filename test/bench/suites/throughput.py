"""Every mode, key size and direction, on every back end."""

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times, size_label, speed_row
from bench.workload import BULK, KEY_BITS, KIB, OPERATIONS, lea, limit

SIZES = (16, 64, 256, KIB, 4 * KIB, BULK, 64 * KIB, KIB * KIB)


def _row(bits: int, mode: str, direction: str, backend: str) -> Row:
    workloads = [lea(bits, mode, size, backend, direction) for size in SIZES]
    speeds = speed_row(f"LEA-{bits}-{mode} {direction}", workloads)
    yardstick = limit(bits, mode, backend, direction)
    if yardstick is None:
        return speeds

    def cells(times: Times) -> list[str]:
        share = times.share(workloads[SIZES.index(BULK)], yardstick)
        return [*speeds.cells(times), f"{share:.2f}"]

    return Row(speeds.label, [*workloads, yardstick.workload], cells)


def _table(machine: Machine, backend: str) -> Table:
    rows = [
        _row(bits, mode.name, direction, backend)
        for mode, direction in OPERATIONS
        if mode.ghash or backend in machine.distinct_backends
        for bits in KEY_BITS
    ]
    share = ["Share"] if limit(128, "ECB", backend) else []
    return Table(f"On {backend}, in MB/s", ["Cipher", *map(size_label, SIZES), *share], rows)


def suite(machine: Machine) -> Suite:
    return Suite([_table(machine, backend) for backend in machine.backends], seconds=70)
