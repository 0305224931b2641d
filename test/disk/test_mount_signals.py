"""Told to stop, lea-mount's processes flush and close in order, and lose no write."""

import contextlib
import itertools
import os
import sys
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGSTOP, SIGTERM

import pytest

from support.mount_rig import TEXT, opening, wait_until
from support.volumes import HEADER_SIZE, MIB

STACK = ("keeper", "nbdkit", "nbdfuse")
ORDERS = [order for count in (1, 2, 3) for order in itertools.permutations(STACK, count)]
LOGOUT, SHUTDOWN = (SIGTERM, SIGCONT, SIGHUP), (SIGSTOP, SIGTERM, SIGHUP, SIGCONT)
SEQUENCES = [(SIGTERM,), (SIGINT,), (SIGHUP,), (SIGQUIT,), LOGOUT, SHUTDOWN]
QUICK = [(STACK, LOGOUT), (("nbdkit",), (SIGTERM,)), (("nbdfuse",), (SIGHUP,))]
every_way_to_tell = pytest.mark.parametrize(
    ("names", "signals"),
    [
        pytest.param(
            names,
            signals,
            id="-".join([*names, *(each.name for each in signals)]),
            marks=[] if (names, signals) in QUICK else [pytest.mark.slow],
        )
        for names, signals in itertools.product(ORDERS, SEQUENCES)
    ],
)
WITH_JOURNAL = {"mkfs": ("mkfs.ext4", "-q"), "size": 8 * MIB}

# It keeps the device open, since the last close would flush it.
WRITER = """
import pathlib, signal, sys
_, on_sigterm, text, ready, device = sys.argv
signal.signal(signal.SIGTERM, getattr(signal, on_sigterm))
with open(device, "r+b", buffering=0) as file:
    file.write(pathlib.Path(text).read_bytes())
    pathlib.Path(ready).touch()
    signal.pause()
"""


def send(pids, *signals):
    for number, pid in itertools.product(signals, pids):
        with contextlib.suppress(ProcessLookupError):  # an earlier signal may have ended it
            os.kill(pid, number)


def tell(rig, names, signals):
    stack = rig.stack()
    send([stack[name] for name in names], *signals)


def await_closing(rig):
    wait_until(lambda: not rig.processes())
    rig.assert_nothing_is_left()


def start_writer(rig, volume, on_sigterm):
    text, ready = rig.folder / "text", rig.folder / "ready"
    text.write_bytes(TEXT)
    command = (sys.executable, "-c", WRITER, on_sigterm, text, ready)
    process = rig.start("--run", *opening(volume), *command)
    wait_until(ready.exists)
    return process


def first_bytes(rig, volume):
    return rig.run("--run", *opening(volume), "head", "-c", len(TEXT)).stdout


@every_way_to_tell
def test_a_mount_is_flushed_and_closed(rig, names, signals):
    volume = rig.volume()
    rig.mount(volume)
    (rig.point / "file").write_bytes(TEXT)
    tell(rig, names, signals)
    await_closing(rig)
    rig.run("--run", *opening(volume), "e2fsck", "-fn")
    assert rig.run("--run", *opening(volume), "debugfs", "-R", "cat file").stdout == TEXT


@every_way_to_tell
def test_a_command_is_ended_and_its_writes_are_kept(rig, names, signals):
    volume = rig.volume(mkfs=None)
    process = start_writer(rig, volume, "SIG_DFL")
    tell(rig, names, signals)
    assert process.wait(60) == -SIGTERM
    rig.assert_nothing_is_left()
    assert first_bytes(rig, volume) == TEXT


def test_a_command_that_stays_is_flushed_before_sigkill(rig):
    volume = rig.volume(mkfs=None)
    process = start_writer(rig, volume, "SIG_IGN")
    send(rig.processes(), SIGTERM)

    def every_sector_has_arrived():
        return bytes(512) not in volume.image.read_bytes()[HEADER_SIZE:][: len(TEXT)]

    wait_until(every_sector_has_arrived)
    send([rig.stack()["nbdkit"], *rig.processes()], SIGKILL)
    process.wait(60)
    await_closing(rig)
    assert first_bytes(rig, volume) == TEXT


