"""Every kernel that this processor can run, under the checker of test/checker."""

import pytest

from support.backends import BACKENDS, chosen_backend
from support.checker import AVX_FAULTS, FAULTS, Report, kernels_of

RUNNABLE = [backend.name.split("-") for backend in BACKENDS if backend.runs_here()]


def check(target, program, *args):
    result = target.run_program(program, *args, check=False, text=True)
    report = Report(result.stdout)
    assert result.returncode == (0 if report.verdict == "PASSED" else 1), result
    return report


def test_every_kernel_passes(target):
    report = check(target, "kernel_checker")
    assert report.verdict == "PASSED"
    assert "-".join(row.split("/")[0] for row in report.chosen_rows) == chosen_backend(target)
    for backend, ghash in RUNNABLE:
        assert report.cases(rf"{backend}/\w+").keys() >= kernels_of("lea_backend")
        assert report.cases(rf"{ghash}/\w+").keys() >= kernels_of("lea_ghash")


def test_the_faulty_kernels_wrapper_alone_passes(target):
    assert check(target, "faulty_checker", "none").verdict == "PASSED"


@pytest.mark.parametrize("fault", [*FAULTS, *AVX_FAULTS])
def test_a_planted_fault_is_caught(target, fault):
    if fault in AVX_FAULTS and not any(backend == "avx2" for backend, _ in RUNNABLE):
        pytest.skip("this processor has no AVX2")
    report = check(target, "faulty_checker", fault)
    assert report.blames(fault), report.verdict
