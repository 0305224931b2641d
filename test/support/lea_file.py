"""Runs lea-file in a folder of its own, with an empty environment and no terminal."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.ciphers import sample
from support.file_format import CHUNK
from support.target import Argument, Target

KEY, NEW_KEY, PASSPHRASE = sample(32), sample(32, "new"), "열려라 참깨 e\u0301"
TEXT = sample(18 * CHUNK + 100)  # more than twice what lea-file reads at once
WITH_KEY = ("--key-file", "key")
WITH_PASSPHRASE = ("--passphrase-file", "passphrase")
REKEY = ("rekey", *WITH_KEY, "--new-key-file", "new-key")


def flip(file: bytes, offset: int, bits: int = 1) -> bytes:
    changed = bytearray(file)
    changed[offset] ^= bits
    return bytes(changed)


class LeaFile:
    def __init__(self, target: Target, folder: Path) -> None:
        self.target, self.folder = target, folder
        self.program = target.build_dir / "lea-file"
        self.env: dict[str, str] = {}
        self.put("key", f"{KEY.hex()}\n".encode())
        self.put("new-key", f"{NEW_KEY.hex()}\n".encode())
        self.put("passphrase", f"{PASSPHRASE}\n".encode())

    def put(self, name: str, content: bytes) -> str:
        (self.folder / name).write_bytes(content)
        return name

    def get(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def mode(self, name: str) -> int:
        return (self.folder / name).stat().st_mode & 0o777

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def use_filesystem(self, traits: str) -> None:
        """`traits` are those of programs/odd_filesystem.c."""
        preload = self.target.program("libodd_filesystem.so")
        self.env = {"LD_PRELOAD": str(preload), "ODD_FILESYSTEM": traits}

    def _options(self) -> dict[str, Any]:
        return {"cwd": self.folder, "env": self.env, "start_new_session": True, "umask": 0o022}

    def run(self, *args: Argument, **options: Any) -> bytes:
        """It must succeed and say nothing. Returns its output."""
        result = self.target.run(self.program, *args, timeout=30, **self._options() | options)
        assert not result.stderr
        return bytes(result.stdout or b"")

    def fail(self, message: str, *args: Argument, status: int = 1, **options: Any) -> bytes:
        """It must fail with this in its message. Returns its output."""
        options = self._options() | options
        result = self.target.run(self.program, *args, check=False, timeout=30, **options)
        assert result.returncode == status, result.stderr
        assert message in result.stderr.decode(), result.stderr
        return bytes(result.stdout or b"")

    def refuse(self, message: str, *args: Argument, **options: Any) -> None:
        """As `fail`, and it must write nothing and leave every file as it was."""
        before = self.files()
        assert len(self.fail(message, *args, **options)) == 0
        is_unchanged = self.files() == before
        assert is_unchanged, list(self.files())

    @contextlib.contextmanager
    def start(self, *args: Argument, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = self.target.command(self.program, *args)
        with subprocess.Popen(command, **self._options() | pipes | options) as process:
            try:
                yield process
            finally:
                process.kill()
