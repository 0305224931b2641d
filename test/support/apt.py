"""Debian packages and sources, fetched without touching the system and kept in the cache.

The package lists are private, and come from the archives that the machine's own apt uses.
"""

import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from support.tools import missing, need


def cache_dir() -> Path:
    """The same folder as test/common.sh's."""
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("LEA_CACHE_DIR") or base / "openssl-provider-lea").resolve()


def marks_for(release: str) -> list[pytest.MarkDecorator]:
    """The marks for a test case that uses this Debian release.

    Testing and backports keep taking new versions. CI must not break without a commit, so their
    cases are left to test/run-long.
    """
    keeps_changing = release == "testing" or release.endswith("-backports")
    return [pytest.mark.long if keeps_changing else pytest.mark.slow]


def unpack(
    name: str,
    packages: list[str],
    architecture: str | None = None,
    depends: bool = False,
    release: str | None = None,
    following: str | None = None,
) -> Path:
    """A root folder with these packages' files, and with `depends` all that they depend on.

    It is cached as `name`: choose another when the list changes. `release` is one of Debian's,
    such as "trixie", in place of this machine's. `following` is a regular expression, which adds
    only the dependencies whose names it matches.
    """

    def fill(folder: Path) -> None:
        with _private_apt("deb", architecture, release) as (apt_get, scratch):
            fetch = ["install", "--download-only", "--no-install-recommends", "--yes"]
            wanted = _follow(apt_get, packages, following, scratch) if following else packages
            _download([*apt_get, *(fetch if depends else ["download"]), *wanted], scratch)
            for package in scratch.rglob("*.deb"):
                _run(["dpkg-deb", "--extract", str(package), str(folder)], scratch)

    return cached(name, fill)


def source(package: str, release: str | None = None) -> Path:
    """A source package, with Debian's patches applied. Copy it before changing it."""

    def fill(folder: Path) -> None:
        with _private_apt("deb-src", None, release) as (apt_get, scratch):
            _run([*apt_get, "source", "--download-only", package], scratch)
            description = next(scratch.glob("*.dsc"))
            _run([need("dpkg-source"), "--no-copy", "-x", str(description), str(folder)], scratch)

    return cached("-".join(filter(None, [package, release, "source"])), fill)


def bootstrap(name: str, packages: list[str], release: str) -> Path:
    """A Debian system with apt and these packages installed, cached as `name`. It takes root.

    It has no initramfs yet. Copy it, or lay an overlay on it, before changing it.
    """

    def fill(folder: Path) -> None:
        with _private_apt("deb", None, release) as (_, scratch):
            options = [
                "--variant=apt",
                *(f"--include={package}" for package in packages),  # each may be an apt pattern
                "--format=directory",
                '--aptopt=Acquire::Check-Valid-Until "false"',
                "--dpkgopt=force-unsafe-io",
                "--dpkgopt=path-exclude=/usr/share/locale/*",
            ]
            command = [need("mmdebstrap"), *options, release, str(folder), "sources.list"]
            _run(["unshare", "--mount", "env", "INITRD=No", *command], scratch)

    return cached(name, fill)


def _follow(apt_get: list[str], packages: list[str], names: str, scratch: Path) -> list[str]:
    found = list(packages)
    for package in found:  # grows
        listing = _run(["apt-cache", *apt_get[1:], "depends", package], scratch)
        needed = set(re.findall(r"Depends: (\S+)", listing)) - set(found)
        found += sorted(each for each in needed if re.fullmatch(names, each))
    return found


def _download(command: list[str], scratch: Path) -> None:
    """An archive can list a version that it no longer has. Then apt must choose another."""
    gone: set[str] = set()
    while (result := _attempt(command, scratch)).returncode != 0:
        versions = set(re.findall(r"^Err:.* (\S+)\n +404 ", result.stdout, re.M))
        if versions <= gone:
            raise AssertionError(f"{command} failed: {result.stderr}\nVersions not found: {gone}")
        gone |= versions
        # For every package, so that those of one source stay at one version.
        pins = (f"Package: /./\nPin: version {each}\nPin-Priority: -1\n\n" for each in gone)
        (scratch / "preferences").write_text("".join(pins))
        for package in scratch.rglob("*.deb"):
            package.unlink()


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Fills a folder once, even if tests run in parallel or one is interrupted."""
    folder = cache_dir() / "apt" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = folder.with_name(f"{name}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            fill(partial)
            partial.rename(folder)
    return folder


@contextlib.contextmanager
def _private_apt(
    kind: str, architecture: str | None, release: str | None
) -> Iterator[tuple[list[str], Path]]:
    """Yields an apt-get command line that believes nothing is installed, and its folder."""
    line = f"{kind} $(REPO_URI) {release or '$(RELEASE)'} $(COMPONENT)"
    archives = ["Label: Debian"] if release else ["Origin: Debian", "Origin: Ubuntu"]
    query = [need("apt-get"), "indextargets", "--format", line, "Created-By: Packages"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        lines = {
            each
            for archive in archives
            for each in _run([*query, archive], scratch).splitlines(keepends=True)
        }
        if not lines:
            missing("apt's package list (run apt-get update)")
        (scratch / "sources.list").write_text("".join(sorted(lines)))
        (scratch / "status").touch()
        for folder in ("parts", "lists/partial", "archives/partial"):
            (scratch / folder).mkdir(parents=True)
        settings = {
            "Dir::Etc::SourceList": scratch / "sources.list",
            "Dir::Etc::SourceParts": scratch / "parts",
            "Dir::Etc::Preferences": scratch / "preferences",
            "Dir::State::Lists": scratch / "lists",
            "Dir::State::status": scratch / "status",
            "Dir::Cache": scratch,
            "Dir::Cache::archives": scratch / "archives",
            "Debug::NoLocking": "true",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
        }
        if architecture:
            settings |= {"APT::Architecture": architecture, "APT::Architectures": architecture}
        apt_get = ["apt-get", "-q", *(f"-o{key}={value}" for key, value in settings.items())]
        _run([*apt_get, "update"], scratch)
        yield apt_get, scratch


def _attempt(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def _run(command: list[str], folder: Path) -> str:
    result = _attempt(command, folder)
    if result.returncode != 0:
        raise AssertionError(f"{command} exited with {result.returncode}: {result.stderr}")
    return result.stdout
