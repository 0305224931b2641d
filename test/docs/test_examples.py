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


@pytest.fixture
def with_pipelines(each_openssl):
    if each_openssl.version < (3, 5):
        pytest.skip("EVP's pipeline calls came with OpenSSL 3.5")
    return each_openssl


@pytest.mark.usefixtures("with_pipelines")
@pytest.mark.parametrize("count", [0, 1, 32, 70])
def test_column(example, oracle, count):
    values = [sample(1024 - i * 512 % 1025).replace(b"\n", b"\0") for i in range(count)]
    values[1:2] = [b""] * (count > 1)
    for text in {b"\n".join(values), b"".join(value + b"\n" for value in values)}:
        result = example("column.c", KEY, data=text)
        rows = [bytes.fromhex(line) for line in result.stdout.decode().splitlines()]
        assert (result.returncode, len({row[:12] for row in rows})) == (0, count)
        for row, value in zip(rows, values, strict=True):
            assert row[12:] == oracle.encrypt("GCM", KEY, row[:12], value)
    assert_refused(example("column.c", KEY, data=bytes(1025)), b"over 1024 bytes")


def test_the_commands_for_batches(with_pipelines, tmp_path):
    need("cc")
    docs, prefix = EXAMPLES.parent, with_pipelines.installation.prefix
    (tmp_path / "docs").symlink_to(docs)
    (tmp_path / "include").symlink_to(docs.parent / "include")
    paths = {"CPATH": prefix / "include", "LIBRARY_PATH": prefix / "lib"}
    target = with_pipelines.with_env(LD_RUN_PATH=prefix / "lib", **paths)
    run_commands(docs / "batches.md", target, tmp_path)
    assert [len(row) // 2 for row in (tmp_path / "column.hex").read_text().split()] == [
        31,
        31,
        28,
        32,
    ]


def test_the_commands_of_the_manual(target, tmp_path):
    need("cc")
    docs = EXAMPLES.parent
    (tmp_path / "docs").symlink_to(docs)
    (tmp_path / "include").symlink_to(docs.parent / "include")
    run_commands(docs / "applications.md", target, tmp_path)
    assert (tmp_path / "image.enc").stat().st_size == 2**20


def test_the_commands_for_cms_and_keys(each_openssl, tmp_path):
    run_commands(EXAMPLES.parent / "legacy-names.md", each_openssl, tmp_path)
    assert "BEGIN ENCRYPTED PRIVATE KEY" in (tmp_path / "key.pem").read_text()
