"""lea-mount, with the real nbdkit, nbdfuse, loop devices and ext4, and docs/disks.md."""

import contextlib
import os
import pty
import re
import select
import shutil
import signal
import termios
import time
from dataclasses import replace
from pathlib import Path

import pytest

from support import nbd
from support.manual import code_blocks
from support.mount_rig import BUSY, MKFS, TEXT, WRONG_PASSPHRASE, opening, read_if_there, wait_until
from support.target import ROOT
from support.tools import need
from support.volumes import (
    CHEAP_PBKDF,
    ESSIV,
    HEADER_SIZE,
    MIB,
    PASSPHRASE,
    Format,
    Volume,
    disk_tool,
)

pytestmark = pytest.mark.every_cryptsetup("cryptsetup2.8")
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("form", "options", "detached"),
    [
        (Format(sector_size=4096), [], False),
        (Format(ESSIV, 256), [], True),
        (Format(key_bits=384, version=1), [], False),
        (Format(), ["--keyslot-cipher=lea-xts-plain64", "--keyslot-key-size=512"], False),
        pytest.param(Format(ESSIV, 128, 4096), [], False, marks=slow),
        pytest.param(Format(ESSIV, 192, version=1), [], True, marks=slow),
    ],
    ids=str,
)
def test_what_is_written_reaches_the_image(rig, oracle, form, options, detached):
    volume = rig.volume(form, *options, detached=detached, size=2 * MIB)
    rig.mount(volume)
    device = Path(rig.mounted("SOURCE")).name
    assert (
        int(Path(f"/sys/block/{device}/queue/logical_block_size").read_text()) == form.sector_size
    )
    (rig.point / "file").write_bytes(TEXT)
    rig.unmount()

    assert TEXT[:16] not in volume.image.read_bytes()
    plain = rig.folder / "plain"
    plain.write_bytes(volume.read_plaintext(oracle))
    rig.target.run("e2fsck", "-fn", plain)
    assert rig.target.run("debugfs", "-R", "cat file", plain).stdout == TEXT
    rig.mount(volume)
    assert (rig.point / "file").read_bytes() == TEXT


def test_mkfs_and_fstrim_leave_the_header_alone(rig):
    volume = rig.volume(Format(sector_size=4096), mkfs=None, size=16 * MIB)
    header = volume.image.read_bytes()[:HEADER_SIZE]
    rig.run("--run", *opening(volume), "mkfs.ext4", "-q", "-E", "discard,lazy_itable_init=0")
    rig.mount(volume, "-o", "discard")
    for name in ("kept", "deleted"):
        (rig.point / name).write_bytes(TEXT)
    rig.target.run("sync", "-f", rig.point)
    (rig.point / "deleted").unlink()
    rig.target.run(need("fstrim"), rig.point, check=False)  # it may say "not supported"
    rig.unmount()

    assert volume.image.read_bytes()[:HEADER_SIZE] == header
    rig.run("--run", *opening(volume), "e2fsck", "-fn")
    rig.mount(volume)
    assert (rig.point / "kept").read_bytes() == TEXT


def test_read_only_writes_nothing(rig):
    volume = rig.volume()
    with volume.image.open("r+b") as file:  # libcryptsetup would mend the header's second copy
        file.seek(16384 + 4096)
        file.write(b"damage")
    before = volume.image.read_bytes()
    rig.mount(volume, "-r", "-t", "ext4", "-o", "noexec", "-o", "nodev")
    assert {"ro", "noexec", "nodev"} <= set(rig.mounted("OPTIONS").split(","))
    with pytest.raises(OSError, match="Read-only"):
        (rig.point / "file").touch()
    rig.unmount()
    rig.fails(1, "-r", "--run", *opening(volume), *MKFS, "-F")
    assert volume.image.read_bytes() == before


def test_relative_paths_and_options_after_them(rig):
    volume = rig.volume(detached=True)
    names = (volume.image.name, rig.point.name, "-d", volume.key_file.name)
    rig.run(*names, f"--header={volume.header.name}", cwd=rig.folder)
    assert (rig.point / "lost+found").is_dir()
    rig.run("-u", "--", f"./{rig.point.name}/", cwd=rig.folder)
    rig.assert_nothing_is_left()


def test_run_returns_the_status_of_its_command(rig):
    volume = rig.volume(mkfs=None)
    size = rig.run("--run", *opening(volume), "blockdev", "--getsize64").stdout
    assert int(size) == 4 * MIB
    rig.fails(42, "--run", *opening(volume), "sh", "-c", "exit 42")
    assert "can't run" in rig.fails(127, "--run", *opening(volume), rig.folder / "absent")
    rig.assert_nothing_is_left()


