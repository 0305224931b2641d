"""The kernel checker on emulated processors with AVX-512, which the host may lack."""

import pytest

from support.checker import AVX512_FAULTS, AVX_FAULTS, kernels_of, run_in_bochs
from support.target import MACHINE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(MACHINE != "x86_64", reason="it boots an x86-64 build of the checker"),
]

# Rows, with their LEA_X86_... bits.
AVX512 = "avx512/10"
VPCLMUL_512, VPCLMUL_256, PCLMUL = "vpclmul/18", "vpclmul/a", "pclmul/4"
BLOCK_COUNTS = 210
KEY_SIZES = 16, 24, 32


@pytest.mark.parametrize(
    ("model", "ghashes"),
    [("tigerlake", [VPCLMUL_512, VPCLMUL_256, PCLMUL]), ("corei7_skylake_x", [PCLMUL])],
    ids=["tigerlake", "skylake_x"],
)
def test_avx512_is_chosen_and_passes(target, tmp_path, model, ghashes):
    report = run_in_bochs(target, "kernel_checker", "--sample", model, tmp_path)
    assert report.verdict == "PASSED"
    assert report.chosen_rows == [AVX512, ghashes[0]]
    assert report.cases(AVX512).keys() == kernels_of("lea_backend")
    assert report.cases(AVX512)["xts_decrypt"] == len(KEY_SIZES) * BLOCK_COUNTS
    assert report.cases(ghashes[0])["update"] == BLOCK_COUNTS
    for row in VPCLMUL_512, VPCLMUL_256, PCLMUL:
        assert report.cases(row).keys() == (kernels_of("lea_ghash") if row in ghashes else set())


@pytest.mark.parametrize("fault", [*AVX512_FAULTS, *AVX_FAULTS])
def test_a_planted_fault_is_caught(target, tmp_path, fault):
    report = run_in_bochs(target, "faulty_checker", fault, "tigerlake", tmp_path)
    assert report.blames(fault), report.verdict
