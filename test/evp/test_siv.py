"""LEA-n-SIV gives the reference's answers, and behaves as AES-SIV does."""

import itertools

import pytest

from support.ciphers import KEY_BITS, TAG_SIZE, Cipher, need_settled_aes, sample
from support.evp import APART, DECRYPT, ENCRYPT, IN_PLACE, Dispatch, Layout, Param, assert_refused

pytestmark = pytest.mark.every_platform(cases=1)
LEA = Cipher("SIV").keyed()
TEXT = sample(37)


@pytest.mark.parametrize(
    ("key", "aad", "text", "sealed"),
    [  # RFC 5297, A.1 and A.2, where the tag comes first
        (
            "fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
            ["101112131415161718191a1b1c1d1e1f2021222324252627"],
            bytes.fromhex("112233445566778899aabbccddee"),
            "85632d07c6e8f37f950acd320a2ecc9340c02b9690c4dc04daef7f6afe5c",
        ),
        (
            "7f7e7d7c7b7a79787776757473727170404142434445464748494a4b4c4d4e4f",
            [
                "00112233445566778899aabbccddeeffdeaddadadeaddadaffeeddccbbaa99887766554433221100",
                "102030405060708090a0",
                "09f911029d74e35bd84156c5635688c0",
            ],
            b"this is some plaintext to encrypt using SIV-AES",
            "7bdb6e3b432667eb06f4d14bff2fbd0fcb900f2fddbe404326601965c889bf17"
            "dba77ceb094fa663b7a3f748ba8af829ea64ad544a272e9c485b62a3fd5c0d",
        ),
    ],
)
def test_the_reference_gives_the_published_answers_of_aes(oracle, key, aad, text, sealed):
    output = oracle.siv(bytes.fromhex(key), [*map(bytes.fromhex, aad)], text, "AES-SIV")
    assert (output[-TAG_SIZE:] + output[:-TAG_SIZE]).hex() == sealed


def test_every_length_and_number_of_pieces(evp, oracle, algorithm):
    for length in [*range(algorithm == "AES", 70), 383, 400, 5000]:
        keyed = Cipher("SIV", KEY_BITS[length % 3], algorithm).keyed(length)
        text, aad = sample(length), [sample((length + 16 * n) % 35) for n in range(length % 4)]
        layout = (APART, IN_PLACE, Layout.behind(5))[length // 3 % 3]
        expected = oracle.siv(keyed.key, aad, text, "AES-SIV" if algorithm == "AES" else "SIV")
        for direction in (ENCRYPT, DECRYPT):
            with keyed.start(evp, direction) as context:
                if direction == DECRYPT:
                    context.set_tag(expected[length:]).check()
                for piece in aad:
                    context.aad(piece).check()
                output = context.finish(text if direction else expected[:length], layout=layout)
                if direction == ENCRYPT:
                    output += context.get_tag().check()
            assert output == (expected if direction == ENCRYPT else text), length


def test_every_order_of_calls_ends_as_for_aes(evp):
    """Each call at most once. LEA refuses what AES ignores: AAD or a tag after the text."""

    def play(algorithm, direction, order):
        keyed = Cipher("SIV", 128, algorithm).keyed()
        with keyed.start(evp) as sender:
            if "aad" in order:
                sender.aad(TEXT).check()
            sealed, tag = sender.finish(TEXT), sender.get_tag().check()
        with keyed.start(evp, direction) as context:
            steps = {
                "aad": lambda: context.aad(TEXT),
                "set tag": lambda: context.set_tag(tag),
                "short tag": lambda: context.set_tag(tag[:12]),
                "text": lambda: context.update(TEXT if direction else sealed),
                "again": lambda: context.update(TEXT),
                "final": context.final,
                "get tag": context.get_tag,
                "get short tag": lambda: context.get_tag(12),
            }
            return [steps[name]().ok for name in order]

    need_settled_aes(evp.target)
    befores = [
        *itertools.chain(*(itertools.permutations(["aad", "short tag"], n) for n in range(3)))
    ]
    afters = itertools.permutations(["again", "final", "get tag", "get short tag"], 2)
    for direction, before, after in itertools.product((ENCRYPT, DECRYPT), befores, afters):
        order = [*before, "set tag", "text", *after]
        expected = play("AES", direction, order)
        if after == ("again", "final"):  # only some releases of AES fail this final
            expected[-1] = False
        assert play("LEA", direction, order) == expected, order


@pytest.mark.parametrize("damaged", [0, len(TEXT) - 1, len(TEXT), len(TEXT) + 8, len(TEXT) + 12])
def test_a_forgery_fails_in_the_update_and_leaves_zeros(evp, algorithm, damaged):
    keyed = Cipher("SIV", 256, algorithm).keyed()
    sealed = bytearray(keyed.encrypt(evp, TEXT))
    sealed[damaged] ^= 0x80  # in the tag, the bits that the counter leaves out
    context = keyed.start(evp, DECRYPT)
    context.set_tag(bytes(sealed[-TAG_SIZE:])).check()
    reply = context.update(bytes(sealed[:-TAG_SIZE]))
    assert (reply.ok, reply.buffer, context.final().ok) == (False, bytes(len(TEXT)), False)


def test_an_init_begins_the_next_message(evp):
    context = LEA.start(evp)
    context.aad(TEXT).check()
    context.update(TEXT).check()
    assert_refused(context.aad(TEXT), "then all the data in one update")
    context.init().check()
    assert_refused(context.get_tag(), "tag can be read only")
    sealed, tag = context.finish(TEXT), context.get_tag().check()
    assert sealed + tag == LEA.encrypt(evp, TEXT)

    context.init(direction=DECRYPT).check()
    assert_refused(context.update(sealed), "tag not set")
    context.set_tag(tag).check()
    assert context.finish(sealed) == TEXT
    assert_refused(context.set_tag(tag), "then all the data in one update")
    assert context.get(Param.integer("taglen")).number() == TAG_SIZE


def test_limits(evp):
    context = LEA.start(evp)
    for _ in range(126):
        context.aad(b"").check()
    assert_refused(context.aad(b""), "126 pieces")
    if not evp.target.is_32_bit:
        for direction in (ENCRYPT, DECRYPT):
            dispatch = Dispatch(evp)
            dispatch.init(LEA.cipher.name, LEA.key, None, direction).check()
            assert not dispatch.update(TEXT, len(TEXT), excess=2**35).ok
