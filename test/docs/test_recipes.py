"""The recipes in docs/recipes.md build as the page says, and agree with Crypto++."""

import contextlib
import functools
import re
import shutil
import sqlite3
import sys

import pytest

from support.applications import EXAMPLES
from support.ciphers import sample
from support.manual import run_commands
from support.tools import need

pytestmark = pytest.mark.slow

# Every crate that the Rust recipe needs. A Cargo.lock would pin them too, but names a registry.
CRATES = {
    "bitflags": "2.13.2",
    "cc": "1.16.0",
    "cfg-if": "1.0.5",
    "find-msvc-tools": "0.1.18",
    "foreign-types": "0.3.2",
    "foreign-types-shared": "0.1.1",
    "libc": "0.2.192",
    "openssl": "0.10.83",
    "openssl-macros": "0.1.2",
    "openssl-sys": "0.9.119",
    "pkg-config": "0.3.34",
    "proc-macro2": "1.0.113",
    "quote": "1.0.47",
    "shlex": "2.0.1",
    "syn": "3.0.11",
    "unicode-ident": "1.0.27",
    "vcpkg": "0.2.15",
}
AAD = "청구서 7"


@pytest.fixture
def folder(tmp_path):
    """Stands in for the source tree, with a copy of the examples."""
    shutil.copytree(EXAMPLES, tmp_path / "docs" / "examples")
    return tmp_path


def follow(heading, target, folder):
    """Runs the commands that make gcm.key, and then those under `heading`."""
    parts = re.split(r"^## (.*)\n", (EXAMPLES.parent / "recipes.md").read_text(), flags=re.M)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    page = folder / "recipe.md"
    page.write_text(sections["The message format"] + sections[heading])
    run_commands(page, target, folder)


def assert_refused(result, reason):
    assert (result.returncode, result.stdout) == (1, b"")
    assert reason in result.stderr


def check_gcm(target, oracle, folder, *command):
    def run(action, data, aad=AAD, key="gcm.key"):
        arguments = [*command, action, key, aad]
        return target.run(*arguments, input=data, cwd=folder, check=False)

    key, ivs = (folder / "gcm.key").read_bytes(), set()
    for text, aad in [(b"", ""), (sample(70_001), AAD)]:
        sealed = run("seal", text, aad).stdout
        assert sealed[12:] == oracle.encrypt("GCM", key, sealed[:12], text, aad.encode())
        opened = run("open", sealed, aad)
        assert (opened.returncode, opened.stdout) == (0, text)
        ivs.add(sealed[:12])
    assert len(ivs) == 2

    assert_refused(run("open", sealed[:-1] + bytes([sealed[-1] ^ 1])), b"not authentic")
    assert_refused(run("open", sealed, aad="other"), b"not authentic")
    assert_refused(run("open", sealed[:27]), b"too short")
    assert_refused(run("seal", bytes(2**20 + 1)), b"over 1 MiB")
    assert_refused(run("seal", b"", key="file"), b"32 raw bytes")


def check_gcm_through_openssl(target, oracle, folder, program):
    check_gcm(target, oracle, folder, program)
    without_lea = target.with_env(OPENSSL_MODULES=folder)
    result = without_lea.run(program, "seal", folder / "gcm.key", "", check=False)
    assert_refused(result, b"can't load")


def test_go(target, oracle, folder):
    need("go")
    follow("Go", target, folder)
    check_gcm_through_openssl(target, oracle, folder, folder / "gcm-go")


def test_rust(target, oracle, folder):
    need("cargo")
    with (folder / "docs/examples/rust/Cargo.toml").open("a") as manifest:
        manifest.write("[target.'cfg(any())'.dependencies]\n")  # resolved, but never built
        manifest.writelines(f'{name} = "={version}"\n' for name, version in CRATES.items())
    follow("Rust", target.with_env(CARGO_TARGET_DIR=None), folder)
    lock = (folder / "gcm-rust/Cargo.lock").read_text()
    assert re.findall(r'name = "(.*)"\nversion = "(.*)"\nsource', lock) == list(CRATES.items())
    check_gcm_through_openssl(target, oracle, folder, folder / "gcm-rust/target/debug/gcm")


def test_java(target, oracle, folder):
    for tool in ("mvn", "javac", "java", "cc"):
        need(tool)
    # These short runs end before the optimising compiler would pay off.
    target = target.with_env(LC_ALL="C.UTF-8", JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1")
    follow("Java", target, folder)
    (jar,) = folder.glob("bcprov-*.jar")
    check_gcm(target, oracle, folder, "java", "-cp", f"{jar}:.", "LeaGcm")


def test_searchable_column(each_openssl, oracle, folder):
    need("python3")
    target = each_openssl.with_env(LIBCRYPTO=each_openssl.libcrypto)
    follow("A searchable database column", target, folder)
    script = EXAMPLES / "searchable_column.py"
    run = functools.partial(target.run, sys.executable, script, cwd=folder, check=False)
    shop = functools.partial(run, "column.key", "shop.db")
    key = (folder / "column.key").read_bytes()

    values = ["kim@example.com", "lee@example.com", "", "김'@example.com", "lee@example.com"]
    for value in values[2:]:
        assert shop("add", value).returncode == 0
    assert shop("find", "lee@example.com").stdout == b"2 lee@example.com\n5 lee@example.com\n"
    absent = shop("find", "lee")
    assert (absent.returncode, absent.stdout) == (0, b"")
    listed = shop("list").stdout.decode().splitlines()
    assert listed == [f"{number} {value}" for number, value in enumerate(values, 1)]

    def stored(value, column=b"customers.email"):
        sealed = oracle.siv(key, [column], value.encode())
        return sealed[-16:] + sealed[:-16]

    with contextlib.closing(sqlite3.connect(folder / "shop.db", isolation_level=None)) as database:
        rows = database.execute("SELECT email FROM customers ORDER BY id").fetchall()
        assert rows == [(stored(value),) for value in values]
        good = stored(values[0])
        changed = good[:-1] + bytes([good[-1] ^ 1])
        for forged in (changed, good[:16], good[:15], stored(values[0], b"staff.email"), values[0]):
            database.execute("UPDATE customers SET email = ? WHERE id = 5", [forged])
            assert_refused(shop("list"), b"not authentic")
    assert_refused(run("gcm.key", "shop.db", "list"), b"64 raw bytes")
