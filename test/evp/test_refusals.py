"""A case for each call that LEA refuses on purpose, and the ways round it that must stay open."""

from dataclasses import replace

import pytest

from support.ciphers import (
    ALL_CIPHERS,
    GCM_STREAM,
    MIN_TAG_SIZE,
    TAG_SIZE,
    Cipher,
    min_tag_length,
    sample,
)
from support.evp import DECRYPT, ENCRYPT, Control, Dispatch, Evp, Param, assert_refused
from support.refusals import KEYSTREAM_MODES, REFUSALS
from support.target import ROOT

TEXT = sample(40)
GCM = Cipher("GCM").keyed()


@pytest.fixture
def evp(each_openssl):
    with Evp(each_openssl) as evp:
        yield evp


def with_tag(evp, keyed, direction):
    """A context that is ready for TEXT or its ciphertext, and that input."""
    context = keyed.start(evp, direction)
    if direction == ENCRYPT:
        return context, TEXT
    sealed = keyed.encrypt(evp, TEXT)
    context.set_tag(sealed[len(TEXT) :]).check()
    return context, sealed[: len(TEXT)]


def short_tag(evp, keyed, direction):
    context, text = with_tag(evp, keyed, direction)
    context.update(text).check()
    if direction == ENCRYPT:
        context.final().check()
        return context.get_tag(MIN_TAG_SIZE - 1)
    context.set_tag(keyed.encrypt(evp, TEXT)[len(TEXT) :][: MIN_TAG_SIZE - 1]).check()
    return context.final()


def no_iv(evp, keyed, _):
    return evp.start(keyed.cipher.name, keyed.key).update(TEXT)


def begun(evp, keyed, direction=ENCRYPT):
    context = keyed.start(evp, direction)
    context.update(TEXT).check()
    return context


def rewinding(evp, keyed, _):
    context = begun(evp, keyed)
    context.init().check()
    return context.update(TEXT)


def going_back(evp, keyed, _):
    context = keyed.start(evp)
    context.update(TEXT[:32]).check()
    return context.set(Param.integer("num", 1))


def key_again(evp, keyed, _):
    context = begun(evp, keyed)
    context.init(keyed.key).check()
    return context.update(TEXT)


def turning(evp, keyed, _):
    context = keyed.start(evp, DECRYPT)
    context.set_tag(bytes(TAG_SIZE)).check()
    context.update(TEXT)  # CCM finds the tag wrong here
    context.init(direction=ENCRYPT).check()
    return context.announce(len(TEXT)) if keyed.cipher.mode == "CCM" else context.update(TEXT)


def length_again(evp, keyed, _):
    return begun(evp, keyed).announce(len(TEXT))


def no_ivlen(evp, keyed, _):
    return evp.start(keyed.cipher.name, keyed.key, keyed.iv).update(TEXT)


def other_ivlen(evp, keyed, direction):
    return evp.start(keyed.cipher.name, direction=direction).set(Param.integer("ivlen", 12))


def old_tag(evp, keyed, _):
    context = begun(evp, keyed)
    context.final().check()
    context.init(iv=sample(12)).check()
    context.update(TEXT).check()
    return context.get_tag()


def lost_aad(evp, keyed, direction):
    context, text = with_tag(evp, keyed, direction)
    is_ccm = keyed.cipher.mode == "CCM"  # where it is AAD without a length that is refused
    assert not (is_ccm and context.aad(b"early").ok)
    reply = context.update(text)
    assert is_ccm or not context.aad(b"late").ok
    return context.final() if reply.ok else reply


def no_key(evp, keyed, direction):
    return keyed.start(evp, direction).final()


MISTAKES = {
    "short tag": short_tag,
    "no IV": no_iv,
    "rewinding": rewinding,
    "going back": going_back,
    "key again": key_again,
    "turning": turning,
    "length again": length_again,
    "no ivlen": no_ivlen,
    "other ivlen": other_ivlen,
    "old tag": old_tag,
    "lost AAD": lost_aad,
    "no key": no_key,
}


@pytest.mark.parametrize("name", REFUSALS)
def test_each_refusal_gives_its_reason(evp, name):
    refusal = REFUSALS[name]
    for mode in refusal.modes:
        for direction in refusal.directions:
            assert_refused(MISTAKES[name](evp, Cipher(mode).keyed(), direction), refusal.reason)


def open_with_tag(evp, size, *params):
    sealed = GCM.encrypt(evp, TEXT)
    tag = Param.octets("tag", sealed[len(TEXT) :][:size])
    with evp.start(GCM.cipher.name, GCM.key, GCM.iv, DECRYPT, tag, *params) as context:
        context.update(sealed[: len(TEXT)]).check()
        return context.final().ok


def can_make_tag(evp, size, *params):
    with evp.start(GCM.cipher.name, GCM.key, GCM.iv, ENCRYPT, *params) as context:
        context.finish(TEXT)
        return context.get_tag(size).ok


def assert_minimum(evp, minimum, *params):
    for size in range(1, TAG_SIZE + 1):
        assert open_with_tag(evp, size, *params) == (size >= minimum), size
        assert can_make_tag(evp, size, *params) == (size >= minimum), size


def test_every_tag_length_under_every_minimum(evp):
    assert_minimum(evp, MIN_TAG_SIZE)
    for minimum in range(1, TAG_SIZE + 1):
        assert_minimum(evp, minimum, min_tag_length(minimum))


def test_a_minimum_out_of_range_is_refused(evp):
    context = GCM.start(evp)
    for size in (0, TAG_SIZE + 1):
        assert_refused(context.set(min_tag_length(size)), "invalid tag length")
    assert context.copy().get(min_tag_length(0)).number() == MIN_TAG_SIZE


