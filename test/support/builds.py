"""Builds with another compiler or other flags, kept in variants/ of the build folder."""

import fcntl
import functools
import os
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from support.target import ROOT, Target
from support.tools import need


@dataclass(frozen=True)
class Variant:
    name: str  # of its folder
    compiler: str = "gcc"
    flags: str = ""  # for compiling and linking C, besides the build type's own
    targets: tuple[str, ...] = ("lea",)
    options: tuple[str, ...] = ()  # for CMake, such as "-DCMAKE_BUILD_TYPE=Debug"


@functools.cache
def build_variant(target: Target, variant: Variant) -> Target:
    """The target with the variant's build in place of its own, brought up to date.

    Of tests that run in parallel, the first builds and the others wait for it.
    """
    folder = target.build_dir / "variants" / variant.name
    configure = [
        need("cmake"),
        f"-S{ROOT}",
        f"-B{folder}",
        "-DLEA_BUILD_TESTS=ON",
        f"-DCMAKE_C_COMPILER={need(variant.compiler)}",
        f"-DCMAKE_C_FLAGS={variant.flags}",
        *variant.options,
    ]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{variant.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _configure(folder, configure)
        jobs = str(os.cpu_count() or 1)
        _run([need("cmake"), "--build", str(folder), "-j", jobs, "--target", *variant.targets])
    return replace(target, build_dir=folder)


def _configure(folder: Path, command: list[str]) -> None:
    """Starts afresh if the command has changed, since CMake would keep its old options."""
    record = folder / "configured-with"
    if not record.exists() or record.read_text() != repr(command):
        shutil.rmtree(folder, ignore_errors=True)
    _run(command)
    record.write_text(repr(command))


def _run(command: list[str]) -> None:
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        output = result.stdout + result.stderr
        raise AssertionError(f"{command} exited with {result.returncode}:\n{output}")
