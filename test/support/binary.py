"""What a built ELF file says about itself."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from support.tools import need


class Function(NamedTuple):
    address: int
    size: int
    offset: int  # in the file


def readelf(path: Path, *options: str) -> str:
    command = [need("readelf"), "--wide", *options, str(path)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def functions(path: Path) -> dict[str, Function]:
    """The symbols of that type which the file defines."""
    text = re.search(r" \.text +PROGBITS +(\w+) (\w+)", readelf(path, "--sections"))
    assert text
    shift = int(text[2], 16) - int(text[1], 16)
    symbols = re.findall(r"(\w+) +(\w+) FUNC +\w+ +\w+ +\d+ (\S+)", readelf(path, "--syms"))
    return {
        name: Function(int(address, 16), int(size, 0), int(address, 16) + shift)
        for address, size, name in symbols
    }
