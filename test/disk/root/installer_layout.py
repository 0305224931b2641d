"""The disks of a machine as Debian's installer makes them: shim, GRUB, /boot, and LVM in LUKS2.

An emulated guest is slow, so the root is tiny. Its init, `tiny-init`, borrows /usr and /var from
an image of the whole Debian tree, which also serves as the live system of a rescue.
"""

import itertools
import shutil
import signal
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from debian import PATIENCE_SECONDS, Debian
from guest import DEAD_END, disk, drive, run_guest

from support import apt
from support.target import Argument, Target
from support.tools import missing, need
from support.volumes import AES, CHEAP_PBKDF, MIB, OFFLINE, PASSPHRASE, XTS, disk_tool

OVMF = Path("/usr/share/OVMF")
BOOT_UUID = "0b007000-0000-4000-8000-000000000000"
SHIM_GUID = "605dab50-e046-4300-abb6-3dd810dd8b23"
TO_LEA = ("-c", XTS, "-s512", "--hotzone-size=8M", *CHEAP_PBKDF)
# The chroot has no disks for update-grub to look at, so this describes the guest's.
GRUB_PROBE = f"""#!/bin/sh
case $* in
*--target=device*) echo /dev/mapper/vg-root ;;
*--target=fs_uuid*) echo {BOOT_UUID} ;;
*--target=fs*) echo ext2 ;;
esac
"""


def make_filesystem(target: Target, contents: Path, image: Path, mib: int, *options: str) -> None:
    arguments: list[Argument] = ["-qF", "-b4096", *options, "-d", contents, image, f"{mib}M"]
    target.run(need("mkfs.ext4"), *arguments, timeout=PATIENCE_SECONDS)


@dataclass(frozen=True)
class Luks:
    target: Target
    image: Path

    def run(self, *args: Argument, check: bool = True) -> int:
        tool = disk_tool(self.target, "lea-cryptsetup")
        key = PASSPHRASE.encode()
        options = {"cwd": self.image.parent, "input": key, "start_new_session": True}
        return self.target.run(tool, *args, "-qd-", self.image, check=check, **options).returncode

    @property
    def state(self) -> str:
        tool = disk_tool(self.target, "lea-volume-state")
        return str(self.target.run(tool, self.image, text=True).stdout).strip()

    @property
    def header(self) -> bytes:
        return self.image.read_bytes()[:MIB]

    def encrypt(self) -> None:
        """Makes a plain image a volume in AES."""
        with self.image.open("ab") as file:
            file.write(bytes(8 * MIB))
        room = ("--reduce-device-size=8M", "--sector-size=4096")
        self.run("reencrypt", "--encrypt", OFFLINE, "-c", AES, *room, *CHEAP_PBKDF)

    def copy(self, name: str) -> "Luks":
        """A copy with a UUID of its own, unless it is being converted."""
        copy = Luks(self.target, self.image.with_name(f"{name}.img"))
        shutil.copy(self.image, copy.image)
        copy.run("luksUUID", f"--uuid={uuid.uuid4()}", check=False)
        return copy

    def cuts(self, name: str) -> Iterator[tuple[int, "Luks"]]:
        """Yields each fsync's number, with a copy whose conversion to LEA was killed there."""
        count = self.image.with_suffix(".count")
        for number in itertools.count(1):
            cut = self.copy(f"{name}-{number}")
            count.write_bytes(b"")
            killer = self.target.with_env(
                LD_PRELOAD=self.target.program("libkiller.so"),
                KILL_CALL="fsync",
                KILL_AT=number,
                KILL_UNDER=cut.image,
                KILL_COUNT=count,
            )
            status = Luks(killer, cut.image).run("reencrypt", OFFLINE, *TO_LEA, check=False)
            if status == 0:
                return
            assert status == -signal.SIGKILL
            yield number, cut


