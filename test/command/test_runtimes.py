"""The real PHP, Ruby and Node.js run the manual's lines, under the ready config file."""

from pathlib import Path

import pytest

from support import apt
from support.ciphers import sample
from support.manual import code_blocks
from support.target import ROOT
from support.tools import need

pytestmark = pytest.mark.slow

KEY = sample(32, "key")

# What gives the manual's lines their key, and what prints their results, one a line.
HARNESSES = {
    "php": (
        f"<?php $key = hex2bin('{KEY.hex()}');",
        "echo bin2hex($iv . $sealed . $tag), PHP_EOL, $text, PHP_EOL,"
        " openssl_pkey_get_details($private)['key'];",
    ),
    "ruby": (
        f"key = ['{KEY.hex()}'].pack('H*')",
        "puts (iv + sealed + tag).unpack1('H*'), text, private_key.public_to_pem",
    ),
    "js": (
        f"const key = Buffer.from('{KEY.hex()}', 'hex');",
        "console.log(Buffer.concat([iv, sealed, tag]).toString('hex') + '\\n' + text);"
        "process.stdout.write("
        "crypto.createPublicKey(privateKey).export({type: 'spki', format: 'pem'}));",
    ),
}


def debians_node(target, folder):
    """Its command, to run in `folder`. The one on PATH may be another maker's."""
    root = apt.unpack("nodejs", ["nodejs"], depends=True)
    libraries = Path("usr/lib") / target.run("cc", "-print-multiarch", text=True).stdout.strip()

    def gather(private):
        private.mkdir()
        for path in (root / libraries).glob("lib*.so.*"):
            if path.name.startswith("libnode"):
                # It reads parts of itself from a fixed path, which this makes relative.
                moved = path.read_bytes().replace(b"/usr/share/nodejs/", b"usr//share/nodejs/")
                (private / path.name).write_bytes(moved)
            elif not ("/" / libraries / path.name).exists():
                (private / path.name).symlink_to(path)

    (folder / "usr").symlink_to(root / "usr")
    private = apt.cached("nodejs-libraries", gather)
    return ["env", f"LD_LIBRARY_PATH={private}", root / "usr/bin/node"]


@pytest.mark.parametrize(
    ("language", "program"), [("php", "php"), ("ruby", "ruby"), ("js", "node"), ("js", "debian")]
)
def test_encrypts_decrypts_and_loads_a_key(target, oracle, tmp_path, language, program):
    before, after = HARNESSES[language]
    (lines,) = code_blocks(ROOT / "docs/legacy-names.md", language)
    (tmp_path / "script").write_text(f"{before}\n{lines}\n{after}\n")
    key = target.openssl("genpkey", "-algorithm", "EC", "-pkeyopt", "group:P-256").stdout
    public = target.openssl("pkey", "-pubout", input=key).stdout.decode()
    command = debians_node(target, tmp_path) if program == "debian" else [need(program)]

    def run(config, check=True):
        configured = target.with_env(OPENSSL_CONF=ROOT / config)
        return configured.run(*command, "script", cwd=tmp_path, text=True, check=check)

    for form in ([], ["-traditional"]):
        lock = ["-provider", "lea", "-provider", "default", "-lea256", "-passout", "pass:secret"]
        target.openssl("pkey", *lock, *form, "-out", tmp_path / "key.pem", input=key)
        sealed, text, loaded = run("lea-legacy-names.cnf").stdout.split("\n", 2)
        iv, rest = bytes.fromhex(sealed[:24]), bytes.fromhex(sealed[24:])
        assert rest == oracle.encrypt("GCM", KEY, iv, b"hello")
        assert (text, loaded) == ("hello", public)
    assert run("openssl.cnf.example", check=False).returncode != 0
