"""A kernel with the fscrypt patch and lea.ko encrypts a directory, and the example reads it."""

import re
import struct
from pathlib import Path

import patched_kernel
import pytest

from support import apt
from support.ciphers import sample
from support.manual import code_blocks
from support.target import MACHINE, ROOT
from support.tools import need

pytestmark = pytest.mark.long

BLOCK_SIZE = 4096
MASTER_KEY = sample(64, "master key")
DIRECTORY = 2  # the type in a directory's entry

# Names of one cipher block, of several, and with a stolen last one. A block index over 255.
FILES = {
    "a": b"",
    "sixteen bytes.md": sample(1),
    "seventeen bytes.c": sample(BLOCK_SIZE),
    "n" * 255: sample(BLOCK_SIZE + 1),
    "문서/보고서 (최종).hwp": sample(257 * BLOCK_SIZE + 100),
}


def build_module(target, kernel, folder):
    staging = target.with_env(DESTDIR=folder)
    staging.run(need("cmake"), "--install", target.build_dir, "--component", "dkms")
    (tree,) = folder.glob("usr/src/lea-*")
    patched_kernel.make(target, kernel, f"M={tree}", "modules")
    return tree / "lea.ko"


def make_initramfs(target, kernel, folder):
    busybox = next(apt.unpack("busybox-static", ["busybox-static"]).glob("**/bin/busybox"))
    xfs_io = Path(need("xfs_io"))
    libraries = re.findall(r"(/\S+) \(0x", target.run("ldd", xfs_io, text=True).stdout)
    release = (kernel / "include/config/kernel.release").read_text().strip()
    (manual,) = (
        block for block in code_blocks(ROOT / "docs/fscrypt.md", "sh") if "set_encpolicy" in block
    )
    programs = {
        "init": Path(__file__).with_name("init"),
        "bin/busybox": busybox,
        "bin/sh": busybox,
        "bin/xfs_io": xfs_io,
        f"lib/modules/{release}/lea.ko": build_module(target, kernel, folder / "module"),
        **{library.lstrip("/"): Path(library) for library in libraries},
    }
    files = {
        "manual": manual.encode(),
        "master.key": MASTER_KEY,
        **{f"files/{name}": contents for name, contents in FILES.items()},
        **{name: path.read_bytes() for name, path in programs.items()},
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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fscrypt")


@pytest.fixture(scope="module")
def console(native, folder):
    """What the guest printed. It leaves its disk in `folder`, as `image`."""
    if MACHINE != "x86_64":
        pytest.skip("the guest is x86-64")
    qemu, kernel = need("qemu-system-x86_64"), patched_kernel.build(native)
    features = ("-b", BLOCK_SIZE, "-O", "encrypt")
    native.run(need("mkfs.ext4"), "-q", *features, folder / "image", "16M")
    options = ["-accel", "tcg", "-cpu", "max", "-nic", "none", "-nodefaults", "-no-reboot"]
    options += ["-display", "none", "-serial", "stdio", "-kernel", kernel / "arch/x86/boot/bzImage"]
    options += ["-initrd", make_initramfs(native, kernel, folder)]
    options += ["-append", "console=ttyS0 panic=-1", "-drive", "file=image,format=raw,if=virtio"]
    console = native.run(qemu, *options, cwd=folder, text=True, errors="replace").stdout
    assert "finished" in console.splitlines(), console
    return console


class Reader:
    """Reads the guest's disk without a kernel: debugfs finds the blocks, the example decrypts."""

    def __init__(self, target, folder):
        self.target, self.folder = target, folder
        self.image = (folder / "image").read_bytes()
        (folder / "master.key").write_bytes(MASTER_KEY)

    def ask(self, request):
        command = (need("debugfs"), "-R", request, "image")
        return self.target.run(*command, cwd=self.folder, text=True).stdout

    def blocks(self, inode):
        extents = re.findall(r"\([\d-]+\):(\d+)(?:-(\d+))?", self.ask(f"stat {inode}"))
        return b"".join(
            self.image[int(first) * BLOCK_SIZE : (int(last or first) + 1) * BLOCK_SIZE]
            for first, last in extents
        )

    def decrypt(self, what, inode, stored, *size):
        context = bytes.fromhex(self.ask(f"ea_get -x {inode} c").partition("=")[2])
        assert (len(context), *context[:3]) == (40, 2, 11, 12)  # version and modes
        arguments = (what, self.folder / "master.key", context[-16:].hex(), *size)
        return self.target.run_program("fscrypt_decrypt", *arguments, input=stored).stdout

    def files(self, directory):
        """Yields the path and the contents of each file below a directory."""
        entries = self.blocks(directory)
        while entries:
            number, length, name_length, kind = struct.unpack_from("<IHBB", entries)
            stored_name, entries = entries[8 : 8 + name_length], entries[length:]
            if number == 0 or stored_name in (b".", b".."):
                continue
            name = self.decrypt("name", directory, stored_name).decode().removesuffix("\n")
            inode = f"<{number}>"
            if kind == DIRECTORY:
                yield from ((f"{name}/{path}", contents) for path, contents in self.files(inode))
            else:
                size = re.search(r"Size: (\d+)", self.ask(f"stat {inode}"))[1]
                yield name, self.decrypt("contents", inode, self.blocks(inode), size)


@pytest.mark.usefixtures("console")
def test_the_example_reads_what_the_kernel_wrote(native, folder):
    native.run(need("e2fsck"), "-fn", folder / "image")
    assert dict(Reader(native, folder).files("private")) == FILES


def test_lea_is_accepted_only_as_a_pair_in_a_v2_policy(console):
    assert re.findall(r"^accepted (.*)", console, re.M) == ["v1 1 4", "v2 1 4", "v2 11 12"]


def test_the_kernel_has_no_complaint(console):
    assert not re.search(r"WARNING|BUG|Call Trace", console), console


@pytest.mark.parametrize("version", patched_kernel.DEBIAN_RELEASES)
def test_the_patch_applies(native, tmp_path, version):
    changed = re.findall(r"^\+\+\+ b/(.*)", patched_kernel.PATCH.read_text(), re.M)
    names = (f"linux-source-{version}/{name}" for name in changed)
    patched_kernel.unpack_source(native, version, tmp_path, "--occurrence", *names)
    patched_kernel.apply_patch(native, tmp_path)
    header = (tmp_path / "include/uapi/linux/fscrypt.h").read_text()
    modes = re.findall(r"#define FSCRYPT_MODE_(\w+)\s+(1[12])\n", header)
    assert modes == [("LEA_256_XTS", "11"), ("LEA_256_CTS", "12")]
