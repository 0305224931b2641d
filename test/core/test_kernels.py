"""Every kernel that this processor or an emulated one can run, under test/checker."""

import pytest

from support.backends import chosen_backend, runnable_backends
from support.checker import ARM_FAULTS, AVX_FAULTS, FAULTS, WIN64_FAULTS, Report, kernels_of
from support.platforms import EMULATED, with_sve2


def check(target, program, *args):
    result = target.run_program(program, *args, check=False, text=True)
    report = Report(result.stdout)
    assert result.returncode == (0 if report.verdict == "PASSED" else 1), result
    return report


@pytest.mark.every_platform
def test_every_kernel_passes(target):
    report = check(target, "kernel_checker")
    assert report.verdict == "PASSED"
    assert "-".join(row.split("/")[0] for row in report.chosen_rows) == chosen_backend(target)
    for backend, ghash in (each.name.split("-") for each in runnable_backends(target)):
        assert report.cases(rf"{backend}/\w+").keys() >= kernels_of("lea_backend")
        assert report.cases(rf"{ghash}/\w+").keys() >= kernels_of("lea_ghash")


@pytest.mark.every_platform("arm", "i386")
def test_the_checker_runs_without_vectors(target):
    if not target.launcher:
        pytest.skip("only an emulator can take them away")
    oldest = next(each for each in EMULATED if each.name == target.machine).backends[-1]
    report = check(target.with_env(**oldest.variables), "kernel_checker")
    assert (report.verdict, report.chosen_rows) == ("PASSED", ["portable/0", "portable/0"])


@pytest.mark.every_platform("aarch64")
@pytest.mark.parametrize("vector_bytes", [32, 48, 64, 128, 256])
def test_sve2_passes_at_other_vector_lengths(target, vector_bytes):
    if not target.launcher:
        pytest.skip("only an emulator has every length")
    report = check(target.with_env(QEMU_CPU=with_sve2(vector_bytes)), "kernel_checker", "--sample")
    assert report.verdict == "PASSED"
    assert report.chosen_rows[0].startswith("sve2/")


@pytest.mark.every_platform("riscv64")
@pytest.mark.parametrize("bits", [256, 1024])
def test_riscv_passes_at_other_vector_lengths(target, bits):
    if not target.launcher:
        pytest.skip("only an emulator has every length")
    report = check(
        target.with_env(QEMU_CPU=f"rv64,v=true,vlen={bits}"), "kernel_checker", "--sample"
    )
    assert (report.verdict, report.chosen_rows[0]) == ("PASSED", "vector/2")


@pytest.mark.every_platform("x86_64", "windows", "aarch64", "arm")
def test_the_faulty_kernels_wrapper_alone_passes(target):
    assert check(target, "faulty_checker", "none").verdict == "PASSED"


@pytest.mark.every_platform("x86_64", "windows")
@pytest.mark.parametrize("fault", [*FAULTS, *AVX_FAULTS])
def test_a_planted_fault_is_caught(target, fault):
    names = [backend.name for backend in runnable_backends(target)]
    if fault in AVX_FAULTS and not any(name.startswith("avx2") for name in names):
        pytest.skip("this processor has no AVX2")
    report = check(target, "faulty_checker", fault)
    assert report.blames(fault), report.verdict


@pytest.mark.every_platform("aarch64", "arm")
@pytest.mark.parametrize("fault", ARM_FAULTS)
def test_a_planted_fault_is_caught_on_arm(target, fault):
    report = check(target, "faulty_checker", fault)
    assert report.blames(fault, target.machine), report.verdict


@pytest.mark.every_platform("windows")
@pytest.mark.parametrize("fault", WIN64_FAULTS)
def test_a_planted_fault_is_caught_on_windows(target, fault):
    report = check(target, "faulty_checker", fault)
    assert report.blames(fault), report.verdict


@pytest.mark.every_platform("windows")
def test_windows_can_unwind_from_every_instruction(target):
    report = check(target, "unwind_checker")
    assert report.verdict == "PASSED"
    for backend, ghash in (each.name.split("-") for each in runnable_backends(target)[:-1]):
        steps = report.cases(backend) | report.cases(ghash)
        assert steps.keys() == kernels_of("lea_backend") | kernels_of("lea_ghash")
        assert min(steps.values()) > 20
