"""Upgrades of our packages and of the kernel, under Debian's real dpkg, DKMS and GRUB scripts.

Nothing boots here. The tests share one tree and run in order, because each build takes a while.
"""

import contextlib
import hashlib
import re
import shutil

import pytest
from debian import new_debian

from support.target import ROOT
from support.tools import need
from support.volumes import XTS

pytestmark = pytest.mark.long

RELEASE_1_0_0 = "2b867ba"
DKMS = "openssl-provider-lea-dkms"
CHECK = "/usr/libexec/lea-boot-check"
FILES = {
    "/etc/crypttab": f"swap /dev/null /dev/urandom plain,cipher={XTS},size=512\n",
    "/etc/initramfs-tools/conf.d/small": "MODULES=list\nRESUME=none\nCOMPRESSLEVEL=1\n",
    # A chroot has no disk for GRUB to ask about.
    "/usr/sbin/grub-probe": """#!/bin/sh
case $* in
*=device*) echo /dev/vda ;;
*=fs_uuid*) echo 1234 ;;
*=fs\\ * | *=fs) echo ext2 ;;
esac
""",
}
BREAK_THE_RELEASE = f"""
dpkg-deb --raw-extract /new/{DKMS}_*.deb /broken
cd /broken
version=$(ls usr/src | cut -d- -f2)
mv usr/src/lea-$version usr/src/lea-99
sed -i "s/$version/99/g" DEBIAN/control DEBIAN/p* DEBIAN/md5sums usr/src/lea-99/dkms.conf
echo '#error this release is broken' >> usr/src/lea-99/module.c
dpkg-deb --build . /broken.deb
"""


def make_debs(target, build_dir, folder):
    config = build_dir / "CPackConfig.cmake"
    target.run(need("cpack"), "--config", config, "-G", "DEB", "-B", folder, timeout=600)
    shutil.rmtree(folder / "_CPack_Packages")


def build_1_0_0(target, folder):
    folder.mkdir()
    archive = target.run(need("git"), "-C", ROOT, "archive", RELEASE_1_0_0).stdout
    target.run("tar", "-xC", folder, input=archive)
    target.run(need("cmake"), "-S", folder, "-B", folder / "build", timeout=600)
    target.run(need("cmake"), "--build", folder / "build", "--parallel", 2, timeout=1800)
    return folder / "build"


@pytest.fixture(scope="module")
def debian(target, tmp_path_factory):
    """It has release 1.0.0, a volume that needs LEA, and two kernels that can open that."""
    folder = tmp_path_factory.mktemp("upgrades")
    try:
        old_build = build_1_0_0(target, folder / "1.0.0")
        debian = new_debian(target, folder / "tree")
        make_debs(target, old_build, debian.tree / "old")
        make_debs(target, target.build_dir, debian.tree / "new")
        for path, text in FILES.items():
            debian.write(path, text)
        debian.shell("dpkg --install /old/*.deb; update-initramfs -c -k all")
        debian.shell("mkdir -p /boot/grub; update-grub")
        yield debian
    finally:
        shutil.rmtree(folder)


@contextlib.contextmanager
def without_headers(debian, kernel):
    link = debian.tree / f"usr/lib/modules/{kernel}/build"
    hidden = link.rename(debian.tree / f"headers-{kernel}")
    try:
        yield
    finally:
        hidden.rename(link)


def digests(debian, pattern):
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in debian.tree.glob(pattern)}


def modules(debian, kernel="*"):
    return digests(debian, f"usr/lib/modules/{kernel}/updates/dkms/lea.ko*")


def initramfs(debian, kernel):
    return digests(debian, f"boot/initrd.img-{kernel}")


def default_kernel(debian):
    """The kernel of the entry that GRUB's default of 0 leads to."""
    config = (debian.tree / "boot/grub/grub.cfg").read_text()
    entry = "gnulinux-simple-1234"
    if redirect := re.search(r"""\[ "\$default" = '0' \]; then set default='(.*)>(.*)'""", config):
        assert re.search(rf"(?m)^submenu .* '{redirect[1]}' {{$", config)
        entry = redirect[2]
    return re.search(rf"(?s)menuentry [^\n]* '{entry}' {{.*?/vmlinuz-(\S+)", config)[1]


def test_the_upgrade_from_1_0_0_keeps_an_initramfs_that_it_cannot_rebuild(debian):
    old, new = debian.kernels
    before = {kernel: initramfs(debian, kernel) for kernel in (old, new)}
    with without_headers(debian, old):
        output = debian.shell("dpkg --install /new/*.deb", fails=True)
    assert f"the initramfs of kernel {old} was left as it was" in output
    assert initramfs(debian, old) == before[old]
    assert initramfs(debian, new) != before[new]
    assert modules(debian, new)
    debian.shell(CHECK)
    owner = debian.shell("dpkg --search /usr/bin/lea-cryptsetup")
    assert owner.startswith("openssl-provider-lea-cryptsetup:")

    debian.shell("dpkg --configure --pending")
    assert initramfs(debian, old) != before[old]
    assert debian.shell(f"dpkg --audit; {CHECK} --with-repair") == ""


def test_a_release_that_fails_to_compile_keeps_every_module(debian):
    before = modules(debian)
    assert len(before) == 2
    debian.shell(BREAK_THE_RELEASE)
    output = debian.shell("dpkg --install /broken.deb", fails=True)
    for kernel in debian.kernels:
        assert f"failed to build for kernel {kernel}" in output
    assert modules(debian) == before
    # A record whose sources are gone would stop DKMS for every module.
    assert debian.shell(f"dkms status; {CHECK}") == "lea/99: added\n"


def test_a_kernel_without_headers_does_not_become_the_default(debian):
    old, new = debian.kernels
    assert default_kernel(debian) == new
    debian.shell(f"/etc/kernel/prerm.d/lea {new}; rm /boot/initrd.img-{new}")
    assert not modules(debian, new)
    with without_headers(debian, new):
        output = debian.shell(f"dpkg-reconfigure linux-image-{new}", fails=True)
        assert f"kernel {new} has no LEA module" in output
        assert f"GRUB will boot kernel {old}" in debian.shell("update-grub")
    assert default_kernel(debian) == old
    debian.shell(CHECK, fails=True)


def test_an_install_keeps_the_module_of_a_kernel_without_headers(debian):
    old, new = debian.kernels
    before = modules(debian, old)
    assert before
    with without_headers(debian, old):
        for _ in ("another release", "the same one"):
            output = debian.shell(f"dpkg --install /new/{DKMS}_*.deb")
            assert f"kernel {old} has no headers, so it keeps" in output
            assert modules(debian, old) == before
    assert debian.shell(CHECK) == ""
    assert default_kernel(debian) == new


def test_installing_lea_cryptsetup_updates_every_initramfs(debian):
    debian.shell("dpkg --remove openssl-provider-lea-disk openssl-provider-lea-cryptsetup")
    output = debian.shell(f"{CHECK} --with-repair", fails=True)
    assert output.count("lacks lea-cryptsetup") == 2
    debian.shell(f"dpkg --install /new/*-cryptsetup_*.deb; {CHECK} --with-repair")


def test_removal_deletes_the_modules_that_were_kept(debian):
    before = modules(debian)
    debian.shell(f"dpkg --remove {DKMS}", fails=True)
    assert modules(debian) == before
    debian.shell(f": > /etc/crypttab; dpkg --remove {DKMS}; update-grub")
    assert not modules(debian)
    assert debian.shell("dkms status") == ""
