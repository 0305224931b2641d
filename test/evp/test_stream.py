"""The calls of LEA-n-XTS-STREAM, which has no AES twin. test_oracle.py checks its format."""

import pytest

from support.ciphers import BLOCK, STREAM, Cipher, sample
from support.evp import DECRYPT, ENCRYPT

KEYED = Cipher(STREAM, 256).keyed()
TEXT = sample(101)


@pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT])
def test_holds_back_16_to_31_bytes(evp, direction):
    context, written = KEYED.start(evp, direction), 0
    for taken in range(1, 6 * BLOCK):
        written += len(context.update(b"x").check())
        assert written == max(0, taken // BLOCK - 1) * BLOCK
    assert len(context.final().check()) == 2 * BLOCK - 1


@pytest.mark.parametrize("direction", [ENCRYPT, DECRYPT])
def test_empty_input_gives_empty_output(evp, direction):
    assert KEYED.start(evp, direction).finish() == b""
    assert KEYED.start(evp, direction).finish(b"", b"") == b""


def test_copy_in_mid_stream(evp, oracle):
    source = KEYED.start(evp)
    head = source.update(TEXT[:53]).check()
    twin = source.copy()
    source.finish(sample(40))
    source.free()
    assert head + twin.finish(TEXT[53:]) == oracle.expect(KEYED, TEXT)


def test_an_iv_starts_a_new_stream(evp, oracle):
    context = evp.start(KEYED.cipher.name, None, sample(BLOCK))
    context.init(KEYED.key).check()
    context.update(sample(53)).check()
    for _ in ("in mid-stream", "after final"):
        context.init(iv=KEYED.iv).check()
        assert context.finish(TEXT) == oracle.expect(KEYED, TEXT)
