"""The choice of back end on this processor and the emulated ones. test_cpu_x86.py has more."""

import pytest

from support.backends import BACKENDS, NEON, PMULL, SVE, SVE2, chosen_backend, runnable_backends
from support.platforms import EMULATED

EVERYTHING = 0xFFFFFFFF

# Each machine's variable, values that hide the `vector` back end, and values that hide nothing.
ARMCAP = ("OPENSSL_armcap", [], [hex(NEON | PMULL | SVE | SVE2)])
VARIABLES = {
    "aarch64": ARMCAP,
    "arm": ARMCAP,
    "ppc64le": ("OPENSSL_ppccap", ["0", "0x10", "0x7", ""], ["0x12", "0x17"]),
    "riscv64": ("OPENSSL_riscvcap", ["rv64gc", "rv64gc_zbb", ""], ["rv64gc_v", "RV64GC_V"]),
    "s390x": ("OPENSSL_s390xcap", ["z900", "z10", "zEC12"], ["z13", "z14"]),
}


@pytest.mark.every_platform
def test_a_processor_gets_its_fastest_back_end(target):
    assert chosen_backend(target) == runnable_backends(target)[0].name


@pytest.mark.parametrize("backend", BACKENDS, ids=lambda backend: backend.label)
def test_the_tests_reach_each_back_end(target, backend):
    if not backend.runs_here():
        pytest.skip(f"this CPU can't run {backend.name}, so no test runs it natively")
    assert chosen_backend(target.with_env(**backend.variables)) == backend.name


@pytest.mark.every_platform("aarch64", "arm")
@pytest.mark.parametrize(
    ("armcap", "expected"),
    [
        (NEON | PMULL | SVE | SVE2, "sve2-pmull"),
        (hex(EVERYTHING), "sve2-pmull"),
        (NEON | SVE | SVE2, "sve2-neon"),
        (NEON | PMULL | SVE, "neon-pmull"),
        (NEON | PMULL | SVE2, "neon-pmull"),
        (hex(NEON | PMULL), "neon-pmull"),
        (NEON, "neon-neon"),
        ("0x1d", "neon-neon"),  # with OpenSSL's AES, SHA-1 and SHA-256
        (PMULL | SVE | SVE2, "portable-portable"),
        (0, "portable-portable"),
        ("", "portable-portable"),
        ("nonsense", "portable-portable"),
    ],
)
def test_armcap_narrows_the_choice(target, armcap, expected):
    fastest = runnable_backends(target)[0].name
    if fastest == "portable-portable":
        pytest.skip("this processor has no NEON to hide")
    for feature in ("sve2", "pmull"):
        expected = expected if feature in fastest else expected.replace(feature, "neon")
    assert chosen_backend(target.with_env(OPENSSL_armcap=armcap)) == expected


@pytest.mark.every_platform("ppc64le", "riscv64", "s390x")
def test_openssls_variable_hides_the_vectors(target):
    if len(runnable_backends(target)) == 1:
        pytest.skip("this processor has no vectors to hide")
    name, hiding, allowing = VARIABLES[target.machine]
    chosen = {each: chosen_backend(target.with_env(**{name: each})) for each in hiding + allowing}
    hidden = dict.fromkeys(hiding, "portable-portable")
    assert chosen == hidden | dict.fromkeys(allowing, "vector-portable")


@pytest.mark.every_platform("aarch64", "arm", "ppc64le", "s390x")
def test_openssls_variable_adds_nothing(target):
    """RISC-V is left out: there OpenSSL itself believes the variable, and crashes."""
    if not target.launcher:
        pytest.skip("only an emulator can take features away")
    older = next(each for each in EMULATED if each.name == target.machine).backends[1]
    name, _, allowing = VARIABLES[target.machine]
    assert chosen_backend(target.with_env(**older.variables, **{name: allowing[0]})) == older.name
