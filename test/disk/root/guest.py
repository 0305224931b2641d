"""Boots a QEMU guest on a serial console, and types the passphrase whenever it is asked for."""

import re
import subprocess
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from support.target import Target
from support.tools import need
from support.volumes import PASSPHRASE

BOOT_SECONDS = 600
# On a busy host, the kernel's check of the timer can fail and stop the boot.
KERNEL_ARGUMENTS = "console=ttyS0 loglevel=5 panic=-1 no_timer_check nosoftlockup"
# These only save the emulator's time.
KERNEL_ARGUMENTS += " mitigations=off cryptomgr.notests init_on_alloc=0"
PROMPT = re.compile(rb"(Please unlock disk|Enter passphrase for|Please enter passphrase for) .*?: ")
# cryptsetup prompts, then turns echo off and drops what was typed until then.
DROPPED = re.compile(rf"Enter passphrase for [^:*]+: ({PASSPHRASE}\r\n)+\Z".encode())
DEAD_END = r"Kernel panic|\(initramfs\) |[Ee]mergency (mode|shell)|bad password|grub> |Shell> "


def drive(image: Path, options: str) -> list[str]:
    return ["-drive", f"file={str(image).replace(',', ',,')},format=raw,cache=unsafe,{options}"]


def disk(image: Path, options: str = "", boot_index: int = -1) -> list[str]:
    """The next of vda, vdb and so on. The firmware sees only those with a boot index."""
    device = f"virtio-blk-pci,drive={image.stem},bootindex={boot_index}"
    return [*drive(image, f"if=none,id={image.stem}{options}"), "-device", device]


def without_boot_loader(kernel: Path, initramfs: Path, arguments: str) -> list[str]:
    command_line = f"{KERNEL_ARGUMENTS} {arguments}"
    return ["-kernel", str(kernel), "-initrd", str(initramfs), "-append", command_line]


def run_guest(
    target: Target,
    machine: Sequence[str],
    log: Path,
    until: str = DEAD_END,
    seconds: int = BOOT_SECONDS,
) -> str:
    """Returns the console once the guest is off, or has printed something that matches `until`."""
    # With a newer CPU, Linux clears memory a byte at a time, which is very slow to emulate.
    options = ["-accel", "tcg", "-cpu", "qemu64", "-nic", "none", "-nodefaults", "-no-reboot"]
    options += ["-m", "640", "-display", "none", "-serial", "stdio", *machine]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    console, answered = b"", 0
    with target.start(need("qemu-system-x86_64"), *options, bufsize=0, **pipes) as qemu:
        assert qemu.stdin
        assert qemu.stdout
        watchdog = threading.Timer(seconds, qemu.kill)
        watchdog.start()
        try:
            while output := qemu.stdout.read(4096):
                console += output
                log.write_bytes(console)
                if re.search(until.encode(), console):
                    break
                if PROMPT.search(console, answered) or DROPPED.search(console):
                    answered = len(console)
                    time.sleep(1)
                    qemu.stdin.write(f"{PASSPHRASE}\n".encode())
        finally:
            watchdog.cancel()
            qemu.kill()
    return console.decode(errors="replace").replace("\r", "")


def reported(console: str, topic: str) -> list[str]:
    """The lines that the guest's job printed under this topic."""
    return re.findall(rf"\b{topic}: (.*)", console)
