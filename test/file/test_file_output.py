"""lea-file's output appears whole or not at all, and harms no other file."""

import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.file_format import unseal
from support.lea_file import KEY, NEW_KEY, REKEY, TEXT, WITH_KEY, WITH_PASSPHRASE, flip

DECRYPT, ENCRYPT = ("decrypt", *WITH_KEY), ("encrypt", *WITH_KEY)
CATCHABLE = ["HUP", "INT", "QUIT", "TERM", "PIPE", "ALRM", "USR1", "XCPU", "ABRT", "SEGV", "RTMIN"]


@pytest.fixture(params=["usual", "no-tmpfile", "no-tmpfile no-links"])
def filesystem(request, lea):
    lea.use_filesystem(request.param)
    return request.param


def feed_most(process, file):
    """More than a pipe and one read hold, so that some output has been written on return."""
    process.stdin.write(file[:-1])
    process.stdin.flush()


def forbid_core_files():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.usefixtures("filesystem")
def test_an_existing_file_needs_force_and_may_be_the_input(lea, oracle):
    names = {*lea.files(), "out"}
    lea.run(*ENCRYPT, "-o", "out", input=TEXT)
    for command in (ENCRYPT, DECRYPT, REKEY):
        lea.refuse("add --force", *command, "-o", "out", "out")
    lea.refuse("choose another name", "keygen", "-o", "key")
    lea.run(*DECRYPT, "-o", "out", "--force", "out")
    assert lea.get("out") == TEXT
    lea.run(*ENCRYPT, "-o", "out", "--force", "out")
    lea.run(*REKEY, "-o", "out", "--force", "out")
    assert unseal(oracle, NEW_KEY, lea.get("out")) == TEXT
    assert set(lea.files()) == names


@pytest.mark.usefixtures("filesystem")
def test_damage_leaves_no_output(lea, sealed):
    for name in ("new", lea.put("old", b"old")):
        lea.refuse("damaged", *DECRYPT, "-o", name, "--force", input=flip(sealed, -1))


@pytest.mark.parametrize("moment", ["full-at-write", "full-at-sync"])
def test_a_full_disk_leaves_no_output(lea, sealed, filesystem, moment):
    lea.use_filesystem(f"{filesystem} {moment}")
    for name in ("new", lea.put("old", b"old")):
        lea.refuse("No space left", *DECRYPT, "-o", name, "--force", input=sealed)


@pytest.mark.usefixtures("filesystem")
def test_a_size_limit_leaves_no_output(lea, sealed):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    lea.refuse("File too large", *DECRYPT, "-o", "out", input=sealed, preexec_fn=limit)


@pytest.mark.parametrize(
    ("traits", "name"),
    [("usual", "KILL"), ("usual", "TERM"), *(("no-tmpfile", name) for name in CATCHABLE)],
)
def test_a_signal_leaves_no_output(lea, sealed, traits, name):
    lea.use_filesystem(traits)
    lea.put("old", b"old")
    before, number = lea.files(), getattr(signal, f"SIG{name}")
    for out in ("new", "old"):
        with lea.start(*DECRYPT, "-o", out, "--force", preexec_fn=forbid_core_files) as process:
            feed_most(process, sealed)
            modes = [lea.mode(each) for each in lea.files() if each not in before]
            assert modes == ([] if traits == "usual" else [0o600])
            process.send_signal(number)
            assert process.wait(30) == -number
        assert lea.files() == before


def test_harmless_and_ignored_signals_stop_nothing(lea, sealed):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    lea.use_filesystem("no-tmpfile")
    with lea.start(*DECRYPT, "-o", "out", preexec_fn=nohup) as process:
        feed_most(process, sealed)
        for number in (signal.SIGHUP, signal.SIGWINCH, signal.SIGCONT, signal.SIGCHLD):
            process.send_signal(number)
        assert process.communicate(sealed[-1:], 30) == (b"", b"")
    assert lea.get("out") == TEXT


@pytest.mark.usefixtures("filesystem")
def test_a_file_that_appears_meanwhile_is_kept(lea, sealed):
    before = lea.files()
    with lea.start(*DECRYPT, "-o", "out") as process:
        feed_most(process, sealed)
        lea.put("out", b"theirs")
        assert b"has appeared" in process.communicate(sealed[-1:], 30)[1]
        assert process.returncode == 1
    assert lea.files() == before | {"out": b"theirs"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (ENCRYPT, "key"),
        (DECRYPT, "key"),
        (REKEY, "key"),
        (REKEY, "new-key"),
        (("encrypt", *WITH_PASSPHRASE), "passphrase"),
    ],
)
def test_a_secret_file_is_never_the_output(lea, sealed, command, name):
    path, message = lea.folder / name, "is the key or passphrase file"
    (lea.folder / "soft").symlink_to(name)
    os.link(path, lea.folder / "hard")
    for alias in (name, f"./{name}", path, "soft", "hard"):
        lea.refuse(message, *command, "--force", "-o", alias, input=sealed)
    with open(path, "ab") as file:
        lea.refuse(message, *command, input=sealed, stdout=file)


