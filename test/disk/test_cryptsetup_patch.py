"""The distributors' patches, each in a cryptsetup built from Debian's source."""

import hashlib
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from support import apt, cryptsetups
from support.conversions import CASES, SYNCS, Case, prepare
from support.target import ROOT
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
    stock_cryptsetup,
)

LEA_PATCH = ROOT / "integrations" / "cryptsetup" / "cryptsetup-lea.patch"
RECOVERY_PATCH = LEA_PATCH.with_name("cryptsetup-recovery.patch")

# lea-cryptsetup refuses this one: a moved segment that is smaller than the data offset.
SMALL_HOTZONE = Case("decrypt-small-hotzone", "attached")
EVERY_CASE = [*CASES, SMALL_HOTZONE]
CONVERT, SHIFT, DECRYPT = (Case(each, "attached") for each in ("convert", "shift", "decrypt"))
# One case for each way in which the last step finds its data.
LAST_STEPS = [
    CONVERT,
    SHIFT,
    DECRYPT,
    SMALL_HOTZONE,
    Case("journal", "detached"),
    Case("encrypt", "attached"),
]


def build_patched(target, tree, patch, release=None):
    shutil.copytree(apt.source("cryptsetup", release), tree, symlinks=True)
    target.run(need("patch"), "-p1", "--fuzz=0", "--input", patch, cwd=tree)
    cryptsetups.build(target, tree)
    return tree / "cryptsetup"


