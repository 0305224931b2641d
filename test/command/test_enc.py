"""`openssl enc`, against Crypto++ and the stream format of docs/openssl-command.md."""

import base64
import hashlib
import re
import subprocess
from pathlib import Path

import pytest

from support.ciphers import KEY_BITS, STREAM, XTS_UNIT_LIMIT, sample

pytestmark = pytest.mark.every_platform

KEY = sample(64)
IV = sample(16)
PASSWORD = ["-pbkdf2", "-iter", 100, "-pass", "pass:secret"]


def raw_key(key=KEY, iv=IV):
    return ["-K", key.hex(), *(["-iv", iv.hex()] if iv else [])]


def enc(target, cipher, *options, **run_options):
    return target.openssl("enc", "-provider", "lea", f"-{cipher}", *options, **run_options)


def fingerprint(data):
    """Compared in place of the data, so that pytest doesn't try to show a 16 MiB difference."""
    return len(data), hashlib.sha256(data).hexdigest()


def check_both_ways(target, cipher, options, plain, expected):
    encrypted = enc(target, cipher, *options, input=plain).stdout
    assert fingerprint(encrypted) == fingerprint(expected), (len(plain), options)
    decrypted = enc(target, cipher, "-d", *options, input=expected).stdout
    assert fingerprint(decrypted) == fingerprint(plain), (len(plain), options)


def check_xts(target, oracle, size, *options, iv=IV):
    plain = sample(size)
    expected = oracle.encrypt(STREAM, KEY, iv, plain)
    check_both_ways(target, "lea-256-xts", [*raw_key(iv=iv), *options], plain, expected)


@pytest.mark.parametrize("size", [0, 16, 17, 31, 32, 33, 47, 48])
def test_short_input(each_openssl, oracle, size):
    check_xts(each_openssl, oracle, size)


@pytest.mark.parametrize("chunk", [4096, 8192])
@pytest.mark.every_platform(cases=1)
def test_sizes_around_the_chunks_of_enc(each_openssl, oracle, chunk):
    for excess in (-17, -16, -1, 0, 1, 5, 15, 16, 17, 31, 32, 33):
        check_xts(each_openssl, oracle, chunk + excess)


@pytest.mark.parametrize("bufsize", [1, 15, 81, 1000, 4097, 1 << 20])
def test_chunking_changes_nothing(each_openssl, oracle, bufsize):
    check_xts(each_openssl, oracle, 20_005, "-bufsize", bufsize)


@pytest.mark.every_platform(cases=2)
@pytest.mark.parametrize("excess", [-1, 0, 1, 15, 16, 17])
def test_sizes_around_a_data_unit(each_openssl, oracle, excess):
    check_xts(each_openssl, oracle, XTS_UNIT_LIMIT + excess)


@pytest.mark.every_platform(cases=1)
@pytest.mark.parametrize("iv", ["ff" * 8 + "00" * 8, "ff" * 16], ids=["carries", "wraps"])
def test_the_tweak_is_one_128_bit_number(target, oracle, iv):
    check_xts(target, oracle, XTS_UNIT_LIMIT + 100, "-bufsize", 4099, iv=bytes.fromhex(iv))


@pytest.mark.slow
@pytest.mark.every_platform(cases=1)
def test_three_data_units_on_every_back_end(each_backend, oracle):
    check_xts(each_backend, oracle, 2 * XTS_UNIT_LIMIT + 5)


