"""lea-cryptsetup as a command: its arguments, its lock, its refusals and what it passes through."""

import contextlib
import fcntl
import os
import pty
import shutil
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from support.tools import need
from support.volumes import (
    AES,
    CHEAP_PBKDF,
    ESSIV,
    OFFLINE,
    PASSPHRASE,
    XTS,
    Format,
    Volume,
    disk_tool,
    lea_cryptsetup,
    need_kernel_without_lea,
    stock_cryptsetup,
)

pytestmark = pytest.mark.every_cryptsetup

BUSY = 5
PRELOAD = "lea-cryptsetup-preload.so"


@pytest.fixture(scope="module")
def original(target, tmp_path_factory):
    return Volume.create(target, tmp_path_factory.mktemp("original") / "v.img")


@pytest.fixture
def volume(original, tmp_path):
    """An LEA volume named v.img, with its passphrase in v.key."""
    return replace(
        original,
        image=Path(shutil.copy(original.image, tmp_path)),
        key_file=Path(shutil.copy(original.key_file, tmp_path)),
    )


def run_line(volume, line, **options):
    folder = volume.image.parent
    return lea_cryptsetup(volume.target, *line.split(), cwd=folder, check=False, **options)


@contextlib.contextmanager
def locked(path):
    with path.open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


@contextlib.contextmanager
def waiting_for_passphrase(volume, *args):
    """Yields lea-cryptsetup's process once it has become cryptsetup and is reading stdin."""
    command = [disk_tool(volume.target, "lea-cryptsetup"), *args, volume.image, "--key-file=-"]
    with volume.target.start(*command, stdin=subprocess.PIPE, start_new_session=True) as process:
        # A pipe holds less than this, so the write ends only when cryptsetup is reading.
        process.stdin.write(bytes(1 << 18))
        process.stdin.flush()
        assert Path(f"/proc/{process.pid}/exe").samefile(stock_cryptsetup(volume.target))
        yield process
        process.kill()


@pytest.mark.parametrize(
    "line",
    [
        "luksFormat -q -d v.key v.img",
        "-qd v.key luksFormat v.img",
        "-qdv.key luksFormat v.img",
        "-qd=v.key luksFormat -- v.img",
        "--label isLuks luksFormat -q v.img v.key",
        "--label=isLuks luksFormat -q v.img v.key",
        "luksFormat --label --test-args -q v.img v.key",
        "luksFormat -q --header v.img v.key v.key",
        "luksFormat -q link v.key",
        "reencrypt v.img",
        "open v.img name",
        "luksOpen v.img name",
        "create name v.img",
        "luksErase -q v.img",
        "luksKillSlot -q v.img 0",
        "luksChangeKey v.img",
        "config --label x v.img",
        "token add --key-description x v.img",
        "luksUUID -q --uuid 00000000-0000-0000-0000-000000000000 v.img",
        "luksHeaderRestore v.img --header-backup-file v.key",
        "repair v.img",
    ],
)
def test_a_locked_volume_is_not_written(volume, line):
    volume.image.with_name("link").symlink_to(volume.image)
    with volume.unchanged(), locked(volume.image):
        result = run_line(volume, line)
    assert result.returncode == BUSY
    assert b"in use" in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        "luksDump v.img",
        "luksDump -q --dump-volume-key -d v.key v.img",
        "isLuks v.img",
        "luksUUID v.img",
        "--test-passphrase luksOpen -d v.key v.img",
        "luksHeaderBackup v.img --header-backup-file backup",
        "luksFormat --test-args v.img",
    ],
)
def test_a_locked_volume_can_be_read(volume, line):
    with locked(volume.image):
        assert run_line(volume, line).returncode == 0


def test_a_header_that_is_the_device_is_locked_once(volume):
    assert run_line(volume, "config --label x --header ./v.img v.img").returncode == 0


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGHUP])
def test_cryptsetup_itself_holds_the_lock_and_gets_the_signal(volume, sent):
    with waiting_for_passphrase(volume, "luksChangeKey") as process:
        assert run_line(volume, "config --label x v.img").returncode == BUSY
        os.killpg(process.pid, sent)
        assert process.wait() == -sent
    assert run_line(volume, "config --label x v.img").returncode == 0


@pytest.mark.parametrize("cipher", [XTS, AES])
def test_only_lea_volumes_get_the_preload(target, tmp_path, cipher):
    volume = Volume.create(target, tmp_path / "v.img", Format(cipher))
    with waiting_for_passphrase(volume, "luksChangeKey") as process:
        assert (PRELOAD in Path(f"/proc/{process.pid}/maps").read_text()) == (cipher == XTS)


