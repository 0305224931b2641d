"""nbdkit on a Unix socket, and an NBD client that sends whatever it is told to, offered or not."""

import contextlib
import enum
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from support.target import TIMEOUT_SECONDS, Argument, Target
from support.tools import need
from support.volumes import Volume, disk_tool


class Command(enum.IntEnum):
    READ = 0
    WRITE = 1
    FLUSH = 3
    TRIM = 4
    CACHE = 5
    ZERO = 6


class Offer(enum.IntFlag):
    """The protocol's transmission flags."""

    READ_ONLY = 1 << 1
    FLUSH = 1 << 2
    FUA = 1 << 3
    TRIM = 1 << 5
    ZERO = 1 << 6
    MULTI_CONN = 1 << 8
    CACHE = 1 << 10
    FAST_ZERO = 1 << 11


FUA, NO_HOLE = 1 << 0, 1 << 1
_REQUEST_MAGIC, _REPLY_MAGIC = 0x25609513, 0x67446698
_FIXED_NEWSTYLE_WITHOUT_ZEROES, _OPTION_EXPORT_NAME = 3, 1


class Request(NamedTuple):
    command: Command
    offset: int = 0
    size: int = 0
    text: bytes = b""
    flags: int = 0


class Reply(NamedTuple):
    error: int
    text: bytes


def write_request(offset: int, text: bytes, flags: int = 0) -> Request:
    return Request(Command.WRITE, offset, len(text), text, flags)


class Client(contextlib.ExitStack):
    """One connection. It raises ConnectionError if the server turns it away."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        with contextlib.ExitStack() as stack:
            self._socket = stack.enter_context(socket.socket(socket.AF_UNIX))
            self._socket.settimeout(TIMEOUT_SECONDS)
            self._socket.connect(str(path))
            self._input = stack.enter_context(self._socket.makefile("rb"))
            assert self._receive(18).startswith(b"NBDMAGICIHAVEOPT")
            hello = (_FIXED_NEWSTYLE_WITHOUT_ZEROES, b"IHAVEOPT", _OPTION_EXPORT_NAME, 0)
            self._socket.sendall(struct.pack(">I8sII", *hello))
            self.size, offers = struct.unpack(">QH", self._receive(10))
            self.offers = Offer(offers & sum(Offer))
            self.push(stack.pop_all())

    def _receive(self, size: int) -> bytes:
        data = self._input.read(size)
        if len(data) != size:
            raise ConnectionError("the server hung up")
        return data

    def ask_all(self, requests: Sequence[Request]) -> list[Reply]:
        """Sends all before it reads a reply, so they run in parallel. Keep the replies small."""
        self._socket.sendall(
            b"".join(
                struct.pack(">IHHQQI", _REQUEST_MAGIC, flags, command, number, offset, size) + text
                for number, (command, offset, size, text, flags) in enumerate(requests)
            )
        )
        replies = {}
        for _ in requests:
            magic, error, number = struct.unpack(">IIQ", self._receive(16))
            assert magic == _REPLY_MAGIC
            has_text = requests[number].command == Command.READ and not error
            replies[number] = Reply(error, self._receive(requests[number].size * has_text))
        return [replies[number] for number in range(len(requests))]

    def ask(self, request: Request) -> Reply:
        return self.ask_all([request])[0]

    def do(self, request: Request) -> bytes:
        error, text = self.ask(request)
        assert error == 0, f"{request[:3]} failed with NBD error {error}"
        return text

    def read(self, offset: int, size: int) -> bytes:
        return self.do(Request(Command.READ, offset, size))

    def write(self, offset: int, text: bytes, flags: int = 0) -> None:
        self.do(write_request(offset, text, flags))


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    socket: Path
    log: Path  # its stderr

    @property
    def uri(self) -> str:
        return f"nbd+unix:///?socket={self.socket}"

    def connect(self) -> Client:
        return Client(self.socket)


def lea_filter(target: Target) -> str:
    """The option that loads the built filter."""
    return f"--filter={disk_tool(target, 'nbdkit-lea-filter.so')}"


def without_openssl_settings(target: Target) -> Target:
    """The filter must find the provider by itself."""
    return target.with_env(OPENSSL_MODULES=None, OPENSSL_CONF=None)


@contextlib.contextmanager
def private_folder() -> Iterator[Path]:
    """Has a name short enough for a socket, which pytest's folders may not."""
    with tempfile.TemporaryDirectory(prefix="nbd") as folder:
        yield Path(folder)


@contextlib.contextmanager
def serve(target: Target, *arguments: Argument) -> Iterator[Server]:
    """Runs nbdkit with these arguments, and expects it neither to fail nor to crash."""
    with private_folder() as folder:
        path, ready, log = folder / "socket", folder / "pid", folder / "log"
        options = ("--exit-with-parent", "-U", path, "-P", ready)
        with log.open("wb") as stderr:
            process = without_openssl_settings(target).start(
                need("nbdkit"), *options, *arguments, stdin=subprocess.DEVNULL, stderr=stderr
            )
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while not ready.exists():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, "nbdkit did not start"
                time.sleep(0.005)
            yield Server(process, path, log)
            if process.poll() is None:
                process.terminate()
                assert process.wait(TIMEOUT_SECONDS) == 0, log.read_text()
        finally:
            process.kill()
            process.wait()


def refusal(target: Target, *arguments: Argument) -> str:
    """The message with which nbdkit, given these arguments, fails before it serves."""
    with private_folder() as folder:
        options = ("-U", folder / "socket", "--run", "true")
        result = without_openssl_settings(target).run(
            need("nbdkit"), *options, *arguments, check=False, text=True
        )
        assert result.returncode == 1, result.stderr
        assert not (folder / "socket").exists()
    return str(result.stderr)


def volume_arguments(volume: Volume, *below: str) -> list[Argument]:
    """Those with which nbdkit serves a volume. `below` names filters to put under ours."""
    header = [f"header={volume.header}"] if volume.header else []
    filters = [lea_filter(volume.target), *(f"--filter={name}" for name in below)]
    return [*filters, "file", volume.image, f"passphrase=+{volume.key_file}", *header]
