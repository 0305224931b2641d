"""Debian installs the DKMS package, and boots from an LEA root."""

import re
import shutil
from pathlib import Path

import pytest
from debian import new_debian
from guest import reported

from support.tools import need
from support.volumes import CHEAP_PBKDF, ESSIV, MIB, OFFLINE, PASSPHRASE, XTS, disk_tool

pytestmark = pytest.mark.long

PACKAGE = "openssl-provider-lea-dkms"
NO_TIMEOUT = "x-systemd.device-timeout=0"
FILES = {
    # The initramfs option stands in for the mounted root, which the chroot doesn't have.
    "/etc/crypttab": f"root /dev/vda none luks,initramfs,{NO_TIMEOUT}\n"
    f"data /dev/vdb /etc/data.key luks,{NO_TIMEOUT}\n",
    "/etc/fstab": f"/dev/mapper/root / ext4 defaults 0 0\n"
    f"/dev/mapper/data /srv ext4 {NO_TIMEOUT}\n",
    "/etc/data.key": PASSPHRASE,
    "/show-mappings": "#!/bin/sh\n/usr/sbin/dmsetup table\nsleep 1\n/usr/sbin/poweroff -f\n",
    # A small initramfs, because the emulated guest has to build one.
    "/etc/initramfs-tools/conf.d/small": "MODULES=list\nRESUME=none\nCOMPRESSLEVEL=1\n",
    "/etc/initramfs-tools/modules": "virtio_pci\nvirtio_blk\next4\n",
    "/etc/systemd/system/job.service": """
[Unit]
RequiresMountsFor=/srv
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
ExecStart=/guest-job
StandardOutput=tty
""",
}
DRACUT = "dracut --force --no-hostonly --no-compress --nostrip --omit systemd --kver {kernel} "
DRACUT += "--drivers 'virtio_pci virtio_blk ext4' {image}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    yield folder
    # The consoles' logs stay.
    shutil.rmtree(folder / "tree", ignore_errors=True)
    for image in folder.glob("*.img"):
        image.unlink()


@pytest.fixture(scope="module")
def debian(target, folder):
    """With the package installed, and an initramfs from initramfs-tools."""
    debian = new_debian(target, folder / "tree")
    for older in debian.kernels[:-1]:
        debian.shell(f"dpkg --purge linux-image-{older} linux-headers-{older}")
    config = target.build_dir / "CPackConfig.cmake"
    only = ("-G", "DEB", "-D", "CPACK_COMPONENTS_ALL=dkms")
    target.run(need("cpack"), "--config", config, *only, "-B", folder, cwd=folder)
    (package,) = folder.glob("*.deb")
    shutil.copy(package, debian.tree / "package.deb")
    shutil.copy(Path(__file__).with_name("guest-job"), debian.tree)
    for path, text in FILES.items():
        debian.write(path, text)
    debian.shell("chmod +x /show-mappings; dpkg --install /package.deb")
    debian.shell(f"update-initramfs -c -k {debian.kernel}")
    return debian


def encrypted_filesystem(target, contents, image, size, cipher):
    key = image.with_suffix(".key")
    key.write_text(PASSPHRASE)
    target.run(
        need("mkfs.ext4"), "-q", "-b4096", "-L", image.stem, "-d", contents, image, f"{size}M"
    )
    with image.open("r+b") as file:
        file.truncate((size + 32) * MIB)
    options = ("--encrypt", "-q", "-d", key, "-c", cipher, "--sector-size=4096", *CHEAP_PBKDF)
    room = ("--reduce-device-size=32M", "--resilience=none", OFFLINE)
    tool = disk_tool(target, "lea-cryptsetup")
    target.run(tool, "reencrypt", *options, *room, image, cwd=image.parent)
    return image


@pytest.fixture(scope="module")
def root(target, debian, folder):
    return encrypted_filesystem(target, debian.tree, folder / "root.img", 1536, XTS)


def test_boots_and_boots_again_with_the_initramfs_that_it_built(target, debian, root, folder):
    (folder / "data").mkdir()
    (folder / "data/note").write_text("written by the host\n")
    data = encrypted_filesystem(target, folder / "data", folder / "data.img", 16, ESSIV)
    rebuilt = folder / "initramfs.img"
    rebuilt.write_bytes(bytes(32 * MIB))

    def boot(initramfs, disks, log):
        arguments = "root=/dev/mapper/root systemd.unit=job.service systemd.show_status=error"
        arguments += " systemd.mask=ldconfig.service systemd.mask=systemd-hwdb-update.service"
        console = debian.boot(initramfs, arguments, disks, folder / log)
        assert reported(console, "job") == ["finished"], console
        assert "/dev/mapper/root" in reported(console, "root")
        assert sorted(reported(console, "mapping")) == [f"data: {ESSIV}", f"root: {XTS}"]
        assert not re.search("WARNING: CPU|BUG:", console), console
        return console

    first = boot(debian.tree / f"boot/initrd.img-{debian.kernel}", [root, data, rebuilt], "1.log")
    assert reported(first, "note") == ["written by the host"]
    for name in ("root", "data"):
        assert f"lea:     {name} (open)" in reported(first, "open volumes")
        assert f"lea:     {name} (in /etc/crypttab)" in reported(first, "removal")

    second = boot(rebuilt, [root, data], "2.log")
    assert reported(second, "note") == ["written by the first boot"]


def test_boots_with_dracut(debian, root, folder):
    debian.shell(DRACUT.format(kernel=debian.kernel, image="/dracut.img"))
    arguments = "root=LABEL=root rd.auto rd.shell=0 rd.emergency=poweroff init=/show-mappings"
    console = debian.boot(debian.tree / "dracut.img", arguments, [root], folder / "dracut.log")
    assert re.search(rf"luks-\S+: 0 \d+ crypt {XTS} ", console), console


def test_nobody_is_locked_out(debian, root):
    """It comes last, and after the root's image is made, because it takes the package away."""
    kernel = debian.kernel
    initramfs = debian.tree / f"boot/initrd.img-{kernel}"
    module = debian.tree / f"usr/lib/modules/{kernel}/updates/dkms/lea.ko"
    with root.open("rb") as image:
        (debian.tree / "header").write_bytes(image.read(16 * MIB))
    debian.write("/etc/crypttab", "root /header none luks\n")

    assert "root (in /etc/crypttab)" in debian.shell(f"dpkg --remove {PACKAGE}", fails=True)
    assert module.exists()

    debian.shell("dpkg --install /package.deb")  # an upgrade is no removal
    assert "lea.ko" in debian.shell(f"lsinitramfs /boot/{initramfs.name}")

    # As after a kernel upgrade for which DKMS built nothing.
    debian.shell(f"dkms uninstall lea/$(ls /var/lib/dkms/lea | grep '^[0-9]') -k {kernel}")
    working = initramfs.read_bytes()
    for command in ("update-initramfs -u", DRACUT.format(kernel=kernel, image="/refused.img")):
        assert f"kernel {kernel} has no LEA module" in debian.shell(command, fails=True)
    assert initramfs.read_bytes() == working
    assert not (debian.tree / "refused.img").exists()

    debian.shell(f"dkms autoinstall -k {kernel}")  # as the message advises
    assert module.exists()

    debian.write("/etc/crypttab", "")
    debian.shell(f"dpkg --remove {PACKAGE}")
    assert not module.exists()
    assert debian.shell("dkms status") == ""
    assert "lea.ko" not in debian.shell(f"lsinitramfs /boot/{initramfs.name}")