@pytest.mark.parametrize(
    "secret",
    [
        b"word\n",
        b"\0nul\0\xff",
        b"",
        *(pytest.param(each, marks=slow) for each in (b"two\nlines", b" spaces \r", TEXT)),
    ],
    ids=lambda secret: repr(secret[:12]),
)
def test_a_passphrase_is_the_bytes_that_cryptsetup_takes(rig, secret):
    volume = rig.volume(mkfs=None)
    key_file, attempt = rig.folder / "new key", rig.folder / "attempt"
    key_file.write_bytes(secret)
    change = ("luksChangeKey", "--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000")
    volume.run(*change, *([key_file] if secret else []), input=b"\n")
    opened = 0
    for given in (secret, secret + b"\n"):
        attempt.write_bytes(given)
        for way in (["--key-file", attempt], ["--key-file", "-"], []):
            ours = rig.run("--run", *way, volume.image, "true", input=given, check=False)
            test = ("open", "--test-passphrase", volume.image, *way)
            theirs = rig.target.run("cryptsetup", *test, input=given, check=False)
            assert ours.returncode == theirs.returncode, (given[:12], way, ours.stderr)
            opened += ours.returncode == 0
    assert 0 < opened < 6


class Terminal:
    """lea-mount on a terminal of its own."""

    def __init__(self, rig, *args):
        self.master, self.slave = pty.openpty()
        self.shown = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        self.process = rig.target.start("setsid", "--ctty", rig.program, *args, **streams)

    def answer(self, keys):
        seen = len(self.shown)
        while b"Enter passphrase for " not in self.shown[seen:]:
            assert select.select([self.master], [], [], 60)[0]
            self.shown += os.read(self.master, 4096)
        os.write(self.master, keys)

    def finish(self):
        status = self.process.wait(60)
        while select.select([self.master], [], [], 0.05)[0]:
            self.shown += os.read(self.master, 4096)
        assert termios.tcgetattr(self.slave)[3] & termios.ECHO
        os.close(self.slave)
        os.close(self.master)
        return status


def test_the_prompt_asks_again_and_the_mount_outlives_the_terminal(rig):
    volume = rig.volume()
    terminal = Terminal(rig, volume.image, rig.point)
    terminal.answer(b"mistyped\n")
    terminal.answer(PASSPHRASE.encode() + b"\n")
    assert terminal.finish() == 0
    assert terminal.shown.count(b"No key available with this passphrase") == 1
    assert b"mistyped" not in terminal.shown
    assert PASSPHRASE.encode() not in terminal.shown

    (rig.point / "file").write_bytes(TEXT)
    assert len(rig.processes()) == 3
    for pid, command_line in rig.processes().items():
        assert PASSPHRASE.encode() not in command_line + read_if_there(Path(f"/proc/{pid}/environ"))
    rig.unmount()


@pytest.mark.parametrize(
    ("answers", "status"),
    [([b"a\n", b"\n", b"c\n"], WRONG_PASSPHRASE), ([b"half\x03"], -signal.SIGINT), ([b"\x04"], 1)],
    ids=["three wrong", "ctrl-c", "ctrl-d"],
)
def test_the_prompt_gives_up(rig, answers, status):
    terminal = Terminal(rig, rig.volume(mkfs=None).image, rig.point)
    for keys in answers:
        terminal.answer(keys)
    assert terminal.finish() == status
    rig.assert_nothing_is_left()


def test_the_socket_is_private_and_then_gone(rig):
    volume = rig.volume()
    seen = rig.folder / "seen"
    rig.with_program(
        "nbdfuse", f'stat -c %a "$(dirname "$TMPDIR"/*/socket)" >{seen}\nexec $real "$@"'
    )
    rig.mount(volume)
    assert seen.read_text() == "700\n"
    assert list(rig.private.iterdir()) == []


def test_the_three_tools_share_one_lock(rig):
    volume = rig.volume()
    link = rig.folder / "link"
    link.hardlink_to(volume.image)
    serving = (nbd.lea_filter(rig.target), "file", volume.image, f"key-file={volume.key_file}")

    rig.mount(volume, "-r")
    before = volume.image.read_bytes()
    assert "in use" in rig.fails(BUSY, "-r", link, rig.folder)  # before it asks for a passphrase
    assert "in use" in nbd.refusal(rig.target, *serving)
    for action in ("luksFormat", "reencrypt"):
        result = volume.run(action, *Format().options, check=False)
        assert result.returncode != 0
        assert b"in use" in result.stderr
    assert volume.image.read_bytes() == before
    rig.unmount()

    with nbd.serve(rig.target, *serving):
        assert "in use" in rig.fails(BUSY, *opening(volume), rig.point)
    volume.run("reencrypt", "--force-offline-reencrypt", *Format(key_bits=256).options)
    rig.mount(volume)


