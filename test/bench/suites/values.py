"""Short values, one at a time. With --baseline, each is compared with another build's."""

from dataclasses import replace

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times
from bench.workload import BULK, IN_BASELINE, KEY_BITS, Workload, lea

AAD_SIZE = 13
SIZES = {"CBC": (1, 24, 32, 100, 300), "CTR": (24, 100, 300), "GCM": (24, 100, 300)}

# How many times as fast as release 1.0.0 each must be.
FLOORS = {
    "CBC encrypt, 24 B": 1.2,
    "CBC encrypt, 32 B": 1.2,
    "GCM encrypt, 100 B": 1.15,
    "Portable GHASH, 16 KiB": 1.3,
}


def _value(bits: int, mode: str, size: int, backend: str, direction: str = "encrypt") -> Workload:
    aad_size = AAD_SIZE if mode == "GCM" else 0
    return replace(lea(bits, mode, size, backend, direction), library="value", aad_size=aad_size)


def _row(label: str, ours: list[Workload], has_baseline: bool) -> Row:
    theirs = [replace(each, setting=each.setting + IN_BASELINE) for each in ours if has_baseline]

    def cells(times: Times) -> list[str]:
        gains = [times.best[old] / times.best[new] for old, new in zip(theirs, ours, strict=False)]
        floor = FLOORS.get(label, 0)
        verdict = f"{floor}{' BELOW' if min(gains, default=floor) < floor else ''}" if floor else ""
        compared = [" / ".join(f"{gain:.2f}" for gain in gains), verdict] if gains else []
        return [*(f"{times.best[each]:,.0f}" for each in ours), *compared]

    return Row(label, [*ours, *theirs], cells)


def suite(machine: Machine) -> Suite:
    fastest, portable = machine.backends[0], machine.backends[-1]
    work = {
        f"{mode} {direction}, {size} B": [
            _value(bits, mode, size, fastest, direction) for bits in KEY_BITS
        ]
        for mode, sizes in SIZES.items()
        for direction in (("encrypt",) if mode == "CTR" else ("encrypt", "decrypt"))
        for size in sizes
    }
    work["Portable GHASH, 16 KiB"] = [
        replace(_value(bits, "GCM", 1, portable), aad_size=BULK) for bits in KEY_BITS
    ]
    has_baseline = fastest + IN_BASELINE in machine.targets
    columns = ["Work", *(f"LEA-{bits}" for bits in KEY_BITS)]
    columns += ["Times the baseline's speed", "Floor"] if has_baseline else []
    rows = [_row(label, ours, has_baseline) for label, ours in work.items()]
    return Suite([Table("Nanoseconds for one value", columns, rows)], seconds=8)
