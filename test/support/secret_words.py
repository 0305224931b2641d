"""The secrets of a call sequence, worked out from the standards, as words to search memory for."""

import functools
import struct
from collections.abc import Iterable
from dataclasses import replace

from support.call_sequences import CallSequence, Message
from support.ciphers import BLOCK, GCM_STREAM, STREAM, sample, xor
from support.oracle import Oracle

WORD = 2**32 - 1
DELTA = struct.unpack(
    ">8I", bytes.fromhex("c3efe9db44626b0279e27c8a78df30ec715ea49ec785da0ae04ef22ae5c40957")
)
HASH_KEY_POWERS = 32
TWEAKS_AHEAD = 64  # a kernel also computes those of its unused lanes and of the next group


def words_in(data: bytes) -> set[int]:
    return set(memoryview(data).cast("I"))


def _forms(values: Iterable[bytes]) -> set[int]:
    """Any four bytes in a row, in either order. Words that look like small numbers are left out."""
    found: set[int] = set()
    for value in values:
        for data in (value, value[::-1]):
            for start in range(4):
                found |= words_in(data[start : start + (len(data) - start) // 4 * 4])
    return {word for word in found if word >> 16 and word & 0xFFFF}


def _rotate(word: int, count: int) -> int:
    return (word << count % 32 | word >> -count % 32) & WORD


@functools.cache
def _round_keys(key: bytes) -> set[int]:
    """With the XORs of neighbours, which decryption keeps."""
    size = len(key) // 4
    state = list(struct.unpack(f"<{size}I", key))
    words: list[int] = []
    for turn in range(16 + 2 * size):
        fresh = []
        for step, rotation in enumerate((1, 3, 6, 11, 13, 17)[:size]):
            at = step if size == 4 else (6 * turn + step) % size
            constant = _rotate(DELTA[turn % size], turn + step)
            state[at] = _rotate(state[at] + constant & WORD, rotation)
            fresh.append(state[at])
        words += [fresh[at] for at in (0, 1, 2, 1, 3, 1)] if size == 4 else fresh
    merged = [words[at] ^ words[at + (1 if at % 6 else 11)] for at in range(len(words) - 11)]
    return {*words, *merged} - {0}


def _ghash_product(a: int, b: int) -> int:
    product = 0
    for bit in reversed(range(128)):
        product ^= a * (b >> bit & 1)
        a = a >> 1 ^ (a & 1) * (0xE1 << 120)
    return product


def _times_x(value: int) -> int:
    return (value << 1 ^ (value >> 127) * (0xC2 << 120 | 1)) % 2**128


@functools.cache
def _hash_key_powers(hash_key: bytes) -> set[int]:
    """Each as SP 800-38D has it, times x as the kernels keep it, and with its halves summed."""
    first = power = int.from_bytes(hash_key, "big")
    values = []
    for _ in range(HASH_KEY_POWERS):
        scaled = _times_x(power)
        values += [power.to_bytes(BLOCK, "big"), scaled.to_bytes(BLOCK, "big")]
        values.append((scaled >> 64 ^ scaled % 2**64).to_bytes(8, "big"))
        power = _ghash_product(power, first)
    return _forms(values)


def _hash_key_pieces(hash_key: bytes) -> set[int]:
    """The portable GHASH multiplies by every fourth bit of each word of the scaled key."""
    scaled = _times_x(int.from_bytes(hash_key, "big"))
    words = [scaled >> shift & WORD for shift in range(0, 128, 32)]
    pieces = {word & 0x11111111 << bit for word in words for bit in range(4)}
    return {piece for piece in pieces if 2 < piece.bit_count() < 8}  # the rest are commonplace


def _hashed_counter(hash_key: bytes, iv: bytes) -> bytes:
    """GCM's first counter block for an IV of an unusual length. It gives the hash key away."""
    data = iv + bytes(-len(iv) % BLOCK) + (8 * len(iv)).to_bytes(BLOCK, "big")
    digest = 0
    for at in range(0, len(data), BLOCK):
        block = int.from_bytes(data[at : at + BLOCK], "big")
        digest = _ghash_product(digest ^ block, int.from_bytes(hash_key, "big"))
    return digest.to_bytes(BLOCK, "big")


def _tweaks(oracle: Oracle, sequence: CallSequence, key: bytes) -> Iterable[bytes]:
    size = sequence.unit_size or sequence.length
    for unit in range(sequence.length // size if size else 1):
        iv = (int.from_bytes(sequence.keyed.iv, "little") + unit) % 2**128
        first = oracle.encrypt("ECB", key, None, iv.to_bytes(BLOCK, "little"))
        tweak = int.from_bytes(first, "little")
        for _ in range(size // BLOCK + TWEAKS_AHEAD):
            yield tweak.to_bytes(BLOCK, "little")
            tweak = (tweak << 1 ^ (tweak >> 127) * 0x87) % 2**128


def _keystream(oracle: Oracle, sequence: CallSequence) -> Iterable[bytes]:
    keyed, text = (
        sequence.keyed,
        sample(sequence.length) + bytes(2 * BLOCK),
    )  # CFB depends on the text
    yield xor(oracle.encrypt(keyed.cipher.mode, keyed.key, keyed.iv, text)[: len(text)], text)
    if keyed.cipher.mode == "CFB8":  # it uses one byte of each block, and the rest is as secret
        fed_back = keyed.iv + oracle.expect(keyed, text)
        inputs = b"".join(fed_back[at : at + BLOCK] for at in range(sequence.length))
        yield oracle.encrypt("ECB", keyed.key, None, inputs)
    if keyed.cipher.mode == "CTR":  # a resumed counter goes one block back
        before = (int.from_bytes(keyed.iv, "big") - 1) % 2**128
        yield oracle.encrypt("ECB", keyed.key, None, before.to_bytes(BLOCK, "big"))


def _cmac_masks(oracle: Oracle, key: bytes) -> Iterable[bytes]:
    mask = int.from_bytes(oracle.encrypt("ECB", key, None, bytes(BLOCK)), "big")
    for _ in range(3):
        yield mask.to_bytes(BLOCK, "big")
        mask = (mask << 1 ^ (mask >> 127) * 0x87) % 2**128


def _secrets_of_message(
    oracle: Oracle, sequence: CallSequence, message: Message
) -> dict[str, set[int]]:
    alone = replace(sequence, keyed=message.keyed, length=len(message.text), messages=())
    secrets = secrets_of(oracle, alone)
    if message.is_forged:
        secrets["right tag"] = _forms([message.tag])
    if message.keyed.cipher.mode == "CBC":  # with the ciphertext, these give the text away
        before = (message.keyed.iv + message.sealed)[: len(message.text)]
        secrets["chained text"] = _forms([xor(message.text, before)])
    return secrets


def secrets_of(oracle: Oracle, sequence: CallSequence) -> dict[str, set[int]]:
    if sequence.messages:
        each = [_secrets_of_message(oracle, sequence, message) for message in sequence.messages]
        kinds = {kind for secrets in each for kind in secrets}
        return {kind: set().union(*(one.get(kind, ()) for one in each)) for kind in kinds}
    key, mode = sequence.keyed.key, sequence.keyed.cipher.mode
    size = sequence.keyed.cipher.bits // 8
    secrets = {
        "key": _forms([key]),
        "round key": _round_keys(key[:size]) | _round_keys(key[-size:]),
    }
    if mode in ("XTS", STREAM):
        secrets["tweak"] = _forms([b"".join(_tweaks(oracle, sequence, key[size:]))])
    if sequence.keyed.cipher.rules.keystream:
        secrets["keystream"] = _forms(_keystream(oracle, sequence))
    if mode == "CCM":
        counter = bytes([14 - len(sequence.keyed.iv)]) + sequence.keyed.iv
        secrets["tag mask"] = _forms(
            [oracle.encrypt("ECB", key, None, counter.ljust(BLOCK, b"\0"))]
        )
    if mode == "SIV" or sequence.calls[0].what == "new-mac":
        secrets["CMAC's masks"] = _forms(_cmac_masks(oracle, key[:size]))
    if mode in ("GCM", GCM_STREAM):
        hash_key = oracle.encrypt("ECB", key, None, bytes(BLOCK))
        secrets["hash key"] = _hash_key_powers(hash_key) | _hash_key_pieces(hash_key)
        if len(sequence.keyed.iv) != sequence.keyed.cipher.iv_size:
            secrets["hashed counter"] = _forms([_hashed_counter(hash_key, sequence.keyed.iv)])
        # The tag of nothing is the mask alone. With nothing to hash, the mask is public.
        if sequence.length or sequence.keyed.aad:
            secrets["tag mask"] = _forms([oracle.encrypt(mode, key, sequence.keyed.iv, b"")])
    return secrets