def test_a_busy_mount_is_left_working(rig):
    volume = rig.volume()
    rig.mount(volume)
    with (rig.point / "file").open("wb") as file:
        assert "stays mounted" in rig.fails(BUSY, "-u", rig.point)
        file.write(TEXT)
    second = rig.folder / "second"
    second.mkdir()
    rig.target.run("mount", "--bind", rig.point, second)
    try:
        assert "also mounted" in rig.fails(BUSY, "-u", rig.point)
    finally:
        rig.target.run("umount", second)
    rig.unmount()
    rig.mount(volume)
    assert (rig.point / "file").read_bytes() == TEXT


@contextlib.contextmanager
def mounts(rig, script):
    """Runs `script` in a new shared tmpfs with the folders a, b and c, and yields the tmpfs."""
    top = rig.folder / "top"
    top.mkdir()
    rig.target.run("mount", "-t", "tmpfs", "top", top)
    try:
        rig.target.run("mount", "--make-private", "--make-shared", top)
        for name in ("a/my mnt", "a/other", "b", "c"):
            (top / name).mkdir(parents=True)
        rig.target.run("sh", "-ec", script, cwd=top)
        yield top
    finally:
        rig.target.run("umount", "--lazy", top)


SLAVE = "mount --bind a b; mount --make-slave b"


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        ("mount --bind a b", "a/my mnt"),
        ("mount --bind a b", "b/my mnt"),
        ("mount --bind a a", "a/my mnt"),
        ("mount --bind a b", "b"),
        (SLAVE, "a/my mnt"),
        (f"{SLAVE}; mount --make-shared b; mount --bind b c; mount --make-slave c", "a/my mnt"),
    ],
)
def test_copies_under_a_shared_mount_are_not_second_mounts(rig, script, folder):
    volume = rig.volume()
    with mounts(rig, script) as top:
        rig.run(*opening(volume), top / folder)
        assert rig.target.run("findmnt", "-Rnro", "FSTYPE", top).stdout.count(b"ext4") > 1
        rig.run("-u", top / folder)
        assert rig.processes() == {}


@pytest.mark.parametrize(
    ("script", "folder"),
    [
        ("mount --bind 'a/my mnt' a/other", "a/my mnt"),
        ("mount --bind 'a/my mnt' c", "b/my mnt"),
        ("mount \"$(findmnt -no SOURCE 'a/my mnt')\" c", "a/my mnt"),
        ("mount --make-private b", "a/my mnt"),
        ("mount --make-slave b", "b/my mnt"),
    ],
)
def test_a_second_mount_under_a_shared_mount_is_refused(rig, script, folder):
    volume = rig.volume()
    with mounts(rig, "mount --bind a b") as top:
        rig.run(*opening(volume), top / "a/my mnt")
        rig.target.run("sh", "-ec", script, cwd=top)
        assert "also mounted" in rig.fails(BUSY, "-u", top / folder)
        assert (top / folder / "lost+found").is_dir()


def test_options_that_bypass_the_device_are_refused_before_the_passphrase(rig):
    volume = rig.volume(mkfs=None)
    stacking = ("loop", "ro,loop", "offset=0", "sizelimit=4194304", "encryption=none")
    for option in (*stacking, "verity.roothash=00", "bind", "rbind", "remount"):
        assert "leave out loop" in rig.fails(1, "-o", option, volume.image, rig.point), option
    rig.assert_nothing_is_left()


@pytest.mark.parametrize(
    "script", ['$real -o loop "$@"', '$real -o loop "$@"; false', '$real "$1" "$2/../elsewhere"']
)
def test_a_mount_that_unmounting_would_not_find_is_undone(rig, script):
    volume = rig.volume()
    (rig.folder / "elsewhere").mkdir()
    rig.with_program("mount", script)
    rig.fails(1, *opening(volume), rig.point)
    rig.assert_nothing_is_left()


def test_a_failed_mount_leaves_an_earlier_one_alone(rig):
    volume = rig.volume(mkfs=None)
    rig.target.run("mount", "-t", "tmpfs", "earlier", rig.point)
    rig.fails(1, *opening(volume), rig.point)
    assert rig.mounted("SOURCE") == "earlier"


