"""Crypto++'s LEA, and the ciphers of OpenSSL that one might use instead."""

from bench.machine import Machine
from bench.suites.throughput import SIZES
from bench.table import Suite, Table, size_label, speed_row
from bench.workload import (
    KEY_BITS,
    NATIVE,
    NO_AESNI,
    OPERATIONS,
    block_cipher,
    chacha20,
    chacha20_poly1305,
    cryptopp,
)

AES = [(128, "CBC"), (128, "CTR"), (256, "CTR"), (256, "XTS"), (128, "GCM"), (256, "GCM")]
ARIA = [(128, "CBC"), (128, "CTR"), (128, "GCM")]
BLOCK_CIPHERS = [("ARIA", ARIA, NATIVE), ("AES", AES, NATIVE), ("AES", AES, NO_AESNI)]


def suite(machine: Machine) -> Suite:
    lea = [
        speed_row(
            f"LEA-{bits}-{mode.name} {direction}",
            [cryptopp(bits, mode.name, size, direction) for size in SIZES],
        )
        for mode, direction in OPERATIONS
        if direction in mode.cryptopp
        for bits in KEY_BITS
    ]
    others = [
        speed_row("ChaCha20", [chacha20(size) for size in SIZES]),
        speed_row("ChaCha20-Poly1305", [chacha20_poly1305(size) for size in SIZES]),
    ]
    others += [
        speed_row(
            f"{algorithm}-{bits}-{mode}" + (" without AES-NI" if setting == NO_AESNI else ""),
            [block_cipher(algorithm, bits, mode, size, setting) for size in SIZES],
        )
        for algorithm, ciphers, setting in BLOCK_CIPHERS
        if setting in machine.targets
        for bits, mode in ciphers
    ]
    columns = ["Cipher", *map(size_label, SIZES)]
    tables = [
        Table("Crypto++, in MB/s", columns, lea),
        Table("OpenSSL's own ciphers, encrypting, in MB/s", columns, others),
    ]
    return Suite(tables, seconds=20)
