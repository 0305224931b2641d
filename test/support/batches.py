"""OpenSSL 3.5's pipeline calls, made by programs/evp_batches.c."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import NamedTuple

from support.ciphers import TAG_SIZE, Cipher
from support.evp import (
    APART,
    CANARY,
    ENCRYPT,
    NO_OUTPUT,
    Context,
    Dispatch,
    Evp,
    Layout,
    Param,
    Reply,
)
from support.protocol import Word

MAX_MESSAGES = 32


class Fault(enum.IntFlag):
    """What is wrong with a call's arrays."""

    NONE = 0
    NO_OUT = 1
    NO_WRITTEN = 2
    NO_ROOM = 4
    NO_IN = 8
    NO_SIZE = 16
    LAST_INPUT_IS_NULL = 32
    LAST_INPUT_IS_ENDLESS = 64


class Piece(NamedTuple):
    """One message's part in a call."""

    text: bytes | None
    room: int
    layout: Layout = APART


class Outputs(NamedTuple):
    reply: Reply
    written: list[int]
    buffers: list[bytes]  # whole, even after a failure

    @property
    def texts(self) -> list[bytes]:
        return [buffer[:size] for buffer, size in zip(self.buffers, self.written, strict=True)]

    def check(self) -> list[bytes]:
        self.reply.check()
        return self.texts


class Batch:
    """The calls on an EVP_CIPHER_CTX or, without one, on the provider's dispatch table."""

    def __init__(self, evp: Evp, cipher: Cipher, context: Context | None) -> None:
        self._evp = evp
        self._route = context.slot if context else -1
        self._has_cipher = False
        self.cipher = cipher
        self.context = context
        self.count = 0
        if context is None:
            Dispatch(evp).init(cipher.name, None, None).check()

    def _call(self, command: str, *words: Word) -> Reply:
        return self._evp.call(command, self._route, *words)

    def free(self) -> None:
        if self.context:
            self.context.free()

    def copy(self) -> Batch:
        assert self.context
        twin = Batch(self._evp, self.cipher, self.context.copy())
        twin.count, twin._has_cipher = self.count, True
        return twin

    def init(
        self,
        key: bytes | None,
        ivs: Sequence[bytes | None] | None,
        direction: int = ENCRYPT,
        with_cipher: bool | None = None,
    ) -> Reply:
        """Only the first passes the cipher, unless `with_cipher` says otherwise."""
        with_cipher = not self._has_cipher if with_cipher is None else with_cipher
        self._has_cipher = True
        listed = [None] * self.count if ivs is None else ivs
        self.count = len(listed)
        size = max((len(iv or b"") for iv in listed), default=0)
        name = self.cipher.name if with_cipher else None
        return self._call("batch-init", name, key, direction, int(ivs is not None), size, *listed)

    def step(self, call: str, pieces: Sequence[Piece], faults: Fault = Fault.NONE) -> Outputs:
        """`call` is "update" or "final"."""
        words = (word for text, room, layout in pieces for word in (text, room, *layout))
        reply = self._call(f"batch-{call}", faults.value, *words)
        outputs, start = Outputs(reply, [], []), 0
        for _, room, layout in pieces:
            end = start + 4 + (0 if layout == NO_OUTPUT else room)
            written = int.from_bytes(reply.buffer[start : start + 4], "little")
            outputs.written.append(written)
            outputs.buffers.append(reply.buffer[start + 4 : end])
            if reply.ok and layout.output >= 0:
                assert not outputs.buffers[-1][written:].strip(CANARY), "wrote more than it said"
            start = end
        return outputs

    def update(self, texts: Sequence[bytes], layout: Layout = APART) -> Outputs:
        slack = self.cipher.rules.slack
        return self.step("update", [Piece(text, len(text) + slack, layout) for text in texts])

    def aad(self, texts: Sequence[bytes]) -> Outputs:
        pieces = [Piece(text, 0, NO_OUTPUT) for text in texts]
        return self.step("update", pieces, Fault.NO_OUT | Fault.NO_ROOM)

    def final(self) -> Outputs:
        return self.step("final", [Piece(None, self.cipher.rules.slack)] * self.count)

    def get_tags(self, size: int = TAG_SIZE) -> Reply:
        """One after another."""
        return self.tags(False, size, [bytes(size)] * self.count)

    def set_tags(self, tags: Sequence[bytes]) -> Reply:
        return self.tags(True, len(tags[0]), tags)

    def tags(self, is_set: bool, size: int, tags: Sequence[bytes | None]) -> Reply:
        return self._call("batch-tags", int(is_set), size, *tags)

    def set(self, param: Param) -> Reply:
        return self._call("set-params", *param)

    def get(self, param: Param) -> Reply:
        return self._call("get-param", *param)

    def failures(self) -> list[int]:
        bits = self.get(Param.integer("pipeline-failures")).number()
        return [i for i in range(MAX_MESSAGES) if bits >> i & 1]
