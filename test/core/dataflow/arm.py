"""What the instructions of AArch64 and of 32-bit Arm do with secrets.

Where the two spell a thing alike they mean the same by it, so one reading serves both.
Vector registers always count as secret, and SVE's predicates must be public to be used.
Only instructions whose time doesn't depend on their operands are listed: any other, such as a
multiplication of integers, is refused. So is 32-bit Arm's conditional execution of anything but a
branch.
"""

import functools
import re

from dataflow.analysis import (
    CONSTANTS,
    LANES_32,
    PUBLIC,
    RETURN_ADDRESS,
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

# Some instructions set only the first pair of flags.
SIGN_AND_ZERO, CARRY_AND_OVERFLOW = "nz", "cv"
SIZES = {"b": 1, "h": 2, "s": 4, "w": 4, "r": 4, "l": 4, "d": 8, "x": 8, "q": 16}  # by initial
GENERAL = re.compile(r"[xwr]\d+|lr|sp")
VECTOR = re.compile(r"[vzqdshb]\d+\b.*")
PREDICATE = re.compile(r"(p\d+)([./]\w)?")
LONGEST_VECTOR = 256  # in bytes, with SVE
NUMBER = re.compile(r"#(-?(0x[0-9a-f]+|\d+))")
FIXED = re.compile(r"[xw]zr|mul vl|#.*|0x\w+|(lsl|lsr|asr|ror|msl) #\w+|[su]xt[bhwx]( #\w+)?")

IDLE = re.compile(r"nop|bti|paciasp|autiasp")
BRANCH = re.compile(r"b\.?(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)")
REGISTER_BRANCH = re.compile(r"[ct]bn?z")
# These set their first operand from the rest, and with a final s the flags too.
ARITHMETIC = re.compile(
    r"(mov|movw|movz|mvn|add|sub|rsb|neg|and|bic|orr|eor|lsl|lsr|asr|ror|rev|ubfx)(s?)"
)
SETS_ALL_FLAGS = re.compile(r"cmp|cmn|adds|subs|rsbs|negs")
COMPARISONS = re.compile(r"cmp|cmn|tst")
SELECTIONS = re.compile(r"csel|csinc|cset")
VECTOR_ARITHMETIC = re.compile(
    r"[fu]?mov|movi|dup|add|sub|and|bic|orr|eor|shl|ushl|[su]shr|usra|sri|sli|ext|rev(32|64)"
    r"|(zip|uzp|trn)[12]|pmul|pmull2?|rev16|revb|xar|index"
    r"|v(mov|dup|add|sub|and|bic|orr|eor|shl|shr|sra|sri|sli|ext|rev(32|64)|zip|uzp|trn|swp)(\.\w+)?"
    r"|vmull?\.p8"
)
TRANSFER = re.compile(r"v?(ld|st)(u?r[bh]?|rd|p|1r?[bw]|[1-4]r?(\.\d+)?)")
# 32-bit Arm's transfers of a list of registers, which go up in memory unless they push.
LIST_TRANSFER = re.compile(r"ldm|stm|v?push|v?pop")


@functools.cache
def _split(text: str) -> tuple[str, ...]:
    """At the commas outside any brackets."""
    pieces = re.findall(r"(?:\{.*?\}|\[.*?\]|[^,])+", re.split(r"//|[@<]", text)[0])
    return tuple(piece.strip() for piece in pieces if piece.strip())


def _listed(operand: str) -> tuple[str, ...]:
    return _split(operand[1:-1]) if operand.startswith("{") else (operand,)


def _place(register: str) -> str:
    name = re.sub(r"^[xw]", "r", register)
    return "lr" if name == "r30" else name


def _read(state: State, operand: str) -> Value | None:
    if GENERAL.fullmatch(operand):
        value = state.get(_place(operand))
        return computed(value) if operand.startswith("w") else value
    if operand == "pc":
        return CONSTANTS
    if FIXED.fullmatch(operand):
        return PUBLIC
    if VECTOR.fullmatch(operand):
        return None
    raise LeakError(f"{operand} is an unknown operand")


def _write(state: State, operand: str, value: Value | None) -> None:
    if GENERAL.fullmatch(operand):
        state.set(_place(operand), computed(value) if operand.startswith("w") else value)
    elif not VECTOR.fullmatch(operand) and operand[1:] != "zr":
        raise LeakError(f"{operand} is an unknown register")


def _sum(state: State, base: str, *terms: str, sign: int = 1) -> Value | None:
    if len(terms) == 1 and (number := NUMBER.fullmatch(terms[0])):
        return moved(_read(state, base), sign * int(number[1], 0))
    if not terms:
        return _read(state, base)
    return computed(*(_read(state, each) for each in (base, *terms)))


def _sizes(mnemonic: str, registers: list[str]) -> list[int]:
    """The bytes that each moves. AArch64's vectors count whole, which errs on the safe side."""
    if mnemonic.startswith("v") and "[" in registers[0]:  # an element for each of a structure's
        return [int(mnemonic[3]) * int(mnemonic[5:]) // 8] + [0] * (len(registers) - 1)
    if registers[0].startswith("z"):
        return [LONGEST_VECTOR]
    if mnemonic[-2:] in ("rb", "rh"):
        return [SIZES[mnemonic[-1]]]
    return [SIZES.get(register[0], 16) for register in registers]


def _move(state: State, loads: bool, at: Value, registers: list[str], sizes: list[int]) -> None:
    for register, size in zip(registers, sizes, strict=True):
        if loads:
            _write(state, register, state.load(at, size))
        else:
            state.store(at, size, _read(state, register))
        at = moved(at, size) or at


def _transfer(state: State, mnemonic: str, operands: tuple[str, ...]) -> None:
    position = next((at for at, each in enumerate(operands) if each.startswith("[")), None)
    if position is None:
        raise LeakError("the instruction is unknown")
    registers = [register for each in operands[:position] for register in _listed(each)]
    memory, *step = operands[position:]
    base, *terms = _split(re.sub(r"^\[|(:\d+)?\]!?$", "", memory))
    address = require_public(_sum(state, base, *terms), "an address")
    sizes = _sizes(mnemonic, registers)
    if step:
        following = _sum(state, base, *step)
    else:  # a final ! keeps an offset, or without one steps over what was moved
        following = address if terms else moved(address, sum(sizes))
    _move(state, "ld" in mnemonic, address, registers, sizes)
    if step or memory.endswith("!"):
        _write(state, base, following)


def _transfer_list(state: State, mnemonic: str, operands: tuple[str, ...]) -> None:
    base = operands[0] if len(operands) == 2 else "sp!"
    registers = list(_listed(operands[-1]))
    sizes = _sizes(mnemonic, registers)
    pushes = mnemonic.endswith("push")
    pointer = _read(state, base.rstrip("!"))
    following = moved(pointer, -sum(sizes) if pushes else sum(sizes))
    address = require_public(following if pushes else pointer, "an address")
    _move(state, mnemonic == "ldm" or mnemonic.endswith("pop"), address, registers, sizes)
    if base.endswith("!"):
        _write(state, base[:-1], following)


def _condition(state: State, condition: str) -> Value | None:
    if condition in ("eq", "ne", "mi", "pl"):
        return state.get(SIGN_AND_ZERO)
    return computed(state.get(SIGN_AND_ZERO), state.get(CARRY_AND_OVERFLOW))


def _set_flags(state: State, mnemonic: str, result: Value | None) -> None:
    kept = PUBLIC if SETS_ALL_FLAGS.fullmatch(mnemonic) else state.get(CARRY_AND_OVERFLOW)
    state.set(SIGN_AND_ZERO, computed(result))
    state.set(CARRY_AND_OVERFLOW, computed(result, kept))


def _calculate(state: State, mnemonic: str, operands: tuple[str, ...]) -> None:
    if VECTOR_ARITHMETIC.fullmatch(mnemonic) and any(map(VECTOR.fullmatch, operands)):
        for operand in operands:  # one, or on 32-bit Arm two, general registers may be results
            if VECTOR.fullmatch(operand):
                break
            _write(state, operand, None)
    elif match := ARITHMETIC.fullmatch(mnemonic):
        operation, sets_flags = match.groups()
        result = _sum(state, *operands[1:], sign=-1 if operation == "sub" else 1)
        keeps_pointer = operation in ("mov", "add", "sub")
        _write(state, operands[0], result if keeps_pointer else computed(result))
        if sets_flags:
            _set_flags(state, mnemonic, result)
    elif COMPARISONS.fullmatch(mnemonic):
        _set_flags(state, mnemonic, _sum(state, *operands))
    elif SELECTIONS.fullmatch(mnemonic):
        choices = [_read(state, each) for each in operands[1:-1]]
        _write(state, operands[0], computed(*choices, _condition(state, operands[-1])))
    elif mnemonic == "adc":
        _write(state, operands[0], computed(_sum(state, *operands[1:]), _condition(state, "hs")))
    elif mnemonic in ("rdvl", "addvl"):
        _write(state, operands[0], computed(*(_read(state, each) for each in operands[1:])))
    elif mnemonic in ("adr", "adrp"):
        _write(state, operands[0], CONSTANTS)
    else:
        raise LeakError("the instruction is unknown")


def _without_predicates(state: State, operands: tuple[str, ...]) -> tuple[str, ...]:
    """Checks each predicate. No instruction that gets here may set one."""
    if operands and PREDICATE.fullmatch(operands[0]):
        raise LeakError("the instruction is unknown")
    for predicate in filter(None, map(PREDICATE.fullmatch, operands)):
        require_public(state.get(predicate[1]), "a predicate")
    return tuple(each for each in operands if not PREDICATE.fullmatch(each))


def _step(state: State, instruction: Instruction) -> Flow:
    mnemonic, operands = instruction.mnemonic, _split(instruction.operands)
    if mnemonic in ("ret", "bx", "br", "blx", "blr"):
        returns = (mnemonic, *operands) in (("ret",), ("bx", "lr"))
        if not returns or state.get("lr") != RETURN_ADDRESS:
            raise LeakError("an indirect branch can't be followed")
        return Flow(goes_on=False, returns=True)
    if mnemonic == "bl":
        state.set("lr", RETURN_ADDRESS)
        return Flow(goes_on=False, calls=int(operands[0], 0))
    if branch := BRANCH.fullmatch(mnemonic):
        require_public(_condition(state, branch[1]), "a branch")
    elif branch := REGISTER_BRANCH.fullmatch(mnemonic):
        require_public(_read(state, operands[0]), "a branch")
    if branch or mnemonic == "b":
        return Flow(goes_on=bool(branch), jumps_to=int(operands[-1], 0))
    if mnemonic in ("ptrue", "whilelo"):
        limits = computed(*(_read(state, each) for each in operands[1:]))
        state.set(operands[0].partition(".")[0], limits)
        if mnemonic == "whilelo":
            _set_flags(state, "cmp", limits)
        return Flow()
    operands = _without_predicates(state, operands)
    if TRANSFER.fullmatch(mnemonic):
        _transfer(state, mnemonic, operands)
    elif LIST_TRANSFER.fullmatch(mnemonic):
        _transfer_list(state, mnemonic, operands)
    elif not IDLE.fullmatch(mnemonic):
        _calculate(state, mnemonic, operands)
    return Flow()


AARCH64 = Semantics(("r0", "r1", "r2", "r3", "r4", "r5"), "sp", _step, link="lr")
ARMV7 = Semantics(
    ("r0", "r1", "r2", "r3", Slot(STACK.region, 0, 4), Slot(STACK.region, 4, 4)),
    "sp",
    _step,
    link="lr",
    lanes=LANES_32,
)
