"""libcrypto's EVP_CIPHER calls, made by programs/evp_driver.c."""

from __future__ import annotations

import enum
import re
from typing import NamedTuple

from support.modes import TABLE
from support.protocol import Conversation, Word
from support.target import Target

ENCRYPT, DECRYPT, SAME_DIRECTION = 1, 0, -1
CANARY = b"\xa5"  # what an output buffer holds before the call


class Control(enum.IntEnum):
    """EVP_CTRL_..., from <openssl/evp.h>."""

    SET_IV_LENGTH = 0x9
    GET_TAG = 0x10
    SET_TAG = 0x11
    SET_IV_FIXED = 0x12
    IV_GEN = 0x13
    TLS1_AAD = 0x16
    SET_IV_INV = 0x18


class Layout(NamedTuple):
    """How far past a multiple of 64 each buffer starts."""

    input: int = 0
    output: int = 0

    @staticmethod
    def behind(distance: int) -> Layout:
        """One buffer, in which the output starts that far before the input."""
        return Layout(distance, -3)

    @staticmethod
    def ahead(distance: int) -> Layout:
        """One buffer, in which the output starts that far after the input."""
        return Layout(distance, -4)


APART = Layout()
IN_PLACE = Layout(output=-1)
NO_OUTPUT = Layout(output=-2)


class Param(NamedTuple):
    """An OSSL_PARAM."""

    name: str
    type: int
    size: int
    data: bytes | None

    @staticmethod
    def integer(name: str, value: int = 0, size: int = 4, signed: bool = False) -> Param:
        return Param(name, 1 if signed else 2, size, value.to_bytes(size, "little", signed=signed))

    @staticmethod
    def text(name: str, value: str) -> Param:
        return Param(name, 4, len(value), value.encode() + b"\0")

    @staticmethod
    def octets(name: str, data: bytes | None) -> Param:
        return Param(name, 5, len(data or b""), data)

    @staticmethod
    def pointer(name: str, size: int) -> Param:
        return Param(name, 7, size, bytes(8))


class Reply(NamedTuple):
    status: int
    length: int
    buffer: bytes  # all of the output buffer, even after a failure
    reasons: list[str]

    @property
    def ok(self) -> bool:
        return self.status > 0

    def check(self) -> bytes:
        """The output of a call that must succeed, and leave the error queue empty."""
        assert self.ok, f"the call failed: {self.reasons}"
        assert not self.reasons, f"the call succeeded, but raised {self.reasons}"
        return self.buffer[: self.length]

    def number(self) -> int:
        return int.from_bytes(self.check(), "little")


def assert_refused(reply: Reply, reason: str) -> None:
    """`reason` is a regular expression."""
    assert not reply.ok, "the call succeeded"
    assert re.search(reason, "\n".join(reply.reasons)), reply.reasons


class Description(NamedTuple):
    block_size: int
    key_size: int
    iv_size: int
    flags: int


class Evp(Conversation):
    """A process with the `default` provider and one of ours loaded."""

    def __init__(self, target: Target, provider: str = "lea") -> None:
        super().__init__(target, "evp_driver", target.libcrypto, provider)
        self.target = target
        self.slots_in_use: set[int] = set()

    def call(self, *words: Word) -> Reply:
        result, *reasons = self.ask(*words).split("\t")
        status, length, data = result.split(" ")
        return Reply(int(status), int(length), bytes.fromhex(data), reasons)

    def describe(self, name: str, properties: str = "") -> Description | None:
        """None if no such cipher can be fetched."""
        reply = self.call("describe", name, properties)
        return Description(*map(int, reply.check().split())) if reply.ok else None

    def start(
        self,
        name: str,
        key: bytes | None = None,
        iv: bytes | None = None,
        direction: int = ENCRYPT,
        *params: Param,
    ) -> Context:
        """A new context, after an init that must succeed."""
        context = Context(self, name)
        context.init(key, iv, direction, *params, with_cipher=True).check()
        return context


