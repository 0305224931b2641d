"""Each folder reaches only the layers below it, and no two files depend on each other."""

import graphlib
import re

import pytest

from support.target import ROOT
from support.tools import need

# For each layer, the target whose compiler options it has, and what it must not be able to include.
FORBIDDEN = {
    "core/CMakeFiles/lea_core.dir": [
        "<openssl/evp.h>",
        "<openssl/core.h>",
        '"errors.h"',
        '"lea/names.h"',
    ],
    "integrations/nbdkit/CMakeFiles/nbdkit-lea-filter.dir": ['"cipher/key.h"', '"instance.h"'],
}


@pytest.mark.parametrize("folder", FORBIDDEN, ids=lambda folder: folder.split("/")[0])
def test_a_layer_cannot_include_what_it_may_not_use(native, folder):
    def compiles(header):
        command = f"{need('cc')} {includes} -fsyntax-only -x c -"
        source = f"#include {header}\n".encode()
        return native.run("sh", "-c", command, input=source, check=False).returncode == 0

    flags = native.build_dir / folder / "flags.make"
    if not flags.exists():
        pytest.skip(f"this build has no {folder}/flags.make")
    includes = re.search(r"^C_INCLUDES = (.*)", flags.read_text(), re.M)[1]
    assert compiles("<string.h>")
    assert [header for header in FORBIDDEN[folder] if compiles(header)] == []


def test_no_files_depend_on_each_other():
    """A source file and its header count as one."""
    roots = [ROOT / "core", ROOT / "provider", ROOT / "integrations/common"]
    needs = {}
    for file in (each for top in [*roots, ROOT / "integrations"] for each in top.rglob("*.[ch]")):
        for name in re.findall(r'#include "(.*)"', file.read_text()):
            found = [top / name for top in (file.parent, *roots) if (top / name).exists()]
            if found and found[0].with_suffix("") != file.with_suffix(""):
                needs.setdefault(file.with_suffix(""), set()).add(found[0].with_suffix(""))
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) > 60
