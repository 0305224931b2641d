"""A minimal Debian: a tree to work in with chroot, and a QEMU guest that boots from it.

The chroot only builds and installs. Modules are loaded in the guest alone.
"""

import os
import platform
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import apt
from support.target import Target
from support.tools import need
from support.volumes import PASSPHRASE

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
PROMPT = re.compile(rb"(Please unlock disk|Enter passphrase for) \S+: $")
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
        options = ["-accel", "tcg", "-cpu", "max", "-nic", "none", "-nodefaults", "-no-reboot"]
        options += ["-m", "1024", "-display", "none", "-serial", "stdio"]
        options += ["-kernel", f"{self.tree}/boot/vmlinuz-{self.kernel}", "-initrd", str(initramfs)]
        # On a busy host, the kernel's check of the timer can fail and stop the boot.
        options += ["-append", f"console=ttyS0 loglevel=5 panic=-1 no_timer_check {arguments}"]
        for disk in disks:
            path = str(disk).replace(",", ",,")
            options += ["-drive", f"file={path},format=raw,if=virtio,cache=unsafe"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        console = b""
        with self.target.start(need("qemu-system-x86_64"), *options, bufsize=0, **pipes) as qemu:
            assert qemu.stdin
            assert qemu.stdout
            watchdog = threading.Timer(PATIENCE_SECONDS, qemu.kill)
            watchdog.start()
            try:
                while output := qemu.stdout.read(4096):
                    console += output
                    log.write_bytes(console)
                    # cryptsetup prompts, then turns echo off and drops what was typed until then.
                    if PROMPT.search(console) or console.endswith(f"{PASSPHRASE}\r\n".encode()):
                        time.sleep(1)
                        qemu.stdin.write(f"{PASSPHRASE}\n".encode())
            finally:
                watchdog.cancel()
                qemu.kill()
        return console.decode(errors="replace").replace("\r", "")


def new_debian(target: Target, tree: Path) -> Debian:
    if platform.machine() != "x86_64":
        pytest.skip("the guest's programs also run on this machine, which must be x86-64")
    if os.geteuid() != 0:
        pytest.skip("installing Debian needs root")
    pristine = apt.bootstrap("bookworm-secure-boot", PACKAGES, "bookworm")
    target.run("cp", "--archive", "--reflink=auto", pristine, tree, timeout=PATIENCE_SECONDS)
    return Debian(target, tree)