@pytest.mark.parametrize("others", [None, "libm.so.6"])
def test_the_preload_hides_from_children(target, others):
    preloads = ":".join(filter(None, [str(disk_tool(target, PRELOAD)), others]))
    output = target.with_env(LD_PRELOAD=preloads, LEA_PRELOAD_ALLOW_KEYSLOTS=1).run("env").stdout
    left = [line for line in output.decode().splitlines() if "_PRELOAD" in line.split("=")[0]]
    assert left == ([f"LD_PRELOAD={others}"] if others else [])


@pytest.mark.parametrize(
    "line",
    [
        "",
        "frobnicate v.img",
        "luksFormat",
        "luksFormat v.img --cipher",
        "luksFormat --ciph x v.img",
        "luksFormat -qZ v.img",
        "luksFormat -q absent.img v.key",
        "luksFormat -q . v.key",
        "luksErase -q UUID=0123-ABCD",
        "isLuks v.key",
        "luksDump v.img",
        "open --test-passphrase -d v.img -l 9 v.img",
        "status absent",
    ],
)
def test_output_and_status_are_cryptsetups(volume, line):
    ours = run_line(volume, line)
    stock = volume.target.with_env(LC_ALL="C").run(
        stock_cryptsetup(volume.target), *line.split(), cwd=volume.image.parent, check=False
    )
    assert ours.returncode == stock.returncode
    assert (ours.stdout, ours.stderr) == (stock.stdout, stock.stderr)


@pytest.mark.parametrize(
    "line",
    [
        "luksFormat -q --label !#:+ v.key v.img v.key",
        "luksFormat -q --hidden v.img v.key",
    ],
)
def test_a_line_that_only_cryptsetup_can_read_is_not_run(volume, tmp_path, line):
    """The stand-in has an option that its usage doesn't list."""
    stand_in = tmp_path / "cryptsetup"
    stand_in.write_text(
        f'#!/bin/bash\nexec {stock_cryptsetup(volume.target)} "${{@/#--hidden/--batch-mode}}"\n'
    )
    stand_in.chmod(0o755)
    with volume.unchanged():
        result = run_line(replace(volume, target=volume.target.with_env(PATH=tmp_path)), line)
    assert result.returncode == 1
    assert b"wasn't run" in result.stderr


def test_help_adds_our_option_to_cryptsetups(volume):
    output = run_line(volume, "--help").stdout
    assert b"--allow-lea-keyslots" in output
    assert b"--keyslot-cipher" in output


def test_the_passphrase_comes_from_a_pipe(volume):
    typed = f"{PASSPHRASE}\n".encode()
    assert run_line(volume, "open --test-passphrase v.img", input=typed).returncode == 0


def test_the_passphrase_comes_from_a_terminal(volume):
    ours, theirs = pty.openpty()
    command = [disk_tool(volume.target, "lea-cryptsetup"), "open", "--test-passphrase"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with volume.target.start(*command, volume.image, start_new_session=True, **streams) as process:
        os.close(theirs)
        assert b"v.img" in os.read(ours, 4096)
        # cryptsetup discards what is typed between its prompt and turning echo off.
        while process.poll() is None:
            os.write(ours, f"{PASSPHRASE}\n".encode())
            time.sleep(0.05)
    os.close(ours)
    assert process.returncode == 0


def test_a_closed_stderr_is_not_replaced_by_the_volume(volume):
    with volume.unchanged():
        result = run_line(volume, "convert --type luks1 v.img", preexec_fn=lambda: os.close(2))
    assert result.returncode == 1


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (f"luksFormat -c {XTS} -s 128", "256, 384 or 512"),
        (f"reencrypt -c {ESSIV} -s 512", "128, 192 or 256"),
        (f"luksAddKey --keyslot-cipher {XTS} --keyslot-key-size 64", "256, 384 or 512"),
        ("reencrypt -s 128", "256, 384 or 512"),
        ("reencrypt --new-key-size 128", "256, 384 or 512"),
        ("luksFormat -c lea", f"use {XTS}"),
        ("luksFormat -c LEA-XTS-PLAIN64", f"use {XTS}"),
        ("luksFormat -c lea-256-xts", f"use {XTS}"),
    ],
)
def test_a_wrong_cipher_is_explained(volume, line, advice):
    with volume.unchanged():
        result = run_line(volume, f"{line} -q -d v.key v.img")
    assert result.returncode == 1
    assert advice in result.stderr.decode()


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("open v.img lea-test", "lea-mount"),
        ("reencrypt --active-name lea-test v.img", "close it"),
        (f"reencrypt --encrypt --type luks1 -c {XTS} --header new v.img", "--type luks2"),
    ],
)
def test_a_kernel_without_lea_is_explained(volume, line, advice):
    need_kernel_without_lea()
    with volume.unchanged():
        result = run_line(volume, f"{line} -q -d v.key")
    assert result.returncode != 0
    for words in ("this kernel has no LEA", "openssl-provider-lea-dkms", "kernel-module.md"):
        assert words in result.stderr.decode()
    assert advice in result.stderr.decode()


