"""The instructions that a call executes, in order, found without running it.

llvm-mca follows no branches, so it must be given straight-line code. A kernel's branches depend
only on lengths and on the number of rounds, so a little integer arithmetic decides them all.
"""

import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

LONGEST_TRACE = 1_000_000
KEY_ROUNDS = 1152  # the offset in struct lea_key
STACK = 0x7000_0000


class ModelError(Exception):
    """Why there is no figure."""


def run_tool(command: Sequence[str], text: str = "") -> str:
    try:
        result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise ModelError(f"{command[0]} is missing: install llvm-19") from None
    if result.returncode != 0:
        raise ModelError(f"{command[0]} failed: {result.stderr.strip()[:500]}")
    return result.stdout


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    operands: str
    following: int  # the address after it


class Machine(Protocol):
    """An architecture's general registers and flags, from a function's entry on."""

    def step(self, instruction: Instruction) -> tuple[str, int | None]:
        """Returns the text for llvm-mca, and the next address (None after the last return)."""


@dataclass(frozen=True)
class Architecture:
    triple: str
    objdump_options: tuple[str, ...]
    preamble: str  # what llvm-mca must read first
    machine: Callable[[Sequence[int], int], Machine]  # from a call's arguments and its rounds


class Program:
    """The code of a linked ELF file that still has its symbols."""

    def __init__(self, path: Path, architecture: Architecture) -> None:
        self.architecture = architecture
        self.functions: dict[str, int] = {}
        self.code: dict[int, Instruction] = {}
        options = ["--disassemble", "--no-show-raw-insn", *architecture.objdump_options]
        listing = run_tool(["llvm-objdump-19", *options, str(path)])
        for address, name in re.findall(r"^(\w+) <(.+)>:$", listing, re.MULTILINE):
            self.functions[name] = int(address, 16)
        lines = re.findall(r"^ *([0-9a-f]+):\s+(\S+)[ \t]*(.*)$", listing, re.MULTILINE)
        ends = [int(line[0], 16) for line in lines[1:]] + [-1]
        for (address, mnemonic, operands), end in zip(lines, ends, strict=False):
            self.code[int(address, 16)] = Instruction(mnemonic, operands, end)

    def trace(self, function: str, arguments: Sequence[int], rounds: int) -> list[str]:
        """The first argument is the address of a key with that many rounds."""
        return [text for _, text in self.steps(function, arguments, rounds)]

    def steps(
        self, function: str, arguments: Sequence[int], rounds: int
    ) -> Iterator[tuple[int, str]]:
        """The same, with each instruction's address."""
        address = self.functions.get(function)
        if address is None:
            raise ModelError(f"no symbol {function}: is the module stripped, or for another CPU?")
        machine = self.architecture.machine(arguments, rounds)
        count = 0
        while address is not None:
            if address not in self.code or count == LONGEST_TRACE:
                raise ModelError(f"{function} doesn't return: lost it at {address:#x}")
            text, following = machine.step(self.code[address])
            yield address, text
            address, count = following, count + 1
