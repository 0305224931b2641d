"""FreeBSD and macOS, which can't be run here: built and linked by `zig cc`, then read back."""

import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import NamedTuple

import pytest

from support import apt
from support.binary import functions
from support.builds import Variant, build_variant
from support.platforms import AARCH64, target_on
from support.target import MACHINE, ROOT
from support.tools import missing, need

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="this machine doesn't cross-build"),
]


class System(NamedTuple):
    name: str  # CMake's
    processor: str
    zig_target: str
    module: str  # the file that its OpenSSL looks for
    format: str  # as llvm-objdump names it
    command_line_from: str  # a function that only its own host file calls


SYSTEMS = [
    System("FreeBSD", "x86_64", "x86_64-freebsd", "lea.so", "elf64-x86-64", "sysctl"),
    System("Darwin", "x86_64", "x86_64-macos", "lea.dylib", "mach-o 64-bit x86-64", "NSGetArgv"),
    System("Darwin", "arm64", "aarch64-macos", "lea.dylib", "mach-o arm64", "NSGetArgv"),
]


def llvm(tool, *arguments):
    command = [need(f"llvm-{tool}-19"), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def cross_tools(folder, system, scratch):
    """A folder with `cc`, and this machine's OpenSSL headers, which suit any 64-bit Unix."""
    found = list(apt.cache_dir().glob("venv/lib/*/site-packages/ziglang/zig"))
    zig = found[0] if found else missing("zig")
    if not folder.exists():
        for headers in ("", sysconfig.get_config_var("MULTIARCH")):
            source = Path("/usr/include", headers, "openssl")
            shutil.copytree(source, scratch / "include/openssl", dirs_exist_ok=True)
        command = [str(zig), "cc", "-target", system.zig_target, "-fno-sanitize=undefined"]
        (scratch / "cc").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (scratch / "cc").chmod(0o755)
        shutil.copytree(scratch, folder)
    return folder


def build(native, system, scratch):
    """The module."""
    tools = native.build_dir / "variants" / f"{system.zig_target}-tools"
    folder = cross_tools(tools, system, scratch)
    options = (
        f"-DCMAKE_SYSTEM_NAME={system.name}",
        f"-DCMAKE_SYSTEM_PROCESSOR={system.processor}",
        f"-DCMAKE_AR={need('llvm-ar-19')}",
        f"-DCMAKE_RANLIB={need('llvm-ranlib-19')}",
        f"-DCMAKE_INSTALL_NAME_TOOL={need('llvm-install-name-tool-19')}",
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
        f"-DCMAKE_FIND_ROOT_PATH={folder}",
        f"-DOPENSSL_INCLUDE_DIR={folder / 'include'}",
        "-DLEA_BUILD_TESTS=OFF",
        "-DLEA_WERROR=ON",
    )
    # Without -g, zig strips the symbols.
    variant = Variant(system.zig_target, str(folder / "cc"), "-g", options=options)
    return build_variant(native, variant).build_dir / system.module


def symbols(path, *options):
    """Without Mach-O's underscores or ELF's versions."""
    names = llvm("nm", "--just-symbol-name", *options, path).split()
    return {name.lstrip("_").partition("@")[0] for name in names}


def kernels(module, sizes):
    """Each function's instructions, with what an address refers to in place of that address."""
    starts = {
        name.lstrip("_"): int(address, 16)
        for address, name in re.findall(r"^(\w+) [tT] (\S+)", llvm("nm", module), re.MULTILINE)
    }
    assert set(sizes) <= set(starts)
    names = {starts[name]: name for name in sizes}
    memory = {}
    dump = llvm("objdump", "-s", "-j.rodata", "-j__const", module)
    for address, row in re.findall(r"^ (\w+) (.{35})", dump, re.MULTILINE):
        memory.update(enumerate(bytes.fromhex(row), int(address, 16)))
    listing = {
        int(address, 16): (bytes.fromhex(code), text)
        for address, code, text in re.findall(
            r"^ *(\w+): ([0-9a-f ]+)\t(.*)", llvm("objdump", "-d", module), re.MULTILINE
        )
    }

    def read(start, size):
        address = start
        while address < start + size:
            code, text = listing[address]
            address += len(code)
            constant = re.search(r"(-?\w+)\(%rip\)", text)
            branch = re.search(r"0x(\w+) <", text)
            if constant:
                operation = text.partition("#")[0].replace(constant[0], "constant").split()
                yield operation, bytes(memory[address + int(constant[1], 0) + i] for i in range(16))
            elif not branch or start <= int(branch[1], 16) < start + size:
                yield code
            else:
                yield text.split()[0], names[int(branch[1], 16)]

    return {name: list(read(starts[name], size)) for name, size in sizes.items()}


def assembly_functions(linux):
    """The size of each function that came from an assembler."""
    objects = [*linux.build_dir.glob("core/**/*.asm.o"), *linux.build_dir.glob("core/**/*.S.o")]
    objects = [path for path in objects if "sve2" not in path.parts]  # which no Mac has
    return {name: each.size for path in objects for name, each in functions(path).items()}


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda each: each.zig_target)
def test_the_module_links_and_has_the_kernels_that_linux_ran(native, system, tmp_path):
    module = build(native, system, tmp_path)
    assert f"file format {system.format}" in llvm("objdump", "--section-headers", module)
    linked = "--dynamic" if system.name == "FreeBSD" else "--extern-only"
    exports = symbols(module, linked, "--defined-only") - {"mh_dylib_header", "dso_handle"}
    assert exports == {"OSSL_provider_init"}
    imports = symbols(module, linked, "--undefined-only")
    assert {system.command_line_from, "issetugid", "getentropy", "dladdr"} <= imports
    assert not [name for name in imports if re.match("lea_|OSSL_|OPENSSL_|CRYPTO_|EVP_", name)]

    linux = native if system.processor == "x86_64" else target_on(AARCH64, native)
    sizes = assembly_functions(linux)
    assert {"lea_avx512_xts_encrypt", "lea_pmull_ghash_update"} & set(sizes)
    ours, theirs = kernels(module, sizes), kernels(linux.module, sizes)
    assert [name for name in sizes if ours[name] != theirs[name]] == []


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda each: each.zig_target)
def test_lea_file_compiles(native, system, tmp_path):
    """It isn't linked, since there is no libcrypto for these systems here."""
    folder = cross_tools(tmp_path / "tools", system, tmp_path / "scratch")
    sources = sorted(ROOT.glob("integrations/file/*.c"))
    assert sources
    options = ["-std=c11", "-Wall", "-Wextra", "-Werror", '-DLEA_VERSION="0"', "-c"]
    options += ["-isystem", folder / "include", f"-I{ROOT / 'include'}"]
    for source in sources:
        compiled = tmp_path / f"{source.stem}.o"
        native.run(folder / "cc", *options, source, "-o", compiled)
        assert f"file format {system.format}" in llvm("objdump", "--section-headers", compiled)
