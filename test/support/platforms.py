"""Other platforms than this machine's: a cross build, its own OpenSSL, and an emulator for both.

A test with the `every_platform` marker gets each of them as its `target`: see conftest.py.
"""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from support import apt
from support.backends import AARCH64_BACKENDS, ARM_BACKENDS, PORTABLE, Backend
from support.builds import Variant, build_variant
from support.target import MACHINE, ROOT, Installation, Target
from support.tools import need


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


PROGRAMS = ("evp_driver", "kernel_checker")
ARM_PROGRAMS = PROGRAMS

# Nothing hides NEON here: the processor has none, and would refuse its instructions.
WITHOUT_NEON = replace(PORTABLE, variables={"QEMU_CPU": "cortex-a9,neon=off"})

AARCH64 = QemuPlatform(
    "aarch64", "aarch64-linux-gnu", AARCH64_BACKENDS, ARM_PROGRAMS, "arm64", "cortex-a53"
)
ARM = QemuPlatform(
    "arm", "arm-linux-gnueabihf", [ARM_BACKENDS[0], WITHOUT_NEON], ARM_PROGRAMS, "armhf", "cortex-a9"
)
S390X = QemuPlatform("s390x", "s390x-linux-gnu", [PORTABLE], PROGRAMS, "s390x", "qemu")

# dependencies.txt has their compilers and emulators for x86-64 alone.
PLATFORMS: list[Platform] = [AARCH64, ARM, S390X] if MACHINE == "x86_64" else []


@functools.cache
def target_on(platform: Platform, native: Target) -> Target:
    return platform.prepare(native)
