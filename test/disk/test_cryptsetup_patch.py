"""The distributors' patch, in a cryptsetup built from Debian's source."""

import random
import shutil
from dataclasses import replace

import pytest

from support import apt, cryptsetups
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
)

PATCH = ROOT / "integrations" / "cryptsetup" / "cryptsetup-lea.patch"


def build_patched(target, tree):
    shutil.copytree(apt.source("cryptsetup"), tree, symlinks=True)
    target.run(need("patch"), "-p1", "--fuzz=0", "--input", PATCH, cwd=tree)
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

    program = build_patched(target, tmp_path / "source")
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
