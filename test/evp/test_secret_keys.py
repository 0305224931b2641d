"""EVP_SKEY, on the versions of OpenSSL that have it."""

import pytest

from support.applications import compiled
from support.ciphers import ALL_CIPHERS
from support.target import ROOT

LEA = [cipher.name for cipher in ALL_CIPHERS]
ORDERS = [("default", "lea"), ("lea", "default")]


@pytest.fixture
def run(each_openssl, tmp_path):
    if each_openssl.version < (3, 5):
        pytest.skip("EVP_SKEY came with OpenSSL 3.5")
    program = compiled(each_openssl, ROOT / "test/support/programs/secret_keys.c", tmp_path)
    return lambda *arguments: each_openssl.run(program, *arguments).returncode


@pytest.mark.parametrize("order", ORDERS, ids="-".join)
def test_a_key_of_our_type_serves_every_cipher_and_is_wiped(run, order):
    assert run(*order, "LEA", "", *LEA) == 0


@pytest.mark.parametrize("query", ["provider=lea", "moved"])
def test_a_generic_key_serves_every_cipher(run, query):
    assert run("default", "lea", "GENERIC-SECRET", query, *LEA) == 0


@pytest.mark.parametrize("order", ORDERS, ids="-".join)
@pytest.mark.parametrize("kind", ["GENERIC-SECRET", "AES", "unknown"])
def test_other_ciphers_keys_stay_with_their_provider(run, order, kind):
    assert run(*order, kind, "", "AES-128-CBC", "ARIA-256-CTR") == 0