class Context:
    """An EVP_CIPHER_CTX. Output buffers are as small as EVP's manual allows."""

    def __init__(self, evp: Evp, name: str) -> None:
        self._evp = evp
        self._name = name
        self._slack = TABLE[name.split("-", 2)[2]].slack
        self._slot = min(set(range(len(evp.slots_in_use) + 1)) - evp.slots_in_use)
        evp.slots_in_use.add(self._slot)

    def __enter__(self) -> Context:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        if failure is None:
            self.free()

    @property
    def slot(self) -> int:
        return self._slot

    def _call(self, command: str, *words: Word, params: tuple[Param, ...] = ()) -> Reply:
        fields = (field for param in params for field in param)
        return self._evp.call(command, self._slot, *words, *fields)

    def free(self) -> None:
        self._call("free").check()
        self._evp.slots_in_use.remove(self._slot)

    def copy(self) -> Context:
        twin = Context(self._evp, self._name)
        twin._call("copy", self._slot).check()
        return twin

    def init(
        self,
        key: bytes | None = None,
        iv: bytes | None = None,
        direction: int = SAME_DIRECTION,
        *params: Param,
        with_cipher: bool = False,
    ) -> Reply:
        name = self._name if with_cipher else None
        return self._call("init", name, key, iv, direction, params=params)

    def update(self, data: bytes | None, layout: Layout = APART) -> Reply:
        reply = self._call("update", data, len(data or b"") + self._slack, *layout)
        if reply.ok and layout.output >= 0:
            assert not reply.buffer[reply.length :].strip(CANARY), "wrote more than it reported"
        return reply

    def aad(self, data: bytes) -> Reply:
        return self.update(data, NO_OUTPUT)

    def announce(self, length: int) -> Reply:
        """An update with a length, but no input or output."""
        return self._call("announce", length)

    def final(self) -> Reply:
        return self._call("final", self._slack)

    def finish(self, *pieces: bytes, layout: Layout = APART) -> bytes:
        """The output of an update for each piece and of final, all of which must succeed."""
        output = [self.update(piece, layout).check() for piece in pieces]
        return b"".join(output) + self.final().check()

    def one_shot(self, data: bytes | None, layout: Layout = APART) -> Reply:
        """EVP_Cipher. The length is its result."""
        return self._call("one-shot", data, len(data or b""), *layout)

    def iterate(self, count: int, queue: bytes) -> bytes:
        """That many times, updates with the queue's first block and appends the output."""
        return self._call("iterate", count, queue).check()

    def control(self, control: Control, number: int, data: bytes | None = None) -> Reply:
        return self._call("control", control.value, number, data)

    def get_tag(self, size: int = 16) -> Reply:
        return self.control(Control.GET_TAG, size, bytes(size))

    def set_tag(self, tag: bytes) -> Reply:
        return self.control(Control.SET_TAG, len(tag), tag)

    def set_iv_length(self, size: int) -> Reply:
        return self.control(Control.SET_IV_LENGTH, size)

    def set_padding(self, enabled: bool) -> Reply:
        return self._call("set-padding", int(enabled))

    def set_key_length(self, size: int) -> Reply:
        return self._call("set-key-length", size)

    def set(self, *params: Param) -> Reply:
        return self._call("set-params", params=params)

    def get(self, param: Param) -> Reply:
        """The length is `return_size`, or -1 if the provider left the parameter alone."""
        return self._call("get-param", params=(param,))


class Dispatch:
    """The provider's own functions, to give them sizes that EVP never would. One at a time."""

    UPDATE, ONE_SHOT = 4, 6  # OSSL_FUNC_CIPHER_UPDATE and OSSL_FUNC_CIPHER_CIPHER

    def __init__(self, evp: Evp) -> None:
        self._evp = evp

    def init(
        self, name: str, key: bytes | None, iv: bytes | None, direction: int = ENCRYPT
    ) -> Reply:
        return self._evp.call("direct-init", name, key, iv, direction)

    def update(
        self,
        data: bytes,
        room: int,
        layout: Layout = APART,
        function: int = UPDATE,
        excess: int = 0,
    ) -> Reply:
        """`excess` is added to both sizes, but not to the buffers."""
        return self._evp.call("direct-update", function, data, room, *layout, excess)

    def final(self, room: int) -> Reply:
        return self._evp.call("direct-final", room)

    def set(self, *params: Param) -> Reply:
        return self._evp.call("set-params", -1, *(field for param in params for field in param))
