"""The choice of back end: for made-up x86-64 processors."""

import itertools
import platform
import re
from dataclasses import dataclass, replace

import pytest

from support.backends import AVX2, AVX512F, SSE2, VPCLMULQDQ
from support.target import Installation

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="x86-64's rules")

FXSR = 1 << 24
PCLMULQDQ = 1 << 33
SSSE3 = 1 << 41
OSXSAVE = 1 << 59
AVX = 1 << 60
AVX512BW = 1 << 30
AVX512VL = 1 << 31
XMM_STATE = 0x03
YMM_STATE = 0x07
ZMM_STATE = 0xE7


@dataclass(frozen=True)
class Cpu:
    leaf1: int
    leaf7: int = 0
    xcr0: int = 0


OPTERON = Cpu(FXSR | SSE2)
WESTMERE = Cpu(OPTERON.leaf1 | SSSE3 | PCLMULQDQ)
SANDY_BRIDGE = Cpu(WESTMERE.leaf1 | OSXSAVE | AVX, xcr0=YMM_STATE)
HASWELL = replace(SANDY_BRIDGE, leaf7=AVX2)
ZEN_3 = replace(HASWELL, leaf7=AVX2 | VPCLMULQDQ)
SKYLAKE_X = Cpu(HASWELL.leaf1, AVX2 | AVX512F | AVX512BW | AVX512VL, ZMM_STATE)
ICE_LAKE = replace(SKYLAKE_X, leaf7=SKYLAKE_X.leaf7 | VPCLMULQDQ)


def choice(target, cpu, *ia32cap):
    arguments = (cpu.leaf1, cpu.leaf7, cpu.xcr0, *ia32cap)
    return target.run_program("select_backend", *arguments, text=True).stdout.strip()


@pytest.mark.parametrize(
    ("cpu", "expected"),
    [
        (Cpu(0), "portable portable"),
        (OPTERON, "sse2 portable"),
        (WESTMERE, "sse2 pclmul"),
        (Cpu(WESTMERE.leaf1 & ~SSSE3), "sse2 portable"),
        (SANDY_BRIDGE, "sse2 pclmul"),
        (HASWELL, "avx2 pclmul"),
        (ZEN_3, "avx2 vpclmul"),
        (SKYLAKE_X, "avx512 pclmul"),
        (ICE_LAKE, "avx512 vpclmul"),
        pytest.param(replace(ICE_LAKE, xcr0=YMM_STATE), "avx2 vpclmul", id="the OS saves no zmm"),
        pytest.param(replace(ICE_LAKE, xcr0=0x67), "avx2 vpclmul", id="nor zmm16 to zmm31"),
        pytest.param(replace(SKYLAKE_X, leaf7=AVX2 | AVX512F), "avx2 pclmul", id="Xeon Phi"),
        pytest.param(replace(ZEN_3, xcr0=XMM_STATE), "sse2 pclmul", id="the OS saves no ymm"),
        pytest.param(replace(ZEN_3, leaf1=ZEN_3.leaf1 & ~OSXSAVE), "sse2 pclmul", id="no XSAVE"),
        pytest.param(replace(ZEN_3, leaf7=VPCLMULQDQ), "sse2 pclmul", id="VPCLMULQDQ alone"),
    ],
)
def test_a_processor_gets_the_best_that_it_can_run(target, cpu, expected):
    assert choice(target, cpu) == expected


@pytest.mark.parametrize(
    ("ia32cap", "expected"),
    [
        ("~0:~0", "avx2 vpclmul"),
        (":~0", "avx2 vpclmul"),
        ("~0x200000000000000:~0", "avx2 vpclmul"),  # AES-NI
        (":~0:~0:~0:~0", "avx2 vpclmul"),
        ("~0::~0", "sse2 pclmul"),
        (f"{ZEN_3.leaf1:#x}:~0x10000", "sse2 pclmul"),
        (f"{ZEN_3.leaf1:#x}:{AVX2}", "avx2 pclmul"),
        (f":~{VPCLMULQDQ:#x}", "avx2 pclmul"),
        (f":~{VPCLMULQDQ:#X}", "avx2 pclmul"),
        (f":{AVX2}", "avx2 pclmul"),
        (f":~{AVX2}", "sse2 pclmul"),
        (f":~0{AVX2:o}", "sse2 pclmul"),
        (":~0xAf", "sse2 pclmul"),
        ("~0", "sse2 pclmul"),
        ("~0:", "sse2 pclmul"),
        (f"~{AVX:#x}:~0", "sse2 pclmul"),
        (f"~{OSXSAVE:#x}:~0", "sse2 pclmul"),
        (f"~{PCLMULQDQ:#x}:~0", "avx2 portable"),
        (f"~{FXSR:#x}:~0", "sse2 portable"),
        (f"{OPTERON.leaf1:#x}:~0", "sse2 portable"),
        (f"~{SSE2:#x}:~0", "portable portable"),
        ("", "portable portable"),
        ("0", "portable portable"),
        ("nonsense", "portable portable"),
    ],
)
def test_the_variable_narrows_the_choice(target, ia32cap, expected):
    assert choice(target, ZEN_3, ia32cap) == expected


@pytest.mark.parametrize(
    ("hidden", "expected"),
    [
        (AVX512F, "avx2 vpclmul"),
        (AVX512BW, "avx2 vpclmul"),
        (AVX512VL, "avx2 vpclmul"),
        (VPCLMULQDQ, "avx512 pclmul"),
        (AVX2, "sse2 pclmul"),
    ],
)
def test_the_variable_narrows_avx512(target, hidden, expected):
    assert choice(target, ICE_LAKE, f":~{hidden:#x}") == expected


@pytest.mark.parametrize("cpu", [OPTERON, WESTMERE, HASWELL, replace(ZEN_3, xcr0=XMM_STATE)])
def test_the_variable_adds_nothing(target, cpu):
    everything = hex(2**64 - 1)
    assert choice(target, cpu, f"{everything}:{everything}") == choice(target, cpu)


def openssls_words(target, spelling):
    listing = target.with_env(OPENSSL_ia32cap=spelling).openssl("info", "-cpusettings", text=True)
    return [int(word, 16) for word in re.findall(r"0x\w+", listing.stdout)[:2]]


def test_the_variable_hides_whatever_any_openssl_hides(target, pytestconfig):
    versions = [target] + [
        replace(target, installation=Installation(prefix / "bin" / "openssl"))
        for prefix in pytestconfig.getoption("openssl_prefix")
    ]
    real = Cpu(*openssls_words(target, None), ZMM_STATE)
    firsts = ["", "~0", "~", "0", f"{real.leaf1:#x}", f"~{AVX:#x}", f"~{FXSR}", " ~0", "~0 "]
    rests = [
        "",
        ":",
        ":~0",
        ":~0x10000",
        f":{AVX2}",
        f":~0{AVX2:o}",
        "::~0",
        ": ~0",
        ":~0:0",
        ";~0",
    ]
    for spelling in map("".join, itertools.product(firsts, rests)):
        leaf1, leaf7 = real.leaf1, real.leaf7
        for version in versions:
            first, second = openssls_words(version, spelling)
            leaf1, leaf7 = leaf1 & first, leaf7 & second
        if "::" in spelling:  # which only 3.0 to 3.4 take for an empty word
            leaf7 = 0
        expected = choice(target, Cpu(leaf1, leaf7, real.xcr0))
        assert choice(target, real, spelling) == expected, spelling
