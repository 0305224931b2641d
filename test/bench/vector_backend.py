"""Compares the `vector` back end's kernels with portable C's, as ratios.

32-bit x86 is measured on this machine. On the other processors, QEMU logs the instructions that a
call executes. They are counted, and llvm-mca models their time.
"""

import argparse
import functools
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from bench.machine import describe_processor
from bench.model_mca import mca_cycles
from bench.report import PAGE, fill_regions
from support import platforms
from support.disassembly.trace import ModelError, run_tool
from support.target import ROOT, Installation, Target
from support.tools import need

KERNELS = {"CTR": "ctr32", "CBC decrypt": "cbc_decrypt", "XTS encrypt": "xts_encrypt"}


class Processor(NamedTuple):
    label: str
    platform: platforms.QemuPlatform
    triple: str  # llvm-mca's
    cores: tuple[str, ...]  # llvm-mca's
    rows: tuple[int, int] = (0, 1)  # of lea_backends: the vector one, and portable C
    bits: int = 128
    qemu_options: str = ""


MODELLED = [
    Processor("RISC-V V, 128 bits", platforms.RISCV, "riscv64", ("sifive-p670",), (1, 2)),
    Processor(
        "RISC-V V, 256 bits", platforms.RISCV, "riscv64", ("sifive-x280",), (0, 2), 256, ",vlen=256"
    ),
    Processor("POWER9", platforms.POWER, "powerpc64le", ("pwr9", "pwr10")),
    Processor("s390x", platforms.S390X, "s390x", ("z13", "z16")),
]
I386_ROWS = {"SSE2": 1, "AVX2": 0}
I386_PORTABLE_ROW = 2

MEASURED_BLOCKS = 1024
STRIDE_BLOCKS = 32  # a whole number of passes

# To llvm-mca a call is 100 cycles of unknown work, so calls pass as jumps.
CALLS = {"riscv64": ("jalr?", "j"), "powerpc64le": ("bl|bctrl", "b"), "s390x": ("brasl|basr", "j")}

Row = tuple[str, list[float], str]  # a label, a ratio for each kernel, and their floor in CTR


def measure(target: Target, turns: int) -> Iterator[Row]:
    natively = replace(target, launcher=())
    rows = [*I386_ROWS.values(), I386_PORTABLE_ROW]
    best: dict[tuple[int, str], float] = {}
    for _ in range(turns):
        for row, kernel in ((row, kernel) for kernel in KERNELS.values() for row in rows):
            arguments = (row, kernel, MEASURED_BLOCKS, 200)
            result = natively.run_program("kernel_loop", *arguments, check=False)
            if result.returncode == 0:  # or else this processor lacks the row's instructions
                best[row, kernel] = min(float(result.stdout), best.get((row, kernel), 1e18))
    for (name, row), floor in zip(I386_ROWS.items(), ("2", "4.5"), strict=True):
        if (row, "ctr32") in best:
            ratios = [best[I386_PORTABLE_ROW, each] / best[row, each] for each in KERNELS.values()]
            yield f"32-bit x86, {name}: speed, measured", ratios, floor