@pytest.mark.parametrize("options", [f"-c {AES}", "--decrypt --header new", "--resume-only"])
def test_a_script_is_told_how_to_reencrypt_an_image(volume, options):
    line, typed = f"reencrypt {' '.join(CHEAP_PBKDF)} v.img", f"{PASSPHRASE}\n".encode()
    if options == "--resume-only":
        run_line(volume, f"{line} --init-only", input=typed).check_returncode()
    with volume.unchanged():
        result = run_line(volume, f"{line} {options}", input=typed)
    assert result.returncode == 1
    assert OFFLINE in result.stderr.decode()
    run_line(volume, f"{line} {options} {OFFLINE}", input=typed).check_returncode()


def test_a_block_device_in_use_is_not_reencrypted_without_kernel_lea(target, volume):
    need_kernel_without_lea()
    if not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("loop devices are not available")
    loop = target.run(need("losetup"), "--find", "--show", volume.image).stdout.decode().strip()
    try:
        claim = os.open(loop, os.O_RDONLY | os.O_EXCL)  # as a mount or a mapping does
        with volume.unchanged(), os.fdopen(claim):
            result = run_line(volume, f"reencrypt -q -d v.key {loop}")
    finally:
        target.run("losetup", "--detach", loop)
    assert result.returncode == 1
    assert b"close it" in result.stderr


def format_with(program, volume, target=None):
    target = target or volume.target.with_env(OPENSSL_MODULES=None)
    arguments = [*volume.arguments, "-c", ESSIV, "--offset=8192", *CHEAP_PBKDF]
    return target.run(program, "luksFormat", *arguments, check=False)


def copy_of_build(target, folder, *names):
    folder.mkdir()
    for name in ("lea-cryptsetup", *names):
        shutil.copy(disk_tool(target, name), folder)
    return folder / "lea-cryptsetup"


def test_a_build_folder_can_move_to_an_awkward_path(target, volume, tmp_path):
    program = copy_of_build(target, tmp_path / "my build: 2", PRELOAD, "lea.so")
    (tmp_path / "cryptsetup").symlink_to(program)
    first_on_path = target.with_env(OPENSSL_MODULES=None, PATH=f"{tmp_path}:{target.env['PATH']}")
    assert format_with("cryptsetup", volume, first_on_path).returncode == 0
    assert volume.layout().cipher == ESSIV


def test_the_installed_program_finds_its_preload(target, volume, tmp_path):
    root = tmp_path / "root"
    installer = [need("cmake"), "--install", target.build_dir, "--component", "disk"]
    target.with_env(DESTDIR=root).run(*installer)
    program = next(root.rglob("bin/lea-cryptsetup"))
    for file in (program, next(root.rglob(f"openssl-provider-lea/{PRELOAD}"))):
        assert bytes(target.build_dir) not in file.read_bytes()
    assert format_with(program, volume, target).returncode == 0
    assert volume.layout().cipher == ESSIV


@pytest.mark.parametrize("present", [PRELOAD, "lea.so"])
def test_a_failed_proof_leaves_the_disk_alone(target, volume, tmp_path, present):
    need_kernel_without_lea()
    program = copy_of_build(target, tmp_path / "incomplete", present)
    with volume.unchanged():
        result = format_with(program, volume, target.with_env(OPENSSL_MODULES=program.parent))
    assert result.returncode == 1
    assert b"no disk was touched" in result.stderr


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ('exec {stock} "$@"', "it failed"),
        ('exec {stock} "$@" --cipher aes-xts-plain64', "not LEA's ciphertext"),
        ('LEA_PRELOAD_ALLOW_KEYSLOTS=1 LD_PRELOAD={preload} exec {stock} "$@"', "keyslot AES"),
    ],
    ids=["without-the-preload", "another-cipher", "lea-keyslots"],
)
def test_the_proof_catches_a_cryptsetup_that_misbehaves(target, volume, tmp_path, script, fault):
    need_kernel_without_lea()
    body = script.format(stock=stock_cryptsetup(target), preload=f"'{disk_tool(target, PRELOAD)}'")
    (tmp_path / "cryptsetup").write_text(f"#!/bin/sh\n{body}\n")
    (tmp_path / "cryptsetup").chmod(0o755)
    program = disk_tool(target, "lea-cryptsetup")
    with volume.unchanged():
        result = format_with(program, volume, target.with_env(PATH=tmp_path))
    assert result.returncode == 1
    assert fault in result.stderr.decode()