def await_first_flush(rig):
    """The keeper holds the device from before it remounts until it has flushed."""
    descriptors = Path(f"/proc/{rig.stack()['keeper']}/fd")
    device = rig.mounted("SOURCE")
    wait_until(lambda: "sync" in rig.mounted("OPTIONS").split(","))
    wait_until(lambda: device not in map(os.path.realpath, descriptors.iterdir()))


@pytest.mark.parametrize(
    "names",
    [STACK, *(pytest.param([name], marks=pytest.mark.slow) for name in STACK)],
    ids="-".join,
)
def test_a_busy_mount_loses_nothing_to_a_later_sigkill(rig, names):
    volume = rig.volume(**WITH_JOURNAL)
    rig.mount(volume)
    stack = rig.stack()
    with (rig.point / "file").open("wb", buffering=0) as file:
        file.write(TEXT)
        (rig.point / "earlier").write_bytes(TEXT)
        tell(rig, names, LOGOUT)
        await_first_flush(rig)
        send([stack["keeper"]], SIGSTOP)  # so that no later flush can help
        file.write(TEXT)
        (rig.point / "new").write_bytes(TEXT)
        (rig.point / "new").rename(rig.point / "later")
        send(reversed(stack.values()), SIGKILL)
        wait_until(lambda: not rig.processes())
    rig.target.run("umount", rig.point)

    rig.mount(volume)
    found = {path.name: path.read_bytes() for path in rig.point.iterdir() if path.is_file()}
    assert found == {"earlier": TEXT, "file": 2 * TEXT, "later": TEXT}


@pytest.mark.parametrize("options", [[], ["-r"]], ids=str)
def test_busy_and_bind_mounts_close_once_they_are_free(rig, options):
    volume = rig.volume()
    rig.mount(volume, "-o", "noexec,errors=remount-ro", *options)
    before = set(rig.mounted("OPTIONS").split(","))
    second = rig.folder / "second"
    second.mkdir()
    rig.target.run("mount", "--bind", rig.point, second)
    held = os.open(rig.point, os.O_RDONLY)
    tell(rig, STACK, [SIGTERM])
    wait_until(lambda: not second.is_mount())
    assert set(rig.mounted("OPTIONS").split(",")) - {"sync"} == before
    os.close(held)
    await_closing(rig)


def test_a_filesystem_on_top_is_left_alone(rig):
    volume = rig.volume(**WITH_JOURNAL)
    rig.mount(volume)
    (rig.point / "file").write_bytes(TEXT)
    written = len(volume.image.read_bytes().replace(bytes(512), b""))
    rig.target.run("mount", "-t", "tmpfs", "cover", rig.point)
    tell(rig, STACK, [SIGTERM])
    wait_until(lambda: len(volume.image.read_bytes().replace(bytes(512), b"")) > written + 200_000)
    assert rig.mounted("FSTYPE").split() == ["ext4", "tmpfs"]
    rig.target.run("umount", rig.point)
    await_closing(rig)


def test_the_keeper_gives_up_opening(rig):
    volume = rig.volume(mkfs=None)
    rig.with_program("nbdfuse", 'kill -TERM "$PPID"\nexec sleep 100')
    assert "told to stop" in rig.fails(1, *opening(volume), rig.point)
    rig.assert_nothing_is_left()


def test_the_command_of_run_has_no_signal_blocked(rig):
    volume = rig.volume(mkfs=None)
    script = "import signal; print(len(signal.pthread_sigmask(signal.SIG_BLOCK, [])))"
    assert rig.run("--run", *opening(volume), sys.executable, "-c", script).stdout == b"0\n"
