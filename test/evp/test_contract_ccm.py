"""LEA-CCM behaves as OpenSSL's AES-CCM does, and gives Crypto++'s answers."""

import sys
from dataclasses import replace

import pytest

from support.ciphers import KEY_BITS, TAG_SIZE, Cipher, sample
from support.evp import (
    APART,
    DECRYPT,
    ENCRYPT,
    IN_PLACE,
    Control,
    Dispatch,
    Evp,
    Layout,
    Param,
    assert_refused,
)
from support.tls import EXPLICIT_SIZE, FIXED_SIZE, announce_record, tls_header

pytestmark = pytest.mark.every_platform(cases=1)

TEXT = sample(75)
AAD = sample(20, "AAD")
LEA = replace(Cipher("CCM").keyed(), aad=AAD)


@pytest.fixture
def keyed(algorithm):
    return replace(Cipher("CCM", 256, algorithm).keyed(), aad=AAD)


def compare(evp, oracle, keyed, length, layout=APART):
    text = sample(length)
    expected = oracle.expect(keyed, text)
    assert keyed.encrypt(evp, text, layout=layout) == expected, length
    assert keyed.decrypt(evp, expected, layout=layout) == text, length


def ready_for_text(evp, keyed, length, tag=None):
    context = keyed.start(evp, ENCRYPT if tag is None else DECRYPT)
    if tag is not None:
        context.set_tag(tag).check()
    assert context.announce(length).length == length
    assert context.aad(keyed.aad).length == len(keyed.aad)
    return context


