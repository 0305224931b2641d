"""A build of the provider, the OpenSSL that loads it, and the way to start programs there."""

from __future__ import annotations

import functools
import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from support.tools import missing

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 300

# This machine's architecture. All of 32-bit Arm is "arm", even under a 64-bit kernel.
MACHINE = platform.machine()
if MACHINE.startswith(("arm", "aarch64")) and sys.maxsize < 2**32:
    MACHINE = "arm"
if MACHINE == "i686":
    MACHINE = "i386"

Argument = str | int | Path


def project_version() -> str:
    return str(re.findall(r"project\(\S+ VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0])


@dataclass(frozen=True)
class Installation:
    """An `openssl` program and the libcrypto that belongs to it."""

    program: Path

    @property
    def prefix(self) -> Path:
        return self.program.resolve().parents[1]


@dataclass(frozen=True)
class Target:
    """Immutable, so that fixtures can share one and caches can use it as a key."""

    build_dir: Path
    installation: Installation
    variables: tuple[tuple[str, str | None], ...] = ()
    launcher: tuple[str, ...] = ()  # an emulator's command line, put before every program
    machine: str = MACHINE

    @property
    def is_windows(self) -> bool:
        return self.installation.program.suffix == ".exe"

    @property
    def is_32_bit(self) -> bool:
        return self.machine in ("arm", "i386")

    @property
    def module(self) -> Path:
        return self.build_dir / ("lea.dll" if self.is_windows else "lea.so")

    @property
    def env(self) -> dict[str, str]:
        """Finds the module, reads no config file, and inherits no OpenSSL setting."""
        env: dict[str, str | None] = {
            name: value for name, value in os.environ.items() if not name.startswith("OPENSSL_")
        }
        env.update(OPENSSL_MODULES=str(self.build_dir), OPENSSL_CONF=os.devnull)
        env.update(self.variables)
        return {name: value for name, value in env.items() if value is not None}

    @functools.cached_property
    def version(self) -> tuple[int, ...]:
        """OpenSSL's version, such as (3, 0, 2)."""
        numbers = re.findall(r"\d+", self.openssl("version").stdout.decode())
        return tuple(map(int, numbers[:3]))

    @property
    def libcrypto(self) -> str:
        """A name for dlopen: the installation's own file, or else the loader's choice."""
        if self.is_windows:
            return f"libcrypto-{self.version[0]}-x64.dll"
        name = f"libcrypto.so.{self.version[0]}"
        return str(next(self.installation.prefix.glob(f"lib*/{name}"), name))

    def with_env(self, **variables: Argument | None) -> Target:
        """A copy with these environment variables set. None unsets one."""
        added = ((name, None if value is None else str(value)) for name, value in variables.items())
        return replace(self, variables=(*self.variables, *added))

    def program(self, name: str) -> Path:
        """The path of a program from test/programs."""
        path = self.build_dir / "test" / (f"{name}.exe" if self.is_windows else name)
        return path if path.exists() else missing(f"the test program {name}")

    def command(self, program: Argument, *args: Argument) -> list[str]:
        return [*self.launcher, str(program), *map(str, args)]

    def run(
        self, program: Argument, *args: Argument, check: bool = True, **options: Any
    ) -> subprocess.CompletedProcess[Any]:
        """Runs a program and captures its output. `options` go to subprocess.run."""
        defaults: dict[str, Any] = {
            "env": self.env,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "timeout": TIMEOUT_SECONDS,
        }
        if options.get("input") is None:
            defaults["stdin"] = subprocess.DEVNULL
        command = self.command(program, *args)
        result = subprocess.run(command, check=False, **defaults | options)
        if check and result.returncode != 0:
            raise AssertionError(f"{command} exited with {result.returncode}: {result.stderr!r}")
        return result

    def start(self, program: Argument, *args: Argument, **options: Any) -> subprocess.Popen[Any]:
        """Starts a program without waiting for it. `options` go to subprocess.Popen."""
        return subprocess.Popen(self.command(program, *args), env=self.env, **options)

    def openssl(self, *args: Argument, **options: Any) -> subprocess.CompletedProcess[Any]:
        return self.run(self.installation.program, *args, **options)

    def run_program(
        self, name: str, *args: Argument, **options: Any
    ) -> subprocess.CompletedProcess[Any]:
        return self.run(self.program(name), *args, **options)