def test_the_input_is_never_written_in_place(lea):
    with open(lea.folder / lea.put("in", b"text"), "ab") as file:
        lea.refuse("is also the input", *ENCRYPT, "in", stdout=file)


def test_a_symbolic_link_stays(lea, sealed):
    link = lea.folder / "link"
    link.symlink_to("file")
    lea.fail("leads nowhere", *DECRYPT, "-o", "link", "--force", input=sealed)
    lea.put("file", b"old")
    lea.run(*DECRYPT, "-o", "link", "--force", input=sealed)
    assert link.is_symlink()
    assert lea.get("file") == TEXT


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_fifo_gets_everything_or_nothing(lea, sealed, is_damaged):
    fifo = lea.folder / "fifo"
    os.mkfifo(fifo)
    lea.put("in", flip(sealed, -1) if is_damaged else sealed)
    with ThreadPoolExecutor() as pool:
        with open(fifo, "r+b", buffering=0):  # so that the reader ends whatever lea-file does
            received = pool.submit(open(fifo, "rb").read)  # noqa: SIM115
            with lea.start(*DECRYPT, "-o", "fifo", "in") as process:
                assert process.wait(30) == int(is_damaged)
        assert received.result() == (b"" if is_damaged else TEXT)
    assert fifo.is_fifo()


def test_character_devices(lea, sealed):
    lea.run(*DECRYPT, "-o", "/dev/null", input=sealed)
    lea.refuse("No space left", *DECRYPT, "-o", "/dev/full", input=sealed)


def test_a_block_device_needs_force_and_is_never_the_input(lea, sealed):
    lea.use_filesystem("usual")
    disk = lea.folder / lea.put("disk", bytes(len(sealed)))
    disk.chmod(0o1600)
    lea.refuse("add --force", *DECRYPT, "-o", "disk", input=sealed)
    lea.refuse("is also the input", *ENCRYPT, "-o", "disk", "--force", "disk")
    lea.refuse("damaged", *DECRYPT, "-o", "disk", "--force", lea.put("in", flip(sealed, -1)))
    lea.run(*DECRYPT, "-o", "disk", "--force", input=sealed)
    assert lea.get("disk") == TEXT.ljust(len(sealed), b"\0")


@pytest.mark.usefixtures("filesystem")
def test_only_the_owner_can_read_keys_and_plaintext(lea, sealed):
    for command in (("keygen",), DECRYPT):
        lea.run(*command, "-o", command[0], input=sealed, umask=0)
        with open(lea.folder / "redirected", "wb") as file:
            os.fchmod(file.fileno(), 0o666)
            lea.run(*command, input=sealed, stdout=file)
        assert lea.mode(command[0]) == lea.mode("redirected") == 0o600
    (lea.folder / lea.put("old", b"old")).chmod(0o666)
    lea.run(*DECRYPT, "-o", "old", "--force", input=sealed)
    assert lea.mode("old") == 0o600


def test_ciphertext_has_the_usual_mode_or_keeps_the_old_one(lea):
    lea.run(*ENCRYPT, "-o", "out", umask=0o027)
    assert lea.mode("out") == 0o640
    lea.run(*REKEY, "-o", "out", "--force", "out")
    assert lea.mode("out") == 0o640


def test_bad_paths_are_named(lea):
    lea.refuse("can't open absent: No such file", *ENCRYPT, "-o", "out", "absent")
    lea.refuse("can't read .: Is a directory", *ENCRYPT, "-o", "out", ".")
    lea.refuse("can't create absent/out: No such file", *ENCRYPT, "-o", "absent/out")
    lea.refuse("Is a directory", *ENCRYPT, "-o", ".", "--force")


@pytest.mark.parametrize("name", ["-x", "a b\n%s$(c)", "한글", "n" * 255])
@pytest.mark.usefixtures("filesystem")
def test_odd_names(lea, oracle, name):
    lea.run(*ENCRYPT, "--force", "-o", name, "--", lea.put(name, b"text"))
    assert unseal(oracle, KEY, lea.get(name)) == b"text"