def make_root(debian: Debian, image: Path) -> Luks:
    """The volume group `vg` with the volume `root`, in AES."""
    target, tree, root = debian.target, debian.tree, debian.tree / "tiny-root"
    debian.shell("""
        mkdir /tiny-root && cd /tiny-root
        mkdir -p boot dev live proc run sys tmp var usr/bin usr/sbin usr/lib usr/lib64
        cp -a /bin /sbin /lib /lib64 /etc /tiny-init .
        libraries=$(ldd /usr/bin/busybox | grep -o '/[^ ]*')
        cp --parents /usr/bin/busybox /usr/lib/os-release $libraries .
        echo 'root_crypt /dev/vda none luks' >etc/crypttab
        echo 'written by the host' >note
    """)
    image.write_bytes(bytes(24 * MIB))
    # LVM writes its metadata through a loop device, and activates nothing.
    loop = target.run(need("losetup"), "--find", "--show", image, text=True).stdout.strip()
    try:
        options = f"--driverloaded n --devices {loop}"
        debian.shell(f"""
            mknod {loop} b 7 {loop.removeprefix("/dev/loop")}
            mount -t sysfs -o ro sysfs /sys
            vgcreate {options} --dataalignment 1M vg {loop}
            lvcreate {options} --activate n --zero n --size 20M --name root vg
            rm {loop}
        """)
    finally:
        target.run("losetup", "--detach", loop)
    make_filesystem(target, root, image, 20, f"-Eoffset={MIB}")
    shutil.rmtree(tree / "tiny-root")
    volume = Luks(target, image)
    volume.encrypt()
    return volume


@dataclass(frozen=True)
class Machine:
    debian: Debian
    folder: Path

    @property
    def live(self) -> Path:
        return self.folder / "live.img"

    def disks(self, root: Luks, job: str) -> list[str]:
        """The root is vda, /boot with the job is vdb, and the live system is vdc."""
        boot, image = self.debian.tree / "boot", self.folder / "boot.img"
        (boot / "job").write_text(job)
        make_filesystem(self.debian.target, boot, image, 256, "-U", BOOT_UUID)
        return [*disk(root.image), *disk(image, boot_index=1), *disk(self.live, ",snapshot=on")]

    def firmware(self, is_enrolled: bool) -> list[str]:
        """OVMF with Secure Boot on and Microsoft's keys, and perhaps DKMS's key in shim's list."""
        if not OVMF.exists():
            missing("ovmf")
        variables = Path(shutil.copy(OVMF / "OVMF_VARS_4M.ms.fd", self.folder / "variables.img"))
        if is_enrolled:
            tool = apt.cache_dir() / "venv/bin/virt-fw-vars"
            key = self.debian.tree / "var/lib/dkms/mok.pub"
            if not tool.exists():
                missing("virt-firmware")
            plain = self.debian.target.with_env(OPENSSL_MODULES=None)
            plain.run(tool, "--inplace", variables, "--add-mok", SHIM_GUID, key)
        return [
            *("-machine", "q35,smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on"),
            *drive(OVMF / "OVMF_CODE_4M.ms.fd", "if=pflash,readonly=on"),
            *drive(variables, "if=pflash"),
        ]

    def efi_partition(self, commands: str) -> list[str]:
        target, tree, image = self.debian.target, self.debian.tree, self.folder / "efi.img"
        efi = self.folder / "EFI"
        for name in ("BOOT", "debian"):
            (efi / name).mkdir(parents=True, exist_ok=True)
        shutil.copy(tree / "usr/lib/shim/shimx64.efi.signed", efi / "BOOT/BOOTX64.EFI")
        grub = tree / "usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed"
        shutil.copy(grub, efi / "BOOT/grubx64.efi")
        (efi / "debian/grub.cfg").write_text(f"search.fs_uuid {BOOT_UUID} root\n{commands}\n")
        image.write_bytes(bytes(16 * MIB))
        target.run(need("mformat"), "-i", image, "::")
        target.run(need("mcopy"), "-i", image, "-s", efi, "::")
        return disk(image, boot_index=0)

    def boot(
        self,
        name: str,
        root: Luks,
        job: str = "",
        is_enrolled: bool = True,
        grub: str = "configfile /grub/grub.cfg",
        until: str = DEAD_END,
    ) -> str:
        """Boots through shim and GRUB, under Secure Boot, and returns the console."""
        machine = [
            *self.firmware(is_enrolled),
            *self.disks(root, job),
            *self.efi_partition(grub),
        ]
        return run_guest(self.debian.target, machine, self.folder / f"{name}.log", until)
