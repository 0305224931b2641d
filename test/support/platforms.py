"""Other platforms than this machine's: a cross build, its own OpenSSL, and an emulator for both.

A test with the `every_platform` marker gets each of them as its `target`: see conftest.py.
"""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from support import apt, wine
from support.backends import X86_BACKENDS, Backend, backends_of
from support.builds import Variant, build_variant
from support.target import MACHINE, ROOT, Installation, Target
from support.tools import missing, need


@dataclass(frozen=True, eq=False)
class Platform:
    name: str  # in the tests' names
    triplet: str  # of its compiler and its toolchain file
    backends: list[Backend]  # fastest first
    programs: tuple[str, ...]  # the CMake targets that its tests need, besides the module

    def prepare(self, native: Target) -> Target:
        """Fetches its OpenSSL and builds for it, once."""
        raise NotImplementedError

    def build(self, native: Target, openssl_root: Path, compiler: str = "", *more: str) -> Path:
        """The folder of an up-to-date cross build. `more` are options for CMake."""
        options = (
            f"-DCMAKE_TOOLCHAIN_FILE={self.toolchain_file}",
            f"-DOPENSSL_ROOT_DIR={openssl_root}",
            "-DLEA_WERROR=ON",
            *more,
        )
        targets = ("lea", *self.programs)
        compiler = compiler or f"{self.triplet}-gcc"
        variant = Variant(self.triplet, compiler, targets=targets, options=options)
        return build_variant(native, variant).build_dir

    @property
    def toolchain_file(self) -> Path:
        return ROOT / "cmake" / "toolchains" / f"{self.triplet}.cmake"


@dataclass(frozen=True, eq=False)
class QemuPlatform(Platform):
    """Debian's OpenSSL under qemu-user. Its name is QEMU's, and the target's `machine`."""

    architecture: str  # Debian's name
    cpu: str  # QEMU's model, unless a back end or a test sets QEMU_CPU

    @property
    def openssl_root(self) -> Path:
        packages = ["openssl", "libssl3", "libssl-dev"]
        return apt.unpack(f"openssl-{self.architecture}", packages, self.architecture)

    def prepare(self, native: Target) -> Target:
        root = self.openssl_root
        multiarch = self.triplet.replace("i686", "i386")
        libraries = f"LD_LIBRARY_PATH={root}/usr/lib/{multiarch}:/usr/{self.triplet}/lib"
        return Target(
            self.build(native, root),
            Installation(root / "usr/bin/openssl"),
            launcher=(need(f"qemu-{self.name}"), "-L", f"/usr/{self.triplet}", "-E", libraries),
            machine=self.name,
        ).with_env(QEMU_CPU=self.cpu)


class RiscvPlatform(QemuPlatform):
    """Debian 12 has no packages for it, and its GCC and QEMU don't know enough of the V extension.

    So the compiler is Clang, and OpenSSL, the C library and the emulator are Debian 13's.
    """

    @property
    def openssl_root(self) -> Path:
        packages = ["openssl", "libssl-dev"]
        return apt.unpack("openssl-riscv64", packages, self.architecture, True, "trixie")

    def prepare(self, native: Target) -> Target:
        root = self.openssl_root
        emulator = apt.unpack("qemu-user-trixie", ["qemu-user"], release="trixie")
        libraries = f"LD_LIBRARY_PATH={root}/usr/lib/{self.triplet}"
        # That libcrypto needs a newer C library than the one that the linker sees.
        lenient = "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-shlib-undefined"
        return Target(
            self.build(native, root, "clang-19", lenient),
            Installation(root / "usr/bin/openssl"),
            launcher=(f"{emulator}/usr/bin/qemu-riscv64", "-L", f"{root}/usr", "-E", libraries),
            machine=self.name,
        ).with_env(QEMU_CPU=self.cpu, QEMU_RESERVED_VA=2**36)  # which fixes the addresses


class WinePlatform(Platform):
    """conda-forge's OpenSSL, which is built by MSVC, under Wine on this machine's own processor."""

    @property
    def openssl_root(self) -> Path:
        root = apt.cache_dir() / "conda/win-64/openssl-3.5/Library"
        return root if root.exists() else missing("OpenSSL for Windows")

    def prepare(self, native: Target) -> Target:
        root = self.openssl_root
        folder = self.build(native, root)
        target = Target(folder, Installation(root / "bin/openssl.exe"), launcher=wine.launcher())
        return target.with_env(WINEPATH=root / "bin", **wine.start(native.build_dir / "wine"))


PROGRAMS = ("evp_driver", "secrets_driver", "kernel_checker", "lea-approved")
ARM_PROGRAMS = (*PROGRAMS, "faulty_checker")
VECTOR_PROGRAMS = (*PROGRAMS, "kernel_loop")


def with_sve2(vector_bytes: int) -> str:
    """QEMU's name for a processor with SVE2. Pointer authentication would make it slow."""
    return f"max,pauth=off,sme=off,sve-default-vector-length={vector_bytes}"


def on_processors(machine: str, *slower: str) -> list[Backend]:
    """A machine's back ends, of which each after the first runs on the named model of processor.

    So nothing hides the faster instructions: the processor lacks them, and would refuse them.
    """
    fastest, *others = backends_of(machine)
    older = (
        replace(each, variables={"QEMU_CPU": cpu})
        for each, cpu in zip(others, slower, strict=False)
    )
    return [fastest, *older, *others[len(slower) :]]


def _emulated(
    name: str, triplet: str, architecture: str, programs: tuple[str, ...], cpu: str, *slower: str
) -> QemuPlatform:
    kind = RiscvPlatform if name == "riscv64" else QemuPlatform
    return kind(name, triplet, on_processors(name, *slower), programs, architecture, cpu)


AARCH64 = _emulated(
    "aarch64", "aarch64-linux-gnu", "arm64", ARM_PROGRAMS, with_sve2(16), "cortex-a53"
)
ARM = _emulated(
    "arm", "arm-linux-gnueabihf", "armhf", ARM_PROGRAMS, "cortex-a9", "cortex-a9,neon=off"
)
S390X = _emulated(
    "s390x", "s390x-linux-gnu", "s390x", VECTOR_PROGRAMS, "qemu", "qemu,vx=off,vxeh=off"
)
I386 = _emulated("i386", "i686-linux-gnu", "i386", VECTOR_PROGRAMS, "max", "coreduo", "pentium2")
POWER = _emulated(
    "ppc64le", "powerpc64le-linux-gnu", "ppc64el", VECTOR_PROGRAMS, "power9", "power8"
)
RISCV = _emulated("riscv64", "riscv64-linux-gnu", "riscv64", VECTOR_PROGRAMS, "rv64,v=true", "rv64")
EMULATED = [AARCH64, ARM, S390X, I386, POWER, RISCV]
# They differ from s390x in little but their kernels, so they divide the other tests among them.
TAKING_TURNS = [I386, POWER, RISCV]
UNDER_QEMU = tuple(each.name for each in EMULATED)
WINDOWS = WinePlatform(
    "windows",
    "x86_64-w64-mingw32",
    [each for each in X86_BACKENDS if each.runs_here()],
    (
        *("evp_driver", "host_probe", "secrets_driver", "with_command_line"),
        *("kernel_checker", "faulty_checker", "unwind_checker"),
    ),
)

# dependencies.txt has their compilers and emulators for x86-64 alone.
PLATFORMS: list[Platform] = [*EMULATED, WINDOWS] if MACHINE == "x86_64" else []


@functools.cache
def target_on(platform: Platform, native: Target) -> Target:
    return platform.prepare(native)
