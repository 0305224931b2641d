"""cryptsetup built from Debian's sources: the newer releases, and the patched one."""

import functools
import os
import shutil
from pathlib import Path

from support import apt
from support.target import Target
from support.tools import need

# Debian's releases that have cryptsetup 2.7 and 2.8. Their binaries need a newer C library.
NEWER = {"cryptsetup2.7": "trixie", "cryptsetup2.8": "testing"}
_LEFT_OUT = ["asciidoc", "ssh-token", "nls", "static", "dependency-tracking"]


def build(target: Target, tree: Path) -> None:
    """Leaves the program and its library in .libs of a source tree, and a launcher at the top."""
    target.run(need("autoreconf"), "--force", "--install", cwd=tree)
    target.run("./configure", "CFLAGS=-O0", *(f"--disable-{part}" for part in _LEFT_OUT), cwd=tree)
    target.run(need("make"), f"-j{os.cpu_count()}", "cryptsetup", cwd=tree)


@functools.cache
def with_cryptsetup_of(target: Target, release: str) -> Target:
    """The target with that release's cryptsetup first on PATH, and its library for every tool."""

    def fill(folder: Path) -> None:
        tree = shutil.copytree(apt.source("cryptsetup", release), folder / "tree", symlinks=True)
        build(target, tree)
        for file in (tree / ".libs" / "cryptsetup", tree / ".libs" / "libcryptsetup.so.12"):
            shutil.copy(file, folder)
        shutil.rmtree(tree)

    folder = apt.cached(f"cryptsetup-{release}-build", fill)
    return target.with_env(PATH=f"{folder}:{target.env['PATH']}", LD_LIBRARY_PATH=folder)
