"""Sequences of calls on a context, through every path that handles a secret.

secrets_driver runs them. A new mode gets the common ones from its row in modes.py.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from support.ciphers import (
    ALL_CIPHERS,
    BLOCK,
    CTS,
    GCM_STREAM,
    KEY_BITS,
    STREAM,
    TAG_SIZE,
    Cipher,
    Keyed,
    sample,
    split,
    xor,
)
from support.evp import DECRYPT, ENCRYPT
from support.oracle import Oracle
from support.protocol import Conversation

# A lone block, each kind of tail, CTR's and GCM's short paths, and several of the widest passes.
LENGTHS = (1, 16, 17, 47, 64, 250, 1024, 3200 + 13)
QUICK_LENGTHS = (16, 47, 1024 + 13)


@dataclass(frozen=True)
class Call:
    what: str
    name: str = "-"
    number: int = 0
    secret: bytes | None = None
    public: bytes | None = None
    succeeds: bool = True

    def make(self, driver: Conversation) -> list[str]:
        """Returns the traces, if the driver collects them."""
        reply = driver.ask(self.what, self.name, self.number, self.secret, self.public).split(" ")
        assert reply[0] == str(int(self.succeeds)), f"the wrong outcome of {self.what} {self.name}"
        return reply[2:]


@dataclass(frozen=True)
class Message:
    """One of many that share a context."""

    keyed: Keyed
    text: bytes
    sealed: bytes
    tag: bytes
    is_forged: bool = False  # so the right tag is a secret


@dataclass(frozen=True)
class CallSequence:
    title: str
    keyed: Keyed
    length: int  # of the text
    calls: Sequence[Call]  # from `new` to `free`
    unit_size: int = 0
    messages: Sequence[Message] = ()  # of a batch, or CBC's data units


@dataclass(frozen=True)
class Author:
    """Writes one cipher's sequences. Another seed gives the same sequences with other keys."""

    oracle: Oracle
    keyed: Keyed
    lengths: Sequence[int]
    text: Callable[[int], bytes] = sample  # of that length

    def sequences(self) -> list[CallSequence]:
        kinds = (_common, *PARTICULAR.get(self.keyed.cipher.mode, []))
        return [sequence for kind in kinds for sequence in kind(self)]

    def sequence(
        self, title: str, direction: int, length: int, *calls: Call, unit: int = 0
    ) -> CallSequence:
        cipher, iv = self.keyed.cipher, self.keyed.iv
        start = [Call("new", cipher.name, direction)]
        if len(iv) != cipher.iv_size or cipher.mode == "CCM":
            start.append(Call("number", "ivlen", len(iv)))
        if cipher.mode == "CCM":
            start.append(Call("octets", "tag", TAG_SIZE))
        if all(call.what != "init" for call in calls):
            start.append(Call("init", secret=self.keyed.key, public=iv or None))
        if cipher.pads:
            start.append(Call("number", "padding", int(self.keyed.padding)))
        if self.keyed.aad and cipher.mode == "CCM":
            start.append(Call("length", number=length))
        if self.keyed.aad:
            start.append(Call("aad", secret=self.keyed.aad))
        verb = "encrypting" if direction == ENCRYPT else "decrypting"
        title = f"{cipher.name}, {verb} {length} bytes, {title}"
        return CallSequence(title, self.keyed, length, [*start, *calls, Call("free")], unit)

    def messages(self, lengths: Sequence[int]) -> list[Message]:
        """Each has its own IV, and of the AAD a length of its own."""
        made = []
        for number, length in enumerate(lengths):
            iv = bytes([self.keyed.iv[0] ^ number]) + self.keyed.iv[1:]
            keyed = replace(self.keyed, iv=iv, aad=self.keyed.aad[: 13 * number**2])
            text = self.text(number + length)[number:]
            sealed = self.oracle.expect(keyed, text)
            end = length if keyed.cipher.authenticates else len(sealed)
            made.append(Message(keyed, text, sealed[:end], sealed[end:]))
        return made

    def batch(
        self, title: str, direction: int, messages: Sequence[Message], *calls: Call
    ) -> CallSequence:
        cipher, ivs = self.keyed.cipher, b"".join(each.keyed.iv for each in messages)
        start = [
            Call("new-batch", cipher.name, direction),
            Call("init-batch", number=len(messages), secret=self.keyed.key, public=ivs),
        ]
        if cipher.pads:
            start.append(Call("number", "padding", int(self.keyed.padding)))
        if self.keyed.aad:
            start.append(_pieces("batch-aad", [each.keyed.aad for each in messages]))
        verb = "encrypting" if direction == ENCRYPT else "decrypting"
        title = f"{cipher.name}, {verb} a batch of {len(messages)}, {title}"
        return CallSequence(title, self.keyed, 0, [*start, *calls, Call("free")], messages=messages)

    def batches(
        self, title: str, lengths: Sequence[int], cuts: Sequence[int] = ()
    ) -> Iterator[CallSequence]:
        messages = self.messages(lengths)
        get_tags, set_tags = [], []
        if self.keyed.cipher.authenticates:
            get_tags = [Call("batch-tags", number=TAG_SIZE)]
            set_tags = [_batch_tags([each.tag for each in messages])]

        def updates(texts: Iterable[bytes]) -> list[Call]:
            turns = zip(*(split(text, cuts) for text in texts), strict=True)
            head, *rest = (_pieces("batch-update", turn) for turn in turns)
            return [head, *([Call("copy-batch")] if rest else []), *rest, Call("batch-final")]

        sealing, opening = updates(m.text for m in messages), updates(m.sealed for m in messages)
        yield self.batch(title, ENCRYPT, messages, *sealing, *get_tags)
        yield self.batch(title, DECRYPT, messages, *set_tags, *opening)

    def but(self, keyed: Keyed) -> Author:
        return replace(self, keyed=keyed)

    def both_ways(
        self, title: str, length: int, *first: Call, cuts: Sequence[int] = (), unit: int = 0
    ) -> Iterator[CallSequence]:
        text = self.text(length)
        sealed = self.oracle.expect(self.keyed, text)
        get_tag, set_tag = [], []
        if self.keyed.cipher.authenticates:
            get_tag = [Call("get", "tag", TAG_SIZE)]
            sealed, set_tag = sealed[:length], [Call("octets", "tag", secret=sealed[length:])]

        def updates(data: bytes) -> list[Call]:
            head, *rest = (Call("update", secret=piece) for piece in split(data, cuts))
            return [*first, head, *([Call("copy")] if rest else []), *rest, Call("final")]

        yield self.sequence(title, ENCRYPT, length, *updates(text), *get_tag, unit=unit)
        yield self.sequence(title, DECRYPT, length, *set_tag, *updates(sealed), unit=unit)


