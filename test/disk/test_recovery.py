"""Conversions that are killed, at every point in turn, and then recovered as the manual says."""

import itertools
import json
import random
import shutil
import signal
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from support.tools import need
from support.volumes import (
    AES,
    CHEAP_PBKDF,
    ESSIV,
    MIB,
    OFFLINE,
    XTS,
    Format,
    Volume,
    disk_tool,
    lea_cryptsetup,
)

slow = pytest.mark.slow
OFFSET = 2 * MIB  # of the data, behind an attached header
TEXT = random.Random(4).randbytes(OFFSET + MIB // 2)  # so that each operation takes several steps
SYNCS, WRITES = ("fsync", "fdatasync"), ("write", "pwrite64")
NEW = Format(XTS, 512, 4096)
STEPS = f"--hotzone-size={OFFSET}"


@pytest.fixture
def tmp_path():
    """In memory: on a disk, cryptsetup may wipe each keyslot dozens of times."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@dataclass(frozen=True)
class Conversion:
    """A volume before an operation, and the command that carries that out."""

    volume: Volume
    options: tuple
    exported: bool = False  # the header moves to a file

    @property
    def folder(self):
        return self.volume.image.parent

    @property
    def command(self):
        return ("reencrypt", OFFLINE, *self.options)

    def arguments(self, *args):
        header = ("--header", self.folder / "exported") if self.exported else ()
        return [*args, *self.volume.arguments, *header]

    def run(self, *args, **options):
        return lea_cryptsetup(
            self.volume.target, *self.arguments(*args), cwd=self.folder, **options
        )

    def is_killed_in(self, args, call, number):
        """Runs a command up to the `number`th such call on a file of the volume's."""
        files = [self.volume.image, self.volume.header or self.folder / "exported"]
        strace = [need("strace"), "-o/dev/null", *(f"-P{file}" for file in files)]
        strace += ["--follow-forks"] if "repair" in args else []  # only its children write
        strace += [f"-etrace={call}", f"-einject={call}:signal=KILL:when={number}"]
        program = disk_tool(self.volume.target, "lea-cryptsetup")
        result = self.volume.target.run(
            *strace, program, *self.arguments(*args), cwd=self.folder, check=False
        )
        return result.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL)

    def save(self):
        return {file: file.read_bytes() for file in self.folder.iterdir()}

    def go_back_to(self, saved):
        for file in self.folder.iterdir():
            file.unlink()
        for file, contents in saved.items():
            file.write_bytes(contents)

    def kills(self, args, calls):
        """Leaves the files as each kill does in turn, and yields its name."""
        saved = self.save()
        for call in calls:
            for number in itertools.count(1):
                self.go_back_to(saved)
                if not self.is_killed_in(args, call, number):
                    break
                yield f"{call} {number}"
        self.go_back_to(saved)

    def every_kill(self, calls):
        """The start and the rest are run apart, because starting can take a second."""
        yield from self.kills((*self.command, "--init-only"), calls)
        self.run(*self.command, "--init-only")
        for point in self.kills(("reencrypt", OFFLINE, "--resume-only", STEPS), calls):
            yield f"{point} after the start"

    def metadata(self):
        holder = self.folder / "exported" if self.exported else self.volume.header
        dump = ("luksDump", "--dump-json-metadata", holder or self.volume.image)
        result = lea_cryptsetup(self.volume.target, *dump, check=False)
        return json.loads(result.stdout) if result.returncode == 0 else None

    def summary(self):
        """What the header says, without what is random or is numbered by chance.

        An early kill can leave a keyslot that is bound to no data, which the manual explains.
        """
        metadata = self.metadata()
        if metadata is None:
            return None
        digests = metadata["digests"].values()
        bound = {slot for digest in digests if digest["segments"] for slot in digest["keyslots"]}
        return {
            "segments": metadata["segments"],
            "requirements": metadata["config"].get("requirements"),
            "keyslots": sorted(metadata["keyslots"][slot]["type"] for slot in bound),
            "tokens": {
                name: (token["type"], len(bound.intersection(token["keyslots"])))
                for name, token in metadata["tokens"].items()
            },
        }

    def recover(self, finished):
        """The manual's two commands, and then the first again if it had not begun."""
        self.run("repair", check=False)
        self.run("reencrypt", OFFLINE, "--resume-only", check=False)
        has_begun = self.summary() == finished
        if not has_begun:
            self.run(*self.command)
        assert self.summary() == finished
        return has_begun

    def assert_whole(self, oracle):
        if "--decrypt" in self.options:
            assert self.volume.image.read_bytes()[: len(TEXT)] == TEXT
        else:
            assert self.volume.read_plaintext(oracle, len(TEXT)) == TEXT
            assert TEXT[:4096] not in self.volume.image.read_bytes()


