"""Bad input fails with a reason that names the cause. The driver's canaries watch the bounds."""

from dataclasses import replace

import pytest

from support.ciphers import (
    ALL_CIPHERS,
    BLOCK,
    MODES,
    STREAM,
    TAG_SIZE,
    XTS_UNIT_LIMIT,
    Cipher,
    sample,
)
from support.evp import CANARY, DECRYPT, ENCRYPT, NO_OUTPUT, Dispatch, Param, assert_refused

TEXT = sample(4 * BLOCK)
GCM = Cipher("GCM").keyed()
GCM_TEXT_LIMIT = 2**36 - 32

every_mode = pytest.mark.parametrize("mode", [*MODES, STREAM])
padded_modes = pytest.mark.parametrize("mode", ["ECB", "CBC"])
directions = pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT], ids=["encrypt", "decrypt"])


def assert_refused_unwritten(reply, reason):
    assert_refused(reply, reason)
    assert not reply.buffer.strip(CANARY)


def test_wrong_key_length(evp):
    for cipher in ALL_CIPHERS:
        keyed = cipher.keyed()
        for size in {0, 1, 16, 24, 32, 48, 64, cipher.key_size - 1, 65} - {cipher.key_size}:
            reply = Dispatch(evp).init(cipher.name, sample(size), keyed.iv or None)
            assert_refused(reply, "key length")
            with keyed.start(evp) as context:
                assert_refused(context.set(Param.integer("keylen", size)), "key length")


@pytest.mark.parametrize("mode", ["CBC", "CTR", "XTS", STREAM, "GCM"])
def test_wrong_iv_length(evp, mode):
    keyed = Cipher(mode).keyed()
    for size in (0, 129, 4096) if mode == "GCM" else (0, 12, 15, 17, 4096):
        assert_refused(Dispatch(evp).init(keyed.cipher.name, keyed.key, sample(size)), "IV length")


@pytest.mark.parametrize("size", [0, 129, 2**32 + 12, 2**64 - 1])
def test_wrong_gcm_iv_length_parameter(evp, size):
    assert_refused(GCM.start(evp).set(Param.integer("ivlen", size, 8)), "IV length|parameter")


@every_mode
@directions
def test_no_key(evp, mode, direction):
    keyed = Cipher(mode).keyed()
    context = evp.start(keyed.cipher.name, None, keyed.iv or None, direction)
    for keyless in (context, context.copy()):
        assert_refused_unwritten(keyless.update(TEXT), "no key")
        assert_refused_unwritten(keyless.one_shot(TEXT), "no key")


@pytest.mark.parametrize("mode", ["XTS", STREAM, "GCM"])
def test_no_iv(evp, mode):
    keyed = Cipher(mode).keyed()
    context = evp.start(keyed.cipher.name, keyed.key, None, DECRYPT)
    assert_refused_unwritten(context.update(TEXT), "no IV")


@directions
def test_xts_under_a_block(evp, direction):
    for length in range(1, BLOCK):
        with Cipher("XTS").keyed().start(evp, direction) as context:
            assert_refused_unwritten(context.update(TEXT[:length]), "at least 16 bytes")
        with Cipher(STREAM).keyed().start(evp, direction) as context:
            assert context.update(TEXT[:length]).check() == b""
            assert_refused_unwritten(context.final(), "at least 16 bytes")


def test_update_after_the_end_of_a_stream(evp):
    context = Cipher(STREAM).keyed().start(evp)
    context.finish(TEXT)
    assert_refused_unwritten(context.update(TEXT), "stream has ended")


def test_xts_over_16_mib(evp):
    keyed, dispatch = Cipher("XTS").keyed(), Dispatch(evp)
    dispatch.init(keyed.cipher.name, keyed.key, keyed.iv).check()
    for length in (XTS_UNIT_LIMIT + 1, XTS_UNIT_LIMIT + BLOCK, 2**32 + BLOCK):
        reply = dispatch.update(TEXT, len(TEXT), excess=length - len(TEXT))
        assert_refused_unwritten(reply, "16 MiB")


