"""Runs lea-mount for one test, and finds what it has started and what it has left behind."""

import contextlib
import fcntl
import os
import random
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from support import nbd
from support.target import Argument, Target
from support.tools import need
from support.volumes import MIB, Volume, disk_tool

TEXT = random.Random(4).randbytes(300_001)
MKFS = ("mkfs.ext4", "-q", "-O", "^has_journal")
WRONG_PASSPHRASE, BUSY = 2, 5


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def read_if_there(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


class Rig:
    """One test's lea-mount. Its own TMPDIR tells what it starts from what other tests start."""

    def __init__(self, target: Target, folder: Path, private: Path) -> None:
        self.program = disk_tool(target, "lea-mount")
        self.target = nbd.without_openssl_settings(target).with_env(TMPDIR=private, LC_ALL="C")
        self.folder, self.private = folder, private
        self.point = folder / "mount point"
        self.point.mkdir()
        self.abandoned_before = abandoned_loop_devices()

    def run(self, *args: Argument, **options: Any) -> subprocess.CompletedProcess[Any]:
        return self.target.run(self.program, *args, **options)

    def start(self, *args: Argument, **options: Any) -> subprocess.Popen[Any]:
        return self.target.start(self.program, *args, **options)

    def fails(self, status: int, *args: Argument, **options: Any) -> str:
        result = self.run(*args, check=False, **options)
        assert result.returncode == status, result.stderr
        return str(result.stderr.decode())

    def volume(
        self, *args: Any, mkfs: Sequence[str] | None = MKFS, size: int = 4 * MIB, **options: Any
    ) -> Volume:
        image = self.folder / "a=1, 볼륨.img"
        volume = Volume.create(self.target, image, *args, size=size, **options)
        if mkfs:
            self.run("--run", *opening(volume), *mkfs)
        return volume

    def mount(self, volume: Volume, *options: Argument) -> None:
        self.run(*options, *opening(volume), self.point)

    def unmount(self) -> None:
        self.run("-u", self.point)
        self.assert_nothing_is_left()

    def mounted(self, column: str) -> str:
        return str(self.target.run("findmnt", "-nro", column, self.point, text=True).stdout.strip())

    def processes(self) -> dict[int, bytes]:
        """The command line of each process that was started from here, by its id."""
        mark = f"TMPDIR={self.private}\0".encode()
        return {
            int(each.name): read_if_there(each / "cmdline")
            for each in Path("/proc").glob("[0-9]*")
            if mark in read_if_there(each / "environ")
        }

    def stack(self) -> dict[str, int]:
        """The ids of the keeper, nbdkit and nbdfuse, by those names."""
        found = {}
        for pid, line in self.processes().items():
            name = Path(os.fsdecode(line.split(b"\0")[0])).name
            if name in ("nbdkit", "nbdfuse"):
                found[name] = pid
        return {"keeper": os.getsid(found["nbdkit"]), **found}

    def with_program(self, name: str, script: str) -> None:
        """Puts a shell script before a program on PATH. "$real" is the program."""
        wrapper = self.folder / "bin" / name
        wrapper.parent.mkdir()
        wrapper.write_text(f"#!/bin/sh\nreal={need(name)}\n{script}\n")
        wrapper.chmod(0o755)
        self.target = self.target.with_env(PATH=f"{wrapper.parent}:{os.environ['PATH']}")

    def assert_nothing_is_left(self) -> None:
        assert self.processes() == {}
        assert list(self.private.iterdir()) == []
        mounts = Path("/proc/self/mounts").read_text()
        assert f"{self.private}/" not in mounts
        assert f"{self.folder}/" not in mounts
        for path in [*self.folder.glob("*.img"), *self.folder.glob("*.header")]:
            with path.open("r+b") as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        wait_until(lambda: abandoned_loop_devices() <= self.abandoned_before)


def abandoned_loop_devices() -> set[bytes]:
    """Those of lea-mount's whose keeper, which is in the backing file's name, has gone."""
    names = map(read_if_there, Path("/sys/block").glob("loop*/loop/backing_file"))
    keepers = [name.split(b".")[-1].split()[0] for name in names if b"/lea-mount." in name]
    return {pid for pid in keepers if not read_if_there(Path(f"/proc/{int(pid)}/cmdline"))}


def opening(volume: Volume) -> list[Argument]:
    header: list[Argument] = ["--header", volume.header] if volume.header else []
    return [*header, "--key-file", volume.key_file, volume.image]


@contextlib.contextmanager
def open_rig(target: Target, folder: Path) -> Iterator[Rig]:
    """Skips the test where nothing can be mounted, and checks afterwards that nothing is left."""
    if os.geteuid() != 0:
        pytest.skip("mounting needs root")
    for device in ("/dev/fuse", "/dev/loop-control"):
        try:
            os.close(os.open(device, os.O_RDWR))
        except OSError as error:
            pytest.skip(f"mounting needs {device}: {error.strerror}")
    for tool in ("nbdkit", "nbdfuse", "mkfs.ext4"):
        need(tool)
    with nbd.private_folder() as private:
        if target.run("mount", "-t", "tmpfs", "probe", private, check=False).returncode != 0:
            pytest.skip("root may not mount here")
        target.run("umount", private)
        rig = Rig(target, folder, private)
        yield rig
        target.run("umount", "--lazy", rig.point, check=False)
        wait_until(lambda: not rig.processes())
        rig.assert_nothing_is_left()
