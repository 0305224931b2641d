"""How Arm's branches are decided."""

import operator
import re
from collections.abc import Callable, Sequence

from support.disassembly.trace import KEY_ROUNDS, STACK, Architecture, Instruction, ModelError

GENERAL = re.compile(r"[xwr](\d+)|sp|lr")
BRANCH = re.compile(r"b\.?(eq|ne|hi|ls|hs|lo|gt|)")
# [base] or [base, #offset], and then "!" or ", #step" if the base moves.
ADDRESS = re.compile(r"\[(\w+)(?:, #(\S+?))?\](!|, #\S+)?$")
SVE_BYTES = 16  # the vector length of every modelled core

OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "addvl": lambda base, vectors: base + vectors * SVE_BYTES,
    "lsl": operator.lshift,
    **dict.fromkeys(("sub", "subs", "cmp"), operator.sub),
}


class Machine:
    """Follows the integers that it can, on either architecture. A branch on another is an error."""

    def __init__(self, arguments: Sequence[int], rounds: int) -> None:
        self.registers: dict[str, int | None] = {str(n): each for n, each in enumerate(arguments)}
        self.registers["sp"] = STACK
        self.memory = {arguments[0] + KEY_ROUNDS: rounds}
        self.difference: int | None = None  # of the last comparison, which stands for the flags
        self.returns: list[int] = []

    def step(self, instruction: Instruction) -> tuple[str, int | None]:
        # To llvm-mca a call is 100 cycles of unknown work, so calls and returns pass as jumps.
        mnemonic, operands = instruction.mnemonic, re.split("//|@", instruction.operands)[0].strip()
        if mnemonic in ("ret", "bx"):
            return "b on", self.returns.pop() if self.returns else None
        if mnemonic == "bl":
            self.returns.append(instruction.following)
            mnemonic = "b"
        if mnemonic in ("cbz", "cbnz"):
            register, target = operands.split(", ")
            if (value := self.read(register)) is None:
                raise ModelError(f"lengths and rounds don't decide {register}")
            taken = (value == 0) == (mnemonic == "cbz")
            following = int(target.split()[0], 16) if taken else instruction.following
            return f"{mnemonic} {register}, on", following
        if branch := BRANCH.fullmatch(mnemonic):
            taken = not branch[1] or self.holds(branch[1])
            return f"{mnemonic} on", int(
                operands.split()[0], 16
            ) if taken else instruction.following
        if mnemonic in ("bti", "paciasp", "autiasp"):  # hints, to the cores that are modelled
            return "nop", instruction.following
        if address := ADDRESS.search(operands):
            self.access(mnemonic, operands[: address.start()].split(", "), address)
        elif not mnemonic.startswith("st"):
            self.compute(mnemonic, operands.split(", "))
        return f"{mnemonic} {operands}", instruction.following

    def access(self, mnemonic: str, registers: list[str], address: re.Match[str]) -> None:
        base, offset = self.read(address[1]), int(address[2] or "0", 0)
        for register in registers if mnemonic.startswith("ld") else ():
            self.write(register, None if base is None else self.memory.get(base + offset))
        if address[3] and base is not None:
            self.write(address[1], base + (offset if address[3] == "!" else int(address[3][3:], 0)))

    def compute(self, mnemonic: str, operands: list[str]) -> None:
        shift = int(operands.pop()[5:], 0) if operands[-1].startswith("lsl #") else 0
        values = [self.read(operand) for operand in operands]
        a, b = [None, *values][-2:]
        result = None
        if mnemonic == "mov":
            result = b
        elif mnemonic == "csel":
            result = values[1 if self.holds(operands[3]) else 2]
        elif mnemonic == "rdvl" and b is not None:
            result = b * SVE_BYTES
        elif mnemonic in OPERATIONS and a is not None and b is not None:
            result = OPERATIONS[mnemonic](a, b << shift)
        if mnemonic in ("subs", "cmp"):
            self.difference = result
        if mnemonic != "cmp":
            self.write(operands[0], result)

    def holds(self, condition: str) -> bool:
        """The kernels compare nothing that wraps, so signed and unsigned conditions are alike."""
        if self.difference is None:
            raise ModelError(f"lengths and rounds don't decide a condition '{condition}'")
        sign = (self.difference > 0) - (self.difference < 0)
        meets = {"eq": [0], "ne": [-1, 1], "hi": [1], "gt": [1], "lo": [-1], "ls": [-1, 0]}
        return sign in meets.get(condition, [0, 1])

    def read(self, operand: str) -> int | None:
        if register := GENERAL.fullmatch(operand):
            return self.registers.get(register[1] or operand)
        return int(operand[1:], 0) if operand.startswith("#") else None

    def write(self, operand: str, value: int | None) -> None:
        if register := GENERAL.fullmatch(operand):
            self.registers[register[1] or operand] = value


AARCH64 = Architecture("aarch64", (), ".arch_extension aes\n.arch_extension sve2", Machine)
ARMV7 = Architecture("armv7", (), ".fpu neon", Machine)
