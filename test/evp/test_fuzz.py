"""A short run of each fuzzer from a fixed seed. test/fuzz/run makes long ones."""

import pytest

from fuzz import TARGETS, fuzz

RUNS = {"evp": 60_000, "batch": 6_000, "cmac": 20_000, "file_reader": 10_000}


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_fuzzer_finds_nothing(target, tmp_path, name):
    runs = RUNS.get(name, 300_000)
    assert fuzz(target, name, tmp_path, "-seed=1", f"-runs={runs}").runs == runs
