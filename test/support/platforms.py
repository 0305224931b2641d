"""Other platforms than this machine's: a cross build, its own OpenSSL, and an emulator for both.

A test with the `every_platform` marker gets each of them as its `target`: see conftest.py.
"""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from support import apt, wine
from support.backends import AARCH64_BACKENDS, ARM_BACKENDS, PORTABLE, X86_BACKENDS, Backend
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

    def build(self, native: Target, openssl_root: Path) -> Path:
        """The folder of an up-to-date cross build."""
        options = (
            f"-DCMAKE_TOOLCHAIN_FILE={self.toolchain_file}",
            f"-DOPENSSL_ROOT_DIR={openssl_root}",
            "-DLEA_WERROR=ON",
        )
        targets = ("lea", *self.programs)
        variant = Variant(self.triplet, f"{self.triplet}-gcc", targets=targets, options=options)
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
        libraries = f"LD_LIBRARY_PATH={root}/usr/lib/{self.triplet}:/usr/{self.triplet}/lib"
        return Target(
            self.build(native, root),
            Installation(root / "usr/bin/openssl"),
            launcher=(need(f"qemu-{self.name}"), "-L", f"/usr/{self.triplet}", "-E", libraries),
            machine=self.name,
        ).with_env(QEMU_CPU=self.cpu)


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

# Nothing hides NEON here: the processor has none, and would refuse its instructions.
WITHOUT_NEON = replace(PORTABLE, variables={"QEMU_CPU": "cortex-a9,neon=off"})

AARCH64 = QemuPlatform(
    "aarch64", "aarch64-linux-gnu", AARCH64_BACKENDS, ARM_PROGRAMS, "arm64", "cortex-a53"
)
ARM = QemuPlatform(
    "arm",
    "arm-linux-gnueabihf",
    [ARM_BACKENDS[0], WITHOUT_NEON],
    ARM_PROGRAMS,
    "armhf",
    "cortex-a9",
)
S390X = QemuPlatform("s390x", "s390x-linux-gnu", [PORTABLE], PROGRAMS, "s390x", "qemu")
UNDER_QEMU = (AARCH64.name, ARM.name, S390X.name)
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
PLATFORMS: list[Platform] = [AARCH64, ARM, S390X, WINDOWS] if MACHINE == "x86_64" else []


@functools.cache
def target_on(platform: Platform, native: Target) -> Target:
    return platform.prepare(native)
