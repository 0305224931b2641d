"""The fscrypt example opens what Python's HMAC and Crypto++ make by the kernel's rules."""

import hmac

import pytest

from support.ciphers import BLOCK, sample

MASTER_KEY = sample(64, "master key")
NONCE = sample(16, "nonce")
FILE_BLOCK = 4096


def inode_key(size):
    """HKDF-SHA512 with no salt. One block of output is enough."""
    secret = hmac.digest(bytes(64), MASTER_KEY, "sha512")
    return hmac.digest(secret, b"fscrypt\0\x02" + NONCE + b"\x01", "sha512")[:size]


@pytest.fixture
def decrypt(target, tmp_path):
    (tmp_path / "master.key").write_bytes(MASTER_KEY)

    def decrypt(what, stored, *size, nonce=NONCE, **options):
        arguments = (what, tmp_path / "master.key", nonce.hex(), *size)
        return target.run_program("fscrypt_decrypt", *arguments, input=stored, **options)

    return decrypt


@pytest.mark.parametrize("size", [0, 1, FILE_BLOCK, 257 * FILE_BLOCK + 100])
def test_contents(decrypt, oracle, size):
    contents = sample(size)
    stored = b"".join(
        oracle.encrypt(
            "XTS",
            inode_key(64),
            index.to_bytes(BLOCK, "little"),
            contents[start : start + FILE_BLOCK].ljust(FILE_BLOCK, b"\0"),
        )
        for index, start in enumerate(range(0, size, FILE_BLOCK))
    )
    assert decrypt("contents", stored, size).stdout == contents


@pytest.mark.parametrize("name", ["a", "sixteen bytes.md", "보고서 (최종).hwp", "n" * 255])
@pytest.mark.parametrize("padding", [4, 32])
def test_name(decrypt, oracle, name, padding):
    plain = name.encode()
    size = min(255, -(-max(BLOCK, len(plain)) // padding) * padding)
    stored = oracle.steal(inode_key(32), bytes(BLOCK), plain.ljust(size, b"\0"), "CS3")
    assert decrypt("name", stored).stdout == plain + b"\n"


def test_bad_input_is_explained(decrypt):
    for result, reason in [
        (decrypt("name", bytes(15), check=False), b"16 to 255 bytes"),
        (decrypt("name", bytes(16), nonce=bytes(15), check=False), b"32 hex digits"),
        (decrypt("contents", bytes(100), 100, check=False), b"every 4096-byte block"),
    ]:
        assert (result.returncode, result.stdout) == (1, b"")
        assert reason in result.stderr
