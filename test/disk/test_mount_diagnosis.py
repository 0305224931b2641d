"""lea-mount names the reason why it can't mount, and suggests mkfs only for a blank volume."""

import os
import struct
import subprocess
from dataclasses import replace

import pytest

from support.mount_rig import BUSY, MKFS, TEXT, opening
from support.tools import need
from support.volumes import HEADER_SIZE, MIB, Format

NOISE = "stale"


def diagnosis(rig, volume, *options):
    with volume.unchanged():
        message = rig.fails(1, *options, *opening(volume), rig.point)
    rig.assert_nothing_is_left()
    return message.splitlines()[-1].replace(str(volume.image), "IMAGE")


def assert_cause(rig, volume, cause, *options):
    message = diagnosis(rig, volume, *options)
    assert cause in message
    assert "mkfs" not in message


def put(rig, volume, plaintext):
    source = rig.folder / "plaintext"
    source.write_bytes(plaintext)
    rig.run("--run", *opening(volume), "cp", source)


@pytest.mark.parametrize("detached", [False, True])
def test_mkfs_is_suggested_until_anything_is_written(rig, detached):
    volume = rig.volume(mkfs=None, detached=detached)
    assert "--run IMAGE mkfs.ext4" in diagnosis(rig, volume)
    with volume.image.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\1")
    assert_cause(rig, volume, NOISE)


def test_a_mistyped_option_or_type(rig):
    volume = rig.volume()
    assert_cause(rig, volume, "ext4, which didn't mount with `-o noatme`", "-o", "noatme")
    for wrong in ("squashfs", "ext", "ext44", "squashfs,erofs"):
        assert_cause(rig, volume, f"holds ext4, but -t asks for {wrong}", "-t", wrong)
    for right in ("ext4", "auto", "squashfs,ext4"):
        assert_cause(rig, volume, "`-o noatme`", "-t", right, "-o", "noatme")


@pytest.mark.parametrize("detached", [False, True])
def test_a_stale_header(rig, detached):
    volume = rig.volume(detached=detached)
    backup = rig.folder / "backup"
    volume.run("luksHeaderBackup", "--header-backup-file", backup)
    volume.run("reencrypt", *Format().options)
    if detached:
        volume = replace(volume, header=backup)
    else:
        volume.run("luksHeaderRestore", "--header-backup-file", backup)
    assert_cause(rig, volume, NOISE)


@pytest.mark.parametrize(
    ("mkfs", "size"),
    [
        (MKFS, 4 * MIB),
        (("mkfs.ext2", "-q", "-b", "4096"), 4 * MIB),
        pytest.param(("mkfs.xfs", "-q"), 320 * MIB, marks=pytest.mark.slow),
        pytest.param(("mkfs.btrfs", "-q"), 128 * MIB, marks=pytest.mark.slow),
    ],
    ids=["ext4", "ext2", "xfs", "btrfs"],
)
def test_a_truncated_image(rig, mkfs, size):
    need(mkfs[0])
    volume = rig.volume(mkfs=mkfs, size=size)
    os.truncate(volume.image, HEADER_SIZE + size - MIB)
    cause = f"truncated: its {mkfs[0].removeprefix('mkfs.')} filesystem needs {MIB} bytes more"
    assert_cause(rig, volume, cause)
    assert_cause(rig, volume, cause, "-o", "noatime")


def test_contents_that_are_not_a_filesystem(rig):
    volume = rig.volume(mkfs=None)
    partition = struct.pack("<B3xB3xII", 0, 0x83, 2048, 4096)
    put(rig, volume, bytes(446) + partition + bytes(48) + b"\x55\xaa")
    assert_cause(rig, volume, "a partition table (dos)")
    put(rig, volume, TEXT)
    assert_cause(rig, volume, NOISE)
    rig.run("--run", *opening(volume), need("mkswap"))
    assert_cause(rig, volume, "swap, which is not a filesystem")


def test_blocks_smaller_than_the_sectors(rig):
    volume = rig.volume(Format(sector_size=4096), mkfs=None)
    small = rig.folder / "small"
    rig.target.run(*MKFS, "-b", "1024", small, "2M")
    put(rig, volume, small.read_bytes())
    assert_cause(rig, volume, "blocks of 1024 bytes, smaller than the volume's sectors of 4096")


def test_a_damaged_filesystem(rig):
    volume = rig.volume()
    rig.run("--run", *opening(volume), "debugfs", "-w", "-R", "clri <2>")
    assert_cause(rig, volume, "fsck -n", "-r")


@pytest.mark.parametrize("medium", ["filesystem", "block device"])
def test_read_only_media_point_to_read_only(rig, medium):
    volume = rig.volume()
    run = rig.target.run
    if medium == "filesystem":
        image = rig.folder / "protected"
        image.touch()
        run("mount", "-o", "bind,ro", volume.image, image)
        release = ("umount", "--lazy", image)
    else:
        image = run(need("losetup"), "-rf", "--show", volume.image, text=True).stdout.strip()
        release = ("losetup", "-d", image)
    try:
        assert "with --read-only" in rig.fails(1, image, rig.point)  # before any passphrase
        assert "with --read-only" in rig.fails(1, "--run", image, "true")
        rig.mount(replace(volume, image=image), "--read-only")
        assert (rig.point / "lost+found").is_dir()
        rig.run("-u", rig.point)
    finally:
        run(*release)


def test_the_loser_of_two_simultaneous_mounts_is_busy(rig):
    volume = rig.volume()
    gate = rig.folder / "gate"
    os.mkfifo(gate)
    loser = rig.start("-d", gate, volume.image, rig.point, stderr=subprocess.PIPE)
    with gate.open("wb") as key:  # it opens once the loser has found the volume free
        rig.mount(volume)
        key.write(volume.key_file.read_bytes())
    assert b"in use" in loser.communicate(timeout=60)[1]
    assert loser.returncode == BUSY
    rig.unmount()
