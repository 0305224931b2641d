"""Under Valgrind, with keys and text marked undefined, no branch or address depends on them.

The module is the one that ships. test_disassembly.py covers the kernels that Valgrind can't run.
"""

from dataclasses import replace

import pytest

from support.backends import BACKENDS, I386_BACKENDS
from support.builds import Variant, build_variant
from support.call_sequences import LENGTHS, QUICK_LENGTHS, sequences
from support.ciphers import ALL_CIPHERS, Cipher
from support.compilers import COMPILERS, built_with
from support.protocol import Conversation
from support.target import MACHINE
from support.tools import need

# Valgrind's processor has neither AVX-512 nor VPCLMULQDQ.
RUNNABLE = [
    pytest.param(backend, id=backend.name)
    for backend in BACKENDS
    if backend.runs_here() and "avx512" not in backend.name and "vpclmul" not in backend.name
]


def complaints(target, backend, all_sequences, folder, mode="valgrind"):
    log = folder / "valgrind.log"
    launcher = (need("valgrind"), "--quiet", "--leak-check=no", f"--log-file={log}")
    watched = replace(target.with_env(**backend.variables), launcher=launcher)
    with Conversation(watched, "secrets_driver", mode) as driver:
        assert "backend={} ghash={}".format(*backend.name.split("-")) in driver.ask("backend")
        for sequence in all_sequences:
            for call in sequence.calls:
                call.make(driver)
    return log.read_text()


def check(target, backend, oracle, lengths, folder):
    all_sequences = [
        sequence for cipher in ALL_CIPHERS for sequence in sequences(oracle, cipher, lengths)
    ]
    log = complaints(target, backend, all_sequences, folder)
    assert not log, log


@pytest.mark.parametrize("backend", RUNNABLE)
def test_nothing_depends_on_a_secret(target, oracle, backend, tmp_path):
    check(target, backend, oracle, QUICK_LENGTHS, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("backend", RUNNABLE)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_nothing_depends_on_a_secret_in_any_build(target, oracle, compiler, backend, tmp_path):
    # Every count of blocks up to two of AVX2's passes, so that each pass and tail is entered.
    lengths = (*LENGTHS, *range(32, 50 * 16, 16))
    check(built_with(target, compiler), backend, oracle, lengths, tmp_path)


@pytest.mark.slow
@pytest.mark.skipif(MACHINE != "x86_64", reason="it builds the vector back end for x86-64")
@pytest.mark.parametrize("backend", I386_BACKENDS[:-1], ids=lambda backend: backend.label)
def test_nothing_depends_on_a_secret_in_the_vector_back_end(target, oracle, backend, tmp_path):
    """Its source is the same for every processor. This build passes x86-64 off as 32-bit x86."""
    if not backend.runs_here():
        pytest.skip(f"this processor lacks {backend.cpu_flags}")
    options = ("-DLEA_COMPILER_IS_X86_64=0", "-DLEA_COMPILER_IS_I386=1")
    built = build_variant(target, Variant("vector-on-x86-64", options=options))
    lengths = (*QUICK_LENGTHS, 8 * 16, 16 * 16)
    check(target.with_env(OPENSSL_MODULES=built.build_dir), backend, oracle, lengths, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "batched"),
    [("CBC", False), ("GCM", False), ("XTS", False), ("CBC", True), ("GCM", True)],
)
def test_valgrind_sees_a_verdict_that_is_not_declassified(target, oracle, mode, batched, tmp_path):
    some = [
        sequence
        for sequence in sequences(oracle, Cipher(mode), [16])
        if bool(sequence.messages) == batched
    ]
    log = complaints(target, BACKENDS[-1], some, tmp_path, "valgrind-without-declassifying")
    assert "uninitialised value" in log  # in a branch or in an address, as the compiler chose
