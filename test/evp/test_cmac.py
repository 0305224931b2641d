"""LEA-CMAC, in both modules. The fuzzer `cmac` tries the orders of calls."""

import pytest

from support.ciphers import KEY_BITS, sample

PROVIDERS = ["lea", "lea-approved"]


def mac(target, provider, key, text, **options):
    arguments = ["-provider", provider, "-macopt", f"hexkey:{key.hex()}", "-binary", "LEA-CMAC"]
    return target.openssl("mac", *arguments, input=text, **options)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_it_agrees_with_the_oracle(each_variant, oracle, provider):
    for bits in KEY_BITS:
        for length in (0, 15, 16, 17, 32, 20_000):
            key, text = sample(bits // 8, f"key {length}"), sample(length)
            assert mac(each_variant, provider, key, text).stdout == oracle.cmac(key, text)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("size", [1, 15, 17, 33, 64])
def test_a_key_of_another_length_is_refused(target, provider, size):
    result = mac(target, provider, sample(size), b"text", check=False)
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"16, 24 or 32 bytes" in result.stderr
