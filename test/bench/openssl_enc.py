"""Times `openssl enc` on a large file with LEA, beside -none, ChaCha20 and AES."""

import filecmp
import os
import random
import resource
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bench.check import WrongOutputError, check
from bench.commands import MIB, Benchmark, main
from bench.machine import Machine
from bench.progress import Progress
from bench.table import Row, Table, Times
from bench.workers import Workers, iv_of, key_of
from bench.workload import BULK, NATIVE, Workload, block_cipher, chacha20, lea
from support.oracle import Oracle
from support.target import Target

DIRECTIONS = ("encrypt", "decrypt")


@dataclass(frozen=True)
class Cipher:
    name: str  # enc's option, less the dash
    kernels: Workload | None = None  # EVP on the same kernels, with the same key and IV

    def through_enc(self, size: int, direction: str) -> Workload:
        return Workload("enc", self.name, size, direction=direction)

    def through_evp(self, direction: str) -> Workload | None:
        return replace(self.kernels, direction=direction) if self.kernels else None


NONE = Cipher("none")
CIPHERS = [
    NONE,
    Cipher("chacha20", chacha20(BULK)),
    Cipher("aes-256-ctr", block_cipher("AES", 256, "CTR", BULK)),
    Cipher("lea-256-ctr", lea(256, "CTR", BULK, NATIVE)),
    Cipher("lea-256-xts-stream", lea(256, "XTS", BULK, NATIVE)),
    Cipher("lea-256-gcm-stream", lea(256, "GCM", BULK, NATIVE)),
]


def space_needed(size: int) -> int:
    """The plaintext, each ciphertext, and one decryption."""
    return (len(CIPHERS) + 2) * size + MIB


def enc(target: Target, cipher: Cipher, direction: str, source: Path, output: Path) -> float:
    """Returns the CPU time in nanoseconds. Every cipher loads both providers, to start alike."""
    options = ["-provider", "lea", "-provider", "default", f"-{cipher.name}", f"-{direction[0]}"]
    if cipher.kernels:
        options += ["-K", key_of(cipher.kernels).hex(), "-iv", iv_of(cipher.kernels).hex()]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    target.openssl("enc", *options, "-in", source, "-out", output)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e9 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def check_files(oracle: Oracle, cipher: Cipher, plain: Path, sealed: Path, opened: Path) -> None:
    """All of the text must come back. Its first MiB must have changed: with LEA, to Crypto++'s."""
    with plain.open("rb") as plain_file, sealed.open("rb") as sealed_file:
        text, output = plain_file.read(MIB), sealed_file.read(MIB)
    if cipher.kernels and cipher.kernels.name.startswith("LEA-"):
        mode = cipher.kernels.name.split("-")[2]
        expected = oracle.encrypt(mode, key_of(cipher.kernels), iv_of(cipher.kernels), text)
        right = output[: len(text)] == expected[: len(text)]  # without a tag
    else:
        right = (output == text) == (cipher == NONE)
    filecmp.clear_cache()
    if not right or not filecmp.cmp(plain, opened, shallow=False):
        raise WrongOutputError(f"wrong output from enc -{cipher.name}")


def measure(machine: Machine, folder: Path, size: int, rounds: int) -> Times:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # enc and the worker inherit it
    target, times = machine.targets[NATIVE], Times()
    plain, opened = folder / "plain", folder / "opened"
    generator = random.Random(0)
    with plain.open("wb") as file:
        file.writelines(generator.randbytes(MIB) for _ in range(size // MIB))
    runs = [(cipher, direction) for cipher in CIPHERS for direction in DIRECTIONS]
    yardsticks = [evp for cipher, direction in runs if (evp := cipher.through_evp(direction))]

    with Workers(machine) as workers, Oracle(target) as oracle:
        for cipher in CIPHERS:
            enc(target, cipher, "encrypt", plain, folder / cipher.name)
            enc(target, cipher, "decrypt", folder / cipher.name, opened)
            check_files(oracle, cipher, plain, folder / cipher.name, opened)
        for each in yardsticks:
            check(workers, oracle, each)

        with Progress(f"Running {rounds} times") as progress:
            for done in range(rounds):
                progress.show(done / rounds)
                for cipher, direction in runs:
                    source = plain if direction == "encrypt" else folder / cipher.name
                    nanoseconds = enc(target, cipher, direction, source, Path(os.devnull))
                    times.record(cipher.through_enc(size, direction), nanoseconds)
                    if yardstick := cipher.through_evp(direction):
                        times.record(yardstick, min(workers.time([(yardstick, 32)] * 8)))
    return times


def cells(cipher: Cipher, size: int, times: Times) -> list[str]:
    texts = []
    for direction in DIRECTIONS:
        speed, bare = (times.speed(each.through_enc(size, direction)) for each in (cipher, NONE))
        evp = cipher.through_evp(direction)
        cost = f"{(1 / speed - 1 / bare) * times.speed(evp):.2f}" if evp else ""
        texts += [f"{speed:,.0f}", cost]
    return texts


def table(machine: Machine, size: int) -> Table:
    rows = [
        Row(
            f"-{cipher.name}",
            [cipher.through_enc(size, direction) for direction in DIRECTIONS],
            partial(cells, cipher, size),
        )
        for cipher in CIPHERS
    ]
    title = f"`openssl enc` on {size // MIB} MiB in MB/s, on one core of {machine.description}"
    return Table(title, ["Cipher", "Encrypt", "Cost", "Decrypt", "Cost"], rows)


BENCHMARK = Benchmark("enc", __doc__, 128, 12, space_needed, measure, table, ("Encrypt", "Decrypt"))

if __name__ == "__main__":
    main(BENCHMARK)
