"""Conversions that are killed, at every point in turn, and then recovered as the manual says."""

import os
import pty
import random
import select
import shutil
import signal
import subprocess
import time
from dataclasses import replace

import pytest

from support.conversions import CASES, OFFSET, SYNCS, TEXT, WRITES, Case, prepare, sweep
from support.headers import edit_metadata
from support.volumes import AES, CHEAP_PBKDF, MIB, OFFLINE, XTS, Format, Volume, stock_cryptsetup

slow = pytest.mark.slow

# Each of these once lost data.
KNOWN = [
    Case("shift", "attached"),
    Case("convert", "aligned"),
    Case("decrypt", "attached"),
    Case("encrypt", "detached"),
    Case("convert", "detached-gapped"),
]


def sample(count):
    return random.Random(19).sample([case for case in CASES if case not in KNOWN], count)


def cases(quick, in_ci):
    """Plain test/run takes `quick`, --all takes `in_ci` too, and test/run-long takes the rest."""
    marks = {case: [slow] for case in in_ci} | {case: [] for case in quick}
    return [
        pytest.param(case, id=str(case), marks=marks.get(case, [pytest.mark.long]))
        for case in CASES
    ]


@pytest.fixture
def start(target, oracle, memory_path):
    return lambda case, **options: prepare(target, oracle, memory_path / "v", case, **options)


@pytest.mark.parametrize("case", cases([KNOWN[0], *sample(1)], [*KNOWN, *sample(6)]))
def test_a_kill_at_any_sync_loses_nothing(start, oracle, case):
    conversion = start(case)
    assert sweep(conversion, oracle, conversion.every_kill(SYNCS)) >= 4


@pytest.mark.long
@pytest.mark.every_cryptsetup
@pytest.mark.parametrize("case", [*KNOWN, *sample(4)], ids=str)
def test_the_same_holds_on_other_releases(start, oracle, case):
    conversion = start(case)
    assert sweep(conversion, oracle, conversion.every_kill(SYNCS)) >= 4


@slow
@pytest.mark.parametrize(
    "case",
    [Case("convert", "attached"), Case("encrypt", "attached"), *KNOWN[2:4]],  # each start, once
    ids=str,
)
def test_a_kill_at_any_write_loses_nothing(start, oracle, case):
    conversion = start(case)
    assert sweep(conversion, oracle, conversion.every_kill(WRITES)) >= 4


def kills_in_the_repair(conversion):
    """After the first kill that leaves each kind of header, if lea-cryptsetup mends that itself."""
    seen = set()
    for first in conversion.every_kill(["fsync"]):
        killed, kind = conversion.save(), conversion.stage()
        if kind not in seen and b"lea-cryptsetup: " in conversion.run("repair", check=False).stderr:
            seen.add(kind)
            conversion.go_back_to(killed)
            yield from (f"{first} and {second}" for second in conversion.kills(["repair"], SYNCS))


@pytest.mark.parametrize(
    "case", cases([], [*KNOWN[:3], Case("convert", "detached"), Case("encrypt", "attached")])
)
def test_a_kill_in_the_repair_loses_nothing(start, oracle, case):
    conversion = start(case)
    assert sweep(conversion, oracle, kills_in_the_repair(conversion)) >= 2


def kill_at_the_end(conversion, in_last_step):
    for _ in conversion.late_kills(["fsync"]):
        segments = conversion.metadata()["segments"].values()
        data = [each for each in segments if "backup" not in str(each.get("flags"))]
        is_hot = any("flags" in each for each in data)
        if all(each["encryption"] == XTS for each in data) and is_hot == in_last_step:
            return
    pytest.fail("no kill left that state")


LATE_STATES = pytest.mark.parametrize(
    ("operation", "in_last_step"), [("convert", False), ("convert", True), ("shift", True)]
)


@LATE_STATES
def test_a_late_repair_needs_the_passphrase(start, operation, in_last_step):
    conversion = start(Case(operation, "attached"))
    kill_at_the_end(conversion, in_last_step)
    conversion.volume.key_file.write_text("wrong")
    before = conversion.save()
    result = conversion.run("repair", check=False)
    assert result.returncode != 0
    assert b"needs the volume's passphrase" in result.stderr
    assert conversion.run("reencrypt", OFFLINE, "--resume-only", check=False).returncode != 0
    assert conversion.save() == before


@LATE_STATES
def test_a_late_repair_respects_an_unknown_requirement(start, operation, in_last_step):
    conversion = start(Case(operation, "attached"))
    kill_at_the_end(conversion, in_last_step)
    with edit_metadata(conversion.volume.image) as metadata:
        metadata["config"]["requirements"]["mandatory"].append("from-the-future")
    before = conversion.save()
    assert conversion.run("repair", check=False).returncode == 1
    assert conversion.save() == before


