"""A minimal Debian: a tree to work in with chroot, and a QEMU guest that boots from it.

The chroot only builds and installs. Modules are loaded in the guest alone.
"""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from guest import disk, run_guest, without_boot_loader

from support import apt
from support.target import Target
from support.tools import need

PACKAGES = [
    *("linux-image-cloud-amd64", "linux-headers-cloud-amd64", "dkms", "nasm"),
    # The archive also keeps the kernel of the point release before.
    '?name("^linux-(image|headers)-[-.0-9]+-cloud-amd64$")',
    *("initramfs-tools", "cryptsetup-initramfs", "busybox", "zstd", "dracut-core"),
    *("systemd-sysv", "udev", "e2fsprogs", "lvm2"),
    *("grub-efi-amd64-signed", "grub2-common", "shim-signed", "mokutil"),
    # What this project's packages depend on.
    *("openssl", "libjson-c5", "libpopt0", "nbdkit", "libnbd-bin", "fuse3"),
]
PATIENCE_SECONDS = 1800
_ENTER = """
mount -t proc proc "$0/proc"
exec chroot "$0" /usr/bin/env -i PATH=/usr/sbin:/usr/bin LC_ALL=C sh -ec "$1" 2>&1
"""


@dataclass(frozen=True)
class Debian:
    target: Target
    tree: Path

    @property
    def kernels(self) -> list[str]:
        """The versions in /boot, oldest first. A new tree has two, each with its headers."""
        versions = [
            image.name.removeprefix("vmlinuz-") for image in self.tree.glob("boot/vmlinuz-*")
        ]
        return sorted(versions, key=lambda version: [int(n) for n in re.findall(r"\d+", version)])

    @property
    def kernel(self) -> str:
        return self.kernels[0]

    def write(self, path: str, text: str) -> None:
        (self.tree / path.lstrip("/")).write_text(text)

    def shell(self, script: str, fails: bool = False) -> str:
        """Runs a script in the tree, and returns both its outputs."""
        command = (need("unshare"), "--mount", "--pid", "--fork", "sh", "-ec", _ENTER)
        result = self.target.run(
            *command, self.tree, script, check=False, text=True, timeout=PATIENCE_SECONDS
        )
        assert (result.returncode != 0) == fails, f"{script}\n{result.stdout}{result.stderr}"
        return str(result.stdout)

    def boot(self, initramfs: Path, arguments: str, disks: list[Path], log: Path) -> str:
        """Types the passphrase when asked, and returns the console once the guest is off."""
        kernel = self.tree / f"boot/vmlinuz-{self.kernel}"
        machine = without_boot_loader(kernel, initramfs, arguments)
        machine += [option for image in disks for option in disk(image)]
        return run_guest(self.target, machine, log, seconds=PATIENCE_SECONDS)


def new_debian(target: Target, tree: Path) -> Debian:
    if platform.machine() != "x86_64":
        pytest.skip("the guest's programs also run on this machine, which must be x86-64")
    if os.geteuid() != 0:
        pytest.skip("installing Debian needs root")
    pristine = apt.bootstrap("bookworm-secure-boot", PACKAGES, "bookworm")
    target.run("cp", "--archive", "--reflink=auto", pristine, tree, timeout=PATIENCE_SECONDS)
    return Debian(target, tree)
