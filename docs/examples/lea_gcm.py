#!/usr/bin/env python3
"""LEA-GCM from Python, through ctypes. Import LeaGcm, or use this as gcm.c is used:

    lea_gcm.py seal|open KEY_FILE ASSOCIATED_TEXT

Set LIBCRYPTO to use a library other than libcrypto.so.3.
"""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import c_char_p, c_int, c_size_t, c_ulong, c_void_p
from pathlib import Path

IV_SIZE, TAG_SIZE = 12, 16
GET_TAG, SET_TAG = 0x10, 0x11  # EVP_CTRL_AEAD_...
LONGEST = 1 << 20  # as in gcm.c, so that either opens all that the other seals

crypto = ctypes.CDLL(os.environ.get("LIBCRYPTO", "libcrypto.so.3"))
# Undeclared, ctypes would cut pointers down to an int.
for name, result, arguments in [
    ("OSSL_PROVIDER_try_load", c_void_p, (c_void_p, c_char_p, c_int)),
    ("EVP_CIPHER_fetch", c_void_p, (c_void_p, c_char_p, c_char_p)),
    ("EVP_CIPHER_free", None, (c_void_p,)),
    ("EVP_CIPHER_CTX_new", c_void_p, ()),
    ("EVP_CIPHER_CTX_free", None, (c_void_p,)),
    ("EVP_CIPHER_CTX_ctrl", c_int, (c_void_p, c_int, c_int, c_void_p)),
    ("EVP_CipherInit_ex2", c_int, (c_void_p, c_void_p, c_char_p, c_char_p, c_int, c_void_p)),
    ("EVP_CipherUpdate", c_int, (c_void_p, c_void_p, c_void_p, c_char_p, c_int)),
    ("EVP_CipherFinal_ex", c_int, (c_void_p, c_void_p, c_void_p)),
    ("ERR_get_error", c_ulong, ()),
    ("ERR_error_string_n", None, (c_ulong, c_void_p, c_size_t)),
]:
    function = getattr(crypto, name)
    function.restype, function.argtypes = result, arguments


class LeaError(Exception):
    pass


def check(outcome: int | None, message: str = "OpenSSL failed") -> None:
    """Unless `outcome` means success, raises an error with what OpenSSL's queue holds."""
    if outcome is None or outcome <= 0:
        text = ctypes.create_string_buffer(256)
        while code := crypto.ERR_get_error():
            crypto.ERR_error_string_n(code, text, len(text))
            message += "\n" + text.value.decode()
        raise LeaError(message)


class LeaGcm:
    """A sealed message is a random IV, the ciphertext and the tag."""

    def __init__(self, key: bytes) -> None:
        if len(key) not in (16, 24, 32):
            raise LeaError("a key must hold 16, 24 or 32 raw bytes")
        # The 1 keeps the default provider's automatic load, which hashlib and ssl rely on.
        check(crypto.OSSL_PROVIDER_try_load(None, b"lea", 1), "can't load the LEA provider")
        self._key = key

    def seal(self, plain: bytes, associated: bytes = b"") -> bytes:
        iv = os.urandom(IV_SIZE)
        return iv + self._run(iv, associated, plain, None)

    def open(self, sealed: bytes, associated: bytes = b"") -> bytes:
        if len(sealed) < IV_SIZE + TAG_SIZE:
            raise LeaError("too short for a sealed message")
        iv, text, tag = sealed[:IV_SIZE], sealed[IV_SIZE:-TAG_SIZE], sealed[-TAG_SIZE:]
        return self._run(iv, associated, text, tag)

    def _run(self, iv: bytes, associated: bytes, text: bytes, tag: bytes | None) -> bytes:
        """With a tag, decrypts and checks it. With none, encrypts and appends one."""
        if len(text) > LONGEST or len(associated) >= 2**31:  # EVP takes lengths as int
            raise LeaError("the message is over 1 MiB, or its associated text is too long")
        out, length = ctypes.create_string_buffer(len(text)), ctypes.byref(c_int())
        cipher = crypto.EVP_CIPHER_fetch(None, b"LEA-%d-GCM" % (8 * len(self._key)), None)
        ctx = crypto.EVP_CIPHER_CTX_new()
        try:
            check(cipher and ctx)
            check(crypto.EVP_CipherInit_ex2(ctx, cipher, self._key, iv, tag is None, None))
            check(crypto.EVP_CipherUpdate(ctx, None, length, associated, len(associated)))
            check(crypto.EVP_CipherUpdate(ctx, out, length, text, len(text)))
            if tag is not None:
                check(crypto.EVP_CIPHER_CTX_ctrl(ctx, SET_TAG, TAG_SIZE, tag))
                check(crypto.EVP_CipherFinal_ex(ctx, out, length), "not authentic")
                return out.raw
            new_tag = ctypes.create_string_buffer(TAG_SIZE)
            check(crypto.EVP_CipherFinal_ex(ctx, out, length))
            check(crypto.EVP_CIPHER_CTX_ctrl(ctx, GET_TAG, TAG_SIZE, new_tag))
            return out.raw + new_tag.raw
        finally:
            ctypes.memset(out, 0, len(out))
            crypto.EVP_CIPHER_CTX_free(ctx)
            crypto.EVP_CIPHER_free(cipher)


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[1] not in ("seal", "open"):
        sys.exit("usage: lea_gcm.py seal|open KEY_FILE ASSOCIATED_TEXT")
    try:
        gcm = LeaGcm(Path(sys.argv[2]).read_bytes())
        action = gcm.seal if sys.argv[1] == "seal" else gcm.open
        sys.stdout.buffer.write(action(sys.stdin.buffer.read(), os.fsencode(sys.argv[3])))
    except (LeaError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
