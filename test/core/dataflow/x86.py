"""What x86-64's instructions do with secrets, in Intel syntax.

Vector registers always count as secret. Only instructions whose time doesn't depend on their
operands are listed: any other, such as a division or a gather, is refused.
"""

import functools
import re

from dataflow.analysis import (
    ALIGNED_STACK,
    CONSTANTS,
    PUBLIC,
    STACK,
    Flow,
    LeakError,
    Semantics,
    Slot,
    State,
    Value,
    computed,
    moved,
    require_public,
)
from support.disassembly.trace import Instruction
from support.disassembly.x86 import REGISTERS

FLAGS = "flags"
SIZES = {"byte": 1, "word": 2, "dword": 4, "qword": 8, "xmmword": 16, "ymmword": 32, "zmmword": 64}
NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
MASK = re.compile(r"\{(k\d)\}")

IDLE = re.compile(r"nop|endbr64|vzeroupper")
# These set their first operand from the rest, and leave the flags.
COPIES = re.compile(r"mov|movabs|movzx|kmov[bwdq]|v?mov[dq]|v?movdq[au](32|64)?|v?pmovmskb")
VECTOR_ARITHMETIC = re.compile(
    r"v?p(add[dq]|sub[dq]|(and|or|xor)[dq]?|s(ll|rl|ra)v?[wdq]|rol[dq]|ternlog[dq]|clmul\w+"
    r"|shuf(b|d|lw|hw)|unpck[lh]q?dq|blendd|broadcast[dq]|cmpeq[bdq])"
    r"|valign[dq]|v(broadcast|extract|insert)i(128|32x4|64x4)"
)
COMPARISONS = re.compile(r"cmp|test|v?ptest|kortest[bwdq]")
# These set their first operand and all the flags, from all their operands.
ARITHMETIC = re.compile(r"add|sub|and|or|xor|neg|imul")
SHIFTS = re.compile(r"shl|shr|sar")  # so do these, by a fixed count
WITH_CARRY = re.compile(r"adc|sbb")
SETS_SOME_FLAGS = re.compile(r"rol|ror|shl|shr|sar|inc|dec")


@functools.cache
def _operands(text: str) -> list[str]:
    return [each.strip() for each in re.split(r"[#<]", text)[0].split(",") if each.strip()]


@functools.cache
def _terms(operand: str) -> tuple[str | None, list[str], int]:
    """A memory operand's base, its other registers, and its displacement."""
    inside = operand.partition("[")[2].partition("]")[0].replace("- ", "+ -")
    terms = [term.strip() for term in inside.split("+")]
    displacement = sum(int(term, 0) for term in terms if NUMBER.fullmatch(term))
    registers = [term for term in terms if not NUMBER.fullmatch(term)]
    base = registers.pop(0) if registers and "*" not in registers[0] else None
    return base, [term.rpartition("*")[2] for term in registers], displacement


def _sum(state: State, operand: str) -> Value | None:
    base, indexes, displacement = _terms(operand)
    start = CONSTANTS if base == "rip" else _read(state, base or "0")
    if not indexes:
        return moved(start, displacement)
    total = computed(start, *(_read(state, index) for index in indexes))
    return CONSTANTS if start == CONSTANTS and total == PUBLIC else total


def _memory(state: State, operand: str) -> tuple[Value, int]:
    return require_public(_sum(state, operand), "an address"), SIZES[operand.split()[0]]


def _read(state: State, operand: str) -> Value | None:
    if "[" in operand:
        return state.load(*_memory(state, operand))
    if NUMBER.fullmatch(operand):
        return PUBLIC
    register, bits = REGISTERS.get(operand, (operand, 64))
    return state.get(register) if bits == 64 else computed(state.get(register))


def _write(state: State, operand: str, value: Value | None) -> None:
    if "[" in operand:
        state.store(*_memory(state, operand), value)
    elif operand in REGISTERS:
        register, bits = REGISTERS[operand]
        state.set(register, value if bits >= 32 else computed(value, state.get(register)))
    elif operand.startswith("k"):
        state.set(operand[:2], None if MASK.search(operand) else value)
    elif operand[1:3] != "mm":
        raise LeakError(f"{operand} is an unknown register")


