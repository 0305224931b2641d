"""LEA behaves as OpenSSL's AES does: what holds in every mode, and in each that has no tag."""

from dataclasses import replace

import pytest

from support.ciphers import BLOCK, FEEDBACK_MODES, MODES, Cipher, sample, xor
from support.evp import DECRYPT, ENCRYPT, IN_PLACE, Param

pytestmark = pytest.mark.every_platform(cases=1)

TEXT = sample(5 * BLOCK)


def in_modes(*modes):
    return pytest.mark.parametrize("mode", modes)


@pytest.fixture
def keyed(algorithm, mode):
    return Cipher(mode, 256, algorithm).keyed()


@pytest.fixture
def ciphertext(evp, keyed):
    """Of TEXT, by the plainest sequence of calls, which other tests compare with Crypto++."""
    return keyed.encrypt(evp, TEXT)[: len(TEXT)]


@in_modes(*MODES)
def test_key_and_iv_in_separate_inits(evp, keyed, ciphertext):
    key, iv = (keyed.key, None), (None, keyed.iv or None)
    for direction, source, result in [(ENCRYPT, TEXT, ciphertext), (DECRYPT, ciphertext, TEXT)]:
        for first, second in [(key, iv), (iv, key)]:
            context = evp.start(keyed.cipher.name, *first, direction)
            context.init(*second).check()
            context.set_padding(False).check()
            assert context.update(source).check() == result


@in_modes(*MODES)
def test_new_key_and_direction_in_a_used_context(evp, keyed, ciphertext):
    context = keyed.cipher.keyed("another").start(evp)
    context.update(sample(21)).check()
    context.init(keyed.key, keyed.iv or None, DECRYPT).check()
    assert context.update(ciphertext).check() == TEXT


@in_modes(*MODES)
def test_harmless_settings_succeed(evp, keyed, ciphertext):
    context = keyed.start(evp)
    context.set_padding(True).check()
    context.set_padding(False).check()
    context.set_key_length(len(keyed.key)).check()
    context.set(Param.integer("keylen", len(keyed.key))).check()
    context.set(Param.integer("no-such-parameter")).check()
    assert context.update(TEXT, IN_PLACE).check() == ciphertext


@in_modes(*MODES)
def test_copy_in_mid_stream_outlives_its_source(evp, keyed):
    source, reference = keyed.start(evp), keyed.start(evp)
    for context in (source, reference):
        context.update(TEXT[:21]).check()
    twin = source.copy()
    expected = reference.finish(TEXT[21:])
    assert source.finish(TEXT[21:]) == expected
    source.free()
    assert twin.finish(TEXT[21:]) == expected
    if keyed.cipher.mode == "GCM":
        assert twin.get_tag().check() == reference.get_tag().check()


@in_modes(*MODES)
def test_update_needs_a_key(evp, keyed):
    assert not evp.start(keyed.cipher.name, None, keyed.iv or None).update(TEXT).ok


@in_modes(*MODES)
def test_empty_update_succeeds_except_in_xts(evp, keyed, ciphertext):
    context = keyed.start(evp)
    reply = context.update(b"")
    assert (reply.ok, reply.length) == (keyed.cipher.mode != "XTS", 0)
    assert context.update(TEXT).check() == ciphertext


@in_modes(*MODES)
def test_one_shot_counts_bytes_and_does_not_pad(evp, keyed, ciphertext):
    padded = replace(keyed, padding=True)
    for direction, source, result in [(ENCRYPT, TEXT, ciphertext), (DECRYPT, ciphertext, TEXT)]:
        reply = padded.start(evp, direction).one_shot(source)
        assert (reply.length, reply.check()) == (len(TEXT), result)


@in_modes("CBC", "CTR", *FEEDBACK_MODES, "XTS", "GCM")
def test_new_iv_drops_a_partial_block(evp, keyed, ciphertext):
    context = replace(keyed, iv=sample(len(keyed.iv))).start(evp)
    context.update(sample(21)).check()
    context.init(iv=keyed.iv).check()
    assert context.finish(TEXT) == ciphertext


@in_modes("ECB")
def test_ecb_has_no_iv(evp, keyed):
    assert evp.describe(keyed.cipher.name).iv_size == 0
    assert keyed.start(evp).get(Param.integer("ivlen", 99)).number() == 0


@in_modes("CBC")
def test_init_without_an_iv_rewinds_cbc(evp, keyed, ciphertext):
    context = keyed.start(evp)
    context.update(TEXT[:37]).check()
    assert context.get(Param.octets("updated-iv", bytes(BLOCK))).buffer == ciphertext[16:32]
    assert context.get(Param.octets("iv", bytes(BLOCK))).buffer == keyed.iv
    context.init().check()
    assert context.finish(TEXT) == ciphertext


