"""What the benchmarks of whole commands share: their options, their folder and their output."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import report
from bench.check import WrongOutputError
from bench.machine import Machine, survey
from bench.table import Table, Times
from bench.workload import NATIVE
from support.target import ROOT, Installation, Target

MIB = 2**20


@dataclass(frozen=True)
class Benchmark:
    name: str  # of its script in test/bench, and of its region in the docs
    description: str
    mib: int
    rounds: int
    # These take the size in bytes that --mib gives.
    space_needed: Callable[[int], int]
    measure: Callable[[Machine, Path, int, int], Times]  # in a folder, for a number of rounds
    table: Callable[[Machine, int], Table]
    published: tuple[str, ...]  # the columns that go in the docs


def _parse_options(benchmark: Benchmark) -> argparse.Namespace:
    prog = f"test/bench/{benchmark.name}"
    parser = argparse.ArgumentParser(prog=prog, description=benchmark.description)
    add = parser.add_argument
    add("--mib", type=int, metavar="N", help="the size of the data (%(default)s)")
    add("--rounds", type=int, metavar="N", help="of which the best counts (%(default)s)")
    add("--folder", type=Path, default=Path("/dev/shm"), help="for the files (/dev/shm)")
    add("--write-docs", action="store_true", help=f"rewrite the table in {report.PAGE}")
    add("--build-dir", type=Path, default=ROOT / "build", help=argparse.SUPPRESS)
    parser.set_defaults(mib=benchmark.mib, rounds=benchmark.rounds)
    options = parser.parse_args()

    if options.mib < 1 or options.rounds < 1:
        parser.error("--mib and --rounds must be positive")
    needed = benchmark.space_needed(options.mib * MIB)
    if not options.folder.is_dir() or shutil.disk_usage(options.folder).free < needed:
        parser.error(f"--folder must be a folder with {needed // MIB} MiB free, or --mib smaller")
    return options


def main(benchmark: Benchmark) -> None:
    options = _parse_options(benchmark)
    size = options.mib * MIB
    openssl = shutil.which("openssl") or sys.exit("There is no openssl on PATH.")
    target = Target(options.build_dir.resolve(), Installation(Path(openssl)))
    try:
        machine = Machine({NATIVE: target}, [], survey(target).description)
        with tempfile.TemporaryDirectory(dir=options.folder.resolve()) as folder:
            times = benchmark.measure(machine, Path(folder), size, options.rounds)
    except WrongOutputError as error:
        sys.exit(f"Nothing was timed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    table = benchmark.table(machine, size)
    print(table.markdown(times), end="")
    if options.write_docs:
        text = table.keeping(benchmark.published).markdown(times)
        page = ROOT / report.PAGE
        page.write_text(report.fill_regions(page.read_text(), {benchmark.name: text}))
