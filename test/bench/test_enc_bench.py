"""enc's benchmark runs, refuses wrong output, and does its sums. No test looks at a speed."""

import sys

import pytest

from bench import openssl_enc
from bench.check import WrongOutputError
from bench.openssl_enc import CIPHERS, DIRECTIONS, NONE
from bench.table import Times
from support.target import ROOT


@pytest.fixture
def bench(target, tmp_path):
    target.program("bench_worker"), target.program("oracle")
    command = [sys.executable, "-m", "bench.openssl_enc", f"--build-dir={target.build_dir}"]
    command += ["--mib=1", "--rounds=1", f"--folder={tmp_path}"]
    target = target.with_env(PYTHONPATH=ROOT / "test")
    return lambda *options, **more: target.run(*command, *options, text=True, **more)


def test_a_short_run_fills_the_table(bench, tmp_path):
    table = bench().stdout
    assert all(f"| -{cipher.name} " in table for cipher in CIPHERS)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("option", "message"),
    [("--rounds=0", "positive"), (f"--mib={2**40}", "MiB free"), ("--folder=no/such", "a folder")],
)
def test_bad_options(bench, option, message):
    result = bench(option, check=False)
    assert result.returncode == 2
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize("cipher", CIPHERS, ids=lambda cipher: cipher.name)
def test_wrong_files_are_refused(target, oracle, tmp_path, cipher):
    plain, sealed, opened, damaged = (tmp_path / name for name in "abcd")
    plain.write_bytes(bytes(range(256)))
    openssl_enc.enc(target, cipher, "encrypt", plain, sealed)
    openssl_enc.enc(target, cipher, "decrypt", sealed, opened)
    openssl_enc.check_files(oracle, cipher, plain, sealed, opened)

    damaged.write_bytes(bytes(range(255)) + b"?")
    wrong = [(sealed, damaged)]
    if cipher != NONE:
        wrong.append((plain, opened))
    if cipher == NONE or cipher.name.startswith("lea-"):
        wrong.append((damaged, opened))
    for files in wrong:
        with pytest.raises(WrongOutputError):
            openssl_enc.check_files(oracle, cipher, plain, *files)


def test_the_cost_is_the_time_over_none_by_the_time_of_the_kernels():
    cipher, size, times = CIPHERS[-1], 10**6, Times()
    for direction, nanoseconds_a_byte in zip(DIRECTIONS, (1, 2), strict=True):
        evp = cipher.through_evp(direction)
        times.record(NONE.through_enc(size, direction), 0.5 * size)
        times.record(cipher.through_enc(size, direction), nanoseconds_a_byte * size)
        times.record(evp, 0.5 * evp.size)
    assert openssl_enc.cells(cipher, size, times) == ["1,000", "1.00", "500", "3.00"]
