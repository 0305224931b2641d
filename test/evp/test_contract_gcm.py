"""LEA-GCM behaves as OpenSSL's AES-GCM does, the TLS controls included."""

from dataclasses import replace

import pytest

from support.ciphers import TAG_SIZE, Cipher, sample
from support.evp import DECRYPT, ENCRYPT, IN_PLACE, Control, Param
from support.tls import EXPLICIT_SIZE, FIXED_SIZE, announce_record, tls_header

pytestmark = pytest.mark.every_platform(cases=1)

TEXT = sample(50)


@pytest.fixture
def keyed(algorithm):
    return Cipher("GCM", 128, algorithm).keyed()


@pytest.fixture
def sealed(evp, keyed):
    """TEXT's ciphertext and tag."""
    output = keyed.encrypt(evp, TEXT)
    return output[:-TAG_SIZE], output[-TAG_SIZE:]


def test_null_output_means_aad_which_comes_first(evp, keyed):
    context = keyed.start(evp)
    reply = context.aad(sample(21))
    assert (reply.ok, reply.length) == (True, 21)
    context.update(TEXT).check()
    assert not context.aad(b"late").ok


def test_tag_is_read_only_after_an_encrypting_final(evp, keyed, sealed):
    ciphertext, tag = sealed
    context = keyed.start(evp)
    context.update(TEXT).check()
    assert not context.get_tag().ok
    context.final().check()
    for size in range(12, TAG_SIZE + 1):
        assert context.get_tag(size).check() == tag[:size]
    assert not context.get_tag(0).ok
    assert not context.get_tag(TAG_SIZE + 1).ok

    context = keyed.start(evp, DECRYPT)
    context.set_tag(tag).check()
    context.finish(ciphertext)
    assert not context.get_tag().ok


def test_tag_is_set_only_for_decryption(evp, keyed, sealed):
    ciphertext, tag = sealed
    assert not keyed.start(evp, ENCRYPT).set_tag(tag).ok

    before_key = evp.start(keyed.cipher.name, direction=DECRYPT)
    before_key.set_tag(tag).check()
    before_key.init(keyed.key, keyed.iv).check()
    assert before_key.finish(ciphertext) == TEXT

    after_data = keyed.start(evp, DECRYPT)
    assert after_data.update(ciphertext).check() == TEXT
    after_data.set_tag(tag[:12]).check()
    assert after_data.get(Param.integer("taglen")).number() == 12
    after_data.final().check()


def test_final_needs_a_tag(evp, keyed, sealed):
    context = keyed.start(evp, DECRYPT)
    context.update(sealed[0]).check()
    assert not context.final().ok


@pytest.mark.parametrize("size", [1, 128])
def test_iv_length_is_set_before_the_key_after_it_or_with_it(evp, keyed, size):
    keyed = replace(keyed, iv=sample(size))
    after = evp.start(keyed.cipher.name, keyed.key)
    after.set_iv_length(size).check()
    after.init(iv=keyed.iv).check()
    within = evp.start(keyed.cipher.name, None, None, ENCRYPT, Param.integer("ivlen", size))
    within.init(keyed.key, keyed.iv).check()
    for context in (after, within):
        assert context.get(Param.integer("ivlen")).number() == size
        assert context.finish(TEXT) + context.get_tag().check() == keyed.encrypt(evp, TEXT)


def test_new_iv_length_voids_the_iv(evp, keyed):
    context = keyed.start(evp)
    context.set_iv_length(8).check()
    assert not context.update(TEXT).ok


def test_nothing_works_after_final_until_an_iv_is_given(evp, keyed, sealed):
    context = keyed.start(evp)
    context.finish(TEXT)
    for _ in range(2):
        assert not context.update(TEXT).ok
        assert not context.aad(TEXT).ok
        assert not context.final().ok
        context.init(keyed.key).check()
    context.init(iv=keyed.iv).check()
    assert (context.finish(TEXT), context.get_tag().check()) == sealed


def test_encrypting_without_an_iv_draws_one(evp, keyed):
    ivs = set()
    for _ in range(3):
        context = evp.start(keyed.cipher.name, keyed.key)
        output = context.finish(TEXT) + context.get_tag().check()
        iv = context.get(Param.octets("iv", bytes(12))).check()
        assert replace(keyed, iv=iv).decrypt(evp, output) == TEXT
        ivs.add(iv)
    assert len(ivs) == 3
    assert not evp.start(keyed.cipher.name, keyed.key, None, DECRYPT).update(TEXT).ok


