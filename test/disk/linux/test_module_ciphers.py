"""In stock kernels, the module agrees with their templates over an independent cipher."""

import re

import pytest

from linux import kernels
from linux.guest import HERE, Guest
from linux.kbuild import build, build_lea
from support.apt import marks_for
from support.binary import functions
from support.target import MACHINE, project_version

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="the kernels' compilers are for x86-64"),
]

# This makes the kernel rewrite every return, and the padding before every function.
CALL_DEPTH_TRACKING = "retbleed=stuff spectre_v2=retpoline"
GUESTS = [
    (kernels.OLDEST, "max", "", "avx2"),
    (kernels.WITHOUT_IBT, "qemu64", "", "sse2"),
    (kernels.STABLE, "Skylake-Client", CALL_DEPTH_TRACKING, "avx2"),
    (kernels.NEWEST, "Skylake-Client", CALL_DEPTH_TRACKING, "avx2"),
    (kernels.OLD_ARM64, "cortex-a53", "", "neon"),
    (kernels.NEWEST_ARM64, "cortex-a53", "", "neon"),
]
AGREEMENT = re.compile(r"(\S+) is (\S+) and agrees: (\d+) accepted, (\d+) without SIMD")
CIPHER_KERNEL = re.compile(r"lea_(scalar|avx2|sse2|portable)_\w+")
ENTRY_SIZES = {0xE8: 5, 0xF3: 4}  # by the first byte: the compiler's tracing call, or our endbr64
RETURN = 0xC3


@pytest.mark.parametrize(
    ("kernel", "cpu", "options", "backend"),
    [pytest.param(*row, id=f"{row[0]}-{row[3]}", marks=marks_for(row[0].suite)) for row in GUESTS],
)
def test_each_mode_loads_on_demand_and_agrees(target, tmp_path, kernel, cpu, options, backend):
    guest = Guest(target, kernel, tmp_path)
    guest.add_modules(build_lea(target, kernel).modules)
    guest.add_modules(build(target, kernel, HERE / "compare", "compare").modules)
    guest.add_stock_modules(["ecb", "cbc", "ctr", "xts", "cts"])

    console = guest.run((HERE / "compare.sh").read_text(), cpu, options)

    assert ("Mitigation: Stuffing" in console) == (options == CALL_DEPTH_TRACKING), console
    results = AGREEMENT.findall(console)
    assert [(name, driver) for name, driver, _, _ in results] == [
        *((f"{mode}(lea)", f"{mode}-lea-{backend}") for mode in ("ecb", "cbc", "ctr", "xts")),
        ("cts(cbc(lea))", f"cts(cbc-lea-{backend})"),
        ("ecb(lea-scalar)", "ecb(lea-scalar)"),
        ("ecb(lea)", f"ecb-lea-{backend}"),
    ], console
    for _, _, accepted, without_simd in results[:-1]:
        assert int(accepted) > 800, console
        # There, SIMD is allowed wherever a skcipher may be called.
        assert int(without_simd) > 200 or kernel == kernels.NEWEST_ARM64, console


def test_a_back_end_with_a_broken_kernel_never_serves(target, tmp_path):
    """Each kernel and subroutine that the guest can run is made to return at once, in a copy."""
    (module,) = build_lea(target, kernels.WITHOUT_IBT).modules
    code = module.read_bytes()
    starts = {
        name: each.offset
        for name, each in functions(module).items()
        if CIPHER_KERNEL.fullmatch(name)
    }
    guest = Guest(target, kernels.WITHOUT_IBT, tmp_path)
    guest.add_modules([module])

    def broken(*names):
        copy = bytearray(code)
        for start in map(starts.get, names):
            copy[start + ENTRY_SIZES.get(code[start], 0)] = RETURN
        return bytes(copy)

    # SSE2 is tried only behind a broken AVX2.
    fallbacks = {"avx2": "sse2", "sse2": "portable", "scalar": "portable", "portable": "nothing"}
    expected = {name: fallbacks[name.split("_")[1]] for name in starts}
    for name in starts:
        also = ["lea_avx2_ecb_encrypt"] if "sse2" in name else []
        guest.add(f"broken/{name}", broken(name, *also))

    console = guest.run((HERE / "broken.sh").read_text(), "max")

    assert len(starts) > 30
    assert dict(re.findall(r"(\w+) gives (\w+)", console)) == expected, console
    for backend in ("avx2", "sse2", "portable"):
        assert re.search(rf"lea: the self-test of LEA-\S+ failed on the {backend} back", console)
    assert f"version {project_version()}" in console