def test_every_length(evp, oracle):
    for length in [*range(100), *range(100, 7000, 61), 3072, 6144, 2**16 + 5]:
        keyed = replace(Cipher("CCM", KEY_BITS[length % 3]).keyed(length), aad=AAD[: length % 21])
        compare(evp, oracle, keyed, length, (APART, IN_PLACE, Layout.behind(5))[length // 3 % 3])


def test_every_size_of_nonce_and_tag(evp, oracle):
    for nonce_size in range(7, 14):
        for tag_size in range(4, 17, 2):
            compare(evp, oracle, replace(LEA, iv=sample(nonce_size), tag_size=tag_size), 33)


def test_each_form_of_the_aad_length(evp, oracle):
    for size in (*range(40), 3072 + 14, 0xFEFF, 0xFF00, 0x10000):
        compare(evp, oracle, replace(LEA, aad=sample(size)), 17)


@pytest.mark.parametrize(
    ("size", "encoded"),  # by SP 800-38C, A.2.2
    [(0xFEFF, "feff"), (2**32 - 1, "fffeffffffff"), (2**32 + 5, "ffff0000000100000005")],
)
def test_the_length_of_gigabytes_of_aad(native, size, encoded):
    if size > sys.maxsize:
        pytest.skip("no buffer here is so long")
    assert native.run_program("ccm_aad_length", size, text=True).stdout == encoded.ljust(32, "0")


def test_a_long_nonce_limits_the_text(evp, oracle):
    keyed = replace(LEA, iv=sample(13))
    compare(evp, oracle, keyed, 2**16 - 1)
    assert_refused(keyed.start(evp).announce(2**16), "too long for CCM")
    assert_refused(keyed.start(evp).update(bytes(2**16)), "too long for CCM")


def test_defaults(evp, keyed):
    sealed = replace(keyed, iv=keyed.iv[:7], aad=b"", tag_size=12).encrypt(evp, TEXT)
    context = evp.start(keyed.cipher.name, keyed.key, keyed.iv, DECRYPT)
    assert context.get(Param.integer("ivlen")).number() == 7
    assert context.get(Param.integer("taglen")).number() == 12
    context.set_tag(sealed[-12:]).check()
    assert context.update(sealed[:-12]).check() == TEXT


def test_bad_sizes_are_refused(evp, keyed):
    context = evp.start(keyed.cipher.name)
    assert not any(context.set_iv_length(size).ok for size in (0, 6, 14, 16))
    assert not any(context.control(Control.SET_TAG, size).ok for size in (2, 5, 15, 18))
    assert not context.set_tag(bytes(12)).ok


def test_the_tag_is_read_once_at_its_own_length_and_ends_the_nonce(evp, keyed):
    context = ready_for_text(evp, keyed, len(TEXT))
    assert not context.get_tag().ok
    ciphertext = context.finish(TEXT)
    assert not context.get_tag(12).ok
    assert ciphertext + context.get_tag().check() == keyed.encrypt(evp, TEXT)
    assert not context.get_tag().ok
    assert not context.update(TEXT).ok

    context.init(iv=keyed.iv).check()
    sealed = context.finish(TEXT) + context.get_tag().check()
    assert sealed == replace(keyed, aad=b"").encrypt(evp, TEXT)


@pytest.mark.parametrize("damaged", [0, len(TEXT) - 1, len(TEXT), len(TEXT) + TAG_SIZE - 1])
def test_a_forgery_fails_in_the_update_and_leaves_zeros(evp, keyed, damaged):
    sealed = bytearray(keyed.encrypt(evp, TEXT))
    sealed[damaged] ^= 1
    context = ready_for_text(evp, keyed, len(TEXT), bytes(sealed[-TAG_SIZE:]))
    reply = context.update(bytes(sealed[:-TAG_SIZE]))
    assert (reply.ok, reply.buffer) == (False, bytes(len(TEXT)))
    if keyed.cipher.algorithm == "LEA":
        assert_refused(reply, "tag mismatch")
        assert_refused(context.final(), "tag mismatch")


def test_a_copy_carries_on(evp, keyed):
    source = ready_for_text(evp, keyed, len(TEXT))
    twin = source.copy()
    source.free()
    assert twin.one_shot(TEXT).check() + twin.get_tag().check() == keyed.encrypt(evp, TEXT)


def test_calls_out_of_order_are_explained_and_change_nothing(evp):
    context = LEA.start(evp)
    assert_refused(context.aad(AAD), "the length, then all the AAD")
    context.announce(len(TEXT)).check()
    context.aad(AAD).check()
    assert_refused(context.aad(AAD), "in one update each")  # AES takes it, and gives a wrong tag
    assert_refused(context.control(Control.SET_TAG, 8), "set before the message")
    assert_refused(context.update(TEXT[1:]), "does not have the length")
    assert_refused(context.final(), "does not have the length")
    ciphertext = context.update(TEXT).check()
    assert_refused(context.update(TEXT), "in one update each")
    assert ciphertext + context.get_tag().check() == LEA.encrypt(evp, TEXT)

    assert_refused(LEA.start(evp, DECRYPT).update(TEXT), "needs it before the data")
    assert_refused(evp.start(LEA.cipher.name, LEA.key).update(TEXT), "no IV")
    assert_refused(evp.start(LEA.cipher.name, None, LEA.iv).update(TEXT), "no key")


def test_lengths_may_be_set_after_the_key(evp):
    """AES silently keeps the lengths that it had when it got the key."""
    context = evp.start(LEA.cipher.name, LEA.key)
    context.set_iv_length(len(LEA.iv)).check()
    context.control(Control.SET_TAG, TAG_SIZE).check()
    context.init(iv=LEA.iv).check()
    sealed = context.finish(TEXT) + context.get_tag().check()
    assert sealed == replace(LEA, aad=b"").encrypt(evp, TEXT)


def test_final_seals_and_checks_a_message_without_text(evp, oracle):
    tag = oracle.expect(LEA, b"")
    context = ready_for_text(evp, LEA, 0)
    assert context.update(None).check() + context.final().check() == b""
    assert context.get_tag().check() == tag
    assert ready_for_text(evp, LEA, 0, tag).one_shot(None).reasons == []
    ready_for_text(evp, LEA, 0, tag).final().check()
    assert_refused(ready_for_text(evp, LEA, 0, bytes(TAG_SIZE)).final(), "tag mismatch")


def test_a_tag_made_is_never_taken_for_a_tag_to_check(evp):
    context = replace(LEA, aad=b"").start(evp)
    ciphertext = context.update(TEXT).check()
    context.init(iv=LEA.iv, direction=DECRYPT).check()
    assert_refused(context.update(ciphertext), "tag not set")


def start_tls(evp, keyed, direction):
    context = evp.start(keyed.cipher.name, direction=direction)
    context.set_iv_length(FIXED_SIZE + EXPLICIT_SIZE).check()
    context.control(Control.SET_TAG, keyed.tag_size).check()
    context.control(Control.SET_IV_FIXED, FIXED_SIZE, keyed.iv[:FIXED_SIZE]).check()
    context.init(keyed.key).check()
    return context


@pytest.mark.parametrize("tag_size", [8, 16])
def test_tls_records(evp, keyed, tag_size):
    keyed = replace(keyed, tag_size=tag_size)
    sender, receiver = start_tls(evp, keyed, ENCRYPT), start_tls(evp, keyed, DECRYPT)
    for text in (TEXT, b""):
        header = tls_header(len(text))
        plain = replace(keyed, iv=keyed.iv[:FIXED_SIZE] + header[:EXPLICIT_SIZE], aad=header)
        assert announce_record(sender, EXPLICIT_SIZE + len(text)).status == tag_size
        record = sender.update(bytes(EXPLICIT_SIZE) + text + bytes(tag_size), IN_PLACE).check()
        assert record == header[:EXPLICIT_SIZE] + plain.encrypt(evp, text)

        announce_record(receiver, len(record)).check()
        reply = receiver.update(record, IN_PLACE)
        assert (reply.ok, reply.length) == (True, len(text))
        assert reply.buffer[EXPLICIT_SIZE:-tag_size] == text
        announce_record(receiver, len(record)).check()
        assert not receiver.update(record[:-4] + b"fake", IN_PLACE).ok


def test_malformed_tls_requests_fail(evp, keyed):
    context = start_tls(evp, keyed, DECRYPT)
    assert not context.control(Control.SET_IV_FIXED, FIXED_SIZE + 1, bytes(FIXED_SIZE + 1)).ok
    for record, layout in [(bytes(40), APART), (bytes(EXPLICIT_SIZE + TAG_SIZE - 1), IN_PLACE)]:
        announce_record(context, 40).check()
        assert not context.update(record, layout).ok


def test_tls_needs_a_nonce_of_12_bytes_and_a_record_after_its_header(evp):
    context = start_tls(evp, LEA, ENCRYPT)
    context.set_iv_length(13).check()
    announce_record(context, 40).check()
    assert_refused(context.final(), "TLS record")
    assert_refused(context.update(bytes(40), IN_PLACE), "invalid IV length")


def test_a_tls_record_must_fit_its_length_field(native):
    with Evp(native) as evp:
        context = start_tls(evp, LEA, ENCRYPT)
        announce_record(context, 40).check()
        assert_refused(context.update(bytes(2**24 + 24), IN_PLACE), "too long for CCM")


def test_sizes_that_evp_would_not_pass_are_refused(evp):
    dispatch = Dispatch(evp)
    assert_refused(dispatch.init(LEA.cipher.name, LEA.key, bytes(8)), "invalid IV length")
    dispatch.init(LEA.cipher.name, LEA.key, bytes(7)).check()
    assert_refused(dispatch.update(TEXT, len(TEXT) - 1), "output buffer too small")


def test_a_context_turns_round_to_open_what_it_sealed(evp):
    context = replace(LEA, aad=b"").start(evp)
    sealed = replace(LEA, aad=b"").encrypt(evp, TEXT)
    context.update(TEXT).check()
    context.init(direction=DECRYPT).check()
    context.set_tag(sealed[-TAG_SIZE:]).check()
    assert_refused(context.update(sealed[:-TAG_SIZE]), "no IV")
    context.init(iv=LEA.iv).check()
    assert context.finish(sealed[:-TAG_SIZE]) == TEXT


@pytest.mark.parametrize("name", ["tag", "ivlen", "tlsaad"])
def test_a_parameter_of_the_wrong_type_is_refused(evp, name):
    assert_refused(LEA.start(evp).set(Param.text(name, "four")), "wrong type")
