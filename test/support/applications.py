"""Builds a C program as its user would, against the target's own OpenSSL."""

import functools
import subprocess
from pathlib import Path

from support.target import ROOT, Installation, Target
from support.tools import need

EXAMPLES = ROOT / "docs" / "examples"


@functools.cache
def _compile(installation: Installation, source: Path, folder: Path) -> Path:
    prefix = installation.prefix
    program = folder / f"{source.stem}-{prefix.name}"
    paths = [f"-I{ROOT}/include", f"-I{prefix}/include", f"-L{prefix}/lib"]
    link = [f"-Wl,-rpath,{prefix}/lib", "-lcrypto"]
    subprocess.run([need("cc"), source, "-o", program, *paths, *link], check=True)
    return program


def compiled(target: Target, source: Path, tmp_path: Path) -> Path:
    """The program, which is kept beside the test's `tmp_path` for the tests that follow."""
    return _compile(target.installation, source, tmp_path.parent)
