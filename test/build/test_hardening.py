"""The module's defences and its debugging aids, read off the built file."""

import platform
import re
import shutil
import subprocess

import pytest

from support.binary import functions, readelf
from support.target import ROOT
from support.tools import need

SOURCES = [
    "asm",
    "cmake",
    "core",
    "docs",
    "include",
    "integrations",
    "packaging",
    "provider",
]
ENDBR64 = bytes.fromhex("f30f1efa")
STEP_THROUGH_A_KERNEL = r"""
set breakpoint pending on
break lea_sse2_xts_encrypt
run
while $_any_caller_is("lea_sse2_xts_encrypt", 1)
    echo STEP\n
    backtrace
    stepi
end
"""

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="about x86-64's assembly")


def assembly(module):
    found = {
        name: function
        for name, function in functions(module).items()
        if re.match(r"lea_(scalar|sse2|avx2|avx512|v?pclmul\d*)_", name)
    }
    assert len(found) > 50
    return found


def test_relocations_are_read_only_after_loading(target):
    assert "GNU_RELRO" in readelf(target.module, "--segments")
    dynamic = readelf(target.module, "--dynamic")
    assert "BIND_NOW" in dynamic
    assert not re.search("TEXTREL|RPATH|RUNPATH", dynamic)


def test_nothing_is_both_writable_and_executable(target):
    segments = re.findall(
        r"^ +(\w+)(?: +0x\w+){5} ([RWE ]{3})", readelf(target.module, "--segments"), re.MULTILINE
    )
    assert ("GNU_STACK", "RW ") in segments
    assert not [name for name, flags in segments if "WE" in flags]


def test_stack_protector_and_fortified_calls(target):
    imports = re.findall(r"UND (\w+)", readelf(target.module, "--dyn-syms"))
    assert "__stack_chk_fail" in imports
    assert [name for name in imports if re.fullmatch(r"__\w+_chk", name)]


def test_it_imports_nothing_that_prints_exits_or_starts_threads(target):
    imports = re.findall(r"UND _*(\w+)", readelf(target.module, "--dyn-syms"))
    banned = r"v?[fd]?printf.*|f?puts|f?write|perror|syslog|abort|exit|assert.*|fork"
    banned += r"|pthread_(?!mutex_(un)?lock$).*"  # libcrypto's table of names has a lock of ours
    assert "memcpy" in imports
    assert [name for name in imports if re.fullmatch(banned, name)] == []


@on_x86
def test_control_flow_enforcement(target):
    assert re.search(r"x86 feature: IBT, SHSTK", readelf(target.module, "--notes"))
    code = target.module.read_bytes()
    # The rounds are subroutines, which only direct calls reach.
    entries = {name: each for name, each in assembly(target.module).items() if "rounds" not in name}
    entries["OSSL_provider_init"] = functions(target.module)["OSSL_provider_init"]
    assert [name for name, each in entries.items() if code[each.offset :][:4] != ENDBR64] == []


@on_x86
def test_every_kernel_has_a_type_a_size_and_unwind_information(target):
    frames = re.findall(r"FDE .* pc=(\w+)\.\.(\w+)", readelf(target.module, "--debug-dump=frames"))
    ranges = {(int(start, 16), int(end, 16)) for start, end in frames}
    for name, function in assembly(target.module).items():
        assert function.size > 0, name
        assert (function.address, function.address + function.size) in ranges, name
    assert not re.findall(r"NOTYPE .* (lea_\S+|\.\.@\S+)", readelf(target.module, "--syms"))


@on_x86
@pytest.mark.slow
def test_gdb_walks_out_of_a_kernel_from_every_instruction(target, tmp_path):
    """XTS has the most elaborate frame. The self-test calls it, first on three blocks."""
    script = tmp_path / "commands"
    script.write_text(STEP_THROUGH_A_KERNEL)
    command = [need("gdb"), "-batch", "-nx", "-x", script, "--args", target.installation.program]
    sse2 = target.with_env(OPENSSL_ia32cap="~0", DEBUGINFOD_URLS="")
    output = sse2.run(*command, "list", "-provider", "lea", "-providers", text=True).stdout
    traces = output.split("STEP")[1:]
    assert sum("lea_sse2_encrypt_rounds" in trace.splitlines()[1] for trace in traces) > 100
    assert all("OSSL_provider_init" in trace for trace in traces)
    assert "in lea_sse2" not in output.splitlines()[-1], "it lost the kernel's frame on the way"


@pytest.mark.slow
@pytest.mark.parametrize("build_type", ["Release", "RelWithDebInfo"])
def test_builds_in_different_folders_give_the_same_bytes(tmp_path, build_type):
    modules = []
    for source, build in [("one", "one/build"), ("another/source", "elsewhere")]:
        source, build = tmp_path / source, tmp_path / build
        for name in SOURCES:
            shutil.copytree(ROOT / name, source / name)
        for file in filter(lambda path: path.is_file(), ROOT.iterdir()):
            shutil.copy(file, source)
        for arguments in (
            ["-S", source, "-B", build, f"-DCMAKE_BUILD_TYPE={build_type}"],
            ["--build", build, "--target", "lea"],
        ):
            subprocess.run([need("cmake"), *arguments], check=True, capture_output=True)
        modules.append((build / "lea.so").read_bytes())
    is_same = modules[0] == modules[1]
    assert is_same