def prepare(target, folder, operation, detached):
    folder.mkdir()
    target = target.with_env(LD_PRELOAD=target.program("libhurried_clock.so"))
    volume = Volume.blank(target, folder / "v.img", 0, detached)
    volume.image.write_bytes(TEXT + bytes(0 if detached else 2 * OFFSET))
    place = "--luks2-keyslots-size=1536k" if detached else f"--reduce-device-size={2 * OFFSET}"
    encrypt = ("--encrypt", place, STEPS)
    if operation == "encrypt":
        return Conversion(volume, (*encrypt, *NEW.options))

    old = Format({"convert": AES, "keep-key": AES, "decrypt": ESSIV}[operation], 256, 4096)
    Conversion(volume, ()).run("reencrypt", OFFLINE, *encrypt, *old.options)
    token = b'{"type":"note","keyslots":["0"]}'
    lea_cryptsetup(target, "token", "import", volume.header or volume.image, input=token)
    if operation == "decrypt":
        return Conversion(volume, ("--decrypt", STEPS), exported=not detached)
    if operation == "keep-key":
        return Conversion(volume, ("--keep-key", "-c", XTS, "-s", "256", STEPS))
    return Conversion(volume, (*NEW.options, STEPS))


def finish_undisturbed(conversion):
    saved = conversion.save()
    conversion.run(*conversion.command)
    finished = conversion.summary()
    conversion.go_back_to(saved)
    return finished


CASES = [
    pytest.param(operation, detached, id=f"{operation}-{'detached' if detached else 'attached'}")
    for operation in ("convert", "encrypt", "decrypt")
    for detached in (False, True)
]
MORE_CASES = [*CASES, pytest.param("keep-key", False, id="keep-key-attached")]


def sweep(conversion, oracle, calls):
    finished = finish_undisturbed(conversion)
    outcomes = []
    for point in conversion.every_kill(calls):
        print("killed at", point)
        outcomes.append(conversion.recover(finished))
        conversion.assert_whole(oracle)
    assert outcomes.count(True) >= 8


@pytest.mark.every_cryptsetup("cryptsetup2.8")
@pytest.mark.parametrize(
    ("operation", "detached"),
    [CASES[0], *(pytest.param(*case.values, id=case.id, marks=slow) for case in MORE_CASES[1:])],
)
def test_a_kill_at_any_sync_loses_nothing(target, oracle, tmp_path, operation, detached):
    sweep(prepare(target, tmp_path / "v", operation, detached), oracle, SYNCS)


@slow
@pytest.mark.parametrize(("operation", "detached"), [CASES[0], *CASES[2:5]])  # each start, once
def test_a_kill_at_any_write_loses_nothing(target, oracle, tmp_path, operation, detached):
    sweep(prepare(target, tmp_path / "v", operation, detached), oracle, WRITES)


def stage(conversion):
    metadata = conversion.metadata()
    if metadata is None:
        return None
    flags = [flag for segment in metadata["segments"].values() for flag in segment.get("flags", [])]
    return len(metadata["segments"]), "in-reencryption" in flags, len(metadata["keyslots"])


@slow
@pytest.mark.parametrize(("operation", "detached"), CASES)
def test_a_kill_in_the_repair_loses_nothing(target, oracle, tmp_path, operation, detached):
    """After the first kill that leaves each kind of header, if lea-cryptsetup mends that itself."""
    conversion = prepare(target, tmp_path / "v", operation, detached)
    finished = finish_undisturbed(conversion)
    seen, second_kills = set(), 0
    for first in conversion.every_kill(["fsync"]):
        killed, kind = conversion.save(), stage(conversion)
        is_ours = b"lea-cryptsetup: " in conversion.run("repair", check=False).stderr
        if is_ours and kind not in seen:
            seen.add(kind)
            conversion.go_back_to(killed)
            for second in conversion.kills(["repair"], ["fsync"]):
                print("killed at", first, "and then at", second)
                second_kills += 1
                conversion.recover(finished)
                conversion.assert_whole(oracle)
    assert second_kills >= 4


