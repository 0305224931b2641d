"""lea-file's format, from its description and https://c2sp.org/chunked-encryption alone."""

import functools
import hashlib
import hmac

from support.oracle import Oracle

MAGIC = b"LEAFILE\x01"
CHUNK, TAG = 16384, 16
SEALED_CHUNK = CHUNK + TAG
SALT, COMMITMENT = 24, 32
KEY_CONTEXT, PASSPHRASE_CONTEXT = 9, 26
KEY_HEADER = KEY_CONTEXT + SALT + COMMITMENT
PASSPHRASE_HEADER = PASSPHRASE_CONTEXT + SALT + COMMITMENT

Secret = bytes | str  # a key, or a passphrase


@functools.cache
def _input_key(secret: Secret, context: bytes) -> bytes:
    if isinstance(secret, bytes):
        return secret
    return hashlib.scrypt(
        secret.encode(), salt=context[10:], n=2 ** context[9], r=8, p=1, maxmem=2**31 - 1, dklen=32
    )


def _derive(secret: Secret, context: bytes, salt: bytes) -> tuple[bytes, int, bytes]:
    """The key, the base nonce and the commitment: two blocks of HKDF-Expand."""
    info = b"c2sp.org/chunked-encryption@v1+AEAD_LEA_256_GCM\0" + salt + context
    first = hmac.digest(_input_key(secret, context), info + b"\1", "sha512")
    both = first + hmac.digest(_input_key(secret, context), first + info + b"\2", "sha512")
    return both[:32], int.from_bytes(both[32:44], "big"), both[44:76]


def _seal_chunk(oracle: Oracle, key: bytes, nonce: int, text: bytes) -> bytes:
    return oracle.encrypt("GCM", key, nonce.to_bytes(12, "big"), text)


def seal(oracle: Oracle, secret: Secret, text: bytes, cost: int = 10) -> bytes:
    """A file with fixed salts. `cost` is log2 of scrypt's N."""
    kind = b"\0" if isinstance(secret, bytes) else bytes([1, cost, *range(16)])
    context, salt = MAGIC + kind, bytes(range(100, 100 + SALT))
    key, nonce, commitment = _derive(secret, context, salt)
    chunks = (
        _seal_chunk(oracle, key, nonce ^ number, text[start : start + CHUNK])
        for number, start in enumerate(range(0, len(text) + 1, CHUNK))
    )
    return b"".join([context, salt, commitment, *chunks])


def unseal(oracle: Oracle, secret: Secret, file: bytes) -> bytes:
    """The text of a file. It raises ValueError if the file isn't exactly right."""
    is_key = isinstance(secret, bytes)
    size = KEY_CONTEXT if is_key else PASSPHRASE_CONTEXT
    if not file.startswith(MAGIC + (b"\0" if is_key else b"\1")):
        raise ValueError("wrong magic, version or kind")
    key, nonce, commitment = _derive(secret, file[:size], file[size : size + SALT])
    if not file.startswith(commitment, size + SALT):
        raise ValueError("wrong commitment")
    texts = []
    for number, start in enumerate(range(size + SALT + COMMITMENT, len(file) + 1, SEALED_CHUNK)):
        chunk = file[start : start + SEALED_CHUNK]
        # The oracle only encrypts, but GCM's keystream is the same in both directions.
        texts.append(_seal_chunk(oracle, key, nonce ^ number, chunk[:-TAG])[:-TAG])
        if _seal_chunk(oracle, key, nonce ^ number, texts[-1]) != chunk:
            raise ValueError(f"chunk {number} is damaged or missing")
    return b"".join(texts)
