"""Lengths beyond 32 bits, and the lengths at which GCM must stop."""

import subprocess
from pathlib import Path

import pytest

from support.ciphers import Cipher

MIB = 1 << 20
GIB = 1 << 30
BOTH = ("encrypt", "decrypt")

# The directions in which a mode works on many blocks at once.
WIDE = {
    "ECB": BOTH,
    "CBC": ("decrypt",),
    "CBC-CTS": ("decrypt",),
    "CTR": ("encrypt",),
    "CFB": ("decrypt",),
    "XTS": BOTH,
    "XTS-STREAM": BOTH,
    "GCM": BOTH,
}


def test_gcm_stops_at_the_exact_byte(each_backend):
    each_backend.run_program("gcm_limits")


@pytest.mark.slow
def test_one_update_takes_over_4_gib(target):
    cases = [(Cipher(mode).name, way) for mode, ways in WIDE.items() for way in ways]
    target.run_program("huge_update", *(word for case in cases for word in case))


def peak_memory_of_enc(target, cipher, size):
    """Pipes `size` bytes through `enc`, and returns the most bytes that it had resident."""
    keyed = cipher.keyed()
    options = ["-provider", "lea", f"-{cipher.name}", "-K", keyed.key.hex(), "-iv", keyed.iv.hex()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pipesize": MIB}
    with (
        target.start(
            target.installation.program, "enc", *options, "-bufsize", 65536, **pipes
        ) as enc,
        subprocess.Popen(["wc", "-c"], stdin=enc.stdout, stdout=subprocess.PIPE) as counter,
    ):
        piece = bytes(MIB)
        for _ in range(size // MIB):
            enc.stdin.write(piece)
        # Not the exit's rusage, which counts the memory of the Python that it was forked from.
        status = Path(f"/proc/{enc.pid}/status").read_text()
        enc.stdin.close()
        assert int(counter.stdout.read()) == size
    assert enc.returncode == 0
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


@pytest.mark.slow
def test_enc_takes_no_more_memory_for_5_gib_than_for_5_mib(target):
    small, large = (peak_memory_of_enc(target, Cipher("XTS"), size) for size in (5 * MIB, 5 * GIB))
    assert large < small + MIB  # runs differ by some pages of the shared libraries
