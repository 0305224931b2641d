"""The installed tree builds cleanly on Debian's kernels, from the oldest to the newest."""

import pytest

from linux.kbuild import build_lea
from linux.kernels import KERNELS, STABLE, WITHOUT_IBT
from support.apt import marks_for
from support.target import MACHINE
from support.tools import need

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="the kernels' compilers are for x86-64"),
]


def cases(kernels):
    return [pytest.param(each, id=str(each), marks=marks_for(each.suite)) for each in kernels]


@pytest.mark.parametrize("kernel", cases(KERNELS))
def test_it_builds_with_no_message(target, kernel):
    build = build_lea(target, kernel)

    assert build.log == ""
    assert [module.name for module in build.modules] == ["lea.ko"]


@pytest.mark.parametrize("kernel", cases(each for each in KERNELS if each.architecture == "amd64"))
def test_objtool_has_seen_the_assembly(target, kernel):
    """Without IBT, objtool runs on each object, and a custom rule could skip it unnoticed."""
    tree = build_lea(target, kernel).tree
    assembled = [each for each in tree.rglob("*.o") if any(tree.rglob(f"{each.stem}.asm"))]

    assert assembled
    for path in [tree / "lea.ko"] if kernel.has("X86_KERNEL_IBT") else assembled:
        assert b".orc_unwind" in target.run(need("readelf"), "-SW", path).stdout, path


def test_the_guests_have_one_kernel_with_ibt_and_one_without():
    assert STABLE.has("X86_KERNEL_IBT")
    assert not WITHOUT_IBT.has("X86_KERNEL_IBT")