def test_a_late_repair_notices_a_change_while_it_waits_for_the_key(start):
    conversion = start(Case("convert", "attached"))
    kill_at_the_end(conversion, in_last_step=False)
    volume = conversion.volume
    key = volume.key_file.read_bytes()
    volume.key_file.unlink()
    os.mkfifo(volume.key_file)
    command = conversion.arguments("repair")
    repair = volume.target.start(*command, cwd=conversion.folder, stderr=subprocess.PIPE)
    with volume.key_file.open("wb") as fifo:  # which waits for cryptsetup to ask for the key
        with edit_metadata(volume.image) as metadata:
            metadata["tokens"]["0"]["type"] = "newer"
        changed = volume.image.read_bytes()
        fifo.write(key)
    errors = repair.communicate(timeout=60)[1]
    assert volume.image.read_bytes() == changed
    assert (repair.returncode, b"another program" in errors) == (5, True)


def test_finishing_keeps_keyslots_and_a_copy_and_wipes_the_old_key(start, oracle):
    conversion = start(Case("convert", "attached"))
    volume = conversion.volume
    volume.run("luksAddKey", "--unbound", "--key-size=128", "-S9", volume.key_file, *CHEAP_PBKDF)
    spare = conversion.metadata()["keyslots"]["9"]
    old_area = conversion.metadata()["keyslots"]["0"]["area"]
    kill_at_the_end(conversion, in_last_step=False)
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
def test_a_header_that_was_half_placed_is_completed(start, oracle, written):
    """One write places it, which a kill or a power cut can leave partly done."""
    conversion = start(Case("encrypt", "attached"))
    finished = conversion.finish_undisturbed()
    for _ in conversion.kills(conversion.command, ["fsync"]):
        built = list(conversion.folder.glob("LUKS2-temp-*"))
        if built and b"online-reencrypt" in built[0].read_bytes()[16384:32768]:
            break
    with conversion.volume.image.open("r+b") as image:
        image.write(built[0].read_bytes()[:written])
    assert conversion.recover(finished)
    conversion.assert_whole(oracle)


def kill_without_a_header(conversion):
    for _ in conversion.kills(conversion.command, SYNCS):
        image = conversion.volume.image.read_bytes()
        if image[:4096] == image[OFFSET:][:4096]:
            return
    pytest.fail("no kill left the first data where the header was")


def test_a_recorded_export_is_undone_only_on_its_own_data(start):
    conversion = start(Case("decrypt", "attached"))
    untouched = conversion.save()
    kill_without_a_header(conversion)
    killed = conversion.save()
    with conversion.volume.image.open("r+b") as image:
        image.seek(OFFSET)
        image.write(b"another volume")
    changed = conversion.save()
    assert b"is another volume" in conversion.run("repair", check=False).stderr
    assert conversion.save() == changed

    conversion.go_back_to(killed)
    conversion.run("repair")
    assert conversion.save() == untouched


@pytest.mark.parametrize("operation", ["encrypt", "decrypt"])
def test_the_manual_recovers_an_early_kill_that_left_no_record(start, oracle, operation):
    """Stock cryptsetup leaves these states, as release 1.0.0 did."""
    layout = "detached" if operation == "encrypt" else "attached"
    conversion = start(Case(operation, layout), cipher=AES)
    stock = replace(conversion, program=stock_cryptsetup(conversion.volume.target))
    header, tried = conversion.header_holder, 0
    for _ in stock.kills((*stock.command, "--init-only"), ["fsync"]):
        metadata = conversion.metadata()
        if metadata is None or "requirements" in metadata["config"]:
            continue
        tried += 1
        if operation == "decrypt":
            conversion.volume.run("luksHeaderRestore", "--header-backup-file", header)
        header.unlink()
        conversion.run(*conversion.command)
        conversion.assert_whole(oracle)
    assert tried >= 2


@pytest.mark.parametrize("operation", ["encrypt", "decrypt"])
@pytest.mark.parametrize("source", ["line", "-", "/dev/stdin", "part"])
def test_a_start_takes_a_key_that_can_be_read_only_once(start, oracle, operation, source):
    conversion = start(Case(operation, "detached" if operation == "encrypt" else "attached"))
    volume, key = conversion.volume, conversion.volume.key_file.read_bytes()
    options, text = {
        "line": ([], key + b"\nthe next line"),
        "part": (["-d-", "--keyfile-offset=2", f"--keyfile-size={len(key)}"], b"\n." + key + b"."),
    }.get(source, (["--key-file", source], key))
    arguments = conversion.arguments(*conversion.command)
    at = arguments.index("--key-file")
    arguments[at : at + 2] = options
    volume.target.run(*arguments, cwd=conversion.folder, input=text)
    conversion.assert_whole(oracle)
    assert len(list(conversion.folder.iterdir())) == 3


