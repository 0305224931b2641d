"""Debian's cloud kernels and the compilers that built them, unpacked in the cache."""

from dataclasses import dataclass
from pathlib import Path

from support import apt

KERNEL_PACKAGES = r"linux-(image|headers|kbuild|binary|modules|base)-\S+"
BUILD_TOOLS = ["base-files", "coreutils", "dash", "diffutils", "findutils", "grep", "sed"]
BUILD_TOOLS += ["make", "nasm"]
# What each release's kernels are built with, and the libraries that their objtool needs.
COMPILERS = {
    "bullseye": ["gcc-10", "libelf1"],
    "bookworm": ["gcc-12", "gcc-12-aarch64-linux-gnu", "libelf1"],
    "trixie": ["gcc-14", "gcc-14-aarch64-linux-gnu", "libelf1t64", "libdw1t64", "libxxhash0"],
}


@dataclass(frozen=True)
class Kernel:
    suite: str
    architecture: str = "amd64"

    def __str__(self) -> str:
        return f"{self.suite}-{self.architecture}"

    @property
    def root(self) -> Path:
        """Has the kernel, its modules and its headers."""
        packages = [f"linux-{part}-cloud-{self.architecture}" for part in ("image", "headers")]
        return apt.unpack(
            f"linux-{self}",
            packages,
            self.architecture,
            release=self.suite,
            following=KERNEL_PACKAGES,
        )

    @property
    def toolchain(self) -> Path:
        """A root to build modules in. Kbuild's programs need their own release's C library."""
        release = self.suite.removesuffix("-backports")
        packages = [*BUILD_TOOLS, *COMPILERS[release]]
        return apt.unpack(f"kbuild-{release}", packages, depends=True, release=release)

    @property
    def headers(self) -> Path:
        (folder,) = self.root.glob(f"usr/src/linux-headers-*-cloud-{self.architecture}")
        return folder

    @property
    def kbuild(self) -> Path:
        (folder,) = self.root.glob("usr/lib/linux-kbuild-*")
        return folder

    @property
    def version(self) -> str:
        """As `uname -r` gives it."""
        return self.headers.name.removeprefix("linux-headers-")

    @property
    def image(self) -> Path:
        return next(path for path in self.root.rglob("vmlinuz*") if not path.is_symlink())

    def has(self, option: str) -> bool:
        return f"\nCONFIG_{option}=y\n" in (self.headers / ".config").read_text()


OLDEST = Kernel("bullseye")  # 5.10
WITHOUT_IBT = Kernel("bookworm")  # 6.1
STABLE = Kernel("trixie")  # 6.12
NEWEST = Kernel("trixie-backports")
OLD_ARM64 = Kernel("bookworm", "arm64")
NEWEST_ARM64 = Kernel("trixie-backports", "arm64")
KERNELS = [OLDEST, WITHOUT_IBT, STABLE, NEWEST, OLD_ARM64, NEWEST_ARM64]


def busybox(architecture: str) -> Path:
    root = apt.unpack(f"busybox-{architecture}", ["busybox-static"], architecture)
    return next(root.glob("**/bin/busybox"))
