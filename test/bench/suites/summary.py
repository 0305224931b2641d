"""The headline figures, for the README's chart."""

from dataclasses import dataclass

from bench.machine import Machine
from bench.table import Suite, Table, size_label, speed_row
from bench.workload import (
    BULK,
    NATIVE,
    NO_AESNI,
    Workload,
    block_cipher,
    chacha20,
    chacha20_poly1305,
    cryptopp,
    lea,
)

PACKET = 1420
PANELS = {"Encryption": ("CTR", BULK), "Authenticated encryption": ("GCM", PACKET)}


@dataclass(frozen=True)
class Bar:
    label: str
    workload: Workload
    ours: bool = False


def _bars(machine: Machine, mode: str, size: int) -> list[Bar]:
    chacha = (chacha20 if mode == "CTR" else chacha20_poly1305)(size)
    aes = {NATIVE: "", NO_AESNI: ", no AES-NI"}
    return [
        Bar(f"LEA-128-{mode}, this provider", lea(128, mode, size, machine.backends[0]), ours=True),
        Bar(f"LEA-128-{mode}, Crypto++", cryptopp(128, mode, size)),
        Bar(chacha.name, chacha),
        Bar(f"ARIA-128-{mode}", block_cipher("ARIA", 128, mode, size)),
        *(
            Bar(f"AES-128-{mode}{note}", block_cipher("AES", 128, mode, size, setting))
            for setting, note in aes.items()
            if setting in machine.targets
        ),
    ]


def panels(machine: Machine) -> dict[str, list[Bar]]:
    return {
        f"{name} of {size_label(size)} messages, in MB/s": _bars(machine, mode, size)
        for name, (mode, size) in PANELS.items()
    }


def suite(machine: Machine) -> Suite:
    tables = [
        Table(title, ["Cipher", "Speed"], [speed_row(bar.label, [bar.workload]) for bar in bars])
        for title, bars in panels(machine).items()
    ]
    return Suite(tables, seconds=3)
