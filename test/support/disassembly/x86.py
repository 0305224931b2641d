"""All that the model knows of x86-64: how branches are decided, the back ends and the CPUs."""

import operator
import re
from collections.abc import Callable, Sequence

from bench.model_mca import Backend, Cpu
from bench.model_trace import KEY_ROUNDS, STACK, Architecture, Instruction, ModelError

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

# A third of a round. Nothing writes the registers that it reads.
AVX2_STEP = (
    "vpxor ymm2, ymm0, ymm1",
    "vpxor ymm3, ymm0, ymm1",
    "vpaddd ymm4, ymm0, ymm1",
    "vpsrld ymm5, ymm0, 23",
    "vpslld ymm6, ymm0, 9",
    "vpor ymm7, ymm0, ymm1",
)
AVX512_STEP = (
    "vpxord zmm2, zmm0, zmm1",
    "vpxord zmm3, zmm0, zmm1",
    "vpaddd zmm4, zmm0, zmm1",
    "vprold zmm5, zmm0, 9",
)
AVX2 = Backend(X86_64, "avx2", "vpclmul256", 8, 3 * AVX2_STEP)
AVX512 = Backend(X86_64, "avx512", "vpclmul512", 16, 3 * AVX512_STEP)

# llvm-mca charges a broadcast from memory to a vector unit. At that price Zen 3 couldn't reach the
# speed that it measures, and Intel's load ports broadcast by themselves too.
BROADCAST_IS_A_LOAD = (
    (r"vpbroadcastd (ymm\d+), dword", r"vmovdqu \1, ymmword"),
    (r"vpbroadcastd (zmm\d+), dword", r"vmovdqu32 \1, zmmword"),
)
# It also sends some 512-bit instructions to Ice Lake's port 1, which takes none. These stand-ins
# have the same inputs and latency, on ports 0 and 5. The mask makes the result an input.
NO_PORT_1 = (
    (r"vp(?:add|sub)d (?=zmm)", "vpxord "),
    (r"vpternlogd (zmm\d+)(, .*), \w+", r"vpxord \1 {k7}\2"),
)

# Zen 3 is here to compare the model with a measurement.
CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu("icelake-server", AVX512, BROADCAST_IS_A_LOAD + NO_PORT_1),
        Cpu("znver4", AVX512, BROADCAST_IS_A_LOAD),
        Cpu("znver3", AVX2, BROADCAST_IS_A_LOAD),
    )
}