def _pieces(what: str, pieces: Sequence[bytes]) -> Call:
    return Call(what, ",".join(str(len(each)) for each in pieces), secret=b"".join(pieces))


def _batch_tags(tags: Sequence[bytes]) -> Call:
    return Call("batch-tags", number=len(tags[0]), secret=b"".join(tags))


def _common(author: Author) -> Iterator[CallSequence]:
    cipher = author.keyed.cipher
    yield author.sequence("a key alone", ENCRYPT, 0, Call("copy"))
    for length in author.lengths:
        whole = length if cipher.takes(length) else length + -length % BLOCK
        yield from author.both_ways("whole", whole)
    if not cipher.rules.one_update:
        yield from author.both_ways("in pieces", 400, cuts=(1, 20, 32, 33, 350))


def _padding(author: Author) -> Iterator[CallSequence]:
    padded = author.but(replace(author.keyed, padding=True))
    for length in (0, 15, 37):
        yield from padded.both_ways("padded", length)
    for ending in (b"\0", b"\x11", b"\xff", b"\2\3\3"):
        sealed = author.oracle.expect(author.keyed, sample(2 * BLOCK - len(ending)) + ending)
        calls = Call("update", secret=sealed), Call("final", succeeds=False)
        yield padded.sequence(f"bad padding {ending.hex()}", DECRYPT, len(sealed), *calls)
    calls = Call("update", secret=sample(21)), Call("final", succeeds=False)
    yield author.sequence("a partial block", ENCRYPT, 21, *calls)


