"""Times nbdcopy through the nbdkit filter, beside no filter and nbdkit's luks filter with AES."""

import os
import random
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench.check import WrongOutputError
from bench.commands import MIB, Benchmark, main
from bench.machine import Machine
from bench.progress import Progress
from bench.table import Row, Table, Times
from bench.workers import Workers
from bench.workload import BULK, NATIVE, Workload, lea
from support.nbd import Server, lea_filter, serve
from support.target import Argument, Target

HEADER_SIZE = 16 * MIB
ESSIV_FLOOR, ESSIV_AIM = 0.80, 0.95
XTS = {each: lea(256, "XTS", BULK, NATIVE, each) for each in ("decrypt", "encrypt")}


@dataclass(frozen=True)
class Setup:
    label: str
    filter: str | None = None
    format: str = ""  # luksFormat's options
    scale: int = 1
    rival: "Setup | None" = None  # whose writes this one's must keep up with


LEA_XTS = "--type luks2 -c lea-xts-plain64 -s 512 --sector-size"
LEA_ESSIV = "--type luks2 -c lea-cbc-essiv:sha256 -s 256 --sector-size"
XTS_SETUPS = {n: Setup(f"LEA-256-XTS, {n}", "lea", f"{LEA_XTS} {n}") for n in (512, 4096)}
SETUPS = [
    Setup("No filter"),
    Setup("luks filter, AES-256-XTS, 512", "luks", "--type luks1 -c aes-xts-plain64 -s 512"),
    *XTS_SETUPS.values(),
    Setup("LEA-256-XTS, 4096, ten times larger", "lea", f"{LEA_XTS} 4096", scale=10),
    *(
        Setup(f"LEA-256-CBC-ESSIV, {n}", "lea", f"{LEA_ESSIV} {n}", rival=xts)
        for n, xts in XTS_SETUPS.items()
    ),
]


def space_needed(size: int) -> int:
    return sum(setup.scale * size + HEADER_SIZE for setup in SETUPS)


def sparse_file(path: Path, size: int) -> Path:
    with path.open("wb") as file:
        file.truncate(size)
    return path


def create(target: Target, setup: Setup, image: Path, size: int) -> list[Argument]:
    """Makes the volume, and returns nbdkit's arguments for it."""
    sparse_file(image, size + (HEADER_SIZE if setup.filter else 0))
    if not setup.filter:
        return ["file", image]
    options = f"-q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --offset {HEADER_SIZE // 512}"
    command = ["luksFormat", *options.split(), *setup.format.split(), str(image), "-"]
    target.run(target.build_dir / "lea-cryptsetup", *command, input=b"bench")
    option = lea_filter(target) if setup.filter == "lea" else f"--filter={setup.filter}"
    return [option, "file", image, "passphrase=bench"]


def check(setup: Setup, server: Server, image: Path) -> None:
    text = random.Random(0).randbytes(MIB)
    with server.connect() as client, image.open("rb") as file:
        client.write(0, text)
        stored_in_clear = text[:64] in file.read(HEADER_SIZE + MIB)
        if client.read(0, MIB) != text or stored_in_clear == bool(setup.filter):
            raise WrongOutputError(f"wrong output from {setup.label}")


def copy(setup: Setup, size: int, direction: str) -> Workload:
    return Workload("nbdcopy", setup.label, size * setup.scale, direction=direction)


def measure(machine: Machine, folder: Path, size: int, rounds: int) -> Times:
    target, times = machine.targets[NATIVE], Times()
    ends: dict[Workload, tuple[Argument, Argument]] = {}
    with ExitStack() as stack:
        workers = stack.enter_context(Workers(machine))
        for number, setup in enumerate(SETUPS):
            image = folder / f"{number}.img"
            source = sparse_file(folder / f"{number}.source", size * setup.scale)
            arguments = create(target, setup, image, size * setup.scale)
            server = stack.enter_context(serve(target, *arguments))
            check(setup, server, image)
            ends[copy(setup, size, "encrypt")] = (source, server.uri)
            ends[copy(setup, size, "decrypt")] = (server.uri, "null:")

        progress = stack.enter_context(Progress(f"Copying {rounds} times"))
        for done in range(rounds):
            progress.show(done / rounds)
            for workload, (origin, destination) in ends.items():
                start = time.perf_counter_ns()
                target.run("nbdcopy", "--no-extents", "--sparse=0", origin, destination)
                times.record(workload, time.perf_counter_ns() - start)
                for cipher in XTS.values():
                    times.record(cipher, min(workers.time([(cipher, 32)] * 8)))
    return times


def compare_writes(ratio: float) -> str:
    verdict = "aim met" if ratio >= ESSIV_AIM else "floor met" if ratio >= ESSIV_FLOOR else "BELOW"
    return f"{ratio:.3f}, {verdict}"


def row(label: str, copies: list[Workload], rival_write: Workload | None = None) -> Row:
    """`copies` are the read and the write."""

    def cells(times: Times) -> list[str]:
        speeds = [(times.speed(each), times.speed(XTS[each.direction])) for each in copies]
        texts = [text for speed, xts in speeds for text in (f"{speed:,.0f}", f"{speed / xts:.2f}")]
        if not rival_write:
            return [*texts, ""]
        return [*texts, compare_writes(times.speed(copies[-1]) / times.speed(rival_write))]

    return Row(label, copies, cells)


def table(machine: Machine, size: int) -> Table:
    rows = [
        row(
            setup.label,
            [copy(setup, size, direction) for direction in XTS],
            copy(setup.rival, size, "encrypt") if setup.rival else None,
        )
        for setup in SETUPS
    ]
    rows.append(row("The provider's XTS, one thread", list(XTS.values())))
    cores = len(os.sched_getaffinity(0))
    title = f"nbdcopy of {size // MIB} MiB in MB/s, on {cores} cores of {machine.description}"
    columns = ["Cipher, sector size", "Read", "of XTS", "Write", "of XTS", "ESSIV / XTS writes"]
    return Table(title, columns, rows)


BENCHMARK = Benchmark("disk", __doc__, 512, 9, space_needed, measure, table, ("Read", "Write"))

if __name__ == "__main__":
    main(BENCHMARK)
