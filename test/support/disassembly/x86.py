"""How x86-64's branches are decided."""

import operator
import re
from collections.abc import Callable, Sequence

from support.disassembly.trace import KEY_ROUNDS, STACK, Architecture, Instruction, ModelError

# Each name of a general register: the whole register, and how many bits of it.
REGISTERS = {
    name: (names[0], bits)
    for names in [
        *((f"r{x}x", f"e{x}x", f"{x}x", f"{x}l") for x in "abcd"),
        *((f"r{x}", f"e{x}", x, f"{x}l") for x in ("si", "di", "bp", "sp")),
        *((f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)),
    ]
    for name, bits in zip(names, (64, 32, 16, 8), strict=True)
}
ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "cmp": operator.sub,
    "and": operator.and_,
    "test": operator.and_,
    "xor": operator.xor,
    "imul": operator.mul,
    "shl": operator.lshift,
}
# For each condition, the values of (zero, carry) that meet it.
CONDITIONS = {
    "e": {(True, False), (True, True)},
    "ne": {(False, False), (False, True)},
    "b": {(False, True), (True, True)},
    "ae": {(False, False), (True, False)},
    "a": {(False, False)},
    "be": {(False, True), (True, False), (True, True)},
}
KEEPS_FLAGS = re.compile(r"(?!v?ptest|vtest|kortest|ktest)(v|k|p|mov|bswap|nop|endbr)")


class Machine:
    """Follows the integers that it can. Other values are None, and a branch on one is an error."""

    def __init__(self, arguments: Sequence[int], rounds: int) -> None:
        names = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")
        self.registers: dict[str, int | None] = dict(zip(names, arguments, strict=False), rsp=STACK)
        self.memory: dict[int | None, int | None] = {arguments[0] + KEY_ROUNDS: rounds}
        self.flags: tuple[bool, bool] | None = None
        self.returns: list[int] = []

    def step(self, instruction: Instruction) -> tuple[str, int | None]:
        # To llvm-mca a call is 100 cycles of unknown work, so calls and returns pass as jumps.
        mnemonic, operands = instruction.mnemonic, instruction.operands.partition("#")[0].strip()
        if mnemonic == "ret":
            return "jmp on", self.returns.pop() if self.returns else None
        if mnemonic == "call":
            self.returns.append(instruction.following)
            mnemonic = "jmp"
        if mnemonic.startswith("j"):
            taken = mnemonic == "jmp" or self.holds(mnemonic[1:])
            target = int(operands.split()[0], 16) if taken else instruction.following
            return f"{mnemonic} on", target
        self.execute(mnemonic, operands.split(", "))
        return f"{mnemonic} {operands}", instruction.following

    def execute(self, mnemonic: str, operands: list[str]) -> None:
        target = operands[0]
        if mnemonic == "xor" and target == operands[1]:
            operands = [target, "0", "0"]
        elif mnemonic == "neg":
            mnemonic, operands = "sub", [target, "0", target]

        if mnemonic in ARITHMETIC:
            a, b = self.read(operands[-2]), self.read(operands[-1])
            result = self.flags = None
            if a is not None and b is not None:
                size = 1 << REGISTERS.get(target, ("", 64))[1]
                carry, result = divmod(ARITHMETIC[mnemonic](a % size, b % size), size)
                self.flags = (result == 0, carry != 0)
            if mnemonic not in ("cmp", "test"):
                self.write(target, result)
        elif mnemonic == "lea":
            self.write(target, self.address(operands[1]))
        elif mnemonic == "mov" or mnemonic.startswith("cmov"):
            if mnemonic == "mov" or self.holds(mnemonic[4:]):
                self.write(target, self.read(operands[1]))
        else:
            self.write(target, None)
            if not KEEPS_FLAGS.match(mnemonic):
                self.flags = None

    def holds(self, condition: str) -> bool:
        if self.flags is None or condition not in CONDITIONS:
            raise ModelError(f"lengths and rounds don't decide a condition '{condition}'")
        return self.flags in CONDITIONS[condition]

    def address(self, operand: str) -> int | None:
        total = 0
        for term in re.split(r"[][]", operand)[1].replace("- ", "+ -").split(" + "):
            scale, _, factor = term.rpartition("*")
            value = self.read(factor)
            if value is None:
                return None
            total += int(scale or 1) * value
        return total % (1 << 64)

    def read(self, operand: str) -> int | None:
        if operand in REGISTERS:
            whole, bits = REGISTERS[operand]
            value = self.registers.get(whole)
            return None if value is None else value % (1 << bits)
        if "[" in operand:
            return self.memory.get(self.address(operand))
        return int(operand, 0) if re.fullmatch(r"-?\d\w*", operand) else None

    def write(self, operand: str, value: int | None) -> None:
        if operand in REGISTERS:
            whole, bits = REGISTERS[operand]
            self.registers[whole] = None if value is None or bits < 32 else value % (1 << bits)
        elif "[" in operand and (address := self.address(operand)) is not None:
            self.memory[address] = value


X86_64 = Architecture("x86_64", ("--x86-asm-syntax=intel",), ".intel_syntax noprefix", Machine)
