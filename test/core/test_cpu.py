"""The choice of back end on this processor and the emulated ones. test_cpu_x86.py has more."""

import pytest

from support.backends import BACKENDS, NEON, PMULL, chosen_backend, runnable_backends
from support.platforms import WITHOUT_NEON

EVERYTHING = 0xFFFFFFFF


@pytest.mark.every_platform
def test_a_processor_gets_its_fastest_back_end(target):
    assert chosen_backend(target) == runnable_backends(target)[0].name


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda backend: backend.name)
def test_the_tests_reach_each_back_end(target, backend):
    if not backend.runs_here():
        pytest.skip(f"this CPU can't run {backend.name}, so no test runs it natively")
    assert chosen_backend(target.with_env(**backend.variables)) == backend.name


@pytest.mark.every_platform("aarch64", "arm")
@pytest.mark.parametrize(
    ("armcap", "expected"),
    [
        (NEON | PMULL, "the fastest"),
        (hex(NEON | PMULL), "the fastest"),
        (NEON, "neon-neon"),
        ("0x1d", "neon-neon"),  # with OpenSSL's AES, SHA-1 and SHA-256
        (PMULL, "portable-portable"),
        (0, "portable-portable"),
        ("", "portable-portable"),
        ("nonsense", "portable-portable"),
    ],
)
def test_armcap_narrows_the_choice(target, armcap, expected):
    fastest = runnable_backends(target)[0].name
    if not fastest.startswith("neon"):
        pytest.skip("this processor has no NEON to hide")
    narrowed = target.with_env(OPENSSL_armcap=armcap)
    assert chosen_backend(narrowed) == expected.replace("the fastest", fastest)


@pytest.mark.every_platform("arm")
@pytest.mark.parametrize("armcap", [None, NEON, EVERYTHING])
def test_armcap_adds_nothing(target, armcap):
    if not target.launcher:
        pytest.skip("only an emulator can take NEON away")
    plain = target.with_env(**WITHOUT_NEON.variables, OPENSSL_armcap=armcap)
    assert chosen_backend(plain) == "portable-portable"
