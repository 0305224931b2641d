"""The scripts that run in an initramfs, without a guest. test_lockout.py boots with them."""

import os
import shutil
from pathlib import Path

import pytest
from installer_layout import Luks

from support.sandbox import sandbox
from support.tools import need
from support.volumes import MIB, PASSPHRASE, disk_tool, stock_cryptsetup

FOLDER = "/usr/libexec/lea-cryptsetup"
# Each takes the key on stdin and the volume as $0. None activates it: they only try the key.
TRY_KEY = 'cryptsetup open --test-passphrase --key-file=- "$0"'
CRYPTROOT = f"""
    key=$(cat) CRYPTTAB_NAME=root CRYPTTAB_SOURCE=$0
    stock_run_keyscript() {{ printf %s "$key"; }}
    stock_unlock_mapping() {{ {TRY_KEY}; }}
    . {FOLDER}/wrap-cryptroot.sh
    run_keyscript 0 | unlock_mapping
"""
UNLOCKERS = {
    "initramfs-tools": CRYPTROOT,
    "dracut": f'{FOLDER}/wrap-cryptsetup -d - --test-passphrase luksOpen "$0" root',
    "systemd": f'cat >key; {FOLDER}/wrap-systemd-cryptsetup attach root "$0" "$PWD/key" luks',
}


class Initramfs:
    """The installed scripts, with a file as the console and a stand-in for modprobe."""

    def __init__(self, system, folder):
        self.system, self.folder = system, folder
        (folder / "console").touch()
        cmake = (need("cmake"), "--install", system.build_dir, "--prefix", "/usr", "--component")
        for component in ("provider", "cryptsetup"):
            system.run(*cmake, component)
        script = f"""
            mount --bind console /dev/console && mount -t tmpfs run /run
            files=$({FOLDER}/list-files)
            cp $(echo "$files" | grep -v ^{FOLDER}) {FOLDER}
            mkdir {FOLDER}/stock && ln -s "$0" {FOLDER}/stock
        """
        system.run("sh", "-ec", script, stock_cryptsetup(system))
        self.stand_in("/usr/local/sbin/modprobe", "")
        self.stand_in("/usr/local/sbin/systemd-ask-password", "cat key")
        opener = 'cryptsetup open --test-passphrase --key-file="$4" "$3"'
        self.stand_in(f"{FOLDER}/stock/systemd-cryptsetup", opener)

    def stand_in(self, path, script):
        text = f"#!/bin/sh\n{script}\n".encode()
        self.system.run("sh", "-c", 'cat >"$0" && chmod +x "$0"', path, input=text)

    def unlocks(self, unlocker, volume, key=PASSPHRASE):
        script = UNLOCKERS[unlocker]
        result = self.system.run("sh", "-c", script, volume.image, input=key.encode(), check=False)
        return result.returncode == 0


@pytest.fixture(scope="module")
def volumes(target, tmp_path_factory):
    """For each state that a cut leaves, the last volume in it."""
    volume = Luks(target, tmp_path_factory.mktemp("cuts") / "aes.img")
    volume.image.write_bytes(bytes(MIB))
    volume.encrypt()
    found = {}
    for _, cut in volume.cuts("cut"):
        if earlier := found.get(cut.state):
            earlier.image.unlink()
        found[cut.state] = cut
    yield found
    shutil.rmtree(volume.image.parent)


@pytest.fixture
def initramfs(target, tmp_path):
    disk_tool(target, "lea-volume-state")
    if not Path("/dev/console").exists():
        pytest.skip("there is no /dev/console to mount a file over")
    with sandbox(target, tmp_path, tmp_path.parent) as system:
        yield Initramfs(system, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("unlocker", UNLOCKERS)
def test_only_the_right_key_and_a_late_cut_change_a_header(initramfs, volumes, unlocker):
    for state in ("last-step lea", "converted lea"):
        volume = volumes[state].copy(unlocker)
        before = volume.header
        assert not initramfs.unlocks(unlocker, volume, "wrong")
        assert volume.header == before
        assert initramfs.unlocks(unlocker, volume)
        assert volume.state == "none lea"
    for state in ("none other", "none lea"):
        volume = volumes[state].copy(unlocker)
        before = volume.header
        (initramfs.folder / "console").write_text("")
        assert initramfs.unlocks(unlocker, volume)
        assert volume.header == before
        assert (initramfs.folder / "console").read_text() == ""


@pytest.mark.slow
def test_says_why_the_module_does_not_load(initramfs, volumes):
    console = initramfs.folder / "console"
    for error, message in [
        (
            "Key was rejected by service",
            "rejected the LEA module's signature",
        ),
        ("Module lea not found in directory /lib/modules/6", "has no LEA module"),
        ("Exec format error", "Exec format error"),
    ]:
        initramfs.stand_in("/usr/local/sbin/modprobe", f"echo '{error}' >&2; exit 1")
        console.write_text("")
        initramfs.unlocks("dracut", volumes["none other"])
        assert console.read_text() == ""
        initramfs.unlocks("dracut", volumes["none lea"])
        assert message in console.read_text()


@pytest.mark.slow
def test_a_volume_in_use_is_not_repaired(target, volumes):
    if os.geteuid() != 0:
        pytest.skip("a loop device needs root")
    image = volumes["converted lea"].copy("in-use").image
    loop = target.run(need("losetup"), "--find", "--show", image, text=True).stdout.strip()
    holder = os.open(loop, os.O_RDONLY | os.O_EXCL)
    try:
        tool = disk_tool(target, "lea-cryptsetup")
        result = target.run(tool, "repair", loop, check=False, text=True)
    finally:
        os.close(holder)
        target.run("losetup", "--detach", loop)
    assert result.returncode == 5
    assert "reboot" in result.stderr
    assert "Never use stock cryptsetup" in result.stderr