@pytest.mark.parametrize("server", ["nbdkit", "nbdfuse"])
@pytest.mark.parametrize(
    ("script", "words"), [("kill -KILL $$", "died of signal 9"), ("exit 3", "failed with status 3")]
)
def test_a_server_that_dies_is_named(rig, server, script, words):
    volume = rig.volume(mkfs=None)
    rig.with_program(server, script)
    (message,) = rig.fails(1, *opening(volume), rig.point).splitlines()
    assert f"{server} {words}" in message
    rig.assert_nothing_is_left()


@pytest.mark.parametrize(
    "name",
    [
        "No key available with this passphrase",
        "the volume is in use: lea-mount, nbdkit, lea-cryptsetup or another program holds its lock",
    ],
)
def test_the_status_does_not_depend_on_words_in_the_log(rig, name):
    aes = Volume.create(rig.target, rig.folder / f"{name}.img", Format("aes-xts-plain64"))
    assert "the cipher is aes" in rig.fails(1, *opening(aes), rig.point)


@slow
def test_a_mount_that_it_cannot_see_is_reported(rig):
    rig.mount(rig.volume())
    second = rig.folder / "second"
    second.mkdir()
    rig.target.run("mount", "--bind", rig.point, second)
    with (second / "file").open("wb"):
        rig.target.run("umount", "--lazy", second)
        assert "still in use" in rig.fails(BUSY, "-u", rig.point)


def test_unmounting_flushes_the_image_and_waits_for_nbdkit(rig):
    volume = rig.volume()
    log = rig.folder / "log"
    rig.with_program("nbdkit", f'exec $real --filter=log "$@" logfile={log}')
    rig.mount(volume, "-o", "nobarrier")  # so that ext4 asks for no flush itself
    (rig.point / "file").write_bytes(TEXT)
    rig.unmount()
    requests = log.read_text()
    assert 0 <= requests.rfind(" Write ") < requests.rfind(" Flush ")


def test_plain_umount_closes_the_volume_too(rig):
    rig.mount(rig.volume())
    rig.target.run("umount", rig.point)
    wait_until(lambda: not rig.processes())
    rig.assert_nothing_is_left()


@pytest.mark.parametrize("victim", ["nbdkit", "nbdfuse", "keeper"])
def test_unmounting_after_a_crash_reports_the_loss_and_cleans_up(rig, victim):
    rig.mount(rig.volume())
    (rig.point / "file").write_bytes(TEXT)
    pid = rig.stack()[victim]
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: pid not in rig.processes())
    assert re.search("could be written|been lost", rig.fails(1, "-u", rig.point))
    wait_until(lambda: not rig.processes())
    rig.assert_nothing_is_left()


@pytest.mark.parametrize("step", ["nbdkit", "nbdfuse", "mount"])
def test_a_failed_step_leaves_nothing(rig, step):
    volume = rig.volume()
    rig.with_program(step, 'exec $real --no-such-option "$@"')
    assert "no-such-option" in rig.fails(1, *opening(volume), rig.point)
    rig.assert_nothing_is_left()