def test_one_shot_with_null_input_is_final(evp, keyed, sealed):
    context = keyed.start(evp)
    ciphertext = context.one_shot(TEXT).check()
    context.one_shot(None).check()
    assert (ciphertext, context.get_tag().check()) == sealed


def test_generated_ivs_count_in_their_last_64_bits(evp, keyed):
    fixed = keyed.iv[:FIXED_SIZE]
    context = evp.start(keyed.cipher.name, keyed.key)
    assert not context.control(Control.IV_GEN, 12, bytes(12)).ok
    context.control(Control.SET_IV_FIXED, -1, fixed + b"\xff" * EXPLICIT_SIZE).check()
    for explicit in (b"\xff" * EXPLICIT_SIZE, bytes(EXPLICIT_SIZE)):
        assert context.control(Control.IV_GEN, EXPLICIT_SIZE, bytes(8)).check() == explicit
        context.init().check()
        output = context.finish(TEXT) + context.get_tag().check()
        assert output == replace(keyed, iv=fixed + explicit).encrypt(evp, TEXT)


def test_decryption_takes_the_explicit_part_of_the_iv(evp, keyed, sealed):
    ciphertext, tag = sealed
    context = start_tls(evp, keyed, DECRYPT)
    context.control(Control.SET_IV_INV, EXPLICIT_SIZE, keyed.iv[FIXED_SIZE:]).check()
    context.set_tag(tag).check()
    assert context.finish(ciphertext) == TEXT


def start_tls(evp, keyed, direction):
    context = evp.start(keyed.cipher.name, keyed.key, None, direction)
    context.control(Control.SET_IV_FIXED, FIXED_SIZE, keyed.iv[:FIXED_SIZE]).check()
    return context


def test_tls_records(evp, keyed):
    sender, receiver = start_tls(evp, keyed, ENCRYPT), start_tls(evp, keyed, DECRYPT)
    nonces = []
    for text in (TEXT, b"", sample(2000)):
        assert announce_record(sender, EXPLICIT_SIZE + len(text)).status == TAG_SIZE
        record = sender.update(bytes(EXPLICIT_SIZE) + text + bytes(TAG_SIZE), IN_PLACE).check()
        explicit = record[:EXPLICIT_SIZE]
        plain = replace(keyed, iv=keyed.iv[:FIXED_SIZE] + explicit, aad=tls_header(len(text)))
        assert record[EXPLICIT_SIZE:] == plain.encrypt(evp, text)
        nonces.append(int.from_bytes(explicit, "big"))

        assert announce_record(receiver, len(record)).status == TAG_SIZE
        reply = receiver.update(record, IN_PLACE)
        assert (reply.ok, reply.length) == (True, len(text))
        assert reply.buffer[EXPLICIT_SIZE:-TAG_SIZE] == text
    assert nonces == [(nonces[0] + i) % 2**64 for i in range(3)]


def test_forged_tls_record_leaves_no_plaintext(evp, keyed):
    plain = replace(keyed, aad=tls_header(len(TEXT)))
    record = bytearray(keyed.iv[FIXED_SIZE:] + plain.encrypt(evp, TEXT))
    record[-1] ^= 1
    receiver = start_tls(evp, keyed, DECRYPT)
    announce_record(receiver, len(record)).check()
    reply = receiver.update(bytes(record), IN_PLACE)
    assert not reply.ok
    assert reply.buffer[EXPLICIT_SIZE:-TAG_SIZE] == bytes(len(TEXT))


def test_malformed_tls_requests_fail(evp, keyed):
    context = start_tls(evp, keyed, DECRYPT)
    for size in (FIXED_SIZE - 1, FIXED_SIZE + 1):
        assert not context.control(Control.SET_IV_FIXED, size, bytes(size)).ok
    assert not context.control(Control.TLS1_AAD, 12, bytes(12)).ok
    assert not announce_record(context, EXPLICIT_SIZE + TAG_SIZE - 1).ok

    for record, layout in [(bytes(40), ()), (bytes(EXPLICIT_SIZE + TAG_SIZE - 1), (IN_PLACE,))]:
        context = start_tls(evp, keyed, ENCRYPT)
        announce_record(context, 24).check()
        assert not context.update(record, *layout).ok
