"""The opposite of the kill sweep: on a healthy volume, lea-cryptsetup does what stock does."""

import itertools
import os
import pty
import shutil
from dataclasses import replace

import pytest

from support.tools import need
from support.volumes import (
    AES,
    CHEAP_PBKDF,
    MIB,
    OFFLINE,
    Format,
    Volume,
    lea_cryptsetup,
    stock_cryptsetup,
)

UUID = "--uuid=12345678-1234-81ea-8123-123456789abc"
FORMAT = Format(AES, 256, 512).options
SMALL = "--luks2-keyslots-size=1m"


@pytest.fixture
def blank(target, memory_path):
    hurried = target.with_env(LD_PRELOAD=target.program("libhurried_clock.so"))
    return Volume.blank(hurried, memory_path / "v.img", 3 * MIB, detached=True)


def formatted(volume, *options):
    volume.run("luksFormat", *FORMAT, SMALL, UUID, *options)


def encrypted(volume, *options):
    volume.run("reencrypt", "--encrypt", *FORMAT, SMALL, UUID, *options)


def backed_up(volume):
    attached = replace(volume, header=None)
    formatted(attached)
    attached.run("luksHeaderBackup", "--header-backup-file", volume.header)
    volume.header.chmod(0o600)


def detached_later(volume):
    backed_up(volume)
    volume.target.run(need("wipefs"), "--all", volume.image)


def through_luks1(volume):
    for version in (1, 2):
        volume.run("convert", f"--type=luks{version}", check=False)


ORIGINS = {
    "formatted": formatted,
    "formatted with a gap": lambda volume: formatted(volume, "--offset=4096"),
    "encrypted": encrypted,
    "encrypted unprotected": lambda volume: encrypted(volume, "--resilience=none"),
    "backed up": backed_up,
    "detached later": detached_later,
}
EVENTS = {
    "nothing": lambda _: None,
    "LUKS1 and back": through_luks1,
    "new key": lambda volume: volume.run("reencrypt", *CHEAP_PBKDF),
    "new label": lambda volume: volume.run("config", "--label=newer"),
    "paused": lambda volume: volume.run("reencrypt", "--init-only", *CHEAP_PBKDF),
}
HARMLESS = [
    ["repair"],
    ["reencrypt", OFFLINE, "--encrypt", "--init-only", *FORMAT, UUID],
    ["reencrypt", OFFLINE, "--keep-key", "--init-only"],  # which changes nothing, and is refused
]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(("origin", "event"), list(itertools.product(ORIGINS, EVENTS)))
def test_a_repair_or_a_refusal_changes_nothing(blank, origin, event):
    ORIGINS[origin](blank)
    EVENTS[event](blank)
    folder, before = blank.image.parent, contents(blank.image.parent)
    for command in HARMLESS:
        arguments = [*command, *blank.arguments]
        ours = lea_cryptsetup(blank.target, *arguments, cwd=folder, check=False)
        assert contents(folder) == before, command
        stock = blank.target.run(stock_cryptsetup(blank.target), *arguments, check=False)
        assert (ours.returncode, ours.stderr) == (stock.returncode, stock.stderr), command


def test_a_header_that_was_detached_on_purpose_stays_detached(blank):
    detached_later(blank)
    start = blank.image.read_bytes()[:MIB]
    blank.run("reencrypt", *CHEAP_PBKDF)
    assert blank.image.read_bytes()[:MIB] == start
    assert blank.stock_unlocks()


@pytest.fixture(params=[1, 2], ids=["luks1", "luks2"])
def shared(request, blank):
    """A volume that two people can open, with the second one's key."""
    volume = replace(blank, header=None)
    volume.run("luksFormat", *Format(AES, 256, 512, request.param).options, "--offset=4096")
    other = replace(volume, key_file=volume.key_file.with_name("other.key"))
    other.key_file.write_text("someone else's")
    volume.run("luksAddKey", other.key_file, *CHEAP_PBKDF)
    return volume, other


def answer_on_a_terminal(volume, answer, *args):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    result = volume.run(*args, stdin=terminal, check=False)
    os.close(keyboard)
    os.close(terminal)
    return result


def test_other_keyslots_are_not_dropped_unasked(shared):
    volume, _ = shared
    command = ["reencrypt", "-S0", *CHEAP_PBKDF]
    with volume.unchanged():
        for result in (
            volume.run(*command, input=b"YES\n", check=False),
            answer_on_a_terminal(volume, b"no\n", *command),
        ):
            assert (result.returncode, b"--drop-other-keyslots" in result.stderr) == (1, True)


@pytest.mark.parametrize("shared", [2], indirect=True)
@pytest.mark.parametrize("consent", ["option", "terminal", "same key"])
def test_other_keyslots_are_dropped_with_consent(shared, consent):
    volume, other = shared
    command = ["reencrypt", "-S0", *CHEAP_PBKDF]
    if consent == "terminal":
        assert answer_on_a_terminal(volume, b"YES\n", *command).returncode == 0
    elif consent == "option":
        volume.run(*command, "--drop-other-keyslots")
    else:
        volume.run(*command, "--keep-key", "-c", "aes-cbc-essiv:sha256", "-s256")
    assert (volume.stock_unlocks(), other.stock_unlocks()) == (True, consent == "same key")
    if consent != "same key":  # with one keyslot left, there is nothing to ask
        volume.run("reencrypt", "-S2", *CHEAP_PBKDF)


@pytest.mark.parametrize(
    ("version", "is_refused"),
    [("2.6.1", False), ("2.7.0", True), ("2.7.4", True), ("2.7.5", False), ("2.7.10", False)],
)
def test_releases_that_corrupt_an_active_volume_convert_only_offline(
    blank, tmp_path, version, is_refused
):
    formatted(blank)
    shutil.copy(stock_cryptsetup(blank.target), tmp_path / "stock")
    (tmp_path / "cryptsetup").write_text(f"""#!/bin/sh
        [ "$1" != --version ] || {{ echo cryptsetup {version} flags:; exit; }}
        exec "${{0%/*}}/stock" "$@"
    """)
    (tmp_path / "cryptsetup").chmod(0o755)
    volume = replace(blank, target=blank.target.with_env(PATH=tmp_path))
    for online in (["--active-name=absent"], ["--encrypt", "absent"]):
        with volume.unchanged():
            command = ["reencrypt", *volume.arguments, *online]
            result = lea_cryptsetup(volume.target, *command, check=False)
        assert (b"Upgrade to 2.7.5" in result.stderr) == is_refused
    volume.run("reencrypt", *CHEAP_PBKDF)
