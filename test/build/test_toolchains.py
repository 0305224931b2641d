"""Builds without a warning under the other tools that distributions use."""

import shutil
import sysconfig
from pathlib import Path

import pytest

from support import apt
from support.binary import readelf
from support.builds import Variant, build_variant
from support.target import MACHINE, ROOT
from support.tools import missing

pytestmark = pytest.mark.slow
STRICT = "-DLEA_WERROR=ON"


def from_conda(package, program):
    path = apt.cache_dir() / "conda" / package / "bin" / program
    return path if path.exists() else missing(package)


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
    options = (STRICT, f"-DCMAKE_ASM_NASM_COMPILER={from_conda('nasm-2.16.03', 'nasm')}")
    built = build_variant(native, Variant("nasm-2.16.03", options=options))
    listing = built.openssl("list", "-providers", "-provider", "lea", text=True).stdout
    assert "status: active" in listing


@pytest.mark.skipif(MACHINE != "x86_64", reason="only x86-64 uses NASM")
def test_the_gcc_and_nasm_of_rhel_9(native):
    """RHEL 9 has NASM 2.15.03. The nearest on conda-forge is 2.15.05, which adds --reproducible."""
    gcc = apt.unpack("gcc-11", ["gcc-11", "cpp-11", "libgcc-11-dev"], release="bookworm")
    options = (STRICT, f"-DCMAKE_ASM_NASM_COMPILER={from_conda('nasm-2.15.05', 'nasm')}")
    options += ("-DLEA_BUILD_TESTS=OFF",)
    variant = Variant("rhel-9", str(gcc / "usr/bin/gcc-11"), targets=("all",), options=options)
    built = build_variant(native, variant)

    listing = built.openssl("list", "-providers", "-provider", "lea", text=True).stdout
    assert "status: active" in listing
    rules = (built.build_dir / "core/CMakeFiles/lea_core.dir/build.make").read_text()
    assert "--lprefix" in rules
    assert "--reproducible" not in rules


def test_the_python_of_rhel_9(native, tmp_path):
    (tmp_path / "key").write_bytes(bytes(range(32)))
    example = [from_conda("python-3.9", "python3"), ROOT / "docs/examples/lea_gcm.py"]
    sealed = native.run(*example, "seal", tmp_path / "key", "label", input=b"text").stdout
    assert native.run(*example, "open", tmp_path / "key", "label", input=sealed).stdout == b"text"
