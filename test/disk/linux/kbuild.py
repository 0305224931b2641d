"""Builds modules as a user of each kernel would, with that release's own compiler and NASM."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from linux.kernels import Kernel, busybox
from support.target import Argument, Target
from support.tools import need

# The old root is dropped at once: its copies of other tests' mounts would keep their devices busy.
_IN_TOOLCHAIN = r"""
toolchain=$1 sources=$2 kbuild=$3 kbuild_name=$4 tree=$5 busybox=$6
shift 6
mount --bind "$toolchain" "$toolchain"
cd "$toolchain"
mkdir -p "usr/lib/$kbuild_name" mnt
touch busybox
[ -e bin ] || ln -sfT usr/bin bin
mount --bind "$sources" usr/src
mount --bind "$kbuild" "usr/lib/$kbuild_name"
mount --bind "$tree" mnt
mount --bind "$busybox" busybox
mount --rbind /dev dev
mount --rbind /proc proc
mount -t tmpfs tmp tmp
./busybox pivot_root . root
/busybox umount -l /root
mkdir /tmp/bin
/busybox --install -s /tmp/bin
cd /mnt
exec /busybox env -i PATH=/usr/bin:/bin:/tmp/bin "$@"
"""


@dataclass(frozen=True)
class Build:
    tree: Path

    @property
    def log(self) -> str:
        return (self.tree / "make.log").read_text()

    @property
    def modules(self) -> list[Path]:
        return sorted(self.tree.glob("*.ko"))


def build_lea(target: Target, kernel: Kernel) -> Build:
    """From the tree that the `dkms` component installs."""
    with tempfile.TemporaryDirectory() as stage:
        install = ("--install", target.build_dir, "--component", "dkms")
        target.with_env(DESTDIR=stage).run(need("cmake"), *install)
        (sources,) = Path(stage).glob("usr/src/lea-*")
        return build(target, kernel, sources, "lea")


def build(target: Target, kernel: Kernel, sources: Path, name: str) -> Build:
    """Builds a copy in the build folder, unless the same sources have been built there."""
    files = sorted(path for path in sources.rglob("*") if path.is_file())
    contents = [(str(path.relative_to(sources)), path.read_bytes()) for path in files]
    digest = hashlib.sha256(repr((kernel.version, contents)).encode()).hexdigest()
    tree = target.build_dir / "linux-modules" / f"{name}-{kernel}"
    record = tree / "built-from"
    tree.parent.mkdir(exist_ok=True)
    with tree.with_name(f"{tree.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not record.exists() or record.read_text() != digest:
            shutil.rmtree(tree, ignore_errors=True)
            shutil.copytree(sources, tree)
            (tree / "make.log").write_text(_make(target, kernel, tree))
            record.write_text(digest)
    return Build(tree)


def _make(target: Target, kernel: Kernel, tree: Path) -> str:
    unshare = (need("unshare"), "--map-root-user", "--mount")
    if (probe := target.run(*unshare, "true", check=False, text=True)).returncode != 0:
        pytest.skip(f"building for another release needs a user namespace: {probe.stderr}")
    kbuild = Kernel(kernel.suite).kbuild  # whose programs run on this machine
    places = (kernel.toolchain, kernel.headers.parent, kbuild, kernel.kbuild.name, tree)
    make = ("make", f"-j{os.cpu_count()}", "-C", f"/usr/src/{kernel.headers.name}", "M=/mnt")
    # BTF needs pahole and the kernel's own vmlinux, and Kbuild would remark on their absence.
    settings = ["--silent", "CONFIG_DEBUG_INFO_BTF_MODULES=", "CONFIG_PAHOLE_VERSION=0"]
    if kernel.architecture == "arm64":
        settings.append("CROSS_COMPILE=aarch64-linux-gnu-")
    command: list[Argument] = ["sh", "-ec", _IN_TOOLCHAIN, "sh", *places, busybox("amd64")]
    result = target.run(
        *unshare,
        *command,
        *make,
        *settings,
        "modules",
        check=False,
        text=True,
        stderr=subprocess.STDOUT,
    )
    assert result.returncode == 0, result.stdout
    return str(result.stdout)