@pytest.mark.parametrize(
    ("step", "first"), [("nbdkit", ""), ("nbdfuse", ""), ("mount", ""), ("mount", '$real "$@"')]
)
@pytest.mark.parametrize("signal_number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=slow)])
def test_an_interrupted_step_leaves_nothing(rig, step, first, signal_number):
    volume = rig.volume()
    reached = rig.folder / "reached"
    rig.with_program(step, f"{first}\n: >{reached}\nexec sleep 100")
    process = rig.start(*opening(volume), rig.point, start_new_session=True)
    wait_until(reached.exists)
    os.killpg(process.pid, signal_number)
    assert process.wait(60) == -signal_number
    rig.assert_nothing_is_left()


@slow
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_at_any_moment_leaves_a_whole_mount_or_nothing(rig, signal_number):
    volume = rig.volume()
    started = time.monotonic()
    rig.mount(volume)
    duration = time.monotonic() - started
    rig.unmount()
    for step in range(20):
        process = rig.start(*opening(volume), rig.point, start_new_session=True)
        time.sleep(duration * step / 20)
        os.killpg(process.pid, signal_number)
        process.wait(60)
        wait_until(lambda: rig.point.is_mount() or not rig.processes())
        if rig.point.is_mount():
            rig.unmount()
        rig.assert_nothing_is_left()


def test_bad_input_is_named_and_leaves_nothing(rig):
    volume = rig.volume(mkfs=None)
    absent, line = rig.folder / "absent", rig.folder / "line"
    line.write_text(PASSPHRASE + "\n")
    aes = Volume.create(rig.target, rig.folder / "aes.img", Format("aes-xts-plain64"))
    blank = Volume.blank(rig.target, rig.folder / "blank.img", MIB)
    before = volume.image.read_bytes()
    for status, words, args in [
        (1, "--run IMAGE mkfs.ext4", [*opening(volume), rig.point]),
        (1, "absent: No such file", [*opening(volume), absent]),
        (1, "absent: No such file", [absent, rig.point]),
        (1, "absent: No such file", [*opening(replace(volume, header=absent)), rig.point]),
        (1, f"from {absent}", [*opening(replace(volume, key_file=absent)), rig.point]),
        (1, "not a directory", [*opening(volume), line]),
        (1, "not an image file", [rig.folder, rig.point]),
        (1, "no valid LUKS header", [*opening(blank), rig.point]),
        (1, "aes", [*opening(aes), rig.point]),
        (1, "mounted nothing", ["-u", rig.point]),
        (WRONG_PASSPHRASE, "final newline", ["-d", line, volume.image, rig.point]),
    ]:
        assert words in rig.fails(status, *args)
        rig.assert_nothing_is_left()
    assert volume.image.read_bytes() == before


def test_it_unmounts_only_its_own(rig):
    plain = rig.folder / "plain"
    plain.write_bytes(bytes(MIB))
    rig.target.run(*MKFS, plain)
    rig.target.run("mount", "-o", "loop", plain, rig.point)
    assert "mounted nothing" in rig.fails(1, "-u", rig.point)
    assert rig.point.is_mount()


def test_a_missing_program_is_named(rig):
    volume = rig.volume(mkfs=None)
    (rig.folder / "nbdkit").symlink_to(shutil.which("nbdkit"))
    env = rig.target.with_env(PATH=rig.folder).env
    assert "can't run nbdfuse" in rig.fails(1, *opening(volume), rig.point, env=env)
    rig.assert_nothing_is_left()


@pytest.mark.parametrize(
    "args", ["", "a", "a b c", "-u", "-u a b", "-u -r a", "--run a", "--run -o ro a b", "--what"]
)
def test_misuse(target, args):
    result = target.run(disk_tool(target, "lea-mount"), *args.split(), check=False, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "--help" in result.stderr


def test_the_manual_page_has_every_option(target):
    def options(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))

    usage = target.run(disk_tool(target, "lea-mount"), "--help", text=True).stdout
    assert "--key-file" in options(usage)
    assert options(usage) <= options((ROOT / "docs" / "lea-mount.md").read_text())


def follow(rig, page):
    """Runs the `sh` blocks about LUKS in one shell, with a key derivation that takes no time."""
    (rig.folder / "build").symlink_to(rig.target.build_dir)
    about_luks = rig.folder / "page"
    about_luks.write_text(re.split(r"(?m)^## .*fscrypt", (ROOT / "docs" / page).read_text())[0])
    script = ["set -e"]
    for line in "".join(code_blocks(about_luks, "sh")).splitlines():
        if " repair " in line:  # gives it a conversion to finish
            begin = ("--init-only", "--force-offline-reencrypt", *Format(sector_size=4096).options)
            line = (
                f"lea-cryptsetup reencrypt {' '.join(begin)} volume.img <<<'{PASSPHRASE}'; {line}"
            )
        elif re.match("lea-cryptsetup (luksFormat|luksConvertKey|reencrypt)", line):
            line += " " + " ".join(CHEAP_PBKDF)
        # These two ask their questions only on a terminal.
        line = line.replace(" reencrypt ", " reencrypt --force-offline-reencrypt ")
        line = line.replace("passphrase=-", "passphrase=+/dev/stdin")
        script.append(f"{line} <<<'{PASSPHRASE}'")
    try:
        return rig.target.run("bash", "-c", "\n".join(script), cwd=rig.folder).stdout
    finally:
        rig.target.run("umount", "--lazy", rig.folder / "mnt", check=False)


def test_the_manual_pages_examples(rig):
    volume = Volume.create(rig.target, rig.folder / "volume.img", size=4 * MIB)
    (rig.folder / "mnt").mkdir()
    rig.target = rig.target.with_env(PATH=f"{rig.target.build_dir}:{os.environ['PATH']}")
    follow(rig, "lea-mount.md")
    rig.run("--run", *opening(volume), "e2fsck", "-fn")


@slow
def test_the_how_to(rig):
    assert follow(rig, "disks.md").endswith(b"hello\n")
    assert (rig.folder / "rescued").read_text() == "hello\n"
