"""Builds a small x86-64 kernel with the fscrypt patch, from Debian's source, once in the cache."""

import hashlib
import os
from pathlib import Path

from support import apt
from support.target import ROOT, Target
from support.tools import need

PATCH = ROOT / "integrations" / "linux" / "fscrypt" / "fscrypt-lea.patch"
DEBIAN_RELEASES = {"6.1": "bookworm", "6.12": "trixie"}
BUILT_VERSION = "6.1"

# Added to tinyconfig. There is no CBC or XTS template, so only lea.ko can provide those modes.
OPTIONS = [
    *("64BIT", "KERNEL_GZIP", "SLUB", "PRINTK", "BUG", "MODULES"),
    *("TTY", "SERIAL_8250", "SERIAL_8250_CONSOLE"),
    *("BLK_DEV_INITRD", "BINFMT_ELF", "BINFMT_SCRIPT", "DEVTMPFS", "PROC_FS", "MULTIUSER", "FUTEX"),
    *("PCI", "VIRTIO_MENU", "VIRTIO_PCI", "BLOCK", "BLK_DEV", "VIRTIO_BLK"),
    *("EXT4_FS", "FS_ENCRYPTION"),
    *("CRYPTO_MANAGER", "CRYPTO_MANAGER_DISABLE_TESTS", "CRYPTO_CTS"),
    *("CRYPTO_HMAC", "CRYPTO_SHA512"),
]

# Most of the source. These folders' Kconfig files and Makefiles are still read.
UNUSED_CODE = [
    *("drivers/gpu/drm", "drivers/infiniband", "drivers/media", "drivers/net", "drivers/scsi"),
    *("drivers/clk", "drivers/iio", "drivers/pinctrl", "drivers/staging", "drivers/usb", "sound"),
]
UNUSED = [
    *(f"{folder}/*.[ch]" for folder in UNUSED_CODE),
    *("arch/[!x]*/*.[chS]", "arch/*/boot/dts", "Documentation/*/*", "tools/perf", "tools/testing"),
]


def unpack_source(target: Target, version: str, folder: Path, *selection: str) -> None:
    """`selection` is tar's: names to extract, or options that exclude some."""
    package = f"linux-source-{version}"
    root = apt.unpack(package, [package], release=DEBIAN_RELEASES[version])
    archive = root / "usr" / "src" / f"{package}.tar.xz"
    folder.mkdir(parents=True, exist_ok=True)
    options = ("--strip-components=1", "--wildcards", "--anchored")
    target.run(need("tar"), "-xf", archive, "-C", folder, *options, *selection)


def apply_patch(target: Target, source: Path) -> None:
    target.run(need("patch"), "-p1", "--fuzz=0", "--batch", "-i", PATCH, cwd=source)


def make(target: Target, source: Path, *arguments: str) -> None:
    jobs = f"-j{len(os.sched_getaffinity(0))}"
    target.run("nice", need("make"), "-s", jobs, "-C", source, *arguments, timeout=3600)


def build(target: Target) -> Path:
    """The built tree, against which modules can be built too."""
    for tool in ("flex", "bison", "bc"):
        need(tool)
    settings = [f"CONFIG_{name}=y" for name in OPTIONS]

    def fill(source: Path) -> None:
        exclusions = (f"--exclude=linux-source-{BUILT_VERSION}/{each}" for each in UNUSED)
        unpack_source(target, BUILT_VERSION, source, *exclusions)
        apply_patch(target, source)
        make(target, source, "tinyconfig")
        with (source / ".config").open("a") as config:
            config.writelines(f"{setting}\n" for setting in settings)
        make(target, source, "olddefconfig")
        dropped = set(settings) - set((source / ".config").read_text().splitlines())
        assert not dropped, f"Kconfig dropped {sorted(dropped)}"
        make(target, source, "bzImage", "modules")

    changes = PATCH.read_text().partition("\n--- ")[2]  # without the description
    digest = hashlib.sha256("\n".join([changes, *settings]).encode()).hexdigest()
    return apt.cached(f"linux-{BUILT_VERSION}-fscrypt-{digest[:16]}", fill)