def kill_after_the_last_step(conversion):
    for _ in conversion.every_kill(["fsync"]):
        segments = conversion.metadata()["segments"]
        if segments["0"]["encryption"] == XTS and len(segments) == 3:
            return
    pytest.fail("no kill left the data converted and the header unfinished")


def test_finishing_keeps_keyslots_and_a_copy_and_wipes_the_old_key(target, oracle, tmp_path):
    conversion = prepare(target, tmp_path / "v", "convert", detached=False)
    volume = conversion.volume
    volume.run("luksAddKey", "--unbound", "--key-size=128", "-S9", volume.key_file, *CHEAP_PBKDF)
    spare = conversion.metadata()["keyslots"]["9"]
    old_area = conversion.metadata()["keyslots"]["0"]["area"]
    kill_after_the_last_step(conversion)
    before = volume.image.read_bytes()

    with volume.unchanged():
        assert b"repair" in conversion.run(*conversion.command, check=False).stderr
    conversion.run("reencrypt", OFFLINE, "--resume-only")
    conversion.assert_whole(oracle)
    assert volume.stock_unlocks()
    metadata = conversion.metadata()
    assert (sorted(metadata["keyslots"]), metadata["keyslots"]["9"]) == (["1", "9"], spare)
    assert metadata["tokens"] == {"0": {"type": "note", "keyslots": ["1"]}}
    assert len(metadata["digests"]) == 2
    assert before[int(old_area["offset"]) :][:512] not in volume.image.read_bytes()
    (copy,) = conversion.folder.glob("LUKS2-before-repair-*")
    assert (copy.read_bytes(), copy.stat().st_mode & 0o777) == (before[:OFFSET], 0o600)


@pytest.mark.parametrize("written", [4096, 16384, 65536])
def test_a_header_that_was_half_placed_is_completed(target, oracle, tmp_path, written):
    """One write places it, which a kill or a power cut can leave partly done."""
    conversion = prepare(target, tmp_path / "v", "encrypt", detached=False)
    finished = finish_undisturbed(conversion)
    for _ in conversion.kills(conversion.command, ["write"]):
        built = list(conversion.folder.glob("LUKS2-temp-*"))
        if conversion.volume.image.read_bytes()[-OFFSET:] == TEXT[:OFFSET]:
            break
    with conversion.volume.image.open("r+b") as image:
        image.write(built[0].read_bytes()[:written])
    assert conversion.recover(finished)
    conversion.assert_whole(oracle)


@pytest.mark.parametrize("start", [bytes(OFFSET), TEXT[:OFFSET]], ids=["zeros", "other-data"])
def test_a_header_that_was_always_detached_is_left_so(target, tmp_path, start):
    offset = f"--offset={OFFSET // 512}"
    volume = Volume.blank(target, tmp_path / "v.img", 0, detached=True)
    volume.image.write_bytes(start + bytes(OFFSET))
    volume.run("luksFormat", *NEW.options, offset)
    with volume.unchanged():
        volume.run("repair")
        assert volume.run("reencrypt", "--encrypt", *NEW.options, check=False).returncode == 1


def test_a_finished_encryption_is_not_taken_for_one_that_never_began(target, tmp_path):
    conversion = prepare(target, tmp_path / "v", "encrypt", detached=True)
    conversion.run(*conversion.command, "--resilience=none")  # which writes the header least often
    with conversion.volume.unchanged():
        conversion.run("repair")
        assert conversion.run(*conversion.command, check=False).returncode == 1


def test_an_old_backup_given_as_the_header_is_not_restored_or_removed(target, tmp_path):
    volume = Volume.create(target, tmp_path / "v.img")
    backup = replace(volume, header=shutil.copy(volume.image, tmp_path / "backup"))
    volume.run("config", "--label=newer")
    with backup.unchanged():
        backup.run("repair")
        assert backup.run("reencrypt", "--decrypt", check=False).returncode == 1
