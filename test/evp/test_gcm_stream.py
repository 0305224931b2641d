"""The calls of LEA-n-GCM-STREAM, whose output is GCM's ciphertext and then its tag."""

import pytest

from support.ciphers import GCM_STREAM, KEY_BITS, Cipher, sample
from support.evp import APART, DECRYPT, ENCRYPT, IN_PLACE, Dispatch, Layout, assert_refused

pytestmark = pytest.mark.every_platform(cases=1)
KEYED = Cipher(GCM_STREAM).keyed()
TEXT = sample(53)


def test_every_length_and_cut(evp, oracle):
    for length in [*range(36), 800, 13_000]:
        keyed, text = Cipher(GCM_STREAM, KEY_BITS[length % 3]).keyed(length), sample(length)
        expected = oracle.encrypt("GCM", keyed.key, keyed.iv, text)
        for cut in range(length % 3, min(length, 50) + 16, 3):
            layout = (APART, IN_PLACE, Layout.behind(5))[cut // 3 % 3]
            assert keyed.encrypt(evp, text, [min(cut, length)], layout) == expected
            assert keyed.decrypt(evp, expected, [cut], layout) == text


def test_every_changed_cut_or_lengthened_stream_fails(evp):
    sealed = KEYED.encrypt(evp, TEXT)
    changed = [
        sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :] for at in range(len(sealed))
    ]
    resized = [
        (sealed + bytes(17))[:size] for size in range(len(sealed) + 18) if size != len(sealed)
    ]
    for stream in changed + resized:
        with KEYED.start(evp, DECRYPT) as context:
            assert len(context.update(stream).check()) <= max(0, len(stream) - 16)
            assert_refused(context.final(), "tag mismatch" if len(stream) >= 16 else "too short")
            assert_refused(context.final(), "set a new IV")


def test_an_iv_serves_one_stream(evp):
    context = evp.start(KEYED.cipher.name, KEYED.key)
    assert_refused(context.update(TEXT), "no IV")
    context.init(iv=KEYED.iv).check()
    context.init(KEYED.key).check()
    assert_refused(context.aad(TEXT), "buffer is NULL")
    assert context.finish(TEXT) == KEYED.encrypt(evp, TEXT)
    assert_refused(context.update(TEXT), "set a new IV")
    context.init(iv=KEYED.iv).check()
    context.one_shot(TEXT).check()
    context.init().check()
    assert_refused(context.final(), "set a new IV")


@pytest.mark.parametrize(("direction", "last"), [(ENCRYPT, 16), (DECRYPT, len(TEXT) % 16)])
def test_too_little_room_and_too_much_text_change_nothing(evp, direction, last):
    sealed = KEYED.encrypt(evp, TEXT)
    given, wanted = (TEXT, sealed) if direction == ENCRYPT else (sealed, TEXT)
    dispatch = Dispatch(evp)
    dispatch.init(KEYED.cipher.name, KEYED.key, KEYED.iv, direction).check()
    assert_refused(dispatch.update(given, len(wanted) - last - 1), "output buffer too small")
    if not evp.target.is_32_bit:
        one_too_many = 2**36 - 32 + 1 - len(TEXT)
        assert_refused(dispatch.update(given, len(given), excess=one_too_many), "too long")
    output = dispatch.update(given, len(given)).check()
    assert_refused(dispatch.final(last - 1), "output buffer too small")
    assert output + dispatch.final(last).check() == wanted
