"""Told to stop, lea-mount's processes flush and close in order, and lose no write."""

import contextlib
import itertools
import os
import sys
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGSTOP, SIGTERM

import pytest

from support.desk import TEXT, opening, wait_until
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


def tell(desk, names, signals):
    stack = desk.stack()
    send([stack[name] for name in names], *signals)


def await_closing(desk):
    wait_until(lambda: not desk.processes())
    desk.assert_nothing_is_left()


def start_writer(desk, volume, on_sigterm):
    text, ready = desk.folder / "text", desk.folder / "ready"
    text.write_bytes(TEXT)
    command = (sys.executable, "-c", WRITER, on_sigterm, text, ready)
    process = desk.start("--run", *opening(volume), *command)
    wait_until(ready.exists)
    return process


def first_bytes(desk, volume):
    return desk.run("--run", *opening(volume), "head", "-c", len(TEXT)).stdout


@every_way_to_tell
def test_a_mount_is_flushed_and_closed(desk, names, signals):
    volume = desk.volume()
    desk.mount(volume)
    (desk.point / "file").write_bytes(TEXT)
    tell(desk, names, signals)
    await_closing(desk)
    desk.run("--run", *opening(volume), "e2fsck", "-fn")
    assert desk.run("--run", *opening(volume), "debugfs", "-R", "cat file").stdout == TEXT


@every_way_to_tell
def test_a_command_is_ended_and_its_writes_are_kept(desk, names, signals):
    volume = desk.volume(mkfs=None)
    process = start_writer(desk, volume, "SIG_DFL")
    tell(desk, names, signals)
    assert process.wait(60) == -SIGTERM
    desk.assert_nothing_is_left()
    assert first_bytes(desk, volume) == TEXT


def test_a_command_that_stays_is_flushed_before_sigkill(desk):
    volume = desk.volume(mkfs=None)
    process = start_writer(desk, volume, "SIG_IGN")
    send(desk.processes(), SIGTERM)

    def every_sector_has_arrived():
        return bytes(512) not in volume.image.read_bytes()[HEADER_SIZE:][: len(TEXT)]

    wait_until(every_sector_has_arrived)
    send([desk.stack()["nbdkit"], *desk.processes()], SIGKILL)
    process.wait(60)
    await_closing(desk)
    assert first_bytes(desk, volume) == TEXT


def await_first_flush(desk):
    """The keeper holds the device from before it remounts until it has flushed."""
    descriptors = Path(f"/proc/{desk.stack()['keeper']}/fd")
    device = desk.mounted("SOURCE")
    wait_until(lambda: "sync" in desk.mounted("OPTIONS").split(","))
    wait_until(lambda: device not in map(os.path.realpath, descriptors.iterdir()))


@pytest.mark.parametrize(
    "names",
    [STACK, *(pytest.param([name], marks=pytest.mark.slow) for name in STACK)],
    ids="-".join,
)
def test_a_busy_mount_loses_nothing_to_a_later_sigkill(desk, names):
    volume = desk.volume(**WITH_JOURNAL)
    desk.mount(volume)
    stack = desk.stack()
    with (desk.point / "file").open("wb", buffering=0) as file:
        file.write(TEXT)
        (desk.point / "earlier").write_bytes(TEXT)
        tell(desk, names, LOGOUT)
        await_first_flush(desk)
        send([stack["keeper"]], SIGSTOP)  # so that no later flush can help
        file.write(TEXT)
        (desk.point / "new").write_bytes(TEXT)
        (desk.point / "new").rename(desk.point / "later")
        send(reversed(stack.values()), SIGKILL)
        wait_until(lambda: not desk.processes())
    desk.target.run("umount", desk.point)

    desk.mount(volume)
    found = {path.name: path.read_bytes() for path in desk.point.iterdir() if path.is_file()}
    assert found == {"earlier": TEXT, "file": 2 * TEXT, "later": TEXT}


@pytest.mark.parametrize("options", [[], ["-r"]], ids=str)
def test_busy_and_bind_mounts_close_once_they_are_free(desk, options):
    volume = desk.volume()
    desk.mount(volume, "-o", "noexec,errors=remount-ro", *options)
    before = set(desk.mounted("OPTIONS").split(","))
    second = desk.folder / "second"
    second.mkdir()
    desk.target.run("mount", "--bind", desk.point, second)
    held = os.open(desk.point, os.O_RDONLY)
    tell(desk, STACK, [SIGTERM])
    wait_until(lambda: not second.is_mount())
    assert set(desk.mounted("OPTIONS").split(",")) - {"sync"} == before
    os.close(held)
    await_closing(desk)


def test_a_filesystem_on_top_is_left_alone(desk):
    volume = desk.volume(**WITH_JOURNAL)
    desk.mount(volume)
    (desk.point / "file").write_bytes(TEXT)
    written = len(volume.image.read_bytes().replace(bytes(512), b""))
    desk.target.run("mount", "-t", "tmpfs", "cover", desk.point)
    tell(desk, STACK, [SIGTERM])
    wait_until(lambda: len(volume.image.read_bytes().replace(bytes(512), b"")) > written + 200_000)
    assert desk.mounted("FSTYPE").split() == ["ext4", "tmpfs"]
    desk.target.run("umount", desk.point)
    await_closing(desk)


def test_the_keeper_gives_up_opening(desk):
    volume = desk.volume(mkfs=None)
    desk.with_program("nbdfuse", 'kill -TERM "$PPID"\nexec sleep 100')
    assert "told to stop" in desk.fails(1, *opening(volume), desk.point)
    desk.assert_nothing_is_left()


def test_the_command_of_run_has_no_signal_blocked(desk):
    volume = desk.volume(mkfs=None)
    script = "import signal; print(len(signal.pthread_sigmask(signal.SIG_BLOCK, [])))"
    assert desk.run("--run", *opening(volume), sys.executable, "-c", script).stdout == b"0\n"