@pytest.mark.slow
def test_a_patched_cryptsetup_does_lea_and_keeps_keyslots_aes(target, oracle, tmp_path):
    """One test, so that one worker builds it."""

    def patched(volume, action, *args):
        offline = [OFFLINE] if action == "reencrypt" else []
        volume.target.run(program, action, *volume.arguments, *offline, *args)

    def check(volume, cipher):
        layout = volume.layout()
        assert (layout.cipher, set(layout.keyslot_ciphers)) == (cipher, {AES})
        assert volume.stock_unlocks()
        assert cipher == AES or volume.read_plaintext(oracle) == text

    program = build_patched(target, tmp_path / "source", LEA_PATCH)
    text = random.Random(6).randbytes(MIB // 4)

    for form in (Format(XTS, 384, 4096), Format(XTS, 512, 512), Format(ESSIV, 256, 512)):
        volume = Volume.blank(target, tmp_path / f"{form}.img", 0, detached=True)
        volume.image.write_bytes(text)
        patched(volume, "reencrypt", "--encrypt", *form.options, "--luks2-keyslots-size=2m")
        check(volume, form.cipher)
        for action in ("luksChangeKey", "luksConvertKey"):
            patched(volume, action, volume.key_file, *CHEAP_PBKDF)
            check(volume, form.cipher)
        for step in (replace(form, cipher=AES, key_bits=512), form):
            patched(volume, "reencrypt", *step.options)
            check(volume, step.cipher)

        lea_keyslot = ["--keyslot-cipher", XTS, "--keyslot-key-size=512"]
        patched(volume, "luksConvertKey", *lea_keyslot, *CHEAP_PBKDF)
        patched(volume, "reencrypt", *CHEAP_PBKDF)
        assert volume.layout().keyslot_ciphers == [XTS]
        patched(volume, "reencrypt", "--decrypt")
        assert volume.image.read_bytes() == text

    luks1 = Volume.create(target, tmp_path / "luks1.img", Format(version=1))
    patched(luks1, "open", "--test-passphrase")

    without_provider = target.with_env(OPENSSL_MODULES=tmp_path)
    aes = Volume.create(without_provider, tmp_path / "aes.img", Format(AES))
    patched(aes, "open", "--test-passphrase")


@pytest.fixture(scope="module")
def unpatched(target):
    return cryptsetups.with_cryptsetup_of(target, "testing")


@pytest.fixture(scope="module")
def patched(target):
    """As `unpatched`, with the recovery patch."""

    def fill(folder):
        tree = build_patched(target, folder / "tree", RECOVERY_PATCH, "testing").parent
        for name in ("cryptsetup", "libcryptsetup.so.12"):
            shutil.copy(tree / ".libs" / name, folder)
        shutil.rmtree(tree)

    digest = hashlib.sha256(RECOVERY_PATCH.read_bytes()).hexdigest()[:16]
    folder = apt.cached(f"cryptsetup-testing-recovery-{digest}-build", fill)
    return target.with_env(PATH=f"{folder}:{target.env['PATH']}", LD_LIBRARY_PATH=folder)


def run_by(release, conversion):
    """The same conversion, run by that target's cryptsetup with no wrapper."""
    paths = {name: release.env[name] for name in ("PATH", "LD_LIBRARY_PATH")}
    volume = replace(conversion.volume, target=conversion.volume.target.with_env(**paths))
    return replace(conversion, volume=volume, program=Path(stock_cryptsetup(release)))


def prepare_aes(target, oracle, tmp_path, case):
    if case != SMALL_HOTZONE:
        return prepare(target, oracle, tmp_path / "volume", case, AES)
    conversion = prepare(target, oracle, tmp_path / "volume", DECRYPT, AES)
    return replace(conversion, options=(*conversion.options, f"--hotzone-size={MIB // 2}"))


def old_key_material(conversion):
    """The first sector of each keyslot that the conversion must destroy."""
    if {"--encrypt", "--keep-key"} & set(conversion.options):
        return []
    before = replace(conversion, exported=False)
    header = before.header_holder.read_bytes()
    starts = [int(slot["area"]["offset"]) for slot in before.metadata()["keyslots"].values()]
    assert starts
    return [header[start : start + 512] for start in starts]


def recovery_check(conversion, oracle):
    """Returns a function that recovers from a kill and checks the result. Call this first."""
    old_keys = old_key_material(conversion)
    finished = conversion.finish_undisturbed()

    def check():
        assert conversion.recover(finished), "the conversion had to be started again"
        assert len(conversion.metadata()["keyslots"]) == len(finished["keyslots"])
        files = conversion.save().values()
        assert not any(key in contents for key in old_keys for contents in files)
        conversion.assert_whole(oracle)

    return check


def failures(check, kills):
    """The kills after which `check` fails, each with its error."""
    failed, count = {}, 0
    for point in kills:
        count += 1
        try:
            check()
        except AssertionError as error:
            failed[point] = str(error)[:200]
    print(f"{len(failed)} of {count} kills failed")
    assert count > 0
    return failed


def kills_in_repair(conversion):
    """Kills the conversion in its last step, and then `repair` at each sync."""
    last_step = None
    for _ in conversion.late_kills(["fdatasync"]):  # one for each step's data
        last_step = conversion.save()
    conversion.go_back_to(last_step)
    assert conversion.stage()[1], "no step is in progress"
    yield from conversion.kills(["repair"], SYNCS)


@pytest.mark.long
@pytest.mark.parametrize("case", EVERY_CASE, ids=str)
def test_the_recovery_patch_survives_every_late_kill(target, patched, oracle, tmp_path, case):
    conversion = run_by(patched, prepare_aes(target, oracle, tmp_path, case))
    assert not failures(recovery_check(conversion, oracle), conversion.late_kills(SYNCS))


@pytest.mark.long
@pytest.mark.parametrize("case", LAST_STEPS, ids=str)
def test_the_recovery_patch_survives_a_killed_repair(target, patched, oracle, tmp_path, case):
    conversion = run_by(patched, prepare_aes(target, oracle, tmp_path, case))
    assert not failures(recovery_check(conversion, oracle), kills_in_repair(conversion))


@pytest.mark.long
@pytest.mark.parametrize("case", LAST_STEPS, ids=str)
def test_the_recovery_patch_mends_what_an_unpatched_cryptsetup_left(
    target, patched, unpatched, oracle, tmp_path, case
):
    conversion = prepare_aes(target, oracle, tmp_path, case)
    check = recovery_check(run_by(patched, conversion), oracle)
    assert not failures(check, run_by(unpatched, conversion).late_kills(SYNCS))


@pytest.mark.long
def test_the_recovery_patch_needs_the_new_key_to_clean_up(target, patched, oracle, tmp_path):
    conversion = run_by(patched, prepare_aes(target, oracle, tmp_path, CONVERT))
    converted = 0
    for _ in conversion.late_kills(SYNCS):
        converted += conversion.stage()[:2] == (3, False)  # one segment, and its two backups
        conversion.volume.key_file.write_text("wrong")
        conversion.run("isLuks")  # loading the header mends a stale copy of it
        with conversion.volume.unchanged():
            for command in (["open", "--test-passphrase"], ["reencrypt", OFFLINE, "--resume-only"]):
                assert conversion.run(*command, check=False).returncode != 0
            conversion.run("repair", check=False)
    assert converted > 0


@pytest.mark.long
@pytest.mark.parametrize("case", [CONVERT, SHIFT, SMALL_HOTZONE], ids=str)
@pytest.mark.parametrize("killed", ["conversion", "repair"])
def test_an_unpatched_cryptsetup_fails_those_sweeps(
    target, unpatched, oracle, tmp_path, case, killed
):
    """If this fails, Debian's release may have a fix of its own, and the patch can shrink."""
    conversion = run_by(unpatched, prepare_aes(target, oracle, tmp_path, case))
    kills = kills_in_repair(conversion) if killed == "repair" else conversion.late_kills(SYNCS)
    assert failures(recovery_check(conversion, oracle), kills)
