"""Cycles a byte according to llvm-mca, for kernels and for the limit, on any architecture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from support.disassembly.trace import Architecture, ModelError, Program, run_tool

BLOCK_BYTES = 16
SECTOR_BLOCKS = 32
ROUNDS = {128: 24, 192: 28, 256: 32}
GHASH = "ghash_update"

# A whole number of every back end's widest passes, of GHASH's chunks, and of sectors, and
# enough for the passes that AVX2 keeps for long texts.
STRIDE_BLOCKS = 384

# Addresses for the kernels' pointers.
KEY, TEXT, STATE = 0x1000_0000, 0x2000_0000, 0x3000_0000


@dataclass(frozen=True)
class Backend:
    architecture: Architecture
    name: str  # as in lea_NAME_ecb_encrypt
    ghash: str  # as in lea_GHASH_ghash_update
    lanes: int
    limit_round: tuple[str, ...]  # a round's instructions for `lanes` blocks, all independent


@dataclass(frozen=True)
class Cpu:
    name: str  # llvm-mca's
    backend: Backend
    # Where llvm-mca's tables are wrong: a pattern, and an instruction with the true cost.
    corrections: tuple[tuple[str, str], ...] = ()


def trace_kernel(
    program: Program, backend: Backend, kernel: str, rounds: int, blocks: int
) -> list[str]:
    """One call of a kernel of core/cipher/kernels.h."""
    if kernel == GHASH:
        return program.trace(f"lea_{backend.ghash}_{GHASH}", [KEY, STATE, TEXT, blocks], rounds)
    arguments = [KEY, TEXT, TEXT, blocks, STATE, SECTOR_BLOCKS]
    return program.trace(f"lea_{backend.name}_{kernel}", arguments, rounds)


def added_cycles(cpu: Cpu, shorter: Sequence[str], longer: Sequence[str]) -> int:
    """The steady state: entry, return and filling the pipeline are in both traces, and cancel."""
    architecture = cpu.backend.architecture
    for pattern, replacement in cpu.corrections:
        shorter, longer = (
            re.sub(pattern, replacement, "\n".join(trace)).split("\n")
            for trace in (shorter, longer)
        )
    return mca_cycles(architecture.triple, cpu.name, architecture.preamble, shorter, longer)


def mca_cycles(
    triple: str, core: str, preamble: str, shorter: Sequence[str], longer: Sequence[str]
) -> int:
    """How many more cycles llvm-mca gives the longer trace."""
    lines = [preamble]
    for trace in shorter, longer:
        lines += ["# LLVM-MCA-BEGIN", *trace, "# LLVM-MCA-END"]
    command = ["llvm-mca-19", f"-mtriple={triple}", f"-mcpu={core}", "-iterations=1"]
    report = run_tool([*command, "-all-views=false", "-summary-view"], "\n".join(lines) + "\n")
    counts = [int(n) for n in re.findall(r"^Instructions: +(\d+)", report, re.MULTILINE)]
    if counts != [len(shorter), len(longer)]:
        raise ModelError(f"llvm-mca read {counts} instructions of {[len(shorter), len(longer)]}")
    first, second = re.findall(r"^Total Cycles: +(\d+)", report, re.MULTILINE)
    return int(second) - int(first)


def kernel_cycles(program: Program, cpu: Cpu, kernel: str, rounds: int) -> float:
    """Cycles a byte."""
    shorter, longer = (
        trace_kernel(program, cpu.backend, kernel, rounds, n * STRIDE_BLOCKS) for n in (1, 2)
    )
    return added_cycles(cpu, shorter, longer) / (STRIDE_BLOCKS * BLOCK_BYTES)


def limit_cycles(cpu: Cpu, rounds: int) -> float:
    """Cycles a byte."""
    stride = cpu.backend.limit_round * (rounds * STRIDE_BLOCKS // cpu.backend.lanes)
    cycles = added_cycles(cpu, stride, 2 * stride)
    return cycles / (STRIDE_BLOCKS * BLOCK_BYTES)
