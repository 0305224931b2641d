"""Conversions of LUKS2 volumes, killed at each point in turn and recovered as the manual says."""

from __future__ import annotations

import itertools
import json
import random
import signal
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from support.oracle import Oracle
from support.target import Argument, Target
from support.volumes import AES, ESSIV, MIB, OFFLINE, XTS, Format, Volume, lea_cryptsetup

OFFSET = MIB  # of the data, behind an attached header of the usual layout
SHIFT = MIB  # of the data. cryptsetup fails if it is less than a detached header's size.
TEXT = random.Random(4).randbytes(MIB + MIB // 4)  # so that each operation takes several steps
STEPS = f"--hotzone-size={MIB}"
SYNCS, WRITES = ("fsync", "fdatasync"), ("write",)

# luksFormat's options. In the gapped layouts the data starts well after the keyslots.
KEYSLOTS = "--luks2-keyslots-size=768k"
LAYOUTS = {
    "attached": (f"--offset={OFFSET // 512}",),
    "detached": (KEYSLOTS,),
    "aligned": (KEYSLOTS, f"--align-payload={3 * OFFSET // 1024}"),
    "gapped": (KEYSLOTS, f"--offset={2 * OFFSET // 512}"),
    "large-metadata": ("--luks2-metadata-size=64k", KEYSLOTS),
    "detached-gapped": (KEYSLOTS, f"--offset={2 * OFFSET // 512}"),
}
NEW_KEY = {
    "convert": (STEPS,),
    "convert-again": (STEPS,),  # in which the new key's digest is the first
    "journal": ("--resilience=journal", f"--hotzone-size={MIB // 2}"),
    "one-step": (),
    "shift": (f"--reduce-device-size={SHIFT}",),
}


@dataclass(frozen=True)
class Case:
    operation: str
    layout: str

    def __str__(self) -> str:
        return f"{self.operation}-{self.layout}"


# Each layout in which cryptsetup offers each operation.
CASES = [
    *(Case(operation, layout) for operation in [*NEW_KEY, "keep-key"] for layout in LAYOUTS),
    *(Case("decrypt", layout) for layout in LAYOUTS if layout != "detached-gapped"),
    Case("decrypt-shift", "detached"),
    *(Case("encrypt", layout) for layout in ("attached", "detached", "detached-gapped")),
]


@dataclass(frozen=True)
class Conversion:
    """A volume before an operation, and the command that carries that out."""

    volume: Volume
    options: tuple[Argument, ...]
    exported: bool = False  # the header moves to a file
    program: Path | None = None  # a cryptsetup to run in place of lea-cryptsetup

    @property
    def folder(self) -> Path:
        return self.volume.image.parent

    @property
    def command(self) -> tuple[Argument, ...]:
        return ("reencrypt", OFFLINE, *self.options)

    @property
    def header_holder(self) -> Path:
        return (
            self.folder / "exported" if self.exported else self.volume.header or self.volume.image
        )

    def arguments(self, *args: Argument) -> list[Argument]:
        header: list[Argument] = ["--header", self.header_holder] if self.exported else []
        program = self.program or self.volume.target.build_dir / "lea-cryptsetup"
        return [program, *args, *self.volume.arguments, *header]

    def run(self, *args: Argument, **options: Any) -> subprocess.CompletedProcess[Any]:
        return self.volume.target.run(*self.arguments(*args), cwd=self.folder, **options)

    def is_killed_in(self, args: Sequence[Argument], call: str, number: int) -> bool:
        """Runs a command up to the `number`th such call, in any process, on a file of ours."""
        target = self.volume.target
        preloads = f"{target.env['LD_PRELOAD']}:{target.program('libkiller.so')}"
        killer = target.with_env(
            LD_PRELOAD=preloads, KILL_CALL=call, KILL_AT=number, KILL_UNDER=self.folder
        )
        count = self.folder.with_suffix(".count")
        count.write_bytes(b"")
        result = killer.with_env(KILL_COUNT=count).run(
            *self.arguments(*args), cwd=self.folder, check=False, start_new_session=True
        )
        assert result.returncode in (0, -signal.SIGKILL), result.stderr
        return result.returncode != 0

    def save(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self.folder.iterdir()}

    def go_back_to(self, saved: dict[Path, bytes]) -> None:
        for file in self.folder.iterdir():
            file.unlink()
        for file, contents in saved.items():
            file.write_bytes(contents)

    def kills(self, args: Sequence[Argument], calls: Sequence[str]) -> Iterator[str]:
        """Leaves the files as each kill does in turn, and yields its name."""
        saved = self.save()
        for call in calls:
            for number in itertools.count(1):
                self.go_back_to(saved)
                if not self.is_killed_in(args, call, number):
                    break
                yield f"{call} {number}"
        self.go_back_to(saved)

    def late_kills(self, calls: Sequence[str]) -> Iterator[str]:
        """The kills after the conversion has been recorded in the header."""
        self.run(*self.command, "--init-only")
        steps = [each for each in self.options if str(each).startswith("--hotzone-size")]
        for point in self.kills(("reencrypt", OFFLINE, "--resume-only", *steps), calls):
            yield f"{point} after the start"

    def every_kill(self, calls: Sequence[str]) -> Iterator[str]:
        yield from self.kills((*self.command, "--init-only"), calls)
        yield from self.late_kills(calls)

    def metadata(self) -> Any:
        dump = ("luksDump", "--dump-json-metadata", "--disable-locks", self.header_holder)
        result = lea_cryptsetup(self.volume.target, *dump, check=False)
        return json.loads(result.stdout) if result.returncode == 0 else None

    def summary(self) -> Any:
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

    def stage(self) -> tuple[int, bool, int] | None:
        """Tells the kinds of header apart that a kill can leave."""
        metadata = self.metadata()
        if metadata is None:
            return None
        segments = metadata["segments"].values()
        is_hot = any("in-reencryption" in each.get("flags", []) for each in segments)
        return len(segments), is_hot, len(metadata["keyslots"])

    def finish_undisturbed(self) -> Any:
        """The summary of the finished conversion. The files stay as they are."""
        saved = self.save()
        self.run(*self.command)
        finished = self.summary()
        self.go_back_to(saved)
        return finished

    def recover(self, finished: Any) -> bool:
        """The manual's two commands, and then the first again unless it had begun."""
        self.run("repair", check=False)
        self.run("reencrypt", OFFLINE, "--resume-only", check=False)
        has_begun = bool(self.summary() == finished)
        if not has_begun:
            self.run(*self.command)
        assert self.summary() == finished
        return has_begun

    def assert_whole(self, oracle: Oracle) -> None:
        image = self.volume.image.read_bytes()
        if "--decrypt" in self.options:
            start = int(self.metadata()["segments"]["0"]["offset"])
            assert image[start:][: len(TEXT)] == TEXT
            return
        assert TEXT[:4096] not in image
        if self.volume.layout().cipher != AES:
            assert self.volume.read_plaintext(oracle, len(TEXT)) == TEXT
            return
        saved = self.save()  # the oracle has no AES, so LEA reads the data out
        self.volume.run("reencrypt", *Format(XTS, 512, 4096).options)
        assert self.volume.read_plaintext(oracle, len(TEXT)) == TEXT
        self.go_back_to(saved)


def prepare(
    target: Target, oracle: Oracle, folder: Path, case: Case, cipher: str = XTS
) -> Conversion:
    """A conversion whose result is in `cipher`. With AES, no part of it needs LEA."""
    folder.mkdir()
    target = target.with_env(LD_PRELOAD=target.program("libhurried_clock.so"))
    is_detached = case.layout.startswith("detached")
    volume = Volume.blank(target, folder / "v.img", 4 * MIB, is_detached)
    new = Format(cipher, 512, 4096)
    if case.operation == "encrypt":
        gap = bytes(2 * OFFSET if case.layout == "detached-gapped" else 0)
        volume.image.write_bytes(gap + TEXT + bytes(0 if is_detached else 2 * OFFSET))
        place = LAYOUTS[case.layout] if is_detached else [f"--reduce-device-size={2 * OFFSET}"]
        return Conversion(volume, ("--encrypt", *place, STEPS, *new.options))

    volume.run("luksFormat", *Format(ESSIV, 256, 4096).options, *LAYOUTS[case.layout])
    room = SHIFT if case.operation.endswith("shift") else 0
    with volume.image.open("r+b") as image:
        image.truncate(volume.layout().offset + len(TEXT) + room)
    volume.write_plaintext(oracle, TEXT)
    # Each of these changes the number of the key's digest, which before 2.8 must be 0 to decrypt.
    turns = 2 if cipher == AES else 0
    for _ in range(turns + (case.operation == "convert-again")):
        volume.run("reencrypt", *Format("aes-cbc-essiv:sha256", 256, 4096).options)
    slots = list(Conversion(volume, ()).metadata()["keyslots"])
    token = json.dumps({"type": "note", "keyslots": slots}).encode()
    lea_cryptsetup(target, "token", "import", volume.header or volume.image, input=token)

    if case.operation == "decrypt":
        options = ("--decrypt", STEPS) if is_detached else ("--decrypt",)
        return Conversion(volume, options, exported=not is_detached)
    if case.operation == "decrypt-shift":
        return Conversion(volume, ("--decrypt", *NEW_KEY["shift"]))
    if case.operation == "keep-key":
        return Conversion(volume, ("--keep-key", *replace(new, key_bits=256).options, STEPS))
    return Conversion(volume, (*new.options, *NEW_KEY[case.operation]))


def sweep(conversion: Conversion, oracle: Oracle, kills: Iterator[str]) -> int:
    """Recovers from each of `kills`, an unstarted generator. Counts those after the start."""
    finished = conversion.finish_undisturbed()
    begun = 0
    for point in kills:
        print("killed at", point)
        begun += conversion.recover(finished)
        conversion.assert_whole(oracle)
    return begun
