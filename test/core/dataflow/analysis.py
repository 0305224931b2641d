"""Follows secrets along every path of a kernel and of what it calls, until nothing changes.

All is secret unless known to be public. That leaves the arguments themselves (pointers and counts),
the key's number of rounds, the pointers in a table of lanes, the module's constants, and what is
computed from those alone.
An architecture supplies what each instruction does, and refuses any that it doesn't know.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from support.disassembly import trace
from support.disassembly.trace import Instruction, Program

KEY_ROUNDS = range(trace.KEY_ROUNDS, trace.KEY_ROUNDS + 4)  # its bytes in the key


class Value(NamedTuple):
    """A public value: a pointer into a region if that is known, at an offset if that is."""

    region: str | None = None
    offset: int | None = None

    @property
    def in_stack(self) -> bool:
        return self.region is not None and self.region.startswith("stack")


# A secret is None, so that whatever a State doesn't list is secret.
PUBLIC = Value()
KEY = Value("key", 0)
CONSTANTS = Value("constants")
STACK = Value("stack", 0)
ALIGNED_STACK = Value("stack, realigned", 0)
RETURN_ADDRESS = Value("return address", 0)

# Tables of struct lea_lane, and the size of their members. An offset in one is from the start of a
# lane, whichever that is, so it stays known in a loop over them.
LANES_32, LANES_64 = Value("32-bit lanes", 0), Value("64-bit lanes", 0)
MEMBER_SIZES = {LANES_32.region: 4, LANES_64.region: 8}
LANE_MEMBERS, LANE_POINTERS = 4, 3


class LeakError(Exception):
    """An instruction depends on a secret, or can't be shown not to."""


def computed(*inputs: Value | None) -> Value | None:
    """The result of any operation. One that involves the stack may still point into it."""
    if None in inputs:
        return None
    return next((Value(each.region) for each in inputs if each and each.in_stack), PUBLIC)


def moved(pointer: Value | None, distance: int) -> Value | None:
    if pointer is None or pointer.offset is None:
        return pointer
    offset = pointer.offset + distance
    if member := MEMBER_SIZES.get(pointer.region):
        offset %= LANE_MEMBERS * member
    return Value(pointer.region, offset)


def require_public(value: Value | None, use: str) -> Value:
    if value is None:
        raise LeakError(f"{use} depends on a secret")
    return value


class Slot(NamedTuple):
    region: str | None
    offset: int
    size: int


@dataclass
class State:
    """The registers, flags and stack slots that are public."""

    known: dict[str | Slot, Value] = field(default_factory=dict)

    def get(self, place: str | Slot) -> Value | None:
        return self.known.get(place)

    def set(self, place: str | Slot, value: Value | None) -> None:
        if value is None:
            self.known.pop(place, None)
        else:
            self.known[place] = value

    def load(self, address: Value, size: int) -> Value | None:
        if address.region == CONSTANTS.region:
            return PUBLIC
        if address.offset is None:
            return None
        if address.region == KEY.region:
            ends = address.offset, address.offset + size - 1
            return PUBLIC if all(end in KEY_ROUNDS for end in ends) else None
        if member := MEMBER_SIZES.get(address.region):
            pointers = range(0, LANE_POINTERS * member, member)
            return PUBLIC if size == member and address.offset in pointers else None
        return self.get(Slot(address.region, address.offset, size))

    def store(self, address: Value, size: int, value: Value | None) -> None:
        """The kernel checker holds other stores to the caller's buffers, and a store somewhere in
        the stack away from the return address."""
        if address.region in MEMBER_SIZES:
            raise LeakError("a store changes the table of lanes")
        if not address.in_stack:
            return
        start = address.offset
        for slot in [place for place in self.known if isinstance(place, Slot)]:
            if start is None and self.known[slot] == RETURN_ADDRESS:
                continue
            same_frame = slot.region == address.region
            if start is None or not same_frame or -size < start - slot.offset < slot.size:
                del self.known[slot]
        if start is not None:
            self.set(Slot(address.region, start, size), value)

    def joined(self, other: State) -> State:
        """What holds whichever of two paths was taken."""
        result = State()
        for place, mine in self.known.items():
            theirs = other.get(place)
            if mine == theirs:
                result.set(place, mine)
            elif theirs is not None and mine.region == theirs.region:
                result.set(place, Value(mine.region))
            else:
                result.set(place, computed(mine, theirs))
        return result


class Flow(NamedTuple):
    """Where control can go after an instruction."""

    goes_on: bool = True
    jumps_to: int | None = None
    calls: int | None = None
    returns: bool = False


@dataclass(frozen=True)
class Semantics:
    arguments: Sequence[str | Slot]  # their places, in order
    stack_pointer: str
    step: Callable[[State, Instruction], Flow]  # updates the state, or raises LeakError
    link: str | None = None  # the register that a call leaves its return address in
    lanes: Value = LANES_64


@dataclass
class Verdict:
    leaks: dict[int, str] = field(default_factory=dict)  # by address
    reached: set[int] = field(default_factory=set)


def analyse(
    program: Program, semantics: Semantics, function: str, arguments: int, has_lanes: bool = False
) -> Verdict:
    """The function takes that many arguments. The first is a key, and the second may be lanes."""
    entry = State(dict.fromkeys(semantics.arguments[:arguments], PUBLIC))
    entry.set(semantics.arguments[0], KEY)
    if has_lanes:
        entry.set(semantics.arguments[1], semantics.lanes)
    entry.set(semantics.stack_pointer, STACK)
    if semantics.link:
        entry.set(semantics.link, RETURN_ADDRESS)
    verdict = Verdict()
    # A point is an address and the return addresses above it, so each call is analysed apart.
    states: dict[tuple[int, ...], State] = {}
    waiting: set[tuple[int, ...]] = set()

    def reach(point: tuple[int, ...], state: State) -> None:
        merged = state.joined(states.get(point, state))
        if merged != states.get(point):
            states[point] = merged
            waiting.add(point)

    def run(state: State, address: int, *callers: int) -> None:
        """Up to the next transfer of control."""
        flow = Flow()
        while flow == Flow():
            instruction = program.code[address]
            verdict.reached.add(address)
            try:
                flow = semantics.step(state, instruction)
            except LeakError as leak:
                verdict.leaks[address] = f"{instruction.mnemonic} {instruction.operands}: {leak}"
                return
            address = instruction.following
        if flow.calls is not None:
            reach((flow.calls, address, *callers), state)
        if flow.jumps_to is not None:
            reach((flow.jumps_to, *callers), state)
        if flow.returns and callers:
            reach(callers, state)
        if flow.goes_on:
            reach((address, *callers), state)

    reach((program.functions[function],), entry)
    while waiting:
        point = min(waiting)
        waiting.remove(point)
        run(State(dict(states[point].known)), *point)
    return verdict