def _transfer(state: State, mnemonic: str, operands: list[str]) -> Flow:
    if mnemonic == "ret":
        state.set("rsp", moved(state.get("rsp"), 8))
        return Flow(goes_on=False, returns=True)
    if not NUMBER.fullmatch(operands[0]):
        raise LeakError("an indirect branch can't be followed")
    target = int(operands[0], 0)
    if mnemonic == "call":
        _push(state, PUBLIC)
        return Flow(goes_on=False, calls=target)
    if mnemonic != "jmp":
        require_public(state.get("rcx" if "cx" in mnemonic else FLAGS), "a branch")
    return Flow(goes_on=mnemonic != "jmp", jumps_to=target)


def _push(state: State, value: Value | None) -> None:
    state.set("rsp", moved(state.get("rsp"), -8))
    _write(state, "qword ptr [rsp]", value)


def _calculate(state: State, mnemonic: str, operands: list[str]) -> None:
    first, last = operands[0], operands[-1]
    inputs = [_read(state, each) for each in (operands[1:] if len(operands) == 3 else operands)]
    result = computed(*inputs)
    if mnemonic == "imul" and len(operands) == 1:
        raise LeakError("the instruction is unknown")
    if mnemonic == "xor" and first == last:
        result = PUBLIC
    elif mnemonic in ("add", "sub") and NUMBER.fullmatch(last):
        result = moved(inputs[0], int(last, 0) * (1 if mnemonic == "add" else -1))
    elif mnemonic == "and" and first == "rsp" and result is not None:
        result = ALIGNED_STACK
    _write(state, first, result)
    state.set(FLAGS, computed(result))


def _execute(state: State, mnemonic: str, operands: list[str]) -> None:
    if mnemonic == "lea":
        _write(state, operands[0], _sum(state, operands[1]))
    elif mnemonic == "push":
        _push(state, _read(state, operands[0]))
    elif mnemonic == "pop":
        _write(state, operands[0], _read(state, "qword ptr [rsp]"))
        state.set("rsp", moved(state.get("rsp"), 8))
    elif mnemonic == "leave":
        state.set("rsp", moved(state.get("rbp"), 8))
        state.set("rbp", None)
    elif ARITHMETIC.fullmatch(mnemonic) or (SHIFTS.fullmatch(mnemonic) and operands[-1] != "cl"):
        _calculate(state, mnemonic, operands)
    else:
        inputs = [_read(state, each) for each in operands]
        if COPIES.fullmatch(mnemonic):
            _write(state, operands[0], inputs[1])
        elif VECTOR_ARITHMETIC.fullmatch(mnemonic):
            _write(state, operands[0], None)
        elif COMPARISONS.fullmatch(mnemonic):
            state.set(FLAGS, computed(*inputs))
        elif mnemonic == "bswap":
            _write(state, operands[0], computed(*inputs))
        elif mnemonic.startswith("cmov"):
            _write(state, operands[0], computed(*inputs, state.get(FLAGS)))
        elif WITH_CARRY.fullmatch(mnemonic):
            result = computed(*inputs, state.get(FLAGS))
            _write(state, operands[0], result)
            state.set(FLAGS, result)
        elif SETS_SOME_FLAGS.fullmatch(mnemonic):
            _write(state, operands[0], computed(*inputs))
            state.set(FLAGS, computed(*inputs, state.get(FLAGS)))
        else:
            raise LeakError("the instruction is unknown")


def _step(state: State, instruction: Instruction) -> Flow:
    mnemonic, operands = instruction.mnemonic, _operands(instruction.operands)
    if mnemonic in ("call", "ret") or mnemonic.startswith("j"):
        return _transfer(state, mnemonic, operands)
    if IDLE.fullmatch(mnemonic):
        return Flow()
    # A mask chooses which bytes of memory are touched, so it is a part of the address.
    if "[" in instruction.operands:
        for mask in MASK.findall(instruction.operands):
            require_public(state.get(mask), "a mask on memory")
    _execute(state, mnemonic, operands)
    return Flow()


SEMANTICS = Semantics(("rdi", "rsi", "rdx", "rcx", "r8", "r9"), "rsp", _step)
WIN64_SEMANTICS = Semantics(
    ("rcx", "rdx", "r8", "r9", Slot(STACK.region, 40, 8), Slot(STACK.region, 48, 8)), "rsp", _step
)
