"""LUKS volumes in image files: made by lea-cryptsetup, and checked against Crypto++."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import shutil
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from support.ciphers import BLOCK
from support.oracle import Oracle
from support.target import Argument, Target
from support.tools import missing

XTS = "lea-xts-plain64"
ESSIV = "lea-cbc-essiv:sha256"
AES = "aes-xts-plain64"
PASSPHRASE = "correct horse"
CHEAP_PBKDF = ("--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000")
OFFLINE = "--force-offline-reencrypt"  # for an image, cryptsetup would otherwise ask
MIB = 1 << 20
HEADER_SIZE = 4 * MIB


def stock_cryptsetup(target: Target) -> str:
    found = shutil.which("cryptsetup", path=f"{target.env['PATH']}:/usr/sbin:/sbin")
    return found or missing("cryptsetup")


def need_kernel_without_lea() -> None:
    listing = Path("/proc/crypto")
    if listing.exists() and re.search(r"\blea\b", listing.read_text()):
        pytest.skip("this kernel has LEA")


def disk_tool(target: Target, name: str) -> Path:
    """A file at the top of the build folder that is built only if its dependencies are found."""
    path = target.build_dir / name
    return path if path.exists() else missing(name)


def lea_cryptsetup(
    target: Target, *args: Argument, **options: Any
) -> subprocess.CompletedProcess[Any]:
    """Runs it as a user would from the build folder, with no variable to help it."""
    bare = target.with_env(OPENSSL_MODULES=None, LC_ALL="C")
    return bare.run(disk_tool(target, "lea-cryptsetup"), *args, **options)


@dataclass(frozen=True)
class Format:
    cipher: str = XTS
    key_bits: int = 512
    sector_size: int = 512
    version: int = 2

    def __str__(self) -> str:
        return f"luks{self.version}-{self.cipher[:7]}-{self.key_bits}-{self.sector_size}"

    @property
    def options(self) -> list[str]:
        options = [f"--type=luks{self.version}", "-c", self.cipher, "-s", str(self.key_bits)]
        if self.version == 2:
            options.append(f"--sector-size={self.sector_size}")
        return [*options, *CHEAP_PBKDF]


@dataclass(frozen=True)
class Layout:
    """What a header says, read without cryptsetup."""

    cipher: str
    offset: int  # of the data, in bytes
    sector_size: int
    keyslot_ciphers: list[str]


@dataclass(frozen=True)
class Volume:
    target: Target
    image: Path
    key_file: Path  # holds the passphrase, with no newline
    header: Path | None = None

    @classmethod
    def blank(cls, target: Target, image: Path, size: int, detached: bool = False) -> Volume:
        """An image of zeros and a key file beside it, with no header yet."""
        with image.open("wb") as file:
            file.truncate(size)
        key_file = image.with_suffix(".key")
        key_file.write_text(PASSPHRASE)
        return cls(target, image, key_file, image.with_suffix(".header") if detached else None)

    @classmethod
    def create(
        cls,
        target: Target,
        image: Path,
        form: Format | None = None,
        *options: Argument,
        size: int = MIB,
        detached: bool = False,
    ) -> Volume:
        """A volume with `size` bytes of data. `options` go to luksFormat."""
        form = form or Format()
        volume = cls.blank(target, image, size + (0 if detached else HEADER_SIZE), detached)
        if not detached:
            options = (f"--offset={HEADER_SIZE // 512}", *options)
        elif form.version == 2:
            options = ("--luks2-keyslots-size=2m", *options)
        volume.run("luksFormat", *form.options, *options)
        return volume

    @property
    def arguments(self) -> list[Argument]:
        header: list[Argument] = ["--header", self.header] if self.header else []
        # cryptsetup keeps its re-encryption locks in a folder that only root can write.
        locks = ["--disable-locks"] if os.geteuid() != 0 else []
        return [self.image, *header, *locks, "--batch-mode", "--key-file", self.key_file]

    def run(self, action: str, *args: Argument, **options: Any) -> subprocess.CompletedProcess[Any]:
        """Runs lea-cryptsetup on the volume, with its passphrase."""
        if action == "reencrypt":
            args = (OFFLINE, *args)
        return lea_cryptsetup(self.target, action, *self.arguments, *args, **options)

    def stock_unlocks(self) -> bool:
        arguments = ["open", "--test-passphrase", *self.arguments]
        return (
            self.target.run(stock_cryptsetup(self.target), *arguments, check=False).returncode == 0
        )

    @contextlib.contextmanager
    def unchanged(self) -> Iterator[None]:
        """Asserts that the block leaves the image and its header byte for byte the same."""
        files = [self.image, *([self.header] if self.header else [])]
        before = [hashlib.sha256(file.read_bytes()).digest() for file in files]
        yield
        assert [hashlib.sha256(file.read_bytes()).digest() for file in files] == before

    def key(self) -> bytes:
        """The volume key."""
        dump = self.run("luksDump", "--dump-volume-key").stdout.decode()
        return bytes.fromhex(re.split(r"(?:MK|[Kk]ey) dump:", dump)[1])

    def layout(self) -> Layout:
        with (self.header or self.image).open("rb") as file:
            header = file.read(16384)
        if header[:8] == b"LUKS\xba\xbe\0\1":
            name, mode, _, sectors = struct.unpack_from(">32s32s32sI", header, 8)
            cipher = (name + b"-" + mode).replace(b"\0", b"").decode()
            active = [at for at in range(208, 592, 48) if header[at : at + 4] == b"\0\xac\x71\xf3"]
            return Layout(cipher, sectors * 512, 512, [cipher] * len(active))
        metadata = json.loads(header[4096:].rstrip(b"\0"))
        segment = metadata["segments"]["0"]
        areas = [slot["area"] for slot in metadata["keyslots"].values() if slot["type"] == "luks2"]
        ciphers = [area["encryption"] for area in areas]
        offset = int(segment["offset"])
        return Layout(segment["encryption"], offset, segment["sector_size"], ciphers)

    def read_plaintext(self, oracle: Oracle, size: int = -1) -> bytes:
        """The start of the data, or all of it, decrypted by Crypto++."""
        layout = self.layout()
        with self.image.open("rb") as file:
            file.seek(layout.offset)
            return decrypt_sectors(oracle, layout, self.key(), file.read(size))

    def write_plaintext(self, oracle: Oracle, text: bytes) -> None:
        """Puts whole sectors, encrypted by Crypto++, at the start of the data."""
        layout = self.layout()
        with self.image.open("r+b") as file:
            file.seek(layout.offset)
            file.write(encrypt_sectors(oracle, layout, self.key(), text))


def encrypt_sectors(oracle: Oracle, layout: Layout, key: bytes, text: bytes) -> bytes:
    return _each_sector(oracle, "", layout, key, text)


def decrypt_sectors(oracle: Oracle, layout: Layout, key: bytes, text: bytes) -> bytes:
    return _each_sector(oracle, "-decrypt", layout, key, text)


def _each_sector(oracle: Oracle, direction: str, layout: Layout, key: bytes, text: bytes) -> bytes:
    """dm-crypt's rules, under which the IV counts 512-byte units whatever the sector size."""
    mode = {XTS: "XTS", ESSIV: "CBC"}[layout.cipher] + direction
    starts = range(0, len(text), layout.sector_size)
    ivs = b"".join((start // 512).to_bytes(BLOCK, "little") for start in starts)
    if layout.cipher == ESSIV:
        ivs = oracle.encrypt("ECB", hashlib.sha256(key).digest(), None, ivs)
    return b"".join(
        oracle.encrypt(mode, key, ivs[n * BLOCK : (n + 1) * BLOCK], text[at : at + starts.step])
        for n, at in enumerate(starts)
    )
