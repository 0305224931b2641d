"""The toolchain files, used as docs/platforms.md says, and what is special about their modules."""

import re
import shutil
import signal
import subprocess

import pytest

from support.binary import functions, readelf
from support.checker import kernels_of
from support.platforms import AARCH64, PLATFORMS, QemuPlatform
from support.target import ROOT
from support.tools import need

pytestmark = pytest.mark.slow

BTI_C = bytes.fromhex("5f2403d5")
NOP = bytes.fromhex("1f2003d5")
WITH_BTI_AND_PAC = "max,pauth-impdef=on"

# The folder of a Debian package's headers in each, and the folder that OPENSSL_ROOT_DIR names.
LAYOUTS = {"root": ("usr/include", ""), "usr": ("usr/include", "usr"), "prefix": ("include", "")}
CASES = [
    pytest.param(platform, layout, id=f"{platform.name}-{layout}")
    for platform, layout in zip(PLATFORMS, LAYOUTS, strict=False)
    if isinstance(platform, QemuPlatform)
]


def cmake(*arguments):
    command = [need("cmake"), *map(str, arguments)]
    return subprocess.run(command, check=False, capture_output=True, text=True)


def configure(platform, openssl_root, build):
    need(f"{platform.triplet}-gcc")
    options = f"-DCMAKE_TOOLCHAIN_FILE={platform.toolchain_file}", "-DLEA_WERROR=ON"
    return cmake("-S", ROOT, "-B", build, *options, f"-DOPENSSL_ROOT_DIR={openssl_root}")


@pytest.mark.parametrize(("platform", "layout"), CASES)
def test_the_headers_are_enough(platform, layout, tmp_path):
    headers, root = (tmp_path / "openssl" / folder for folder in LAYOUTS[layout])
    shutil.copytree(platform.openssl_root / "usr/include", headers)
    if layout == "prefix":
        for header in (headers / platform.triplet / "openssl").iterdir():
            header.rename(headers / "openssl" / header.name)
    build = tmp_path / "build"

    configured = configure(platform, root, build)
    assert configured.returncode == 0, configured.stderr
    assert "Not building the disk tools" in configured.stdout
    assert "Not building lea-file: it needs the target's libcrypto" in configured.stdout
    built = cmake("--build", build)
    assert built.returncode == 0, built.stderr

    included = {word for file in build.rglob("*.o.d") for word in file.read_text().split()}
    assert [path for path in included if path.endswith("/opensslconf.h")]
    assert not [path for path in included if path.startswith("/usr/include/")]
    assert "OSSL_provider_init" in functions(build / "lea.so")


@pytest.mark.skipif(AARCH64 not in PLATFORMS, reason="this machine doesn't cross-build")
def test_the_hosts_headers_are_no_substitute(tmp_path):
    configured = configure(AARCH64, tmp_path, tmp_path / "build")
    assert configured.returncode != 0
    assert "OPENSSL_ROOT_DIR" in configured.stderr


@pytest.mark.every_platform("aarch64")
def test_aarch64_has_landing_pads_and_says_so(target):
    assert "AArch64 feature: BTI, PAC" in readelf(target.module, "--notes")
    code = target.module.read_bytes()
    kernels = "|".join(kernels_of("lea_backend") | kernels_of("lea_ghash"))
    entries = {
        name: code[each.offset :][:4]
        for name, each in functions(target.module).items()
        if re.fullmatch(rf"lea_(scalar|neon|sve2|pmull)_(ghash_)?({kernels})", name)
    }
    assert len(entries) >= 26
    assert [name for name, first in entries.items() if first != BTI_C] == []


@pytest.mark.every_platform("aarch64")
@pytest.mark.parametrize("armcap", ["0x6021", "0x21", "1", "0"])
def test_aarch64_runs_where_landing_pads_are_enforced(target, tmp_path, armcap):
    """Loading runs the self-test, which calls every kernel through its table."""
    if not target.launcher:
        pytest.skip("only an emulator is sure to enforce them")
    strict = target.with_env(QEMU_CPU=WITH_BTI_AND_PAC, OPENSSL_armcap=armcap)
    listing = ["list", "-providers", "-provider", "lea"]
    assert "status: active" in strict.openssl(*listing, text=True).stdout

    code = bytearray(target.module.read_bytes())
    offset = functions(target.module)[
        "lea_sve2_ctr32" if armcap == "0x6021" else "lea_neon_ctr32"
    ].offset
    code[offset : offset + len(NOP)] = NOP
    (tmp_path / target.module.name).write_bytes(code)
    damaged = strict.with_env(OPENSSL_MODULES=tmp_path)
    status = damaged.openssl(*listing, check=False, cwd=tmp_path).returncode
    assert status == (0 if armcap == "0" else -signal.SIGILL)