def test_no_guess_of_a_one_byte_tag_forges_a_message(evp):
    forged = bytes([GCM.encrypt(evp, b"1")[0] ^ 8])
    for guess in range(256):
        with GCM.start(evp, DECRYPT) as context:
            context.set_tag(bytes([guess]))
            context.update(forged).check()
            assert_refused(context.final(), "too short to be safe")


@pytest.mark.parametrize(
    ("setting", "minimum"),
    [("4", 4), ("16", 16), *((typo, None) for typo in ("0", "17", "-4", "8 bytes", "yes", ""))],
)
def test_the_config_file_sets_the_minimum(each_openssl, tmp_path, setting, minimum):
    config = tmp_path / "openssl.cnf"
    config.write_text(f"{(ROOT / 'openssl.cnf.example').read_text()}min-tag-length = {setting}\n")
    target = each_openssl.with_env(OPENSSL_CONF=config)
    listing = target.openssl("list", "-providers", "-verbose", text=True).stdout
    assert ("must be a number from 1 to 16" in listing) == (minimum is None)
    with Evp(target) as evp:
        assert_minimum(evp, minimum or TAG_SIZE)
        assert_minimum(evp, 8, min_tag_length(8))


@pytest.mark.parametrize("mode", KEYSTREAM_MODES)
def test_a_zero_iv_must_be_given_to_encrypt_but_not_to_decrypt(evp, oracle, mode):
    keyed = replace(Cipher(mode).keyed(), iv=bytes(16))
    sealed = oracle.expect(keyed, TEXT)
    context = evp.start(keyed.cipher.name, keyed.key)
    for reply in (context.update(TEXT), context.one_shot(TEXT), context.final()):
        assert "no IV set" in reply.reasons[0]
    context.init(iv=keyed.iv).check()
    context.init(keyed.key).check()  # the IV is still unused
    assert context.finish(TEXT) == sealed
    assert evp.start(keyed.cipher.name, keyed.key, None, DECRYPT).finish(sealed) == TEXT


def test_ccm_takes_no_step_of_an_encryption_without_ivlen(evp):
    keyed = Cipher("CCM").keyed()
    context = evp.start(keyed.cipher.name, keyed.key, keyed.iv)
    for reply in (context.announce(3), context.aad(TEXT), context.update(b""), context.final()):
        assert_refused(reply, "set ivlen")
    assert not context.get_tag(12).ok
    context.set_iv_length(12).check()
    context.control(Control.SET_TAG, TAG_SIZE).check()
    context.init(iv=keyed.iv).check()
    assert context.finish(TEXT) + context.get_tag().check() == keyed.encrypt(evp, TEXT)


def test_a_fixed_iv_length_can_be_set_only_to_itself(evp):
    for cipher in ALL_CIPHERS:
        if cipher.mode in ("GCM", "CCM"):
            continue
        with evp.start(cipher.name) as context:
            taken = [size for size in range(18) if context.set_iv_length(size).ok]
        assert taken == [cipher.iv_size], cipher
        reply = Dispatch(evp).init(cipher.name, None, bytes(cipher.iv_size + 4))
        assert_refused(reply, "invalid IV length")


@pytest.mark.parametrize("bits", [128, 192, 256])
@pytest.mark.parametrize("share", [0, 0.5], ids=["no key", "half a key"])
def test_gcm_stream_only_decrypts_under_a_padded_key(evp, oracle, bits, share):
    cipher = Cipher(GCM_STREAM, bits)
    key = sample(int(cipher.key_size * share)).ljust(cipher.key_size, b"\0")
    keyed = replace(cipher.keyed(), key=key)
    context = evp.start(cipher.name)
    assert_refused(context.init(key, keyed.iv), f"all zeros.*{bits // 4} hex digits")
    assert not context.update(TEXT).ok

    context = keyed.start(evp, DECRYPT)
    assert context.finish(oracle.expect(keyed, TEXT)) == TEXT
    assert_refused(context.init(iv=keyed.iv, direction=ENCRYPT), "all zeros")
    assert_refused(context.update(TEXT), "all zeros")


@pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT])
def test_siv_ends_no_message_that_had_too_much_aad(evp, direction):
    keyed = Cipher("SIV").keyed()
    context, text = with_tag(evp, keyed, direction)
    for _ in range(126):
        context.aad(b"piece").check()
    for reply in (context.aad(b"piece"), context.update(text), context.final()):
        assert_refused(reply, "too much for SIV")
    assert not context.get_tag().ok
    context.init(direction=ENCRYPT).check()
    assert context.finish(TEXT) + context.get_tag().check() == keyed.encrypt(evp, TEXT)


def test_ccm_does_not_seal_an_empty_message_in_place_of_one_too_long(evp):
    context = replace(Cipher("CCM").keyed(), iv=sample(13)).start(evp)
    for reply in (context.update(bytes(2**16)), context.final()):
        assert_refused(reply, "too long for CCM")
    assert not context.get_tag().ok


@pytest.mark.parametrize("mode", ["WRAP", "WRAP-PAD"])
def test_key_wrap_ends_well_only_after_one_whole_key(evp, mode):
    keyed = Cipher(mode).keyed()
    wrapped = keyed.encrypt(evp, TEXT)
    for given in (b"", None, wrapped[:8], wrapped[:-1]):
        context = keyed.start(evp, DECRYPT)
        assert_refused(context.update(given), "invalid length")
        assert_refused(context.final(), "invalid length")
    for direction, given in [(ENCRYPT, TEXT), (DECRYPT, wrapped)]:
        context = keyed.start(evp, direction)
        context.finish(given, b"")
        assert_refused(context.update(given), "in one update")
        assert_refused(context.final(), "in one update")
