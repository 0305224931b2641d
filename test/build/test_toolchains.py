"""Builds without a warning under the other tools that distributions use."""

import shutil
import sysconfig
from pathlib import Path

import pytest

from support import apt
from support.binary import readelf
from support.builds import Variant, build_variant
from support.target import MACHINE
from support.tools import missing

pytestmark = pytest.mark.slow
STRICT = "-DLEA_WERROR=ON"


def test_musl(native):
    """OpenSSL's headers are set apart, or glibc's would come with them."""
    headers = native.build_dir / "variants" / "openssl-headers"
    system = Path("/usr/include")
    for folder in (system, system / sysconfig.get_config_var("MULTIARCH")):
        shutil.copytree(folder / "openssl", headers / "openssl", dirs_exist_ok=True)
    options = (STRICT, f"-DOPENSSL_INCLUDE_DIR={headers}", "-DLEA_BUILD_DISK_TOOLS=OFF")
    options += ("-DLEA_BUILD_TESTS=OFF",)
    built = build_variant(native, Variant("musl", "musl-gcc", options=options))
    assert "[libc.so]" in readelf(built.module, "--dynamic")


@pytest.mark.skipif(MACHINE != "x86_64", reason="only x86-64 uses NASM")
def test_the_nasm_of_debian_13(native):
    nasm = apt.cache_dir() / "conda/nasm-2.16.03/bin/nasm"
    options = (STRICT, f"-DCMAKE_ASM_NASM_COMPILER={nasm if nasm.exists() else missing('NASM')}")
    built = build_variant(native, Variant("nasm-2.16.03", options=options))
    listing = built.openssl("list", "-providers", "-provider", "lea", text=True).stdout
    assert "status: active" in listing
