"""Changes to a LUKS2 header that no cryptsetup command makes."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BINARY_SIZE = 4096


@contextlib.contextmanager
def edit_metadata(path: Path) -> Iterator[Any]:
    """Yields the metadata, and then writes it to both copies with their checksums."""
    with path.open("r+b") as file:
        size = int.from_bytes(file.read(16)[8:], "big")
        file.seek(BINARY_SIZE)
        metadata = json.loads(file.read(size - BINARY_SIZE).rstrip(b"\0"))
        yield metadata
        text = json.dumps(metadata).encode().ljust(size - BINARY_SIZE, b"\0")
        for offset in (0, size):
            file.seek(offset)
            binary = bytearray(file.read(BINARY_SIZE))
            binary[448:512] = bytes(64)
            binary[448:480] = hashlib.sha256(binary + text).digest()
            file.seek(offset)
            file.write(binary + text)
