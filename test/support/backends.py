"""The back ends, and how to make the provider choose each one."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from support.target import MACHINE, Target

# Bits of OPENSSL_ia32cap's first word, then of its second.
SSE2 = 1 << 26
AVX2 = 1 << 5
AVX512F = 1 << 16
VPCLMULQDQ = 1 << 42

# Bits of OPENSSL_armcap.
NEON = 1 << 0
PMULL = 1 << 5
SVE = 1 << 13
SVE2 = 1 << 14


@functools.cache
def _cpu_flags() -> set[str]:
    """A 64-bit kernel has another name for NEON, and a POWER10 or later is a POWER9 too."""
    text = Path("/proc/cpuinfo").read_text().replace("asimd", "neon")
    flags = re.sub(r"(?i)power(9|1\d)\b", " POWER9 ", text)
    return set(flags.split()) | set(re.findall(r"zve64d", text))  # RISC-V lists its own as one word


@dataclass(frozen=True, eq=False)
class Backend:
    name: str  # "KERNELS-GHASH", both as in the build info
    cpu_flags: str  # what it needs, as /proc/cpuinfo spells it
    variables: dict[str, str]  # these hide every faster choice
    width: str = ""  # tells two back ends of one name apart

    @property
    def label(self) -> str:
        """Its name in the tests' names."""
        return self.name + self.width

    def runs_here(self) -> bool:
        return set(self.cpu_flags.split()) <= _cpu_flags()


def _without(first: int = 0, second: int = 0) -> dict[str, str]:
    return {"OPENSSL_ia32cap": f"~{first:#x}:~{second:#x}"}


AVX512_FLAGS = "avx512f avx512vl avx512bw"

X86_BACKENDS = [
    Backend("avx512-vpclmul", f"{AVX512_FLAGS} vpclmulqdq", _without()),
    Backend("avx512-pclmul", f"{AVX512_FLAGS} pclmulqdq", _without(second=VPCLMULQDQ)),
    Backend("avx2-vpclmul", "avx2 vpclmulqdq", _without(second=AVX512F)),
    Backend("avx2-pclmul", "avx2 pclmulqdq", _without(second=AVX512F | VPCLMULQDQ)),
    Backend("sse2-pclmul", "ssse3 pclmulqdq", _without(second=AVX512F | VPCLMULQDQ | AVX2)),
    Backend("portable-portable", "", _without(first=SSE2)),
]
AARCH64_BACKENDS = [
    Backend("sve2-pmull", "sve2 pmull", {}),
    Backend("neon-pmull", "neon pmull", {"OPENSSL_armcap": str(NEON | PMULL)}),
    Backend("neon-neon", "neon", {"OPENSSL_armcap": str(NEON)}),
    Backend("portable-portable", "", {"OPENSSL_armcap": "0"}),
]
ARM_BACKENDS = [Backend("neon-neon", "neon", {}), AARCH64_BACKENDS[-1]]
PORTABLE = Backend("portable-portable", "", {})
I386_BACKENDS = [
    Backend("vector-portable", "avx2", {}, "-avx2"),
    Backend("vector-portable", "sse2", _without(second=AVX2), "-sse2"),
    X86_BACKENDS[-1],
]


def _vector_and_portable(cpu_flags: str, **hiding: str) -> list[Backend]:
    return [Backend("vector-portable", cpu_flags, {}), Backend(PORTABLE.name, "", hiding)]


MACHINES = {
    "x86_64": X86_BACKENDS,
    "aarch64": AARCH64_BACKENDS,
    "arm": ARM_BACKENDS,
    "i386": I386_BACKENDS,
    "ppc64le": _vector_and_portable("POWER9", OPENSSL_ppccap="0"),
    "riscv64": _vector_and_portable("zve64d", OPENSSL_riscvcap="rv64gc"),
    "s390x": _vector_and_portable("vx", OPENSSL_s390xcap="z196"),
}


def backends_of(machine: str) -> list[Backend]:
    """Fastest first."""
    return MACHINES.get(machine, [PORTABLE])


def runnable_backends(target: Target) -> list[Backend]:
    """An emulated processor runs all of its architecture's."""
    is_emulated = target.machine != MACHINE
    return [each for each in backends_of(target.machine) if is_emulated or each.runs_here()]


BACKENDS = backends_of(MACHINE)


def chosen_backend(target: Target) -> str:
    """What the provider's build info says it runs on, in the form of `Backend.name`."""
    listing = target.openssl("list", "-providers", "-verbose", "-provider", "lea", text=True).stdout
    found = re.search(r"backend=(\w+) ghash=(\w+)", listing)
    assert found, listing
    return "-".join(found.groups())
