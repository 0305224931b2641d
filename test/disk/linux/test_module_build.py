"""The installed tree builds cleanly on Debian's kernels, from the oldest to the newest."""

import pytest

from linux.kbuild import build_lea
from linux.kernels import KERNELS, NEWEST, WITHOUT_IBT
from support.target import MACHINE
from support.tools import need

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="the kernels' compilers are for x86-64"),
]


@pytest.mark.parametrize("kernel", KERNELS, ids=str)
def test_it_builds_with_no_message(target, kernel):
    build = build_lea(target, kernel)

    assert build.log == ""
    assert [module.name for module in build.modules] == ["lea.ko"]


@pytest.mark.parametrize(
    "kernel", [each for each in KERNELS if each.architecture == "amd64"], ids=str
)
def test_objtool_has_seen_the_assembly(target, kernel):
    """Without IBT, objtool runs on each object, and a custom rule could skip it unnoticed."""
    tree = build_lea(target, kernel).tree
    assembled = [each for each in tree.rglob("*.o") if any(tree.rglob(f"{each.stem}.asm"))]

    assert assembled
    for path in [tree / "lea.ko"] if kernel.has("X86_KERNEL_IBT") else assembled:
        assert b".orc_unwind" in target.run(need("readelf"), "-SW", path).stdout, path


def test_the_guests_have_one_kernel_with_ibt_and_one_without():
    assert NEWEST.has("X86_KERNEL_IBT")
    assert not WITHOUT_IBT.has("X86_KERNEL_IBT")
