"""A real kernel, in QEMU, shares ext4 volumes with the disk tools through stock dm-crypt."""

import random

import pytest

from dm_crypt import guest
from support import nbd
from support.target import MACHINE
from support.tools import need
from support.volumes import ESSIV, HEADER_SIZE, MIB, XTS, Format, Volume

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="the guest is x86-64"),
]

SIZE = 8 * MIB
THROUGH_THE_FILTER = [
    Format(XTS, 256, 512),
    Format(XTS, 384, 4096),
    Format(XTS, 512, 4096),
    Format(ESSIV, 192, 512),
    Format(ESSIV, 256, 4096),
]
BY_CRYPTSETUP = [
    Format(XTS, 512, 512),
    Format(XTS, 256, 4096),
    Format(ESSIV, 128, 4096),
]
LUKS1 = [Format(XTS, 512, version=1), Format(ESSIV, 256, version=1)]


def text_for(form):
    return random.Random(str(form)).randbytes(MIB // 2 + 2)


def make_filesystem(target, form, folder):
    (folder / "files").mkdir(parents=True)
    (folder / "files" / "from-host").write_bytes(text_for(form))
    plain = folder / "plain"
    options = ("-q", "-b", max(1024, form.sector_size), "-d", folder / "files")
    target.run(need("mkfs.ext4"), *options, plain, f"{SIZE // MIB}M")
    return plain


def copy_through_filter(volume, source=None, destination=None):
    """LUKS1's keyslots need the preload."""
    target = volume.target.with_env(
        LD_PRELOAD=volume.target.build_dir / "lea-cryptsetup-preload.so"
    )
    arguments = (nbd.lea_filter(target), "file", volume.image, f"key-file={volume.key_file}")
    with nbd.serve(target, *arguments) as server:
        volume.target.run(need("nbdcopy"), source or server.uri, destination or server.uri)


def make_volume(target, form, folder):
    plain, image = make_filesystem(target, form, folder), folder / "volume.img"
    if form in BY_CRYPTSETUP:
        volume = Volume.blank(target, image, 0)
        image.write_bytes(plain.read_bytes() + bytes(2 * HEADER_SIZE))
        room = f"--reduce-device-size={2 * HEADER_SIZE}"
        volume.run("reencrypt", "--encrypt", room, *form.options)
    else:
        volume = Volume.create(target, image, form, size=SIZE)
        copy_through_filter(volume, source=plain)
    return volume


def test_the_kernel_reads_our_volumes_and_we_read_its_writes(target, tmp_path):
    forms = [*THROUGH_THE_FILTER, *BY_CRYPTSETUP, *LUKS1]
    volumes = [make_volume(target, form, tmp_path / str(form)) for form in forms]

    console = guest.boot(target, tmp_path / "guest", [volume.image for volume in volumes])

    for number, (form, volume) in enumerate(zip(forms, volumes, strict=True)):
        assert f"disk {number} has {form.sector_size}-byte sectors" in console, (form, console)
        plain, text = volume.image.with_name("read back"), text_for(form)
        copy_through_filter(volume, destination=plain)
        target.run(need("e2fsck"), "-fn", plain)
        written = target.run(need("debugfs"), "-R", "cat from-guest", plain).stdout
        assert written == text[len(text) // 2 :] + text[: len(text) // 2], form
