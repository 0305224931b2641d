"""LEA-CMAC, against the default provider's CMAC over LEA and against the chain."""

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times
from bench.workload import BULK, KEY_BITS, Workload, Yardstick, limit

SHORT = 64
COLUMNS = [
    "Key",
    "64 B, MB/s",
    "Times the default CMAC, floor 1.3",
    "16 KiB, MB/s",
    "Share of the chain, floor 0.85",
]


def _row(bits: int, backend: str) -> Row:
    short, bulk = (Workload("mac", "LEA-CMAC", size, key_size=bits // 8) for size in (SHORT, BULK))
    default = Yardstick(
        "the default", Workload("mac", f"LEA-{bits}-CBC", SHORT, key_size=bits // 8)
    )
    chain = limit(bits, "CBC", backend)

    def cells(times: Times) -> list[str]:
        return [
            f"{times.speed(short):,.0f}",
            f"{times.share(short, default):.2f}",
            f"{times.speed(bulk):,.0f}",
            f"{times.share(bulk, chain):.2f}" if chain else "",
        ]

    workloads = [short, bulk, default.workload, *([chain.workload] if chain else [])]
    return Row(f"{bits} bits", workloads, cells)


def suite(machine: Machine) -> Suite:
    rows = [_row(bits, machine.backends[0]) for bits in KEY_BITS]
    return Suite([Table("`LEA-CMAC`", COLUMNS, rows)], seconds=3)
