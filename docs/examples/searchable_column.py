#!/usr/bin/env python3
"""Keeps email addresses in an SQLite column that is encrypted with LEA-256-SIV, and searches it:

    searchable_column.py KEY_FILE DATABASE add EMAIL | find EMAIL | list

Set LIBCRYPTO to use a library other than libcrypto.so.3.
"""

from __future__ import annotations

import ctypes
import os
import sqlite3
import sys
from ctypes import c_char_p, c_int, c_void_p
from pathlib import Path

KEY_SIZE, TAG_SIZE = 64, 16
GET_TAG, SET_TAG = 0x10, 0x11  # EVP_CTRL_AEAD_...
USAGE = "usage: searchable_column.py KEY_FILE DATABASE add EMAIL | find EMAIL | list"
SCHEMA = """
    CREATE TABLE IF NOT EXISTS customers (id INTEGER PRIMARY KEY, email BLOB NOT NULL);
    CREATE INDEX IF NOT EXISTS customers_by_email ON customers (email);
"""

crypto = ctypes.CDLL(os.environ.get("LIBCRYPTO", "libcrypto.so.3"))
# Without these declarations, ctypes would truncate pointers to an int.
for name, result, arguments in [
    ("OSSL_PROVIDER_try_load", c_void_p, (c_void_p, c_char_p, c_int)),
    ("EVP_CIPHER_fetch", c_void_p, (c_void_p, c_char_p, c_char_p)),
    ("EVP_CIPHER_CTX_new", c_void_p, ()),
    ("EVP_CIPHER_CTX_free", None, (c_void_p,)),
    ("EVP_CIPHER_CTX_ctrl", c_int, (c_void_p, c_int, c_int, c_void_p)),
    ("EVP_CipherInit_ex2", c_int, (c_void_p, c_void_p, c_char_p, c_char_p, c_int, c_void_p)),
    ("EVP_CipherUpdate", c_int, (c_void_p, c_void_p, c_void_p, c_char_p, c_int)),
    ("EVP_CipherFinal_ex", c_int, (c_void_p, c_void_p, c_void_p)),
]:
    function = getattr(crypto, name)
    function.restype, function.argtypes = result, arguments

# The 1 keeps the automatic load of the default provider, which hashlib and ssl rely on.
crypto.OSSL_PROVIDER_try_load(None, b"lea", 1)
CIPHER = crypto.EVP_CIPHER_fetch(None, b"LEA-256-SIV", None)


def check(outcome: int | None, message: str = "OpenSSL failed") -> None:
    if outcome is None or outcome <= 0:
        crypto.ERR_clear_error()
        raise ValueError(message)


class Column:
    """Encrypts the values of one column. A stored value is the tag and then the ciphertext."""

    def __init__(self, key: bytes, name: str) -> None:
        check(CIPHER, "can't load the LEA provider")
        check(len(key) == KEY_SIZE, "a key must hold 64 raw bytes")
        self._key, self._aad = key, name.encode()

    def encrypt(self, value: str) -> bytes:
        tag = ctypes.create_string_buffer(TAG_SIZE)
        text = self._run(value.encode(), tag, encrypt=True)
        return tag.raw + text

    def decrypt(self, stored: bytes) -> str:
        """Returns the value. Raises ValueError if it was changed, or is from another column."""
        check(isinstance(stored, bytes) and len(stored) >= TAG_SIZE, "not authentic")
        tag = ctypes.create_string_buffer(stored[:TAG_SIZE], TAG_SIZE)
        return self._run(stored[TAG_SIZE:], tag, encrypt=False).decode()

    def _run(self, text: bytes, tag: ctypes.Array[ctypes.c_char], encrypt: bool) -> bytes:
        check(len(text) < 2**31, "the value is too long")  # EVP takes lengths as int
        out, length = ctypes.create_string_buffer(len(text)), ctypes.byref(c_int())
        failure = "OpenSSL failed" if encrypt else "not authentic"
        ctx = crypto.EVP_CIPHER_CTX_new()
        try:
            check(ctx)
            check(crypto.EVP_CipherInit_ex2(ctx, CIPHER, self._key, None, encrypt, None))
            if not encrypt:
                check(crypto.EVP_CIPHER_CTX_ctrl(ctx, SET_TAG, TAG_SIZE, tag))
            check(crypto.EVP_CipherUpdate(ctx, None, length, self._aad, len(self._aad)))
            check(crypto.EVP_CipherUpdate(ctx, out, length, text, len(text)), failure)
            check(crypto.EVP_CipherFinal_ex(ctx, out, length), failure)
            if encrypt:
                check(crypto.EVP_CIPHER_CTX_ctrl(ctx, GET_TAG, TAG_SIZE, tag))
            return out.raw
        finally:
            ctypes.memset(out, 0, len(out))
            crypto.EVP_CIPHER_CTX_free(ctx)


def run(key_file: str, path: str, action: str, *values: str) -> None:
    email = Column(Path(key_file).read_bytes(), "customers.email")
    encrypted = [email.encrypt(value) for value in values]
    database = sqlite3.connect(path)
    database.executescript(SCHEMA)
    statement = {
        "add": "INSERT INTO customers (email) VALUES (?)",
        "find": "SELECT id, email FROM customers WHERE email = ? ORDER BY id",
        "list": "SELECT id, email FROM customers ORDER BY id",
    }[action]
    with database:
        rows = database.execute(statement, encrypted).fetchall()
    database.close()
    sys.stdout.write("".join(f"{number} {email.decrypt(stored)}\n" for number, stored in rows))


if __name__ == "__main__":
    if (sys.argv[3:4], len(sys.argv)) not in [(["add"], 5), (["find"], 5), (["list"], 4)]:
        sys.exit(USAGE)
    try:
        run(*sys.argv[1:])
    except (ValueError, OSError, sqlite3.Error) as error:
        sys.exit(str(error))
