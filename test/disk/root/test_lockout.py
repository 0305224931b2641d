"""Nothing that an administrator does to an encrypted root leaves a machine that can't boot.

The tests share one Debian tree, and the last two damage it.
"""

import hashlib
import random
import re
import shutil
from pathlib import Path

import pytest
from debian import new_debian
from guest import (
    DEAD_END,
    KERNEL_ARGUMENTS,
    PROMPT,
    disk,
    reported,
    run_guest,
    without_boot_loader,
)
from installer_layout import GRUB_PROBE, TO_LEA, Luks, Machine, make_filesystem, make_root

from support.tools import need
from support.volumes import AES, MIB, OFFLINE, PASSPHRASE, XTS

pytestmark = pytest.mark.long

MANUAL = Path(__file__).parents[3] / "docs/kernel-module.md"
ROOT = "root=/dev/mapper/vg-root rw init=/tiny-init"
FILES = {
    # The options stand in for the mounted root and its header, which the chroot doesn't have.
    "/etc/crypttab": f"root_crypt /dev/vda none luks,initramfs,cipher={XTS}\n",
    "/etc/initramfs-tools/conf.d/small": "MODULES=list\nRESUME=none\nCOMPRESSLEVEL=1\n",
    "/etc/initramfs-tools/modules": "virtio_pci\nvirtio_blk\next4\n",
    "/etc/default/grub": "GRUB_TIMEOUT=0\nGRUB_TERMINAL=console\n"
    f"GRUB_CMDLINE_LINUX='{KERNEL_ARGUMENTS} {ROOT} quiet'\n",
    "/usr/sbin/grub-probe": GRUB_PROBE,
    "/etc/key": PASSPHRASE,
    "/note": "the live system\n",
}
DRACUT = "dracut --force --no-hostonly --no-compress --nostrip"
DRACUT += " --drivers 'virtio_pci virtio_blk ext4'"
DRACUT_MODULES = {"dracut": "", "dracut-systemd": "systemd systemd-initrd dracut-systemd"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lockout")
    yield folder
    # The consoles' logs stay.
    shutil.rmtree(folder / "tree", ignore_errors=True)
    for image in folder.glob("*.img"):
        image.unlink()


@pytest.fixture(scope="module")
def debian(target, folder):
    """With the packages installed. /stale.img is the older kernel's initramfs from before that."""
    debian = new_debian(target, folder / "tree")
    config = target.build_dir / "CPackConfig.cmake"
    target.run(need("cpack"), "--config", config, "-G", "DEB", "-B", folder / "debs", cwd=folder)
    (debian.tree / "debs").mkdir()
    for package in folder.glob("debs/*.deb"):
        shutil.copy(package, debian.tree / "debs")
    shutil.copy(Path(__file__).with_name("tiny-init"), debian.tree)
    shutil.copy(target.program("libkiller.so"), debian.tree / "usr/lib")
    for path, text in FILES.items():
        debian.write(path, text)
    debian.shell(f"""
        for kernel in {" ".join(debian.kernels)}; do update-initramfs -c -k $kernel; done
        cp /boot/initrd.img-{debian.kernel} /stale.img
        dpkg --install /debs/*.deb
        mkdir -p /boot/grub && ln -s . /boot/boot && update-grub
    """)
    return debian


@pytest.fixture(scope="module")
def machine(target, debian, folder):
    machine = Machine(debian, folder)
    make_filesystem(target, debian.tree, machine.live, 3072, "-O^has_journal")
    return machine


@pytest.fixture(scope="module")
def aes_root(debian, folder):
    return make_root(debian, folder / "aes.img")


@pytest.fixture(scope="module")
def lea_root(aes_root):
    root = aes_root.copy("lea")
    root.run("reencrypt", OFFLINE, *TO_LEA)
    return root


@pytest.fixture(scope="module")
def cut_roots(aes_root):
    """Each state that a cut can leave, with the fsyncs' numbers and the roots that have it."""
    by_state = {}
    for number, cut in aes_root.cuts("cut"):
        by_state.setdefault(cut.state, []).append((number, cut))
    return by_state


def assert_booted(console, cipher=XTS):
    assert reported(console, "job") == ["finished"], console
    assert "written by the host" in reported(console, "note"), console
    assert set(reported(console, "cipher")) == {cipher}, console
    assert not re.search("WARNING: CPU|BUG:", console), console


def test_a_running_root_is_converted_only_if_it_will_boot_and_survives_a_cut(
    machine, aes_root, cut_roots
):
    old, *_, new = machine.debian.kernels
    clean_up = [number for number, _ in cut_roots["converted lea"]]
    convert = f"lea-cryptsetup reencrypt -q -d /etc/key {' '.join(TO_LEA)} /dev/vda"
    job = f"""
        /lib/systemd/systemd-udevd --daemon
        mv /boot/initrd.img-{old} /tmp/current.img
        cp /live/stale.img /boot/initrd.img-{old}
        {{ {convert} 2>&1; echo "status $?"; }} | report stale
        /usr/libexec/lea-cryptsetup/lea-volume-state /dev/vda | report state

        mv /tmp/current.img /boot/initrd.img-{old}
        : >/tmp/count
        LD_PRELOAD=/usr/lib/libkiller.so KILL_CALL=fsync KILL_AT={clean_up[-2]} \\
            KILL_UNDER=/dev/vda KILL_COUNT=/tmp/count setsid --wait {convert}
        lea-cryptsetup repair -d /etc/key /dev/vda 2>&1 | report repair
    """
    root = aes_root.copy("online")
    first = machine.boot("convert", root, job)
    assert_booted(first, AES)
    assert reported(first, "firmware") == ["SecureBoot enabled"]
    assert reported(first, "kernel")[-1] == new
    refusal = "\n".join(reported(first, "stale"))
    assert old in refusal, first
    assert refusal.endswith("status 1"), first
    assert reported(first, "state") == ["none other"]
    advice = " ".join(reported(first, "repair"))
    assert "reboot" in advice, first
    assert "Never use stock cryptsetup" in advice
    assert root.state == "converted lea"

    second = machine.boot("convert-reboot", root, "/usr/libexec/lea-boot-check; echo check: $?")
    assert_booted(second)
    assert reported(second, "check") == ["0"], second
    assert root.state == "none lea"


@pytest.fixture(scope="module")
def cut_volumes(target, folder):
    """The first small volume in each kind of header that a cut leaves, and their data's hash."""
    text = random.Random(20).randbytes(9 * MIB)
    volume = Luks(target, folder / "small.img")
    volume.image.write_bytes(text)
    volume.encrypt()
    kinds = {}
    for _, cut in volume.cuts("small"):
        dump = target.run(need("cryptsetup"), "luksDump", "--disable-locks", cut.image).stdout
        keyslots = len(re.findall(rb"\d: luks2\n", dump))
        if cut.state.endswith("lea"):
            kinds.setdefault((cut.state, keyslots, b"in-reencryption" in dump), cut)
    return list(kinds.values()), hashlib.md5(text, usedforsecurity=False).hexdigest()


@pytest.mark.parametrize("tool", ["initramfs-tools", *DRACUT_MODULES])
def test_a_cut_at_any_point_boots(target, machine, cut_roots, cut_volumes, tool):
    """The root was cut in its last step. Volumes beside it have every other kind of header."""
    debian, kernel = machine.debian, machine.debian.kernel
    root = cut_roots["last-step lea"][-1][1].copy(tool)
    others = [each.copy(f"{tool}-{index}") for index, each in enumerate(cut_volumes[0])]
    before = [each.state for each in others]
    assert set(before) == {"converting lea", "last-step lea", "converted lea", "none lea"}
    healthy = others[before.index("none lea")]
    untouched = healthy.image.read_bytes()
    names = dict(zip("adefghijklm", [root, *others], strict=False))
    if tool == "initramfs-tools":
        initramfs = f"boot/initrd.img-{kernel}"
        unlock = " ".join(f"cryptopts=target=crypt_{x},source=/dev/vd{x},luks" for x in names)
    else:
        initramfs = f"{tool}.img"
        modules = f"base crypt lvm kernel-modules lea lea-cryptsetup {DRACUT_MODULES[tool]}"
        debian.shell(f"{DRACUT} --modules '{modules}' --kver {kernel} /{initramfs}")
        uuids = [each.header[168:204].decode() for each in names.values()]
        unlock = " ".join(f"rd.luks.uuid={each}" for each in uuids)
        unlock += " rd.lvm.vg=vg rd.shell=0 rd.emergency=poweroff systemd.show_status=error"
        unlock += " rootflags=x-systemd.device-timeout=0"
    job = "for each in /dev/mapper/crypt_[d-z] /dev/mapper/luks-*; do\n"
    job += "[ ! -e $each ] || head -c 9M $each | md5sum | cut -c -32 | report data; done"
    options = [
        *without_boot_loader(
            debian.tree / f"boot/vmlinuz-{kernel}", debian.tree / initramfs, f"{ROOT} {unlock}"
        ),
        *machine.disks(root, job),
        *(option for each in others for option in disk(each.image)),
    ]
    console = run_guest(target, options, machine.folder / f"{tool}.log")
    assert reported(console, "job") == ["finished"], console
    assert "written by the host" in reported(console, "note")
    assert reported(console, "data").count(cut_volumes[1]) == len(others), console
    assert root.state == "none lea"
    finished = [each if each == "converting lea" else "none lea" for each in before]
    assert [each.state for each in others] == finished
    assert healthy.image.read_bytes() == untouched


def test_a_key_that_is_not_enrolled_is_named_before_the_prompt(machine, lea_root):
    until = f"{DEAD_END}|Please unlock disk"
    console = machine.boot("not-enrolled", lea_root, is_enrolled=False, until=until)
    assert re.search("rejected the LEA module's signature.*Please unlock", console, re.S), console
    assert "no LEA module" not in console


def boot_live_system(machine, name, root, job):
    """Under Secure Boot, where DKMS's key is not enrolled. It unlocks nothing."""
    kernel = machine.debian.kernel
    live = f"linux /vmlinuz-{kernel} {KERNEL_ARGUMENTS} root=/dev/vdc rw init=/tiny-init cryptopts="
    grub = f"{live}\ninitrd /initrd.img-{kernel}\nboot"
    job = f"modprobe lea 2>&1 | report module\n{job}"
    console = machine.boot(name, root, job, is_enrolled=False, grub=grub)
    assert "Key was rejected" in "".join(reported(console, "module")), console
    return console


def test_the_manuals_rescue_opens_lvm_without_the_module(machine, lea_root):
    rescue = re.search(r"^# (lea-mount --run .*?)\n```", MANUAL.read_text(), re.S | re.M)
    assert rescue
    command = rescue[1].replace("/dev/sda3", "-d /etc/key /dev/vda").replace("sda2", "vdb")
    # In place of the administrator at the root's shell. The tiny root has only busybox.
    typed = 'busybox sh -c "[ -e /boot/job ] && [ -e /proc/self ] && echo rescued >>/note"'
    job = f"""
        /lib/systemd/systemd-udevd --daemon
        modprobe --all fuse loop
        {command.replace("chroot /mnt", f"chroot /mnt {typed}")}
        echo "rescue: $?"
        dmsetup ls | report left
        {command.replace("chroot /mnt", "grep -H rescued /mnt/note")}
    """
    console = boot_live_system(machine, "rescue", lea_root.copy("rescued"), job)
    assert reported(console, "rescue") == ["0"], console
    assert reported(console, "left") == ["No devices found"]
    assert "/mnt/note:rescued" in console


def test_a_key_that_is_not_enrolled_fails_the_build_of_an_initramfs(machine, lea_root):
    kernel = machine.debian.kernel
    job = f"""
        before=$(md5sum /boot/initrd.img-{kernel})
        {{ update-initramfs -u -k {kernel} 2>&1; echo "status $?"; }} | report build
        echo "$before" | md5sum --check | report initramfs
    """
    console = boot_live_system(machine, "build", lea_root, job)
    build = "\n".join(reported(console, "build"))
    assert "mokutil --import" in build, console
    assert build.endswith("status 1")
    assert reported(console, "initramfs")[-1].endswith("OK")


def test_boots_after_an_upgrade_that_does_not_compile(machine, lea_root):
    debian = machine.debian
    debian.shell(r"""
        dpkg-deb --raw-extract /debs/*-dkms_*.deb /broken && cd /broken
        version=$(ls usr/src | sed 's/^lea-//')
        mv usr/src/lea-$version usr/src/lea-99.0.0
        sed -i "s/$version/99.0.0/g" DEBIAN/* usr/src/*/dkms.conf
        find usr/src -name '*.c' | xargs sed -i '1i #error this release is broken'
        dpkg-deb -Znone --build /broken /broken.deb
    """)
    debian.shell("dpkg --install /broken.deb", fails=True)
    debian.shell(f"update-initramfs -u -k {debian.kernels[-1]}; update-grub")
    header = lea_root.header
    console = machine.boot("failed-upgrade", lea_root)
    assert_booted(console)
    assert reported(console, "kernel")[-1] == debian.kernels[-1]
    # This is also the healthy boot: one prompt, no word from us, and the same header.
    assert len(PROMPT.findall(console.encode())) == 1
    assert not re.search("^lea: ", console, re.M), console
    assert lea_root.header == header


def test_a_kernel_without_headers_does_not_become_the_default(machine, lea_root):
    debian = machine.debian
    *_, old, new = debian.kernels
    # Leave only what unpacking the newer kernel's package does, and then configure that package.
    debian.shell(f"""
        rm -rf /var/lib/dkms/lea/*/{new} /var/lib/dkms/lea/kernel-{new}-* /lib/modules/{new}/updates
        dpkg --purge --force-depends linux-headers-{new} linux-headers-cloud-amd64
        rm -f /boot/initrd.img-{new}
    """)
    debian.shell(f"dpkg-reconfigure linux-image-{new}", fails=True)
    debian.shell("update-grub")
    console = machine.boot("no-headers", lea_root)
    assert_booted(console)
    assert reported(console, "kernel")[-1] == old
