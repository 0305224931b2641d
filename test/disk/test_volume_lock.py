"""The volume lock under every name that a volume can have, and on network filesystems."""

import contextlib
import os
import shlex
import stat
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from support.tools import need
from support.volumes import AES, CHEAP_PBKDF, MIB, XTS, Format, Volume, disk_tool

BUSY = 5


@pytest.fixture
def attach():
    """Attaches loop devices, which last for the test."""
    if not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("this user can't attach loop devices")
    with contextlib.ExitStack() as stack:

        def attach(file, start=0, size=0):
            limits = [f"--offset={start * MIB}", f"--sizelimit={size * MIB}"]
            command = [need("losetup"), "--find", "--show", "--partscan", *limits, file]
            device = subprocess.check_output(command, text=True).strip()
            stack.callback(subprocess.check_call, ["losetup", "--detach", device])
            return Path(device)

        yield attach


def add_partition(disk, number, start, size):
    sectors = [str(each * MIB // 512) for each in (start, size)]
    subprocess.check_call([need("addpart"), disk, str(number), *sectors])
    return Path(f"{disk}p{number}")


def answers(target, held, *others):
    return target.run(disk_tool(target, "test/hold_volume"), held, *others).stdout.decode().split()


def while_serving(volume, *command):
    """Runs a command while the filter serves the volume. The status is the command's."""
    target = volume.target
    header = [f"header={volume.header}"] if volume.header else []
    return target.run(
        need("nbdkit"),
        *("-U", "-", f"--filter={disk_tool(target, 'nbdkit-lea-filter.so')}"),
        *("file", volume.image, *header, f"key-file={volume.key_file}"),
        *("--run", shlex.join(map(str, command))),
        check=False,
    )


def test_two_names_conflict_exactly_if_they_overlap(target, attach, tmp_path):
    image = Volume.blank(target, tmp_path / "image", 8 * MIB).image
    other = Volume.blank(target, tmp_path / "other", 8 * MIB).image
    os.link(image, tmp_path / "link")
    disk, shifted = attach(image), attach(image, 2)
    first, second = add_partition(disk, 1, 1, 3), add_partition(disk, 2, 4, 3)
    os.mknod(tmp_path / "node", stat.S_IFBLK | 0o600, second.stat().st_rdev)
    spans = {
        image: range(8),
        tmp_path / "link": range(8),
        disk: range(8),
        shifted: range(2, 8),
        first: range(1, 4),
        second: range(4, 7),
        attach(image, 0, 2): range(2),
        attach(shifted, 1, 2): range(3, 5),
        attach(second, 2): range(6, 7),
        attach(attach(first, 1), 1, 5): range(3, 4),
        add_partition(shifted, 1, 5, 1): range(7, 8),
        other: range(8, 16),
        attach(other): range(8, 16),
    }
    if not os.statvfs(tmp_path).f_flag & os.ST_NODEV:
        spans[tmp_path / "node"] = spans[second]
    for held, span in spans.items():
        expected = ["busy" if set(span) & set(each) else "free" for each in spans.values()]
        assert answers(target, held, *spans) == expected, span


def test_a_backing_file_may_be_renamed_or_deleted(target, attach, tmp_path):
    image = Volume.blank(target, tmp_path / "image", MIB).image
    one, two = attach(image), attach(image)
    moved = image.rename(tmp_path / "moved")
    image.touch()
    assert answers(target, one, moved, two, image) == ["busy", "busy", "free"]
    moved.unlink()
    assert answers(target, one, two, image) == ["busy", "free"]


@pytest.mark.parametrize("part", ["image", "header"])
def test_a_served_volume_is_safe_under_its_other_name(target, attach, tmp_path, part):
    volume = Volume.create(target, tmp_path / "image", detached=True)
    twin = Volume.create(target, tmp_path / "twin", detached=True)
    twin = replace(twin, **{part: attach(getattr(volume, part))})
    formatting = [disk_tool(target, "lea-cryptsetup"), "luksFormat", *Format().options]
    with volume.unchanged():
        assert while_serving(volume, *formatting, *twin.arguments).returncode == BUSY
        assert while_serving(twin, *formatting, *volume.arguments).returncode == BUSY


def test_a_header_may_be_the_device_under_another_name(target, attach, tmp_path):
    volume = Volume.create(target, tmp_path / "image")
    assert while_serving(replace(volume, header=attach(volume.image)), "true").returncode == 0


@pytest.fixture(params=[False, True], ids=["attached", "detached"])
def remote(request, target, tmp_path):
    """A volume whose tools find that flock is a byte-range lock."""
    if os.geteuid() != 0:
        pytest.skip("cryptsetup takes its locks only as root")
    preload = disk_tool(target, "test/libnetwork_flock.so")
    networked = target.with_env(LD_PRELOAD=str(preload))
    return Volume.create(networked, tmp_path / "image", detached=request.param)


def test_writers_do_not_hang_on_a_network_filesystem(remote):
    for cipher in (AES, XTS):
        remote.run("reencrypt", "-c", cipher, *CHEAP_PBKDF)
        assert remote.layout().cipher == cipher


def test_readers_do_not_hang_on_a_network_filesystem(remote, tmp_path):
    tool, header = disk_tool(remote.target, "lea-cryptsetup"), remote.header or remote.image
    for reader in (
        ["luksDump", header],
        ["luksHeaderBackup", header, "--header-backup-file", tmp_path / "backup"],
        ["open", "--test-passphrase", *remote.arguments],
    ):
        assert while_serving(remote, tool, *reader).returncode == 0, reader


@pytest.mark.parametrize("elsewhere", [False, True])
def test_the_lock_holds_on_a_network_filesystem(remote, elsewhere):
    """Like another machine, another network namespace sees only the lock on the file."""
    prefix = [need("unshare"), "--net"] if elsewhere else []
    if prefix and subprocess.run([*prefix, "true"], check=False).returncode != 0:
        pytest.skip("this user can't make a network namespace")
    tool = disk_tool(remote.target, "lea-cryptsetup")
    formatting = [*prefix, tool, "luksFormat", *Format().options, *remote.arguments]
    with remote.unchanged():
        assert while_serving(remote, *formatting).returncode == BUSY