@in_modes("ECB", "CBC")
def test_padded_decryption_holds_one_block_back(evp, keyed):
    padded = replace(keyed, padding=True)
    ciphertext = padded.encrypt(evp, TEXT[:40])
    context = padded.start(evp, DECRYPT)
    assert context.update(ciphertext[:32]).check() == TEXT[:16]
    assert context.update(ciphertext[32:33]).check() == TEXT[16:32]
    assert context.update(ciphertext[33:]).check() == b""
    assert context.final().check() == TEXT[32:40]


@in_modes("ECB", "CBC")
def test_final_fails_without_a_whole_padded_block(evp, keyed):
    for padding, direction, text in [
        (True, DECRYPT, b""),
        (True, DECRYPT, TEXT[:17]),
        (True, DECRYPT, keyed.encrypt(evp, bytes(BLOCK))),
        (False, DECRYPT, TEXT[:17]),
        (False, ENCRYPT, TEXT[:17]),
    ]:
        context = replace(keyed, padding=padding).start(evp, direction)
        context.update(text).check()
        assert not context.final().ok


@in_modes(*FEEDBACK_MODES)
def test_init_without_an_iv_rewinds_feedback_to_decrypt(evp, keyed, ciphertext):
    context = keyed.start(evp, DECRYPT)
    context.update(ciphertext[:37]).check()
    context.init().check()
    assert context.finish(ciphertext) == TEXT


@in_modes(*FEEDBACK_MODES)
@pytest.mark.parametrize("cut", [5, 16, 37])
@pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT])
def test_feedback_exposes_its_state(evp, keyed, ciphertext, cut, direction):
    source, result = (TEXT, ciphertext) if direction == ENCRYPT else (ciphertext, TEXT)
    context = keyed.start(evp, direction)
    context.update(source[:cut]).check()
    num = context.get(Param.integer("num")).number()
    state = context.get(Param.octets("updated-iv", bytes(BLOCK))).buffer

    start = (cut - 1) // BLOCK * BLOCK
    keystream = xor(TEXT, ciphertext)[: start + BLOCK]
    assert (num, state) == {
        "CFB": (cut % BLOCK, ciphertext[start:cut] + keystream[cut:]),
        "CFB8": (0, (keyed.iv + ciphertext[:cut])[-BLOCK:]),
        "OFB": (cut % BLOCK, keystream[start:]),
    }[keyed.cipher.mode]
    if keyed.cipher.algorithm == "LEA":  # AES refuses `num` in OpenSSL's current releases
        resumed = replace(keyed, iv=state).start(evp, direction)
        assert not resumed.set(Param.integer("num", BLOCK)).ok
        resumed.set(Param.integer("num", num)).check()
        assert resumed.finish(source[cut:]) == result[cut:]


@in_modes("CTR")
def test_ctr_exposes_its_position(evp, keyed):
    context = replace(keyed, iv=b"\xff" * BLOCK).start(evp)
    for length, num, counter in [(0, 0, 2**128 - 1), (5, 5, 0), (11, 0, 0), (35, 3, 3)]:
        context.update(bytes(length)).check()
        assert context.get(Param.integer("num")).number() == num
        updated = context.get(Param.octets("updated-iv", bytes(BLOCK))).buffer
        assert updated == counter.to_bytes(BLOCK, "big")


@in_modes("CTR")
@pytest.mark.parametrize("algorithm", ["LEA"])  # AES refuses this in OpenSSL's current releases
def test_ctr_position_can_be_set(evp, keyed, ciphertext):
    context = keyed.start(evp, DECRYPT)
    context.update(ciphertext[:21]).check()
    context.set(Param.integer("num", 2)).check()
    assert context.finish(ciphertext[18:]) == TEXT[18:]


@in_modes("CTR")
def test_init_without_an_iv_does_not_rewind_ctr(evp, keyed, ciphertext):
    context = keyed.start(evp)
    context.update(TEXT[:32]).check()
    context.init().check()
    assert context.finish(TEXT[32:]) == ciphertext[32:]


@in_modes("XTS")
def test_each_xts_update_restarts_from_the_tweak(evp, keyed, ciphertext):
    assert keyed.start(evp).finish(TEXT, TEXT[:BLOCK], TEXT) == (
        ciphertext + ciphertext[:BLOCK] + ciphertext
    )


@in_modes("XTS")
def test_xts_needs_an_iv_and_a_block(evp, keyed):
    assert not evp.start(keyed.cipher.name, keyed.key).update(TEXT).ok
    assert not keyed.start(evp).update(TEXT[:15]).ok


@in_modes("XTS")
def test_equal_xts_halves_only_decrypt(evp, keyed):
    key = keyed.key[:32] * 2
    assert not evp.start(keyed.cipher.name).init(key, keyed.iv, ENCRYPT).ok

    ecb = replace(Cipher("ECB", 256, keyed.cipher.algorithm).keyed(), key=key[:32])
    tweak = ecb.encrypt(evp, keyed.iv)
    expected = xor(keyed.iv, tweak)  # D(0 ^ tweak) ^ tweak
    assert replace(keyed, key=key).decrypt(evp, bytes(BLOCK)) == expected
