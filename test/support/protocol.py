"""A conversation with a test program, in the line protocol of programs/protocol.h."""

import subprocess
from typing import TypeVar

from support.target import TIMEOUT_SECONDS, Target

Word = str | int | bytes | None
Self = TypeVar("Self", bound="Conversation")


def _encode(word: Word) -> str:
    if isinstance(word, bytes):
        return "x" + word.hex()
    return "-" if word is None else str(word)


class Conversation:
    """A context manager. The program must end cleanly, and print nothing but its replies."""

    def __init__(self, target: Target, program: str, *args: str) -> None:
        pipe = subprocess.PIPE
        self._process = target.start(
            target.program(program), *args, stdin=pipe, stdout=pipe, stderr=pipe
        )

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._process.returncode is None:
            assert self._finish() == (0, b"", b"")

    def _finish(self) -> tuple[int, bytes, bytes]:
        output, errors = self._process.communicate(timeout=TIMEOUT_SECONDS)
        return self._process.returncode, output, errors

    def ask(self, *words: Word) -> str:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        request = " ".join(map(_encode, words))
        requests.write(request.encode() + b"\n")
        requests.flush()
        reply: bytes = replies.readline()
        if not reply.endswith(b"\n"):
            status, _, errors = self._finish()
            raise AssertionError(f"exit status {status} on '{request:.200}': {errors.decode()}")
        return reply.rstrip(b"\r\n").decode()