@pytest.mark.parametrize("mode", ["XTS", STREAM])
@pytest.mark.parametrize("bits", [128, 192, 256])
def test_equal_xts_key_halves(evp, mode, bits):
    keyed = Cipher(mode, bits).keyed()
    half = keyed.key[: bits // 8]
    context = evp.start(keyed.cipher.name)
    assert_refused(context.init(half + half, keyed.iv), "halves")
    assert_refused_unwritten(context.update(TEXT), "no key")
    for position in range(len(half)):
        context.init(half + flip(half, 8 * position), keyed.iv).check()


@pytest.mark.parametrize("mode", ["XTS", STREAM])
def test_equal_xts_key_halves_kept_from_decryption(evp, mode):
    keyed = Cipher(mode).keyed()
    context = evp.start(keyed.cipher.name, keyed.key[:BLOCK] * 2, keyed.iv, DECRYPT)
    reply = context.init(None, keyed.iv, ENCRYPT)
    assert_refused_unwritten(context.update(TEXT) if reply.ok else reply, "halves|no key")


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_stream_key_padded_with_zeros(evp, bits):
    keyed = Cipher(STREAM, bits).keyed()
    key = keyed.key[: bits // 8] + bytes(bits // 8)
    assert_refused(evp.start(keyed.cipher.name).init(key, keyed.iv), f"{bits // 2} hex digits")


def flip(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@padded_modes
def test_bad_padding(evp, mode):
    keyed = Cipher(mode).keyed()
    blocks = [bytes([count]) * BLOCK for count in (0, 17, 32, 0x81, 0x90, 0xFF)]
    for count in range(2, BLOCK + 1):
        blocks += [flip(bytes([count]) * BLOCK, 8 * byte) for byte in range(BLOCK - count, 15)]
    for block in blocks:
        with replace(keyed, padding=True).start(evp, DECRYPT) as context:
            context.update(keyed.encrypt(evp, block)).check()
            assert_refused_unwritten(context.final(), "padding")


@padded_modes
def test_partial_block(evp, mode):
    for padding, direction, length in [
        (False, ENCRYPT, 17),
        (False, DECRYPT, 31),
        (True, DECRYPT, 17),
        (True, DECRYPT, 0),
    ]:
        context = replace(Cipher(mode).keyed(), padding=padding).start(evp, direction)
        context.update(TEXT[:length]).check()
        assert_refused_unwritten(context.final(), "block")


def open_gcm(evp, keyed, ciphertext, tag):
    with keyed.start(evp, DECRYPT) as context:
        context.update(ciphertext).check()
        context.set_tag(tag).check()
        return context.final()


def test_wrong_tag(evp):
    keyed = replace(GCM, aad=sample(20))
    output = keyed.encrypt(evp, TEXT[:21])
    ciphertext, tag = output[:-TAG_SIZE], output[-TAG_SIZE:]
    open_gcm(evp, keyed, ciphertext, tag).check()
    forgeries = [(keyed, ciphertext, flip(tag, bit)) for bit in range(8 * TAG_SIZE)]
    forgeries += [(keyed, ciphertext, flip(tag[:size], 8 * size - 1)) for size in range(12, 16)]
    forgeries += [(keyed, flip(ciphertext, 8 * i), tag) for i in range(len(ciphertext))]
    forgeries += [(replace(keyed, aad=flip(keyed.aad, 8 * i)), ciphertext, tag) for i in range(20)]
    for forgery in forgeries:
        assert_refused(open_gcm(evp, *forgery), "tag mismatch")


def test_wrong_tag_ends_the_message(evp):
    context = GCM.start(evp, DECRYPT)
    context.set_tag(bytes(TAG_SIZE)).check()
    assert_refused(context.final(), "tag mismatch")
    assert_refused_unwritten(context.update(TEXT), "set a new IV")


def test_missing_tag(evp):
    context = GCM.start(evp, DECRYPT)
    context.update(TEXT).check()
    assert_refused(context.final(), "tag not set")


def test_misplaced_or_missized_tag(evp):
    assert_refused(GCM.start(evp, ENCRYPT).set_tag(bytes(TAG_SIZE)), "tag")
    assert_refused(GCM.start(evp, ENCRYPT).get_tag(), "tag")
    finished = GCM.start(evp, ENCRYPT)
    finished.finish(TEXT)
    for size in (0, TAG_SIZE + 1, 4096):
        assert_refused(GCM.start(evp, DECRYPT).set_tag(bytes(size)), "tag length")
        assert_refused(finished.get_tag(size), "tag length")


def test_gcm_calls_out_of_order(evp):
    context = GCM.start(evp)
    context.update(TEXT).check()
    assert_refused(context.aad(TEXT), "AAD")
    context = GCM.start(evp)
    context.finish(TEXT)
    assert_refused_unwritten(context.update(TEXT), "IV")


@directions
def test_gcm_past_its_length_limits(evp, direction):
    dispatch = Dispatch(evp)
    for earlier in (0, 5):
        dispatch.init(GCM.cipher.name, GCM.key, GCM.iv, direction).check()
        dispatch.update(TEXT[:earlier], earlier).check()
        reply = dispatch.update(TEXT, len(TEXT), excess=GCM_TEXT_LIMIT + 1 - earlier - len(TEXT))
        assert_refused_unwritten(reply, "too long")
    dispatch.init(GCM.cipher.name, GCM.key, GCM.iv, direction).check()
    assert_refused(dispatch.update(b"", 0, NO_OUTPUT, excess=2**61), "too long")


@every_mode
@directions
@pytest.mark.parametrize("earlier", [0, 21])
def test_output_buffer_too_small_for_update(evp, mode, direction, earlier):
    """Nothing is lost: the same call then succeeds with just enough room."""
    keyed, dispatch = replace(Cipher(mode).keyed(), padding=True), Dispatch(evp)
    reference = keyed.start(evp, direction)
    dispatch.init(keyed.cipher.name, keyed.key, keyed.iv or None, direction).check()
    if earlier:
        reference.update(TEXT[:earlier]).check()
        dispatch.update(TEXT[:earlier], earlier).check()
    expected = reference.update(TEXT).check()
    for room in (0, len(expected) - 1):
        assert_refused_unwritten(dispatch.update(TEXT, room), "output buffer")
    assert dispatch.update(TEXT, len(expected)).check() == expected


@pytest.mark.parametrize("mode", MODES)
def test_output_buffer_too_small_for_one_shot(evp, mode):
    keyed, dispatch = Cipher(mode).keyed(), Dispatch(evp)
    dispatch.init(keyed.cipher.name, keyed.key, keyed.iv or None).check()
    reply = dispatch.update(TEXT, len(TEXT) - 1, function=Dispatch.ONE_SHOT)
    assert_refused_unwritten(reply, "output buffer")


@pytest.mark.parametrize("mode", ["ECB", "CBC", STREAM])
@directions
def test_output_buffer_too_small_for_final(evp, mode, direction):
    keyed, dispatch = replace(Cipher(mode).keyed(), padding=mode != STREAM), Dispatch(evp)
    source, result = TEXT[:41], keyed.encrypt(evp, TEXT[:41])
    if direction == DECRYPT:
        source, result = result, source
    dispatch.init(keyed.cipher.name, keyed.key, keyed.iv or None, direction).check()
    rest = result[dispatch.update(source, len(source)).length :]
    for room in (0, len(rest) - 1):
        assert_refused_unwritten(dispatch.final(room), "output buffer")
    assert dispatch.final(2 * BLOCK).check() == rest


@pytest.mark.parametrize("mode", ["ECB", "CBC", "CTR", "XTS", STREAM])
def test_null_output_outside_gcm(evp, mode):
    assert_refused(Cipher(mode).keyed().start(evp).update(TEXT, NO_OUTPUT), "output buffer")


def test_malformed_parameters(evp):
    context = GCM.start(evp, DECRYPT)
    for param in [
        Param.integer("ivlen", -12, signed=True),
        Param.octets("ivlen", bytes([12, 0, 0, 0])),
        Param.integer("ivlen")._replace(data=None),
        Param.integer("tag", 1, 8),
    ]:
        assert_refused(context.set(param), "parameter")
    assert_refused(context.get(Param.octets("keylen", bytes(4))), "parameter")
    context = Cipher("CBC").keyed().start(evp)
    assert_refused(context.get(Param.octets("iv", bytes(BLOCK - 1))), "parameter|IV length")
