"""LEA-n-CBC-CTS in its three variants, beside Crypto++'s CBC and OpenSSL's AES-n-CBC-CTS."""

from dataclasses import replace

import pytest

from support.ciphers import BLOCK, CTS, KEY_BITS, Cipher, sample
from support.evp import APART, DECRYPT, ENCRYPT, IN_PLACE, NO_OUTPUT, Layout, Param
from support.oracle import steal_from

pytestmark = pytest.mark.every_platform(cases=2)

TEXT = sample(3 * BLOCK + 5)

variants = pytest.mark.parametrize("variant", ["CS1", "CS2", "CS3"])


def start(evp, keyed, variant, direction=ENCRYPT):
    mode = Param.text("cts_mode", variant)
    return evp.start(keyed.cipher.name, keyed.key, keyed.iv, direction, mode)


def variant_of(context):
    return context.get(Param.text("cts_mode", "\0" * 8)).check().decode()


@pytest.fixture
def keyed(algorithm):
    return Cipher(CTS, 256, algorithm).keyed()


@variants
def test_every_length(evp, oracle, variant):
    for length in [*range(BLOCK, 6 * BLOCK), *range(6 * BLOCK, 3200, 47)]:
        keyed, text = Cipher(CTS, KEY_BITS[length % 3]).keyed(length), sample(length)
        expected = oracle.steal(keyed.key, keyed.iv, text, variant)
        for layout in (APART, IN_PLACE, Layout.behind(3)):
            with start(evp, keyed, variant) as context:
                assert context.finish(text, layout=layout) == expected, length
            with start(evp, keyed, variant, DECRYPT) as context:
                assert context.finish(expected, layout=layout) == text, length


@variants
@pytest.mark.parametrize("length", [16, 17, 32, 53])
def test_the_order_of_blocks_and_the_updated_iv(evp, keyed, variant, length):
    """Run on AES too, this checks the tests' own idea of each variant."""
    text = TEXT[:length]
    padded = text + bytes(-length % BLOCK)
    chained = replace(keyed, cipher=replace(keyed.cipher, mode="CBC")).encrypt(evp, padded)
    stolen = steal_from(chained, length, variant)
    for direction, source, result in [(ENCRYPT, text, stolen), (DECRYPT, stolen, text)]:
        context = start(evp, keyed, variant, direction)
        assert context.finish(source) == result
        assert context.get(Param.octets("updated-iv", bytes(BLOCK))).buffer == chained[-BLOCK:]


def test_the_variant_starts_as_cs1_and_outlasts_inits_and_copies(evp, keyed):
    context = keyed.start(evp)
    assert variant_of(context) == "CS1"
    context.set(Param.text("cts_mode", "cs3")).check()
    context.init(keyed.key, keyed.iv).check()
    assert variant_of(context.copy()) == "CS3"


@pytest.mark.parametrize(
    "param",
    [
        *(Param.text("cts_mode", bad) for bad in ("", "CS", "CS4", "CS11")),
        Param.integer("cts_mode"),
    ],
)
def test_an_unknown_variant_is_refused(evp, keyed, param):
    context = start(evp, keyed, "CS2")
    reply = context.set(param)
    assert not reply.ok
    assert keyed.cipher.algorithm == "AES" or "CS1, CS2 or CS3" in reply.reasons[0]
    assert variant_of(context) == "CS2"


def test_one_update_for_each_init(evp, keyed):
    context = keyed.start(evp)
    assert context.update(TEXT, NO_OUTPUT).length == len(TEXT)
    for length in (0, 1, BLOCK - 1):
        reply = context.update(TEXT[:length])
        assert not reply.ok
        assert keyed.cipher.algorithm == "AES" or "at least 16 bytes" in reply.reasons[0]
    first = context.update(TEXT).check()
    reply = context.update(TEXT)
    assert not reply.ok
    assert keyed.cipher.algorithm == "AES" or "in one update" in reply.reasons[0]
    assert context.final().check() == b""
    context.init().check()
    assert context.finish(TEXT) == first


def test_evp_cipher_is_plain_cbc(evp, keyed):
    text = TEXT[: 2 * BLOCK]
    assert start(evp, keyed, "CS3").one_shot(text).check() == keyed.encrypt(evp, text)