def _resumed_counter(author: Author) -> Iterator[CallSequence]:
    yield author.sequence("resumed", ENCRYPT, 0, Call("number", "num", 5))


def _stealing_variants(author: Author) -> Iterator[CallSequence]:
    for variant in (b"CS2", b"CS3"):
        choice = Call("string", "cts_mode", public=variant)
        for length in (48, 53):
            yield from author.both_ways(variant.decode(), length, choice)


def _key_halves(author: Author) -> Iterator[CallSequence]:
    keyed = author.keyed
    half = keyed.key[: len(keyed.key) // 2]
    keys = {"equal halves": half + half}
    if keyed.cipher.mode == STREAM:
        keys["a zero half"] = half + bytes(len(half))
    for title, key in keys.items():
        for direction in (ENCRYPT, DECRYPT):
            init = Call("init", secret=key, public=keyed.iv, succeeds=direction == DECRYPT)
            yield author.sequence(title, direction, 0, init)


def _data_units(author: Author) -> Iterator[CallSequence]:
    for unit, count in ((16, 5), (48, 3), (512, 3)):
        choice = Call("number", "data-unit-size", unit)
        yield from author.both_ways(f"units of {unit}", unit * count, choice, unit=unit)
    yield author.sequence("too short", ENCRYPT, 5, Call("update", secret=sample(5), succeeds=False))


def _tags(author: Author) -> Iterator[CallSequence]:
    author = author.but(replace(author.keyed, aad=sample(301, "AAD")))
    for length in (0, 100):
        yield from author.both_ways("with AAD", length)
    sealed = author.oracle.expect(author.keyed, sample(50))
    text, tag = sealed[:-TAG_SIZE], sealed[-TAG_SIZE:]
    for size, wrong in ((12, None), (16, 0), (16, 15), (4, 3)):
        given = xor(tag[:size], bytes(at == wrong for at in range(size)))
        calls = Call("octets", "tag", secret=given), Call("update", secret=text)
        title = f"a tag of {size}, wrong at {wrong}"
        yield author.sequence(
            title, DECRYPT, len(text), *calls, Call("final", succeeds=wrong is None)
        )


def _tags_checked_in_the_update(author: Author) -> Iterator[CallSequence]:
    author = author.but(replace(author.keyed, aad=sample(301, "AAD")))
    for length in (0, 100):
        yield from author.both_ways("with AAD", length)
    sealed = author.oracle.expect(author.keyed, sample(50))
    for wrong in (0, 15):
        given = xor(sealed[-TAG_SIZE:], bytes(at == wrong for at in range(TAG_SIZE)))
        update = Call("update", secret=sealed[:-TAG_SIZE], succeeds=False)
        title = f"a tag wrong at {wrong}"
        yield author.sequence(title, DECRYPT, 50, Call("octets", "tag", secret=given), update)


def _damaged_ciphertext(author: Author) -> Iterator[CallSequence]:
    """For the modes whose tag or check value is within it."""
    sealed = author.oracle.expect(author.keyed, sample(40))
    at_final = not author.keyed.cipher.rules.one_update
    for wrong in (0, len(sealed) - 1):
        given = xor(sealed, bytes(at == wrong for at in range(len(sealed))))
        calls = Call("update", secret=given, succeeds=at_final), Call("final", succeeds=False)
        yield author.sequence(f"wrong at {wrong}", DECRYPT, 40, *calls)


def _hashed_ivs(author: Author) -> Iterator[CallSequence]:
    for size in (1, 16, 61):
        other = author.but(replace(author.keyed, iv=(author.keyed.iv * 6)[:size]))
        for length in (5, 700):
            yield from other.both_ways(f"an IV of {size}", length)


def _tls_records(author: Author) -> Iterator[CallSequence]:
    iv, text = author.keyed.iv, sample(70)

    def header(length: int) -> bytes:
        return sample(11, "header") + length.to_bytes(2, "big")

    def record(
        title: str, direction: int, data: bytes, length: int, good: bool = True
    ) -> CallSequence:
        fixed = Call("octets", "tlsivfixed", public=iv[:4])
        announced = Call("octets", "tlsaad", public=header(length))
        update = Call("in-place", number=8, secret=data, succeeds=good)
        return author.sequence(title, direction, len(text), fixed, announced, update)

    sealed = iv[4:] + author.oracle.expect(replace(author.keyed, aad=header(len(text))), text)
    yield record("a TLS record", DECRYPT, sealed, len(sealed))
    yield record("a forged TLS record", DECRYPT, sealed[:-4] + b"fake", len(sealed), good=False)
    yield record("a TLS record", ENCRYPT, bytes(8) + text + bytes(TAG_SIZE), 8 + len(text))


def _long_explicit_iv(author: Author) -> Iterator[CallSequence]:
    # These controls begin a message, and so hash a long IV, outside any update.
    long_iv = author.keyed.iv + author.keyed.iv[:4]
    other = author.but(replace(author.keyed, iv=long_iv))
    fixed = Call("octets", "tlsivfixed", public=long_iv[:8])
    explicit = Call("octets", "tlsivinv", public=long_iv[8:])
    yield other.sequence("a long explicit IV", DECRYPT, 0, fixed, explicit)


def _batches(author: Author) -> Iterator[CallSequence]:
    """A lone block, messages too long for the pool, and more short ones than it holds."""
    yield from author.batches("whole blocks", [BLOCK])
    author = author.but(replace(author.keyed, padding=author.keyed.cipher.pads))
    yield from author.batches("in pieces", [47, 0, 600, 16, 1, 570], cuts=(5, 20))
    yield from author.batches("whole", range(0, 32 * 7, 7))
    messages = author.messages([21, 40])
    unfinished = _pieces("batch-update", [each.text for each in messages])
    yield author.batch("abandoned", ENCRYPT, messages, unfinished)


def _refused_batch(
    author: Author, title: str, messages: Sequence[Message], failures: int, *first: Call
) -> CallSequence:
    update = _pieces("batch-update", [each.sealed for each in messages])
    verdicts = Call("batch-final", succeeds=False), Call("batch-failures", number=failures)
    return author.batch(title, DECRYPT, messages, *first, update, *verdicts)


def _batch_padding(author: Author) -> Iterator[CallSequence]:
    padded = author.but(replace(author.keyed, padding=True))
    first, second, third = padded.messages([20, 2 * BLOCK, 5])
    for ending in (b"\0", b"\x11", b"\2\3\3"):
        text = second.text[: -len(ending)] + ending
        keyed = replace(second.keyed, padding=False)
        bad = Message(keyed, text, author.oracle.expect(keyed, text), b"")
        yield _refused_batch(padded, f"bad padding {ending.hex()}", [first, bad, third], 0b010)


def _batch_carries(author: Author) -> Iterator[CallSequence]:
    iv = author.keyed.iv[:8] + b"\xff" * 7 + b"\xfe"
    yield from author.but(replace(author.keyed, iv=iv)).batches("carrying", [70, 530, 5])


def _batch_tag_checks(author: Author) -> Iterator[CallSequence]:
    author = author.but(replace(author.keyed, aad=sample(500, "AAD")))
    yield from author.batches("with AAD", [30, 0, 100, 1, 16, 64, 5])
    first, second, third = messages = author.messages([20, 50, 0])
    for size, wrong in ((16, 0), (16, 15), (13, 0), (13, 12)):
        given = xor(second.tag, bytes(at == wrong for at in range(TAG_SIZE)))
        tags = _batch_tags([tag[:size] for tag in (first.tag, given, third.tag)])
        yield _refused_batch(author, f"tags of {size}, wrong at {wrong}", messages, 0b010, tags)
    forged = [replace(each, is_forged=True) for each in messages]
    yield _refused_batch(author, "all forged", forged, 0b111, _batch_tags([bytes(TAG_SIZE)] * 3))


def _batch_hashed_ivs(author: Author) -> Iterator[CallSequence]:
    for size, lengths in ((1, [5]), (16, [5, 530, 70]), (61, [33, 16])):
        other = author.but(replace(author.keyed, iv=(author.keyed.iv * 6)[:size]))
        yield from other.batches(f"IVs of {size}", lengths)


def _chained_units(author: Author) -> Iterator[CallSequence]:
    """ESSIV makes the IVs with a key, so they count as secret too. The last are staggered."""
    for unit, count in ((48, 1), (512, 3), (16, 70), (2048, 9)):
        units = author.messages([unit] * count)
        size = Call("number", "data-unit-size", unit)
        ivs = Call("octets", "data-unit-ivs", secret=b"".join(each.keyed.iv for each in units))
        texts = {ENCRYPT: [each.text for each in units], DECRYPT: [each.sealed for each in units]}
        for direction, pieces in texts.items():
            calls = size, ivs, Call("copy"), Call("update", secret=b"".join(pieces))
            sequence = author.sequence(f"units of {unit}", direction, unit * count, *calls)
            yield replace(sequence, messages=units)


def _cmac(author: Author) -> Iterator[CallSequence]:
    """LEA-CMAC is no cipher, so its sequences go with those of ECB, whose key it takes."""
    start = [Call("new-mac"), Call("mac-init", secret=author.keyed.key)]
    cases = [(length, ()) for length in (0, *author.lengths)] + [(400, (1, 20, 32, 33, 350))]
    for length, cuts in cases:
        updates = [Call("mac-update", secret=each) for each in split(author.text(length), cuts)]
        calls = [*start, *updates, Call("copy-mac"), Call("mac-final"), Call("free")]
        title = f"LEA-CMAC, a key of {author.keyed.cipher.bits} bits, {length} bytes"
        yield CallSequence(title, author.keyed, length, calls)


PARTICULAR: dict[str, list[Callable[[Author], Iterator[CallSequence]]]] = {
    "ECB": [_padding, _cmac],
    "CBC": [_padding, _chained_units, _batches, _batch_padding],
    "CTR": [_resumed_counter, _batches, _batch_carries],
    CTS: [_stealing_variants],
    "XTS": [_key_halves, _data_units],
    STREAM: [_key_halves],
    "GCM": [
        _tags,
        _hashed_ivs,
        _tls_records,
        _long_explicit_iv,
        _batches,
        _batch_tag_checks,
        _batch_hashed_ivs,
    ],
    "CCM": [_tags_checked_in_the_update, _tls_records],
    "SIV": [_tags_checked_in_the_update],
    GCM_STREAM: [_damaged_ciphertext],
    "WRAP": [_damaged_ciphertext],
    "WRAP-PAD": [_damaged_ciphertext],
}


def sequences(
    oracle: Oracle, cipher: Cipher, lengths: Sequence[int], seed: int = 0
) -> list[CallSequence]:
    return Author(oracle, cipher.keyed(seed), lengths).sequences()


def one_of_each_mode(seed: str) -> list[Cipher]:
    """A sample for an emulator, in which the key sizes take turns."""
    modes = list(dict.fromkeys(cipher.mode for cipher in ALL_CIPHERS))
    first = sample(1, seed)[0]
    return [Cipher(mode, KEY_BITS[at % len(KEY_BITS)]) for at, mode in enumerate(modes, first)]
