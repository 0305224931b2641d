"""Authenticated files: `openssl enc` with LEA-n-GCM-STREAM."""

import hashlib

import pytest

from support.ciphers import sample

PASSWORD = ["-pbkdf2", "-iter", 100, "-pass", "pass:secret"]


def enc(target, *options, **run_options):
    return target.openssl("enc", "-provider", "lea", "-lea-256-gcm-stream", *options, **run_options)


@pytest.mark.every_platform(cases=2)
@pytest.mark.parametrize("size", [0, 1, 15, 16, 4079, 4080, 4096, 8176, 8192 + 5, 100_000])
def test_any_gcm_library_can_open_the_file(each_openssl, oracle, size):
    stored = enc(each_openssl, *PASSWORD, input=sample(size)).stdout
    secret = hashlib.pbkdf2_hmac("sha256", b"secret", stored[8:16], 100, 32 + 12)
    assert stored[:8] == b"Salted__"
    assert stored[16:] == oracle.encrypt("GCM", secret[:32], secret[32:], sample(size))
    for options in ([], ["-bufsize", 81]):
        assert enc(each_openssl, "-d", *PASSWORD, *options, input=stored).stdout == sample(size)


def test_base64(each_openssl):
    stored = enc(each_openssl, "-a", *PASSWORD, input=sample(5000)).stdout
    assert enc(each_openssl, "-a", "-d", *PASSWORD, input=stored).stdout == sample(5000)


@pytest.mark.parametrize("options", [[], ["-nopad"]], ids=["padded", "nopad"])
def test_a_wrong_password_and_any_damage_exit_with_1(each_openssl, options):
    stored = enc(each_openssl, *PASSWORD, input=sample(10_000)).stdout
    cuts = [0, 8, 16, 17, 31, 32, 16 + 4096, 16 + 8192, len(stored) - 16, len(stored) - 1]
    damaged = [*(stored[:size] for size in cuts), stored + b"\0", stored + stored[-16:]]
    damaged += [
        stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :] for at in (8, 16, 5000, 10_031)
    ]
    for file in damaged:
        result = enc(each_openssl, "-d", *PASSWORD, *options, input=file, check=False)
        assert result.returncode == 1, len(file)
    wrong = enc(each_openssl, "-d", *PASSWORD[:-1], "pass:wrong", input=stored, check=False)
    assert (wrong.returncode, b"tag mismatch" in wrong.stderr) == (1, True)


def test_a_wrapped_file_that_could_not_be_read_back_is_not_written(each_openssl, tmp_path):
    def enc(data, *options):  # from a file: newer versions take no key wrap from a pipe
        (tmp_path / "in").write_bytes(data)
        command = ["enc", "-provider", "lea", "-lea-128-wrap", "-K", "00" * 16, "-iv", "a6" * 8]
        return each_openssl.openssl(*command, "-in", tmp_path / "in", *options, check=False)

    assert enc(enc(sample(32)).stdout, "-d").stdout == sample(32)
    assert enc(sample(20_000)).returncode == 1
