"""lea-mount names the reason why it can't mount, and suggests mkfs only for a blank volume."""

import os
import struct
import subprocess
from dataclasses import replace

import pytest

from support.desk import BUSY, MKFS, TEXT, opening
from support.tools import need
from support.volumes import HEADER_SIZE, MIB, Format

NOISE = "stale"


def diagnosis(desk, volume, *options):
    with volume.unchanged():
        message = desk.fails(1, *options, *opening(volume), desk.point)
    desk.assert_nothing_is_left()
    return message.splitlines()[-1].replace(str(volume.image), "IMAGE")


def assert_cause(desk, volume, cause, *options):
    message = diagnosis(desk, volume, *options)
    assert cause in message
    assert "mkfs" not in message


def put(desk, volume, plaintext):
    source = desk.folder / "plaintext"
    source.write_bytes(plaintext)
    desk.run("--run", *opening(volume), "cp", source)


@pytest.mark.parametrize("detached", [False, True])
def test_mkfs_is_suggested_until_anything_is_written(desk, detached):
    volume = desk.volume(mkfs=None, detached=detached)
    assert "--run IMAGE mkfs.ext4" in diagnosis(desk, volume)
    with volume.image.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\1")
    assert_cause(desk, volume, NOISE)


def test_a_mistyped_option_or_type(desk):
    volume = desk.volume()
    assert_cause(desk, volume, "ext4, which didn't mount with `-o noatme`", "-o", "noatme")
    for wrong in ("squashfs", "ext", "ext44", "squashfs,erofs"):
        assert_cause(desk, volume, f"holds ext4, but -t asks for {wrong}", "-t", wrong)
    for right in ("ext4", "auto", "squashfs,ext4"):
        assert_cause(desk, volume, "`-o noatme`", "-t", right, "-o", "noatme")


@pytest.mark.parametrize("detached", [False, True])
def test_a_stale_header(desk, detached):
    volume = desk.volume(detached=detached)
    backup = desk.folder / "backup"
    volume.run("luksHeaderBackup", "--header-backup-file", backup)
    volume.run("reencrypt", *Format().options)
    if detached:
        volume = replace(volume, header=backup)
    else:
        volume.run("luksHeaderRestore", "--header-backup-file", backup)
    assert_cause(desk, volume, NOISE)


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
def test_a_truncated_image(desk, mkfs, size):
    need(mkfs[0])
    volume = desk.volume(mkfs=mkfs, size=size)
    os.truncate(volume.image, HEADER_SIZE + size - MIB)
    cause = f"truncated: its {mkfs[0].removeprefix('mkfs.')} filesystem needs {MIB} bytes more"
    assert_cause(desk, volume, cause)
    assert_cause(desk, volume, cause, "-o", "noatime")


def test_contents_that_are_not_a_filesystem(desk):
    volume = desk.volume(mkfs=None)
    partition = struct.pack("<B3xB3xII", 0, 0x83, 2048, 4096)
    put(desk, volume, bytes(446) + partition + bytes(48) + b"\x55\xaa")
    assert_cause(desk, volume, "a partition table (dos)")
    put(desk, volume, TEXT)
    assert_cause(desk, volume, NOISE)
    desk.run("--run", *opening(volume), need("mkswap"))
    assert_cause(desk, volume, "swap, which is not a filesystem")


def test_blocks_smaller_than_the_sectors(desk):
    volume = desk.volume(Format(sector_size=4096), mkfs=None)
    small = desk.folder / "small"
    desk.target.run(*MKFS, "-b", "1024", small, "2M")
    put(desk, volume, small.read_bytes())
    assert_cause(desk, volume, "blocks of 1024 bytes, smaller than the volume's sectors of 4096")


def test_a_damaged_filesystem(desk):
    volume = desk.volume()
    desk.run("--run", *opening(volume), "debugfs", "-w", "-R", "clri <2>")
    assert_cause(desk, volume, "fsck -n", "-r")


@pytest.mark.parametrize("medium", ["filesystem", "block device"])
def test_read_only_media_point_to_read_only(desk, medium):
    volume = desk.volume()
    run = desk.target.run
    if medium == "filesystem":
        image = desk.folder / "protected"
        image.touch()
        run("mount", "-o", "bind,ro", volume.image, image)
        release = ("umount", "--lazy", image)
    else:
        image = run(need("losetup"), "-rf", "--show", volume.image, text=True).stdout.strip()
        release = ("losetup", "-d", image)
    try:
        assert "with --read-only" in desk.fails(1, image, desk.point)  # before any passphrase
        assert "with --read-only" in desk.fails(1, "--run", image, "true")
        desk.mount(replace(volume, image=image), "--read-only")
        assert (desk.point / "lost+found").is_dir()
        desk.run("-u", desk.point)
    finally:
        run(*release)


def test_the_loser_of_two_simultaneous_mounts_is_busy(desk):
    volume = desk.volume()
    gate = desk.folder / "gate"
    os.mkfifo(gate)
    loser = desk.start("-d", gate, volume.image, desk.point, stderr=subprocess.PIPE)
    with gate.open("wb") as key:  # it opens once the loser has found the volume free
        desk.mount(volume)
        key.write(volume.key_file.read_bytes())
    assert b"in use" in loser.communicate(timeout=60)[1]
    assert loser.returncode == BUSY
    desk.unmount()
