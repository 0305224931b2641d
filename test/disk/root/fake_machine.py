"""A folder that lea-boot-check takes for a machine: its crypttab, kernels, and firmware."""

import contextlib
import os
import re
import struct
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.sandbox import sandbox
from support.target import ROOT, Argument, Target
from support.tools import missing, need
from support.volumes import XTS, stock_cryptsetup

PACKAGING = ROOT / "packaging/dkms"
CHECK = PACKAGING / "lea-boot-check"
KERNEL = "0.0-test"
PKCS7 = 2


def system_tool(target: Target, name: str) -> str:
    found = target.with_env(PATH=f"{os.environ['PATH']}:/usr/sbin:/sbin").run(
        "sh", "-c", 'command -v "$0"', name, check=False, text=True
    )
    return str(found.stdout).strip() or missing(name)


class Machine:
    """It has stand-ins for the programs that would ask this machine. An initramfs is a tar file."""

    def __init__(self, target: Target, folder: Path) -> None:
        self.folder, self.crypttab = folder, folder / "etc/crypttab"
        self.modules = folder / "lib/modules" / KERNEL
        self.target = target.with_env(PATH=f"{folder}:{os.environ['PATH']}")
        self.depmod = system_tool(target, "depmod")
        stock_cryptsetup(target)
        for each in (self.modules, self.crypttab.parent, folder / "boot"):
            each.mkdir(parents=True)
        self.stand_in("dmsetup", "echo No devices found")
        self.stand_in("lsinitramfs", 'tar -tf "$1"')
        self.stand_in("unmkinitramfs", 'tar -xf "$1" -C "$2"')
        self.set_firmware("SecureBoot disabled")

    def stand_in(self, name: str, script: str) -> None:
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def need_lea(self) -> None:
        self.crypttab.write_text(f"swap /dev/null /dev/urandom cipher={XTS}\n")

    def set_firmware(self, state: str, *enrolled: Path) -> None:
        export = "".join(f"cp '{key}' MOK-{n}.der; " for n, key in enumerate(enrolled))
        cases = f"--sb-state) echo '{state}' ;; --export) {export} ;; *) exit 1 ;;"
        self.stand_in("mokutil", f"case $1 in {cases} esac")

    def new_key(self, serial: str, name: str = "DKMS module signing key") -> Path:
        """Returns the certificate. The private key is beside it."""
        certificate = self.folder / f"{name}-{serial}.der"
        self.target.openssl(
            *("req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-config", os.devnull, "-subj", f"/CN={name}", "-set_serial", serial),
            *("-outform", "DER", "-out", certificate, "-keyout", certificate.with_suffix(".key")),
        )
        return certificate

    def add_module(
        self, kernel: str = KERNEL, signer: Path | None = None, name: str = "lea"
    ) -> Path:
        module = self.folder / f"lib/modules/{kernel}/updates/dkms/{name}.ko"
        module.parent.mkdir(parents=True, exist_ok=True)
        source = f'__attribute__((section(".modinfo"))) const char name[] = "name={name}";'
        self.target.run(need("cc"), "-c", "-xc", "-", "-o", module, input=source.encode())
        if signer:
            signature = self.target.openssl(
                *("cms", "-sign", "-binary", "-noattr", "-nocerts", "-outform", "DER"),
                *("-in", module, "-signer", signer, "-inkey", signer.with_suffix(".key")),
            ).stdout
            trailer = struct.pack(">2xB5xI", PKCS7, len(signature))
            with module.open("ab") as file:
                file.write(signature + trailer + b"~Module signature appended~\n")
        self.target.run(self.depmod, "--basedir", self.folder, kernel)
        return module

    def add_kernel(self, kernel: str, signer: Path | None = None) -> None:
        (self.folder / f"boot/vmlinuz-{kernel}").touch()
        self.add_module(kernel, signer)
        self.build_initramfs(kernel)

    def initramfs(self, kernel: str) -> Path:
        return self.folder / f"boot/initrd.img-{kernel}"

    def build_initramfs(self, kernel: str, *programs: str, module: bool = True) -> None:
        path = f"lib/modules/{kernel}/updates/dkms/lea.ko"
        with tarfile.open(self.initramfs(kernel), "w") as image:
            for program in ("init", *programs):
                image.addfile(tarfile.TarInfo(os.path.dirname(program) or "dev"))
                image.addfile(tarfile.TarInfo(program))
            if module:
                image.add(self.folder / path, f"usr/{path}")

    def check_next_boot(
        self, *options: Argument, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        command = (CHECK, "--basedir", self.folder, *options)
        return self.target.with_env(**variables).run(*command, check=False, text=True)

    def check(self, *question: str, **variables: str) -> subprocess.CompletedProcess[str]:
        question = question or ("--kernel", KERNEL)
        return self.check_next_boot("--crypttab", self.crypttab, *question, **variables)

    def locked_out(self, *question: str) -> list[str]:
        """The volumes that the check names. It must fail if, and only if, there are any."""
        result = self.check(*question)
        names = re.findall(r"(?m)^lea: {5}(.*) \(", result.stderr)
        assert result.returncode == (1 if names else 0), result.stderr
        return names


@contextlib.contextmanager
def installed(machine: Machine, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Target]:
    """A sandbox with the `dkms` component installed, and the machine's stand-ins on its PATH."""
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    with sandbox(machine.target, machine.folder, run_folder) as system:
        system = system.with_env(PATH=f"{machine.folder}:{system.env['PATH']}")
        system.run(need("cmake"), "--install", system.build_dir, "--component", "dkms")
        yield system
