"""Times nbdcopy through the nbdkit filter, beside no filter and nbdkit's luks filter with AES."""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import report
from bench.machine import Machine, survey
from bench.progress import Progress
from bench.table import Row, Table, Times
from bench.workers import Workers
from bench.workload import BULK, NATIVE, Workload, lea
from support.nbd import Server, lea_filter, serve
from support.target import ROOT, Argument, Installation, Target

MIB = 2**20
HEADER_SIZE = 16 * MIB
REGION = "disk"
XTS = {each: lea(256, "XTS", BULK, NATIVE, each) for each in ("decrypt", "encrypt")}


@dataclass(frozen=True)
class Setup:
    label: str
    filter: str | None = None
    format: str = ""  # luksFormat's options
    scale: int = 1


LEA_XTS = "--type luks2 -c lea-xts-plain64 -s 512 --sector-size"
SETUPS = [
    Setup("No filter"),
    Setup("luks filter, AES-256-XTS, 512", "luks", "--type luks1 -c aes-xts-plain64 -s 512"),
    Setup("LEA-256-XTS, 512", "lea", f"{LEA_XTS} 512"),
    Setup("LEA-256-XTS, 4096", "lea", f"{LEA_XTS} 4096"),
    Setup("LEA-256-XTS, 4096, ten times larger", "lea", f"{LEA_XTS} 4096", scale=10),
    Setup("LEA-256-CBC-ESSIV, 4096", "lea", "-c lea-cbc-essiv:sha256 -s 256 --sector-size 4096"),
]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="test/bench/disk", description=__doc__)
    add = parser.add_argument
    add("--mib", type=int, default=512, metavar="N", help="the smaller volumes' size (512)")
    add("--rounds", type=int, default=3, metavar="N", help="of which the best counts (3)")
    add("--folder", type=Path, default=Path("/dev/shm"), help="for the volumes (/dev/shm)")
    add("--write-docs", action="store_true", help=f"rewrite the table in {report.PAGE}")
    add("--build-dir", type=Path, default=ROOT / "build", help=argparse.SUPPRESS)
    options = parser.parse_args()

    if options.mib < 1 or options.rounds < 1:
        parser.error("--mib and --rounds must be positive")
    needed = sum(setup.scale * options.mib * MIB + HEADER_SIZE for setup in SETUPS)
    if not options.folder.is_dir() or shutil.disk_usage(options.folder).free < needed:
        parser.error(f"--folder must be a folder with {needed // MIB} MiB free, or --mib smaller")
    return options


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
            sys.exit(f"Nothing was timed: wrong output from {setup.label}")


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


def cells(copies: list[Workload], times: Times) -> list[str]:
    speeds = [(times.speed(each), times.speed(XTS[each.direction])) for each in copies]
    return [text for speed, xts in speeds for text in (f"{speed:,.0f}", f"{speed / xts:.2f}")]


def table(machine: Machine, size: int) -> Table:
    lines = {setup.label: [copy(setup, size, direction) for direction in XTS] for setup in SETUPS}
    lines["The provider's XTS, one thread"] = list(XTS.values())
    rows = [Row(label, each, partial(cells, each)) for label, each in lines.items()]
    cores = len(os.sched_getaffinity(0))
    title = f"nbdcopy of {size // MIB} MiB in MB/s, on {cores} cores of {machine.description}"
    return Table(title, ["Cipher, sector size", "Read", "of XTS", "Write", "of XTS"], rows)


def main() -> None:
    options = parse_options()
    openssl = shutil.which("openssl") or sys.exit("There is no openssl on PATH.")
    target = Target(options.build_dir.resolve(), Installation(Path(openssl)))
    machine = Machine({NATIVE: target}, [], survey(target).description)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        times = measure(machine, Path(folder), options.mib * MIB, options.rounds)
    text = table(machine, options.mib * MIB).markdown(times)
    print(text, end="")
    if options.write_docs:
        page = ROOT / report.PAGE
        page.write_text(report.fill_regions(page.read_text(), {REGION: text}))


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
