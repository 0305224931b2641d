"""LEA-n-WRAP and LEA-n-WRAP-PAD give the reference's answers, and behave as AES's do."""

import pytest

from support.ciphers import KEY_BITS, Cipher, sample
from support.evp import APART, DECRYPT, IN_PLACE, NO_OUTPUT, Dispatch, Layout, assert_refused

pytestmark = pytest.mark.every_platform(cases=1)
both_modes = pytest.mark.parametrize("mode", ["WRAP", "WRAP-PAD"])
KEK = "5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8"


@pytest.mark.parametrize(
    ("mode", "key", "text", "wrapped"),
    [  # RFC 3394, 4.1, and RFC 5649, 6
        (
            "WRAP",
            "000102030405060708090a0b0c0d0e0f",
            "00112233445566778899aabbccddeeff",
            "1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5",
        ),
        (
            "WRAP-PAD",
            KEK,
            "c37b7e6492584340bed12207808941155068f738",
            "138bdeaa9b8fa7fc61f97742e72248ee5ae6ae5360d1ae6a5f54f373fa543b6a",
        ),
        ("WRAP-PAD", KEK, "466f7250617369", "afbeb0f07dfbf5419200f2ccb50bb24f"),
    ],
)
def test_the_reference_gives_the_published_answers_of_aes(oracle, mode, key, text, wrapped):
    output = oracle.encrypt(f"AES-{mode}", bytes.fromhex(key), None, bytes.fromhex(text))
    assert output.hex() == wrapped


@both_modes
def test_every_length(evp, oracle, algorithm, mode):
    """Over 42 semiblocks, the step's number has two bytes."""
    for turn, length in enumerate(filter(Cipher(mode).takes, [*range(70), 344, 4096])):
        keyed = Cipher(mode, KEY_BITS[turn % 3], algorithm).keyed(length)
        iv, text = keyed.iv if turn % 2 else None, sample(length)
        layout = (APART, IN_PLACE, Layout.behind(5))[turn // 3 % 3] if algorithm == "LEA" else APART
        expected = oracle.encrypt(
            f"AES-{mode}" if algorithm == "AES" else mode, keyed.key, iv, text
        )
        with evp.start(keyed.cipher.name, keyed.key, iv) as context:
            assert context.update(text, NO_OUTPUT).length == len(expected)
            assert context.finish(text, layout=layout) == expected
        with evp.start(keyed.cipher.name, keyed.key, iv, DECRYPT) as context:
            assert context.update(expected, NO_OUTPUT).length == len(expected) - 8
            assert context.update(expected, IN_PLACE if layout == APART else layout).check() == text


@both_modes
def test_any_change_is_refused_and_leaves_zeros(evp, algorithm, mode):
    keyed = Cipher(mode, 128, algorithm).keyed()
    wrapped = keyed.encrypt(evp, sample(24 if mode == "WRAP" else 19))
    for at in range(len(wrapped)):
        with keyed.start(evp, DECRYPT) as context:
            reply = context.update(wrapped[:at] + bytes([wrapped[at] ^ 1]) + wrapped[at + 1 :])
            if algorithm == "AES" and evp.target.version < (3, 2):
                assert reply.length <= 0  # early ones report success with a length of -1
                continue
            assert (reply.ok, reply.buffer[:24]) == (False, bytes(24))
            if algorithm == "LEA":
                assert_refused(reply, "can't be unwrapped")
                assert_refused(context.final(), "can't be unwrapped")


@pytest.mark.parametrize("size", [8, 24])
def test_every_false_length_and_padding_is_refused(evp, oracle, size):
    """KW with a chosen check value writes what KWP never would."""
    keyed = Cipher("WRAP-PAD").keyed()

    def unwrap(claimed, text):
        check = keyed.iv + claimed.to_bytes(4, "big")
        with keyed.start(evp, DECRYPT) as context:
            return context.update(oracle.encrypt("WRAP", keyed.key, check, text), IN_PLACE)

    for claimed in [*range(size + 10), 2**31 + size, 2**32 - 1]:
        assert unwrap(claimed, bytes(size)).ok == (size - 8 < claimed <= size), claimed
    for claimed in range(size - 7, size + 1):
        for at in range(size):
            text = bytes(at) + b"\x80" + bytes(size - 1 - at)
            assert unwrap(claimed, text).ok == (at < claimed), (claimed, at)


@both_modes
def test_lengths_that_cannot_be_wrapped_or_unwrapped(evp, mode):
    keyed = Cipher(mode).keyed()
    for length in range(1, 34):
        with keyed.start(evp) as context:
            assert context.update(bytes(length)).ok == keyed.cipher.takes(length)
        if length % 8 or length < (24 if mode == "WRAP" else 16):
            with keyed.start(evp, DECRYPT) as context:
                assert_refused(context.update(bytes(length)), "invalid length for key wrap")


@both_modes
def test_one_key_an_init_and_its_limits(evp, mode):
    keyed = Cipher(mode).keyed()
    context = keyed.start(evp)
    assert context.update(b"").check() == b""
    wrapped = context.copy().update(sample(16)).check()
    assert context.finish(sample(16)) == wrapped
    assert_refused(context.update(sample(16)), "one update")
    context.init(direction=DECRYPT).check()
    assert context.one_shot(wrapped).check() == sample(16)

    dispatch = Dispatch(evp)
    dispatch.init(keyed.cipher.name, keyed.key, keyed.iv).check()
    assert_refused(dispatch.update(sample(16), 23), "output buffer too small")
    assert_refused(dispatch.update(sample(16), 24, excess=2**30), "invalid length")
    assert_refused(dispatch.init(keyed.cipher.name, keyed.key, bytes(16)), "invalid IV length")
