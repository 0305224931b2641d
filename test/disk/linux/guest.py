"""Boots a stock kernel in QEMU, with busybox, and runs one script there.

Nothing is installed on the host, and the guest has no network.
"""

import lzma
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from linux.kernels import Kernel, busybox
from support.target import Target
from support.tools import need

HERE = Path(__file__).parent
MACHINES = {
    "amd64": ("qemu-system-x86_64", "pc", "ttyS0"),
    "arm64": ("qemu-system-aarch64", "virt", "ttyAMA0"),
}
ALARMS = re.compile(r"WARNING|BUG|Oops|Call [Tt]race|Kernel panic")


class Guest:
    def __init__(self, target: Target, kernel: Kernel, folder: Path) -> None:
        self.target, self.kernel, self.root = target, kernel, folder / "root"
        self.add("init", (HERE / "init").read_bytes())
        self.add("bin/busybox", busybox(kernel.architecture).read_bytes())
        (self.root / "bin/sh").symlink_to("busybox")

    def add(self, name: str, contents: bytes) -> None:
        path = self.root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        path.chmod(0o755)

    def add_programs(self, *paths: Path) -> None:
        """Puts this machine's programs in /bin, with the libraries that they need."""
        for path in paths:
            self.add(f"bin/{path.name}", path.read_bytes())
            for library in re.findall(r"(/\S+) \(0x", self.target.run("ldd", path).stdout.decode()):
                self.add(library, Path(library).read_bytes())

    def add_modules(self, paths: Iterable[Path]) -> None:
        """Puts them where modprobe finds them. None is loaded until something asks for it."""
        for path in paths:
            self._add_module(path)

    def add_stock_modules(self, names: Iterable[str]) -> None:
        """Those that aren't built in, and all that they depend on."""
        files = {_module_name(path.name): path for path in self.kernel.root.rglob("*.ko*")}
        wanted = list(names)
        for name in wanted:  # grows
            if path := files.pop(_module_name(name), None):
                needed = re.findall(rb"\0depends=([\w,-]*)", self._add_module(path))
                wanted += b",".join(needed).decode().split(",")

    def _add_module(self, path: Path) -> bytes:
        code = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        self.add(f"lib/modules/{self.kernel.version}/{path.name.removesuffix('.xz')}", code)
        return code

    def run(self, script: str, cpu: str, options: str = "", disks: Sequence[Path] = ()) -> str:
        """Returns the console. The script must succeed, and the kernel must raise no alarm.

        `options` are the kernel's. The disks' serial numbers count from 0.
        """
        self.add("script", script.encode())
        qemu, machine, console = MACHINES[self.kernel.architecture]
        # On a busy host, the kernel's check of the timer can fail and stop the boot.
        line = f"console={console} quiet panic=-1 no_timer_check {options}"
        arguments = ["-accel", "tcg", "-nic", "none", "-nodefaults", "-no-reboot", "-m", "512"]
        arguments += ["-machine", machine, "-cpu", cpu, "-display", "none", "-serial", "stdio"]
        arguments += ["-kernel", str(self.kernel.image), "-initrd", str(self._pack())]
        for number, image in enumerate(disks):
            path = str(image).replace(",", ",,")
            arguments += ["-drive", f"file={path},format=raw,if=none,id=disk{number}"]
            arguments += ["-device", f"virtio-blk-pci,drive=disk{number},serial={number}"]
        result = self.target.run(need(qemu), *arguments, "-append", line, errors="replace")
        output = str(result.stdout).partition("the script starts\n")[2]
        assert "the script ended with 0\n" in output, result.stdout
        assert not ALARMS.search(output), output
        return output

    def _pack(self) -> Path:
        tools, archive = busybox("amd64"), self.root.with_name("initramfs")
        self.target.run(tools, "depmod", "-b", self.root, self.kernel.version)
        names = "".join(f"{path.relative_to(self.root)}\n" for path in sorted(self.root.rglob("*")))
        packed = self.target.run(tools, "cpio", "-o", "-Hnewc", cwd=self.root, input=names.encode())
        archive.write_bytes(packed.stdout)
        return archive


def _module_name(file_name: str) -> str:
    return file_name.split(".")[0].replace("-", "_")
