"""What only lea.dll has: its file format, and its way to read the command line. Under Wine.

The kernels, the vectors, `enc` and the config rules have their usual tests, by every_platform.
"""

import re
import shlex
import shutil

import pytest

from support.builds import Variant, build_variant
from support.ciphers import sample
from support.platforms import WINDOWS
from support.target import ROOT
from support.tools import need

pytestmark = pytest.mark.every_platform("windows")

BOTH = {"stream", "default"}
ENC = "enc -provider lea"


@pytest.fixture
def headers(native, target):
    return native.run(need(f"{WINDOWS.triplet}-objdump"), "-p", target.module, text=True).stdout


def test_the_module_has_one_export(headers):
    names = headers.partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
    assert re.findall(r"(\w+)$", names, re.M) == ["OSSL_provider_init"]


def test_the_module_needs_only_windows(headers):
    imported = set(re.findall(r"dll name: (\S+)\.dll", headers.lower()))
    assert "kernel32" in imported
    assert imported <= {"advapi32", "bcrypt", "kernel32", "msvcrt"}


def test_the_module_is_hardened(headers, target):
    high_entropy, relocatable, no_execute = 0x20, 0x40, 0x100
    wanted = high_entropy | relocatable | no_execute
    assert int(re.search(r"DllCharacteristics\s+(\w+)", headers)[1], 16) & wanted == wanted
    assert "PE File Base Relocations" in headers
    assert b"__stack_chk_fail" in target.module.read_bytes()


def test_a_build_elsewhere_from_headers_alone_is_identical(native, target, tmp_path):
    shutil.copytree(WINDOWS.openssl_root / "include", tmp_path / "include")
    options = (f"-DCMAKE_TOOLCHAIN_FILE={WINDOWS.toolchain_file}", f"-DOPENSSL_ROOT_DIR={tmp_path}")
    variant = Variant("windows-again", f"{WINDOWS.triplet}-gcc", options=options)
    again = build_variant(native, variant).build_dir / "lea.dll"
    assert again.read_bytes() == target.module.read_bytes()


def readme_command(start):
    """The arguments of the README's first `openssl` command that starts so."""
    line = re.search(rf"^openssl ({start}.*)$", (ROOT / "README.md").read_text(), re.M)[1]
    return shlex.split(line)


@pytest.mark.parametrize("route", ["windows-windows", "linux-windows", "windows-linux"])
def test_the_readmes_enc_commands(native, target, tmp_path, route):
    writer, reader = ({"linux": native, "windows": target}[name] for name in route.split("-"))
    plain = b"\r\n\n\x1a" + sample(100_001)  # text mode would change these, or stop at them
    (tmp_path / "file").write_bytes(plain)
    password = ["-pass", "pass:secret"]
    writer.openssl(*readme_command("enc .* -in file "), *password, cwd=tmp_path)
    reader.openssl(*readme_command("enc .* -d "), *password, cwd=tmp_path)
    assert (tmp_path / "file.dec").read_bytes() == plain


def test_the_readmes_speed_command(target):
    result = target.openssl(*readme_command("speed"), "-seconds", 1, "-bytes", 1024, text=True)
    name, rate = result.stdout.splitlines()[-1].split()
    assert name.upper() == "LEA-128-CTR"
    assert float(rate.removesuffix("k")) > 0
    assert not re.search("error|fail", result.stderr, re.IGNORECASE)


def accommodations(target, line):
    """What host_probe meets when Windows gives it exactly this command line."""
    given = target.with_env(COMMAND_LINE=line)
    result = given.run_program("with_command_line", target.program("host_probe"), text=True)
    return set(result.stdout.split())


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("openssl", BOTH),
        ("OpenSSL.EXE", BOTH),
        (r"C:\bin\openssl3.exe", BOTH),
        ("C:/bin/openssl.exe", BOTH),
        (r'"C:\Program Files\OpenSSL\openssl.exe"', BOTH),
        (r'"C:\Program Files\"openssl', BOTH),
        (r"C:\openssl\application.exe", set()),
        (r"C:\Program Files\openssl.exe", set()),
        ("openssl_demo.exe", set()),
        ('"openssl "', set()),
        (" openssl", set()),
    ],
)
def test_names_of_the_program(target, program, expected):
    assert accommodations(target, f"{program} {ENC}") == expected


# Arguments, and whether they hold a second -provider.
QUOTING = [
    (' \t"-provider"\tbase ', True),
    ('-pro""vi"d"er base', True),
    ('-in "a -provider b"', False),
    (r'-in "a\" -provider b"', False),
    (r'-in "a\\" -provider base', True),
    (r'-in "a\\\" -provider b"', False),
    (r"-in a\" -provider base", True),
    (r"-in a\ -provider base", True),
    ('-in "a"" -provider b"', False),
    ('-in "a -provider b', False),
    ('-in "" -provider=base', True),
    (f"-in {'x' * 30_000} -provider base", True),
]


@pytest.mark.parametrize(("arguments", "names_another"), QUOTING, ids=lambda each: f"{each!s:.30}")
def test_quoting(target, arguments, names_another):
    expected = {"stream"} if names_another else BOTH
    assert accommodations(target, f'openssl "enc" -provider lea {arguments}') == expected


def test_a_provider_that_is_already_active_is_not_widened(target):
    assert accommodations(target.with_env(PROBE_PROVIDER="base"), f"openssl {ENC}") == {"stream"}
