"""Each folder includes only the layers below it, and no two files depend on each other."""

import graphlib
import re
from pathlib import Path

import pytest

from support.target import ROOT

CORE = ["core/cpu", "core/cipher", "core/modes"]
PROVIDER_BASE = ["provider/base", "include/lea", *CORE]
TOOLS_BASE = ["integrations/common", "include/lea"]

# The folders whose headers each folder may include, besides its own.
MAY_USE = {
    "include/lea": [],
    "core/cpu": [],
    "core/cipher": CORE[:1],
    "core/modes": CORE[:2],
    "provider/base": ["include/lea", *CORE],
    "provider/ciphers": PROVIDER_BASE,
    "provider/macs": PROVIDER_BASE,
    "provider/host": PROVIDER_BASE,
    "provider": ["provider/ciphers", "provider/macs", "provider/host", *PROVIDER_BASE],
    "integrations/common": ["include/lea"],
    "integrations/cryptsetup": ["integrations/cryptsetup/recovery", *TOOLS_BASE],
    "integrations/cryptsetup/recovery": ["integrations/cryptsetup", *TOOLS_BASE],
    "integrations/file": ["include/lea"],
    "integrations/mount": TOOLS_BASE,
    "integrations/nbdkit": TOOLS_BASE,
    "integrations/linux": CORE,
    "integrations/linux/compat": [],
    "packaging/initramfs": TOOLS_BASE,
}
SEARCHED = ["core", "provider", "include", "integrations/common"]
GENERATED = ["version.h"]


def folder_of(file):
    return file.parent.relative_to(ROOT).as_posix()


def includes(file, text):
    """The project's files that a source includes, whether in quotes or in angle brackets."""
    for bracket, name in re.findall(r'^\s*#\s*include\s*([<"])(.*)[>"]', text, re.M):
        nearby = [file.parent, file.parent.parent] if bracket == '"' else []
        places = [(top / name).resolve() for top in (*nearby, *(ROOT / top for top in SEARCHED))]
        found = next(filter(Path.exists, places), None)
        assert found or bracket == "<" or name in GENERATED, f"{file} includes an unknown {name}"
        if found:
            yield found


def violations(file, text):
    allowed = [folder_of(file), *MAY_USE[folder_of(file)]]
    upward = [each.name for each in includes(file, text) if folder_of(each) not in allowed]
    uses_openssl = folder_of(file) in CORE and re.search(r"#\s*include\s*.openssl/", text)
    return upward + ["OpenSSL"] * bool(uses_openssl)


@pytest.fixture(scope="module")
def sources():
    tops = ["core", "provider", "include", "integrations", "packaging"]
    return {file: file.read_text() for top in tops for file in (ROOT / top).rglob("*.[ch]")}


def test_no_include_points_upward(sources):
    found = {str(file): violations(file, text) for file, text in sources.items()}
    assert {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("core/cpu/number.c", '"modes/gcm.h"'),
        ("core/cipher/key.c", '"../modes/gcm.h"'),
        ("core/modes/gcm.c", "<openssl/evp.h>"),
        ("provider/base/errors.c", "<ciphers/family.h>"),
        ("provider/ciphers/gcm.c", '"algorithms.h"'),
        ("integrations/nbdkit/filter.c", '"cipher/key.h"'),
    ],
)
def test_an_upward_include_would_be_found(file, header):
    assert violations(ROOT / file, f"#include {header}\n")


def test_no_files_depend_on_each_other(sources):
    """A source file and its header count as one."""
    needs = {}
    for file, text in sources.items():
        others = {each.with_suffix("") for each in includes(file, text)} - {file.with_suffix("")}
        needs.setdefault(file.with_suffix(""), set()).update(others)
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 60