class Tracer:
    """Lists the instructions that a kernel executes under QEMU, as llvm-mca reads them."""

    def __init__(self, target: Target, triple: str) -> None:
        self.target = target
        options = {"riscv64": ["--mattr=+v"], "s390x": ["--mcpu=z16"]}.get(triple, [])
        program = str(target.program("kernel_loop"))
        listing = run_tool(["llvm-objdump-19", "-d", "--no-show-raw-insn", *options, program])
        call, jump = CALLS[triple]
        listing = re.sub(rf"(?m)\t({call})\b.*$", rf"\t{jump} on", listing)
        # A branch target is an address, followed except on s390x by its name.
        listing = re.sub(r"(?m)0x\w+( <.*>$|(?<=0x\w{7})$)", "on", listing)
        self.functions = {
            name: int(at, 16) for at, name in re.findall(r"(?m)^(\w+) <(.+)>:$", listing)
        }
        self.code = {
            int(at, 16): text for at, text in re.findall(r"(?m)^ *(\w+):\s+(.+)$", listing)
        }

    def trace(self, row: int, prefix: str, kernel: str, blocks: int) -> list[str]:
        with tempfile.NamedTemporaryFile("r") as log:
            logging = self.target.with_env(
                QEMU_LOG="exec,nochain",
                QEMU_LOG_FILENAME=log.name,
                QEMU_SINGLESTEP=1,  # the name of the next variable before QEMU 8.1
                QEMU_ONE_INSN_PER_TB=1,
            )
            logging.run_program("kernel_loop", row, kernel, blocks, 1)
            path = [int(at, 16) for at in re.findall(r"\[\w+/(\w+)/", log.read())]
        path = path[path.index(self.functions[f"lea_{prefix}_{kernel}"]) :]
        # On POWER, a local call enters a function after its first two instructions.
        ends = {self.functions["read_clock"], self.functions["read_clock"] + 8}
        return [self.code[at] for at in takewhile(lambda at: at not in ends, path)]


def count_and_model(target: Target, processor: Processor) -> Iterator[Row]:
    """Each cost is that of two strides less that of one, so that entry and return cancel."""
    cpu = processor.platform.cpu + processor.qemu_options
    tracer = Tracer(target.with_env(QEMU_CPU=cpu), processor.triple)
    traces = [
        [
            [tracer.trace(row, prefix, kernel, n * STRIDE_BLOCKS) for n in (1, 2)]
            for kernel in KERNELS.values()
        ]
        for row, prefix in zip(processor.rows, (f"vector{processor.bits}", "portable"), strict=True)
    ]

    def ratios(cost: Callable[[list[str], list[str]], int]) -> list[float]:
        return [cost(*portable) / cost(*vector) for vector, portable in zip(*traces, strict=True)]

    counts = ratios(lambda shorter, longer: len(longer) - len(shorter))
    yield f"{processor.label}: fewer instructions, counted", counts, "3.5"
    for core in processor.cores:
        speeds = ratios(functools.partial(mca_cycles, processor.triple, core, ""))
        yield f"{processor.label}: speed, modelled on `{core}`", speeds, ""


def markdown(rows: list[Row]) -> str:
    lines = [["Times portable C", *KERNELS, "Floor in CTR"], ["---", *["--:"] * (len(KERNELS) + 1)]]
    for label, ratios, floor in rows:
        verdict = " BELOW" if floor and ratios[0] < float(floor) else ""
        lines.append([label, *(f"{ratio:.2f}" for ratio in ratios), floor + verdict])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    names = sorted({platforms.I386.name, *(each.platform.name for each in MODELLED)})
    parser = argparse.ArgumentParser(prog="test/bench/vector", description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--turns", type=int, default=20, help="on x86 (default: %(default)s)")
    parser.add_argument("--write-docs", action="store_true", help=f"rewrite the table in {PAGE}")
    options = parser.parse_args()
    if options.write_docs and options.only != names:
        parser.error("--write-docs needs every platform")

    native = Target(options.build_dir.resolve(), Installation(Path(need("openssl"))))
    rows: list[Row] = []
    if platforms.I386.name in options.only:
        rows += measure(platforms.I386.prepare(native), options.turns)
    try:
        for processor in MODELLED:
            if processor.platform.name in options.only:
                rows += count_and_model(processor.platform.prepare(native), processor)
    except ModelError as error:
        sys.exit(f"{parser.prog}: {error}")
    table = f"LEA-128, with x86 measured on {describe_processor()}:\n\n{markdown(rows)}"
    print(table, end="")
    if options.write_docs:
        page = ROOT / PAGE
        page.write_text(fill_regions(page.read_text(), {"vector": table}))


if __name__ == "__main__":
    main()
