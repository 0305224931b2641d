"""The cost of a new key. A message is timed with it, since a cipher may put work off until then."""

from dataclasses import replace

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times, size_label
from bench.workload import BLOCK, BULK, KEY_BITS, block_cipher

SIZES = (BLOCK, BULK)
CIPHERS = [
    *((algorithm, bits, "GCM") for algorithm in ("LEA", "AES") for bits in KEY_BITS),
    *((algorithm, 128, "CTR") for algorithm in ("LEA", "AES")),
    *((algorithm, 256, "XTS") for algorithm in ("LEA", "AES")),
]


def _row(algorithm: str, bits: int, mode: str) -> Row:
    kept = [block_cipher(algorithm, bits, mode, size) for size in SIZES]
    pairs = [(each, replace(each, rekey=True)) for each in kept]

    def cells(times: Times) -> list[str]:
        both = ((times.best[old], times.best[new]) for old, new in pairs)
        return [f"{cell:,.0f}" for old, new in both for cell in (old, new - old)]

    return Row(kept[0].name, [each for pair in pairs for each in pair], cells)


def suite(_machine: Machine) -> Suite:
    columns = [text for size in SIZES for text in (f"{size_label(size)} message", "A new key adds")]
    rows = [_row(*cipher) for cipher in CIPHERS]
    return Suite([Table("Key setup, in nanoseconds", ["Cipher", *columns], rows)], seconds=4)
