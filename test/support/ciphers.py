"""The ciphers by name, and whole messages through them."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from support.evp import APART, DECRYPT, ENCRYPT, Context, Control, Evp, Layout, Param
from support.modes import BLOCK as BLOCK
from support.modes import CTS as CTS
from support.modes import GCM_STREAM as GCM_STREAM
from support.modes import KEY_BITS as KEY_BITS
from support.modes import STREAM as STREAM
from support.modes import TABLE, Mode
from support.target import Target

TAG_SIZE = 16
MIN_TAG_SIZE = 12  # GCM's, by default
FEEDBACK_MODES = ("CFB", "CFB8", "OFB")
MODES = tuple(name for name, mode in TABLE.items() if mode.plain)
XTS_UNIT_LIMIT = 16 << 20


@dataclass(frozen=True)
class Cipher:
    mode: str
    bits: int = 128
    algorithm: str = "LEA"

    @property
    def name(self) -> str:
        return f"{self.algorithm}-{self.bits}-{self.mode}"

    @property
    def rules(self) -> Mode:
        return TABLE[self.mode]

    @property
    def key_size(self) -> int:
        return self.bits // 8 * self.rules.keys

    @property
    def iv_size(self) -> int:
        return self.rules.iv_size

    @property
    def pads(self) -> bool:
        return self.rules.pads

    @property
    def authenticates(self) -> bool:
        return self.rules.has_tag

    def takes(self, length: int) -> bool:
        """Whether a message can have this length without padding."""
        return length >= self.rules.shortest and length % self.rules.step == 0

    def keyed(self, seed: int | str = 0) -> Keyed:
        """This cipher with a key and an IV that depend on the seed."""
        return Keyed(self, sample(self.key_size, f"key {seed}"), sample(self.iv_size, f"IV {seed}"))


ALL_CIPHERS = [Cipher(mode, bits) for mode in TABLE for bits in KEY_BITS]


def need_settled_aes(target: Target) -> None:
    """Skips a comparison with the AES of an early release, which has faults of its own."""
    if target.version < (3, 0, 13) or (3, 1) <= target.version < (3, 3):
        pytest.skip("the AES of this early OpenSSL is no reference")


def min_tag_length(size: int) -> Param:
    return Param.integer("min-tag-length", size, size=8)


def sample(length: int, seed: str = "") -> bytes:
    """Arbitrary bytes, always the same for a length and a seed."""
    return hashlib.shake_128(f"{length} {seed}".encode()).digest(length)


def xor(left: bytes, right: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(left, right, strict=True))


def split(data: bytes, cuts: Sequence[int]) -> list[bytes]:
    return [data[start:end] for start, end in itertools.pairwise([0, *cuts, len(data)])]


@dataclass(frozen=True)
class Keyed:
    """All that a message needs but its text. An AEAD's ciphertext ends with its tag."""

    cipher: Cipher
    key: bytes
    iv: bytes
    aad: bytes = b""
    padding: bool = False
    tag_size: int = TAG_SIZE

    def start(self, evp: Evp, direction: int = ENCRYPT) -> Context:
        """A context that is ready for the text, or in CCM for its length."""
        is_ccm = self.cipher.mode == "CCM"
        if len(self.iv) == self.cipher.iv_size and not is_ccm:
            context = evp.start(self.cipher.name, self.key, self.iv or None, direction)
        else:
            context = evp.start(self.cipher.name, direction=direction)
            context.set_iv_length(len(self.iv)).check()
            if is_ccm:
                context.control(Control.SET_TAG, self.tag_size).check()
            context.init(self.key, self.iv).check()
        if self.cipher.mode == "GCM" and self.tag_size < MIN_TAG_SIZE:
            context.set(min_tag_length(self.tag_size)).check()
        if self.cipher.pads and not self.padding:
            context.set_padding(False).check()
        if self.aad and not is_ccm:
            context.aad(self.aad).check()
        return context

    def _finish(self, context: Context, text: bytes, cuts: Sequence[int], layout: Layout) -> bytes:
        if self.aad and self.cipher.mode == "CCM":
            context.announce(len(text)).check()
            context.aad(self.aad).check()
        return context.finish(*split(text, cuts), layout=layout)

    def encrypt(
        self, evp: Evp, text: bytes, cuts: Sequence[int] = (), layout: Layout = APART
    ) -> bytes:
        with self.start(evp, ENCRYPT) as context:
            output = self._finish(context, text, cuts, layout)
            if self.cipher.authenticates:
                output += context.get_tag(self.tag_size).check()
            return output

    def decrypt(
        self, evp: Evp, text: bytes, cuts: Sequence[int] = (), layout: Layout = APART
    ) -> bytes:
        with self.start(evp, DECRYPT) as context:
            if self.cipher.authenticates:
                context.set_tag(text[-self.tag_size :]).check()
                text = text[: -self.tag_size]
            return self._finish(context, text, cuts, layout)
