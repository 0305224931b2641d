"""The programs in docs/examples do what they say, by Crypto++'s account."""

import os
import sys

import pytest

from support.applications import EXAMPLES, compiled
from support.ciphers import BLOCK, sample
from support.manual import run_commands
from support.tools import need

KEY = sample(32, "key")
SECTOR = 512


def assert_refused(result, reason):
    assert (result.returncode, result.stdout) == (1, b"")
    assert reason in result.stderr


@pytest.fixture
def example(each_openssl, tmp_path):
    """Runs an example. An argument in bytes becomes a file."""
    path = f"{each_openssl.installation.program.parent}{os.pathsep}{os.environ['PATH']}"
    target = each_openssl.with_env(LIBCRYPTO=each_openssl.libcrypto, PATH=path)

    def run(name, *arguments, data=b"", **variables):
        source, file = EXAMPLES / name, tmp_path / "argument"
        is_c = source.suffix == ".c"
        command = [compiled(target, source, tmp_path)] if is_c else [sys.executable, source]
        for argument in arguments:
            if isinstance(argument, bytes):
                file.write_bytes(argument)
            command.append(file if isinstance(argument, bytes) else argument)
        return target.with_env(**variables).run(*command, input=data, check=False)

    return run


def test_fetch(example):
    assert example("fetch.c", "lea-256-xts", "AES-128-CBC").stdout.decode().splitlines() == [
        "LEA-256-XTS from lea: key 64, IV 16, block 1",
        "AES-128-CBC from default: key 16, IV 16, block 16",
    ]
    assert_refused(example("fetch.c", "LEA-512-CBC"), b"LEA-512-CBC")


@pytest.mark.parametrize("name", ["gcm.c", "lea_gcm.py"])
def test_gcm(example, oracle, name):
    ivs = set()
    for text in (b"", sample(70_001)):
        sealed = example(name, "seal", KEY, "header", data=text).stdout
        assert sealed[12:] == oracle.encrypt("GCM", KEY, sealed[:12], text, b"header")
        opened = example(name, "open", KEY, "header", data=sealed)
        assert (opened.returncode, opened.stdout) == (0, text)
        ivs.add(sealed[:12])
    assert len(ivs) == 2


@pytest.mark.parametrize("name", ["gcm.c", "lea_gcm.py"])
def test_gcm_releases_nothing_that_is_not_authentic(example, oracle, tmp_path, name):
    iv = sample(12)
    sealed = iv + oracle.encrypt("GCM", KEY, iv, sample(70_001), b"header")
    for position in (0, 12, -1):
        forged = bytearray(sealed)
        forged[position] ^= 1
        assert_refused(example(name, "open", KEY, "header", data=forged), b"not authentic")
    assert_refused(example(name, "open", KEY, "other", data=sealed), b"not authentic")
    assert_refused(example(name, "open", KEY, "header", data=sealed[:27]), b"too short")
    assert_refused(example(name, "seal", KEY + b"\n", ""), b"32 raw bytes")
    assert_refused(example(name, "seal", KEY, "", OPENSSL_MODULES=tmp_path), b"can't load")


def test_gcm_refuses_to_cut_a_message_short(example):
    assert_refused(example("gcm.c", "seal", KEY, "", data=bytes(2**20 + 1)), b"over 1 MiB")


@pytest.mark.parametrize("sectors", [256, 300])
def test_xts_sectors(example, oracle, sectors):
    key, image = sample(64, "key"), sample(sectors * SECTOR)
    expected = b"".join(
        oracle.encrypt("XTS", key, i.to_bytes(BLOCK, "little"), image[i * SECTOR :][:SECTOR])
        for i in range(sectors)
    )
    for action, source, output in [("encrypt", image, expected), ("decrypt", expected, image)]:
        result = example("xts_sectors.c", action, key, data=source)
        assert (result.returncode, result.stdout) == (0, output)
    assert_refused(example("xts_sectors.c", "encrypt", key, data=image[:513]), b"512-byte sector")


PASSWORD = "비밀 번호"


def locked_key(target, cipher, algorithm="EC", option="group:P-256"):
    """A new key, and the same in traditional PEM under the cipher."""
    key = target.openssl("genpkey", "-algorithm", algorithm, "-pkeyopt", option).stdout
    lock = ["-provider", "lea", "-provider", "default", "-traditional", f"-{cipher}"]
    return key, target.openssl("pkey", *lock, "-passout", f"pass:{PASSWORD}", input=key).stdout


def assert_recovers(example, target, locked, key):
    recovered = example("recover_pem.py", locked, data=f"{PASSWORD}\n".encode())
    assert recovered.stdout.startswith(b"-----BEGIN ENCRYPTED PRIVATE KEY"), recovered.stderr
    unlock = ["pkey", "-passin", f"pass:{PASSWORD}"]
    assert target.openssl(*unlock, input=recovered.stdout).stdout == key


@pytest.mark.parametrize(
    "cipher", ["128-cbc", "256-cbc", "192-cbc-cts", "256-ctr", "128-cfb", "192-cfb8", "256-ofb"]
)
def test_recover_pem(example, each_openssl, cipher):
    key, locked = locked_key(each_openssl, f"lea-{cipher}")
    assert_recovers(example, each_openssl, locked, key)
    assert_refused(example("recover_pem.py", locked, data=b"wrong\n"), b"wrong password")


def test_recover_pem_from_a_file_that_has_travelled(example, each_openssl):
    key, locked = locked_key(each_openssl, "lea-192-cbc", "RSA", "bits:1024")
    text = "Bag Attributes\r\n" + locked.decode().replace("\n", " \r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert_recovers(example, each_openssl, text.encode(encoding), key)


def test_recover_pem_explains_bad_input(example, each_openssl, tmp_path):
    key, locked = locked_key(each_openssl, "lea-128-cbc")
    for file in (key, locked[:-40], locked * 2):
        assert_refused(example("recover_pem.py", file), b"expected one whole key")
    assert_refused(example("recover_pem.py", locked.replace(b"\n\n", b"\n\n!")), b"Base64")
    assert_refused(example("recover_pem.py", tmp_path / "absent"), b"No such file")
    assert_refused(example("recover_pem.py", locked, OPENSSL_MODULES=tmp_path), b"OPENSSL_MODULES")


def test_the_commands_of_the_manual(target, tmp_path):
    need("cc")
    docs = EXAMPLES.parent
    (tmp_path / "docs").symlink_to(docs)
    (tmp_path / "include").symlink_to(docs.parent / "include")
    run_commands(docs / "applications.md", target, tmp_path)
    assert "DEK-Info: LEA-256-CBC" in (tmp_path / "locked.pem").read_text()
    assert "BEGIN ENCRYPTED PRIVATE KEY" in (tmp_path / "recovered.pem").read_text()
