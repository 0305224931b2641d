"""The module, under stock dm-crypt and cryptsetup in QEMU, shares volumes with the disk tools."""

import random
import shlex
from pathlib import Path

import pytest

from linux.guest import HERE, Guest
from linux.kbuild import build_lea
from linux.kernels import WITHOUT_IBT
from support import nbd
from support.target import MACHINE
from support.tools import need
from support.volumes import (
    AES,
    ESSIV,
    HEADER_SIZE,
    MIB,
    PASSPHRASE,
    XTS,
    Format,
    Volume,
    disk_tool,
    stock_cryptsetup,
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="the guest is x86-64"),
]

SIZE = 8 * MIB
OFFSET = f"--offset={HEADER_SIZE // 512}"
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
IN_THE_GUEST = [
    Format(XTS, 512, 512),
    Format(XTS, 256, 4096),
    Format(ESSIV, 256, 512),
    Format(ESSIV, 128, 4096),
    *LUKS1,
]
TEXT = random.Random(0).randbytes(MIB // 4)
STOCK_MODULES = [
    *("virtio_pci", "virtio_blk", "dm_crypt", "dm_integrity", "dm_zero", "ext4", "crc32c_generic"),
    *("ecb", "cbc", "ctr", "xts", "essiv", "gcm", "ghash_generic", "algif_skcipher", "algif_aead"),
]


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


def encrypt_in_place(target, form, folder):
    plain = make_filesystem(target, form, folder)
    volume = Volume.blank(target, folder / "volume.img", 0)
    volume.image.write_bytes(plain.read_bytes() + bytes(2 * HEADER_SIZE))
    volume.run("reencrypt", "--encrypt", f"--reduce-device-size={2 * HEADER_SIZE}", *form.options)
    return volume


def make_volume(target, form, folder):
    if form in BY_CRYPTSETUP:
        return encrypt_in_place(target, form, folder)
    plain = make_filesystem(target, form, folder)
    volume = Volume.create(target, folder / "volume.img", form, size=SIZE)
    copy_through_filter(volume, source=plain)
    return volume


def run_in_guest(target, folder, volumes, commands):
    """Each command is a function in volumes.sh and its options, for the volume at that index."""
    guest = Guest(target, WITHOUT_IBT, folder / "guest")
    guest.add_modules(build_lea(target, WITHOUT_IBT).modules)
    guest.add_stock_modules(STOCK_MODULES)
    tools = [disk_tool(target, name) for name in ("lea-cryptsetup", "lea-cryptsetup-preload.so")]
    guest.add_programs(Path(stock_cryptsetup(target)), target.module, *tools)
    guest.add("passphrase", PASSPHRASE.encode())
    guest.add("text", TEXT)
    lines = [shlex.join([name, str(n), *options]) for n, (name, *options) in enumerate(commands)]
    script = "\n".join([(HERE / "volumes.sh").read_text(), *lines])
    return guest.run(script, "max", disks=[volume.image for volume in volumes])


def assert_was_open(console, number, form):
    line = f"disk {number} has {form.cipher} on {form.sector_size}-byte sectors"
    assert line in console, (form, console)


def assert_has_swapped_halves(volume, text):
    plain = volume.image.with_name("read back")
    copy_through_filter(volume, destination=plain)
    volume.target.run(need("e2fsck"), "-fn", plain)
    written = volume.target.run(need("debugfs"), "-R", "cat from-guest", plain).stdout
    assert written == text[len(text) // 2 :] + text[: len(text) // 2], volume.image


def test_the_kernel_reads_our_volumes_and_we_read_its_writes(target, tmp_path):
    forms = [*THROUGH_THE_FILTER, *BY_CRYPTSETUP, *LUKS1]
    volumes = [make_volume(target, form, tmp_path / str(form)) for form in forms]

    console = run_in_guest(target, tmp_path, volumes, [["use"]] * len(forms))

    for number, (form, volume) in enumerate(zip(forms, volumes, strict=True)):
        assert_was_open(console, number, form)
        assert_has_swapped_halves(volume, text_for(form))


def test_we_read_the_volumes_that_stock_cryptsetup_makes(target, tmp_path):
    volumes = [Volume.blank(target, tmp_path / f"{form}.img", SIZE) for form in IN_THE_GUEST]
    commands = [["create", OFFSET, *form.options] for form in IN_THE_GUEST]

    console = run_in_guest(target, tmp_path, volumes, commands)

    for number, (form, volume) in enumerate(zip(IN_THE_GUEST, volumes, strict=True)):
        assert_was_open(console, number, form)
        plain = volume.image.with_suffix(".plain")
        copy_through_filter(volume, destination=plain)
        assert plain.read_bytes()[: len(TEXT)] == TEXT, form


def test_gcm_authenticates_a_volume(target, tmp_path):
    form = Format("lea-gcm-random", 256, 4096)
    volume = Volume.blank(target, tmp_path / "volume.img", SIZE)
    command = ["authenticate", OFFSET, "--integrity=aead", *form.options]

    console = run_in_guest(target, tmp_path, [volume], [command])

    assert_was_open(console, 0, form)
    assert "disk 0 refuses the changed sector" in console
    assert "INTEGRITY AEAD ERROR" in console


def test_a_mounted_aes_volume_is_converted_online(target, tmp_path):
    before, after = Format(AES), Format(XTS)
    volume = encrypt_in_place(target, before, tmp_path)

    console = run_in_guest(target, tmp_path, [volume], [["convert", *after.options]])

    assert_was_open(console, 0, after)
    assert volume.layout().cipher == XTS
    assert_has_swapped_halves(volume, text_for(before))