def test_a_refused_start_leaves_nothing(start):
    conversion = start(Case("decrypt", "attached"))
    before = conversion.save()
    result = conversion.run(*conversion.command, "--hotzone-size=512k", check=False)
    assert (result.returncode, b"Leave the option out" in result.stderr) == (1, True)
    assert conversion.save() == before

    conversion.volume.key_file.write_text("wrong")
    before = conversion.save()
    assert conversion.run(*conversion.command, check=False).returncode == 2
    assert conversion.save() == before


def test_an_interrupt_at_the_prompt_leaves_no_copy_of_the_keyslots(start):
    conversion = start(Case("decrypt", "attached"))
    before = conversion.save()
    keyboard, terminal = pty.openpty()
    command = conversion.arguments(*conversion.command)
    at = command.index("--key-file")
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    decrypt = conversion.volume.target.start(
        *command[:at], *command[at + 2 :], start_new_session=True, **streams
    )
    shown = b""
    while b"passphrase" not in shown:
        assert select.select([keyboard], [], [], 60)[0], shown
        shown += os.read(keyboard, 1024)
    # cryptsetup misses an interrupt that comes after its prompt but before it starts to read.
    deadline = time.monotonic() + 60
    while decrypt.poll() is None:
        assert time.monotonic() < deadline
        os.killpg(decrypt.pid, signal.SIGINT)
        time.sleep(0.5)
    assert decrypt.returncode != 0
    assert conversion.save() == before


@pytest.mark.parametrize(
    ("operation", "layout"), [("encrypt", "detached"), ("decrypt", "attached")]
)
def test_a_link_that_leads_nowhere_is_not_made_a_header(start, operation, layout):
    conversion = start(Case(operation, layout))
    conversion.header_holder.symlink_to("unmounted")
    before = conversion.volume.image.read_bytes()
    assert conversion.run(*conversion.command, check=False).returncode != 0
    assert not conversion.header_holder.exists()
    assert conversion.volume.image.read_bytes() == before


def test_an_encryption_that_keeps_no_record_is_neither_started_nor_repaired(start):
    conversion = start(Case("encrypt", "detached"), cipher=AES)
    volume, room = conversion.volume, f"--reduce-device-size={MIB}"
    volume.image.write_bytes(TEXT * 2 + bytes(MIB))
    before = conversion.save()
    assert b"beyond repair" in conversion.run(*conversion.command, room, check=False).stderr
    assert conversion.save() == before

    stock = replace(conversion, program=stock_cryptsetup(volume.target))
    stock.run(*stock.command, room, "--init-only")
    next(_ for _ in stock.kills(("reencrypt", OFFLINE), ["fdatasync"]))
    with volume.unchanged():
        assert b"kept no record" in conversion.run("repair", check=False).stderr


@pytest.mark.long
@pytest.mark.every_cryptsetup("cryptsetup2.8")
def test_a_decryption_by_the_volume_key_alone(start, oracle, target):
    if b" 2.6." in target.run(stock_cryptsetup(target), "--version").stdout:
        pytest.skip("decrypting by the volume key came with cryptsetup 2.8")
    conversion = start(Case("decrypt", "attached"))
    volume = conversion.volume
    volume.key_file.write_bytes(volume.key())
    command = conversion.arguments(*conversion.command, "--key-size=256")
    command[command.index("--key-file")] = "--volume-key-file"
    volume.target.run(*command)
    conversion.assert_whole(oracle)


@slow
def test_a_decryption_behind_a_large_offset_can_be_resumed(target, oracle, start):
    """cryptsetup would move only 32 MiB, and then fail to resume before the last step."""
    offset, conversion = 33 * MIB, start(Case("decrypt", "attached"))
    volume = conversion.volume
    shutil.rmtree(conversion.folder)
    conversion.folder.mkdir()
    options = (f"--offset={offset // 512}", "--luks2-keyslots-size=1m")
    Volume.blank(target, volume.image, 2 * offset + MIB).run(
        "luksFormat", *Format(XTS, 512, 4096).options, *options
    )
    volume.write_plaintext(oracle, TEXT)
    assert sweep(conversion, oracle, conversion.late_kills(["fsync"])) >= 4
