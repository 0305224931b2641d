"""The speeds that the provider must reach, and those that it aims for."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times, size_label
from bench.workload import (
    BULK,
    KEY_BITS,
    KIB,
    WITH_PIPELINE,
    Workload,
    Yardstick,
    batch,
    chacha20,
    chacha20_poly1305,
    cryptopp,
    lea,
    limit,
)

Against = Callable[[int, str, Workload], Yardstick]


def _limit(bits: int, mode: str, ours: Workload) -> Yardstick:
    side_by_side = bool(ours.unit or ours.lengths)
    yardstick = limit(bits, "ECB" if side_by_side else mode, ours.setting, ours.direction)
    assert yardstick, f"{ours.setting} has no limit loop"
    return yardstick


def _chacha(_bits: int, mode: str, ours: Workload) -> Yardstick:
    peer = (chacha20 if mode == "CTR" else chacha20_poly1305)(ours.size, ours.setting)
    return Yardstick(peer.name, peer)


def _cryptopp(bits: int, mode: str, ours: Workload) -> Yardstick:
    return Yardstick("Crypto++", cryptopp(bits, mode, ours.size, ours.direction))


def _one_at_a_time(_bits: int, _mode: str, ours: Workload) -> Yardstick:
    return Yardstick("one at a time", replace(ours, library="each"))


MIXED_LENGTHS = (16, *random.Random(0).sample(range(17, 1500), 30), 1500)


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
    shorter_floor: float | None = None  # for LEA-128 and LEA-192, if theirs is lower
    lengths: tuple[int, ...] = ()  # a batch's, in place of the size

    @property
    def label(self) -> str:
        if not self.lengths:
            units = f" of {self.unit} B units" if self.unit else ""
            work = size_label(self.size) + units + (", lea.ko" if self.library == "linux" else "")
        elif min(self.lengths) == max(self.lengths):
            work = f"a batch of {len(self.lengths)} x {size_label(self.lengths[0])}"
        else:
            work = f"a batch of {len(self.lengths)}, {min(self.lengths)} to {max(self.lengths)} B"
        return f"{self.mode} {self.direction}, {work}, {self.kernels}"

    @property
    def against_the_limit(self) -> bool:
        return self.against is _limit

    def workload(self, bits: int, backend: str) -> Workload:
        if self.lengths:
            return batch(bits, self.mode, self.lengths, backend, self.direction)
        alone = lea(bits, self.mode, self.size, backend, self.direction)
        return replace(alone, unit=self.unit, library=self.library)


GOALS = [
    Goal("ECB", "encrypt", BULK, 0.90, 0.95),
    Goal("ECB", "decrypt", BULK, 0.91, 0.95),
    Goal("CTR", "encrypt", BULK, 0.92, 0.98),
    Goal("CBC", "decrypt", BULK, 0.87, 0.95),
    Goal("CBC", "encrypt", BULK, 0.80, 0.92),
    Goal("XTS", "encrypt", 4 * KIB, 0.83, 0.90, shorter_floor=0.80),
    Goal("XTS", "decrypt", 4 * KIB, 0.81, 0.90, shorter_floor=0.78),
    Goal("XTS", "encrypt", 512, 0.57, 0.70, shorter_floor=0.52),
    Goal("XTS", "decrypt", 512, 0.56, 0.70, shorter_floor=0.52),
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
    Goal("CBC", "encrypt", 64 * KIB, 0.70, 0.85, unit=512),
    Goal("CBC", "encrypt", 0, 0.40, 0.60, lengths=(24,) * 32),
    Goal("CBC", "encrypt", 0, 0.48, 0.60, lengths=(32,) * 32),
    Goal("CBC", "decrypt", 0, 0.43, 0.60, lengths=(32,) * 32),
    Goal("CBC", "encrypt", 0, 0.70, 0.85, lengths=(KIB,) * 32),
    Goal("CTR", "encrypt", 0, 0.40, 0.65, lengths=(64,) * 32),
    Goal("GCM", "encrypt", 0, 0.22, 0.40, lengths=(64,) * 32),
    Goal("CBC", "encrypt", 0, 2.5, 4, _one_at_a_time, lengths=MIXED_LENGTHS),
    Goal("CBC", "encrypt", 0, 0.7, 0.9, _one_at_a_time, lengths=(32,)),
    Goal("CBC", "decrypt", 0, 0.7, 0.9, _one_at_a_time, lengths=(32,)),
    Goal("CTR", "encrypt", 0, 0.7, 0.9, _one_at_a_time, lengths=(64,)),
    Goal("GCM", "encrypt", 0, 0.7, 0.9, _one_at_a_time, lengths=(64,)),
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
    floors = dict.fromkeys(KEY_BITS, goal.shorter_floor or goal.floor) | {256: goal.floor}
    return "floor met" if all(shares[bits] >= floors[bits] for bits in goal.binds) else "BELOW"


def _row(goal: Goal, backend: str) -> Row:
    ours = {bits: goal.workload(bits, backend) for bits in KEY_BITS}
    theirs = {bits: goal.against(bits, goal.mode, ours[bits]) for bits in KEY_BITS}

    def cells(times: Times) -> list[str]:
        shares = {bits: times.share(ours[bits], theirs[bits]) for bits in KEY_BITS}
        return [
            theirs[128].name,
            *(("{:.3f}" if b in goal.binds else "({:.3f})").format(shares[b]) for b in KEY_BITS),
            " / ".join(f"{each:.2f}" for each in (goal.shorter_floor, goal.floor) if each),
            "" if goal.aim is None else f"{goal.aim:.2f}",
            verdict(goal, shares),
        ]

    return Row(goal.label, [*ours.values(), *(each.workload for each in theirs.values())], cells)


def runnable_goals(machine: Machine) -> list[tuple[Goal, str]]:
    """The goals that this machine can measure, each with the name of its back end."""
    return [
        (goal, name)
        for goal in GOALS
        if (name := machine.backend_with(goal.kernels))
        and (not goal.lengths or name + WITH_PIPELINE in machine.targets)
    ]


def suite(machine: Machine) -> Suite:
    rows = [_row(goal, backend) for goal, backend in runnable_goals(machine)]
    columns = ["Work", "Against", *(f"LEA-{bits}" for bits in KEY_BITS), "Floor", "Aim", "Verdict"]
    return Suite([Table("Speed as a share of a yardstick's", columns, rows)], seconds=20)
