"""What docs/applications.md says can't use a provider's cipher, each with AES as the control."""

import sys
from pathlib import Path

import pytest

from support.applications import compiled
from support.target import ROOT
from support.tools import missing, need

PASSWORD = "-passout pass:secret"


@pytest.fixture
def configured(target, tmp_path):
    """As if the module were installed: Python's cryptography needs legacy.so from beside it."""
    installed = target.with_env(OPENSSL_MODULES=None).openssl("info", "-modulesdir", text=True)
    for module in [*Path(installed.stdout.strip()).glob("legacy.so"), target.module]:
        (tmp_path / module.name).symlink_to(module)
    return target.with_env(OPENSSL_MODULES=tmp_path, OPENSSL_CONF=ROOT / "openssl.cnf.example")


@pytest.fixture
def openssl(each_openssl, tmp_path):
    """Runs a command line with both providers, beside a key and its certificate."""
    target = each_openssl.with_env(OPENSSL_CONF=ROOT / "openssl.cnf.example")

    def run(line, check=True):
        return target.openssl(*line.split(), cwd=tmp_path, check=check, errors="replace")

    run("genpkey -algorithm RSA -pkeyopt bits:1024 -out key")
    run("req -x509 -key key -subj /CN=test -out cert")
    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cms -encrypt -{} -in key cert", "unsupported content encryption algorithm"),
        (f"pkcs8 -topk8 -v2 {{}} -in key {PASSWORD}", "cipher has no object identifier"),
        (f"pkey -{{}} -in key {PASSWORD}", "cipher has no object identifier"),
        (f"pkcs12 -export -keypbe {{}} -inkey key -in cert {PASSWORD}", "Unknown PBE algorithm"),
    ],
    ids=["cms", "pkcs8", "pkey", "pkcs12"],
)
def test_formats_that_need_an_object_identifier(openssl, line, message):
    assert openssl(line.format("aes-128-cbc")).stdout
    result = openssl(line.format("lea-128-cbc"), check=False)
    assert result.returncode != 0
    assert message in result.stderr


def test_traditional_pem_is_written_and_not_read_back(openssl):
    for algorithm in ("aes", "lea"):
        openssl(f"pkey -traditional -{algorithm}-256-cbc -in key -out {algorithm} {PASSWORD}")
    assert "PRIVATE KEY" in openssl("pkey -in aes -passin pass:secret").stdout
    result = openssl("pkey -in lea -passin pass:secret", check=False)
    assert result.returncode != 0
    assert "unsupported encryption" in result.stderr


def test_lists(openssl):
    assert "LEA-256-CTR @ lea" in openssl("list -cipher-algorithms").stdout
    listed = openssl("enc -list").stdout
    assert "-aes-128-cbc" in listed
    assert "-lea-" not in listed.lower()
    assert "LEA" not in openssl("ciphers ALL").stdout


@pytest.mark.parametrize("cipher", ["lea-128-gcm", "lea-128-ccm", "aes-128-gcm"])
def test_enc_refuses_aead(openssl, cipher):
    result = openssl(f"enc -{cipher} -pass pass:secret -in key", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "AEAD ciphers not supported" in result.stderr


def test_get_cipherbyname(each_openssl, tmp_path):
    program = compiled(each_openssl, ROOT / "test/support/programs" / "cipher_by_name.c", tmp_path)
    assert each_openssl.run(program, "AES-128-CBC", "LEA-128-CBC").stdout == b"1 1\n1 0\n"


@pytest.mark.slow
def test_node(configured):
    script = """
        for (const name of ['aes-128-cbc', 'lea-128-cbc'])
            try {
                require('crypto').createCipheriv(name, Buffer.alloc(16), Buffer.alloc(16));
                console.log('works');
            } catch (error) {
                console.log(error.message);
            }
    """
    result = configured.run(need("node"), "--openssl-shared-config", "-e", script, text=True)
    assert result.stdout.splitlines() == ["works", "Unknown cipher"]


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
"""
    result = configured.run(sys.executable, "-c", script, text=True)
    assert result.stdout.split() == ["works", "unsupported"]
