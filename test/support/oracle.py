"""What the ciphertext must be, according to Crypto++."""

import itertools

from support.ciphers import BLOCK, CTS, STREAM, XTS_UNIT_LIMIT, Keyed, xor
from support.protocol import Conversation
from support.target import Target


def steal_from(chained: bytes, length: int, variant: str) -> bytes:
    """CBC-CTS's ciphertext, from CBC's of the same `length` bytes padded with zeros."""
    if length == BLOCK:
        return chained
    cut, last = chained[-2 * BLOCK : length - BLOCK], chained[-BLOCK:]
    swaps = variant == "CS3" or (variant == "CS2" and length % BLOCK != 0)
    return chained[: -2 * BLOCK] + (last + cut if swaps else cut + last)


class Oracle(Conversation):
    def __init__(self, target: Target) -> None:
        super().__init__(target, "oracle")

    def encrypt(
        self, mode: str, key: bytes, iv: bytes | None, text: bytes, aad: bytes = b""
    ) -> bytes:
        """`mode` is as in a cipher's name. Nothing is padded; an AEAD appends a 16-byte tag."""
        if mode == STREAM:
            return self._encrypt_stream(key, int.from_bytes(iv or b"", "little"), text)
        if mode == CTS:
            return self.steal(key, iv, text, "CS1")
        return bytes.fromhex(self.ask(mode, key, iv, aad, text))

    def siv(self, key: bytes, aad: list[bytes], text: bytes, mode: str = "SIV") -> bytes:
        return bytes.fromhex(self.ask(mode, key, None, None, text, *aad))

    def cmac(self, key: bytes, text: bytes) -> bytes:
        """CMAC from its definition in SP 800-38B, over Crypto++'s CBC."""
        mask = int.from_bytes(self.encrypt("ECB", key, None, bytes(BLOCK)), "big")
        is_whole = bool(text) and len(text) % BLOCK == 0
        for _ in range(1 if is_whole else 2):
            mask = (mask << 1 ^ (mask >> 127) * 0x87) % 2**128
        if not is_whole:
            text += b"\x80" + bytes((-len(text) - 1) % BLOCK)
        masked = text[:-BLOCK] + xor(text[-BLOCK:], mask.to_bytes(BLOCK, "big"))
        return self.encrypt("CBC", key, bytes(BLOCK), masked)[-BLOCK:]

    def steal(self, key: bytes, iv: bytes | None, text: bytes, variant: str) -> bytes:
        chained = self.encrypt("CBC", key, iv, text + bytes(-len(text) % BLOCK))
        return steal_from(chained, len(text), variant)

    def expect(self, keyed: Keyed, text: bytes) -> bytes:
        """What `keyed.encrypt` must give."""
        if keyed.padding:
            count = BLOCK - len(text) % BLOCK
            text += bytes([count]) * count
        # CCM's shorter tags are not the start of its longer ones.
        mode = f"CCM-{keyed.tag_size}" if keyed.cipher.mode == "CCM" else keyed.cipher.mode
        output = self.encrypt(mode, keyed.key, keyed.iv, text, keyed.aad)
        return output[: len(text) + keyed.tag_size]

    def _encrypt_stream(self, key: bytes, tweak: int, text: bytes) -> bytes:
        """The stream format, straight from its definition."""
        starts = list(range(0, len(text), XTS_UNIT_LIMIT))
        if len(starts) > 1 and len(text) - starts[-1] < BLOCK:
            starts[-1] -= BLOCK
        output = b""
        for unit, (start, end) in enumerate(itertools.pairwise([*starts, len(text)])):
            iv = ((tweak + unit) % 2**128).to_bytes(BLOCK, "little")
            output += self.encrypt("XTS", key, iv, text[start:end])
        return output
