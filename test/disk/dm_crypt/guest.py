"""Boots Debian's current cloud kernel in QEMU, with stock cryptsetup and the module in lea.c.

The kernel is unpacked in the cache, and nothing is installed on the host.
"""

import lzma
import platform
import re
import shutil
from pathlib import Path

import pytest

from support import apt
from support.target import Target
from support.tools import missing, need
from support.volumes import PASSPHRASE, stock_cryptsetup

HERE = Path(__file__).parent
FLAVOUR = "cloud-amd64"
MODULES = ["virtio_pci", "virtio_blk", "dm_crypt", "ecb", "cbc", "xts", "essiv", "algif_skcipher"]
KERNEL_PACKAGE = re.compile(r"Depends: (linux-(?:image|headers|kbuild|binary|modules|base)-\S+)")


def unpack_kernel(target: Target) -> Path:
    """A root folder with the kernel, its headers and a static busybox."""
    if platform.machine() != "x86_64":
        pytest.skip("the guest runs this machine's cryptsetup, which must be for x86-64")
    packages = [f"linux-image-{FLAVOUR}", f"linux-headers-{FLAVOUR}"]
    for package in packages:  # grows, from the names without a version to those with one
        listing = target.with_env(LC_ALL="C").run(
            need("apt-cache"), "depends", package, check=False
        )
        packages += sorted(set(KERNEL_PACKAGE.findall(listing.stdout.decode())) - set(packages))
    if len(packages) == 2:
        missing(f"Debian's package {packages[0]}")
    return apt.unpack(packages[2], [*packages[2:], "busybox-static"])


def build_lea_module(target: Target, kernel: Path, folder: Path) -> bytes:
    folder.mkdir(parents=True)
    shutil.copy(HERE / "lea.c", folder)
    (folder / "Kbuild").write_text("obj-m := lea.o\n")
    (headers,) = kernel.glob(f"usr/src/linux-headers-*-{FLAVOUR}")
    # The headers' own Makefile only includes this one, from where a package would be installed.
    (makefile,) = kernel.glob("usr/src/linux-headers-*-common/Makefile")
    settings = (f"M={folder}", "CONFIG_DEBUG_INFO_BTF_MODULES=")
    target.run(need("make"), "-C", headers, "-f", makefile, *settings, "modules")
    return (folder / "lea.ko").read_bytes()


def stock_modules(kernel: Path) -> dict[str, bytes]:
    """Those of MODULES that aren't built in, each after the ones that it depends on."""
    files = {path.name.split(".")[0].replace("-", "_"): path for path in kernel.rglob("*.ko*")}
    ordered: dict[str, bytes] = {}

    def add(name: str) -> None:
        if name in files and name not in ordered:
            code = files[name].read_bytes()
            code = lzma.decompress(code) if files[name].suffix == ".xz" else code
            for needed in b",".join(re.findall(rb"\0depends=([\w,-]*)", code)).decode().split(","):
                add(needed.replace("-", "_"))
            ordered[name] = code

    for name in MODULES:
        add(name)
    return ordered


def make_initramfs(target: Target, kernel: Path, folder: Path) -> Path:
    busybox = next(kernel.glob("**/bin/busybox"))
    libraries = re.findall(
        r"(/\S+) \(0x", target.run("ldd", stock_cryptsetup(target), text=True).stdout
    )
    modules = stock_modules(kernel) | {"lea": build_lea_module(target, kernel, folder / "module")}
    files = {
        "init": (HERE / "init").read_bytes(),
        "passphrase": PASSPHRASE.encode(),
        "bin/busybox": busybox.read_bytes(),
        "bin/sh": busybox.read_bytes(),
        "bin/cryptsetup": Path(stock_cryptsetup(target)).read_bytes(),
        **{library.lstrip("/"): Path(library).read_bytes() for library in libraries},
        **{f"modules/{n:02}-{name}.ko": modules[name] for n, name in enumerate(modules)},
    }
    root, archive = folder / "root", folder / "initramfs"
    for name, contents in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(contents)
        (root / name).chmod(0o755)
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    pack = (busybox, "cpio", "-o", "-H", "newc")
    archive.write_bytes(target.run(*pack, cwd=root, input=names.encode()).stdout)
    return archive


def boot(target: Target, folder: Path, images: list[Path]) -> str:
    """Runs `init` on these disks, whose serial numbers count from 0, and returns the console."""
    qemu, kernel = need("qemu-system-x86_64"), unpack_kernel(target)
    (vmlinuz,) = kernel.glob("boot/vmlinuz-*")
    options = ["-accel", "tcg", "-nic", "none", "-nodefaults", "-no-reboot", "-m", "512"]
    options += ["-display", "none", "-serial", "stdio", "-kernel", str(vmlinuz)]
    options += ["-initrd", str(make_initramfs(target, kernel, folder))]
    # On a busy host, the kernel's check of the timer can fail and stop the boot.
    options += ["-append", "console=ttyS0 quiet panic=-1 no_timer_check"]
    for number, image in enumerate(images):
        path = str(image).replace(",", ",,")
        options += ["-drive", f"file={path},format=raw,if=none,id=disk{number}"]
        options += ["-device", f"virtio-blk-pci,drive=disk{number},serial={number}"]
    return str(target.run(qemu, *options, text=True, errors="replace").stdout)
