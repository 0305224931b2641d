"""The speeds that the provider must reach, and those that it aims for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times, size_label
from bench.workload import (
    BULK,
    KEY_BITS,
    KIB,
    Workload,
    Yardstick,
    chacha20,
    chacha20_poly1305,
    cryptopp,
    lea,
    limit,
)

Against = Callable[[int, str, Workload], Yardstick]


def _limit(bits: int, mode: str, ours: Workload) -> Yardstick:
    yardstick = limit(bits, mode, ours.setting, ours.direction)
    assert yardstick, f"{ours.setting} has no limit loop"
    return yardstick


def _chacha(_bits: int, mode: str, ours: Workload) -> Yardstick:
    peer = (chacha20 if mode == "CTR" else chacha20_poly1305)(ours.size, ours.setting)
    return Yardstick(peer.name, peer)


def _cryptopp(bits: int, mode: str, ours: Workload) -> Yardstick:
    return Yardstick("Crypto++", cryptopp(bits, mode, ours.size, ours.direction))


@dataclass(frozen=True)
class Goal:
    mode: str
    direction: str
    size: int
    floor: float
    aim: float | None
    against: Against = _limit
    unit: int = 0
    kernels: str = "avx2"
    binds: tuple[int, ...] = KEY_BITS  # the key sizes that the verdict is about
    library: str = "evp"


GOALS = [
    Goal("ECB", "encrypt", BULK, 0.90, 0.95),
    Goal("ECB", "decrypt", BULK, 0.86, 0.93),
    Goal("CTR", "encrypt", BULK, 0.92, 0.98),
    Goal("CBC", "decrypt", BULK, 0.84, 0.92),
    Goal("CBC", "encrypt", BULK, 0.80, 0.92),
    Goal("XTS", "encrypt", 4 * KIB, 0.80, 0.88),
    Goal("XTS", "decrypt", 4 * KIB, 0.78, 0.88),
    Goal("XTS", "encrypt", 512, 0.52, 0.65),
    Goal("XTS", "decrypt", 512, 0.52, 0.65),
    Goal("XTS", "encrypt", 64 * KIB, 0.78, 0.87, unit=512),
    Goal("XTS", "decrypt", 64 * KIB, 0.78, 0.87, unit=512),
    Goal("XTS", "encrypt", 4 * KIB, 0.83, None, binds=(256,), library="linux"),
    Goal("XTS", "decrypt", 4 * KIB, 0.83, None, binds=(256,), library="linux"),
    Goal("XTS", "encrypt", 512, 0.62, None, binds=(256,), library="linux"),
    Goal("XTS", "decrypt", 512, 0.62, None, binds=(256,), library="linux"),
    Goal("GCM", "encrypt", BULK, 0.73, 0.82),
    Goal("GCM", "decrypt", BULK, 0.73, 0.82),
    Goal("CFB", "decrypt", BULK, 0.80, None),
    Goal("CFB", "encrypt", BULK, 0.75, None),
    Goal("OFB", "encrypt", BULK, 0.75, None),
    Goal("CCM", "encrypt", BULK, 0.65, 0.75),
    Goal("CCM", "decrypt", BULK, 0.65, 0.75),
    Goal("GCM", "encrypt", 64, 1.25, 1.6, _chacha, binds=(128,)),
    Goal("GCM", "encrypt", 1420, 1.25, 1.6, _chacha, binds=(128,)),
    Goal("GCM", "encrypt", BULK, 1.25, 1.6, _chacha, binds=(128,)),
    Goal("CTR", "encrypt", BULK, 1.0, 1.12, _chacha, binds=(128,)),
    Goal("CTR", "encrypt", BULK, 3.0, 3.5, _cryptopp, binds=(128,)),
    Goal("GCM", "encrypt", BULK, 3.0, 3.5, _cryptopp, binds=(128,)),
    Goal("CTR", "encrypt", BULK, 1.25, 1.5, _cryptopp, kernels="sse2", binds=(128,)),
]


def verdict(goal: Goal, shares: dict[int, float]) -> str:
    worst = min(shares[bits] for bits in goal.binds)
    if goal.aim is not None and worst >= goal.aim:
        return "aim met"
    return "floor met" if worst >= goal.floor else "BELOW"


def _row(goal: Goal, backend: str) -> Row:
    ours = {
        bits: replace(
            lea(bits, goal.mode, goal.size, backend, goal.direction),
            unit=goal.unit,
            library=goal.library,
        )
        for bits in KEY_BITS
    }
    theirs = {bits: goal.against(bits, goal.mode, ours[bits]) for bits in KEY_BITS}

    def cells(times: Times) -> list[str]:
        shares = {bits: times.share(ours[bits], theirs[bits]) for bits in KEY_BITS}
        return [
            theirs[128].name,
            *(("{:.3f}" if b in goal.binds else "({:.3f})").format(shares[b]) for b in KEY_BITS),
            f"{goal.floor:.2f}",
            "" if goal.aim is None else f"{goal.aim:.2f}",
            verdict(goal, shares),
        ]

    units = f" of {goal.unit} B units" if goal.unit else ""
    where = ", lea.ko" if goal.library == "linux" else ""
    label = f"{goal.mode} {goal.direction}, {size_label(goal.size)}{units}{where}, {goal.kernels}"
    return Row(label, [*ours.values(), *(each.workload for each in theirs.values())], cells)


def suite(machine: Machine) -> Suite:
    rows = [_row(goal, name) for goal in GOALS if (name := machine.backend_with(goal.kernels))]
    columns = ["Work", "Against", *(f"LEA-{bits}" for bits in KEY_BITS), "Floor", "Aim", "Verdict"]
    return Suite([Table("Speed as a share of a yardstick's", columns, rows)], seconds=15)