@pytest.mark.parametrize("bits", KEY_BITS)
@pytest.mark.parametrize("mode", ["ECB", "CBC", "CTR", "CFB", "CFB8", "OFB", "XTS", STREAM])
@pytest.mark.every_platform(cases=8)
def test_every_cipher(each_openssl, oracle, mode, bits):
    plain = sample(10_007)
    key = KEY[: bits // 4 if "XTS" in mode else bits // 8]
    iv = None if mode == "ECB" else IV
    padding = 16 - len(plain) % 16 if mode in ("ECB", "CBC") else 0
    expected = oracle.encrypt(mode, key, iv, plain + bytes([padding]) * padding)
    check_both_ways(each_openssl, f"lea-{bits}-{mode.lower()}", raw_key(key, iv), plain, expected)


@pytest.mark.parametrize("armour", [[], ["-a"]], ids=["binary", "base64"])
def test_files_under_a_password(each_openssl, target, oracle, tmp_path, armour):
    plain = sample(9_001)
    (tmp_path / "plain").write_bytes(plain)
    options = ["lea-256-xts", *PASSWORD, *armour]
    enc(each_openssl, *options, "-in", "plain", "-out", "encrypted", cwd=tmp_path)

    stored = (tmp_path / "encrypted").read_bytes()
    stored = base64.b64decode(stored) if armour else stored
    magic, salt, body = stored[:8], stored[8:16], stored[16:]
    secret = hashlib.pbkdf2_hmac("sha256", b"secret", salt, 100, 80)
    assert magic == b"Salted__"
    assert body == oracle.encrypt(STREAM, secret[:64], secret[64:], plain)

    for reader in {each_openssl, target}:
        assert enc(reader, *options, "-d", "-in", "encrypted", cwd=tmp_path).stdout == plain


def test_a_wrong_password_gives_noise_and_no_error(target):
    encrypted = enc(target, "lea-256-xts", *PASSWORD, input=sample(100)).stdout
    noise = enc(target, "lea-256-xts", "-d", *PASSWORD[:-1], "pass:wrong", input=encrypted).stdout
    assert len(noise) == 100
    assert noise != sample(100)


@pytest.mark.parametrize("direction", ["-e", "-d"])
@pytest.mark.every_platform(cases=1)
def test_memory_is_constant(each_openssl, direction):
    command = ["enc", "-provider", "lea", "-lea-256-xts", direction, *raw_key()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    peaks_kib = []
    with each_openssl.start(each_openssl.installation.program, *command, **pipes) as process:
        for mebibytes in (2, 100):
            for _ in range(mebibytes):
                process.stdin.write(bytes(1 << 20))
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks_kib.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
    assert process.returncode == 0
    assert peaks_kib[1] - peaks_kib[0] < 1024


def refusal(target, cipher, *options, size=100):
    """The message of a command that must fail and write nothing."""
    result = enc(target, cipher, *options, input=sample(size), check=False)
    assert result.returncode == 1
    assert result.stdout == b""
    return result.stderr.decode()


@pytest.mark.parametrize("size", [1, 15])
@pytest.mark.parametrize("direction", ["-e", "-d"])
def test_less_than_a_block_is_refused(each_openssl, direction, size):
    message = refusal(each_openssl, "lea-256-xts", direction, *raw_key(), size=size)
    assert "at least 16 bytes" in message


@pytest.mark.parametrize("bits", KEY_BITS)
def test_half_a_key_is_refused(each_openssl, bits):
    message = refusal(each_openssl, f"lea-{bits}-xts", *raw_key(KEY[: bits // 8]))
    assert f"{bits // 2} hex digits" in message


def test_equal_key_halves_are_refused(each_openssl):
    assert "halves" in refusal(each_openssl, "lea-256-xts", *raw_key(KEY[:32] * 2))


@pytest.mark.parametrize("key", [KEY[:32] * 2, KEY[:32] + bytes(32)], ids=["equal", "zero"])
def test_weak_keys_still_decrypt(target, oracle, key):
    encrypted = oracle.encrypt(STREAM, key, IV, sample(100))
    assert enc(target, "lea-256-xts", "-d", *raw_key(key), input=encrypted).stdout == sample(100)


def test_gcm_is_refused_as_for_aes(each_openssl):
    assert "AEAD ciphers not supported" in refusal(each_openssl, "lea-256-gcm", *PASSWORD)
