"""What docs/applications.md says can't use a provider's cipher, each with AES as the control."""

import sys
from pathlib import Path

import pytest

from support.target import ROOT
from support.tools import missing


@pytest.fixture
def configured(target, tmp_path):
    """As if the module were installed: Python's cryptography needs legacy.so from beside it."""
    installed = target.with_env(OPENSSL_MODULES=None).openssl("info", "-modulesdir", text=True)
    for module in [*Path(installed.stdout.strip()).glob("legacy.so"), target.module]:
        (tmp_path / module.name).symlink_to(module)
    return target.with_env(OPENSSL_MODULES=tmp_path, OPENSSL_CONF=ROOT / "openssl.cnf.example")


@pytest.fixture
def openssl(each_openssl, tmp_path):
    """Runs a command line with both providers, beside a key."""
    target = each_openssl.with_env(OPENSSL_CONF=ROOT / "openssl.cnf.example")

    def run(line, check=True):
        return target.openssl(*line.split(), cwd=tmp_path, check=check, errors="replace")

    run("genpkey -algorithm RSA -pkeyopt bits:1024 -out key")
    return run


def test_tls_has_no_lea_suite(openssl):
    assert " @ lea\n" in openssl("list -cipher-algorithms").stdout
    suites = openssl("ciphers ALL").stdout
    assert "AES128-GCM" in suites
    assert "LEA" not in suites


@pytest.mark.parametrize("cipher", ["lea-128-gcm", "lea-128-ccm", "aes-128-gcm"])
def test_enc_refuses_aead(openssl, cipher):
    result = openssl(f"enc -{cipher} -pass pass:secret -in key", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "AEAD ciphers not supported" in result.stderr


@pytest.mark.slow
def test_python_cryptography(configured):
    if configured.run(sys.executable, "-c", "import cryptography", check=False).returncode:
        missing("Python's cryptography")
    # It has no way to name a cipher, so the nearest thing is an algorithm class with LEA's name.
    script = """
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import ciphers
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
class Lea:
    name, block_size, key_size, key_sizes, key = "LEA", 128, 128, {128}, bytes(16)
ciphers.CipherAlgorithm.register(Lea)
ciphers.BlockCipherAlgorithm.register(Lea)
for algorithm in algorithms.AES(bytes(16)), Lea():
    try:
        Cipher(algorithm, modes.CBC(bytes(16))).encryptor()
        print("works")
    except UnsupportedAlgorithm:
        print("unsupported")
# The libcrypto that cryptography has already loaded does have the cipher.
import ctypes, os
fetch = ctypes.CDLL("libcrypto.so.3", os.RTLD_NOLOAD).EVP_CIPHER_fetch
fetch.restype = ctypes.c_void_p
print("fetched" if fetch(None, b"LEA-128-CBC", None) else "absent")
"""
    result = configured.run(sys.executable, "-c", script, text=True)
    assert result.stdout.split() == ["works", "unsupported", "fetched"]
