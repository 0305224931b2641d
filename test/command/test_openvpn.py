"""Two unmodified OpenVPN peers carry traffic under LEA."""

import re
import sys
from pathlib import Path

import pytest

from support.target import ROOT
from support.tools import missing, need

pytestmark = pytest.mark.slow

FRAMES = 50
# Every port is free in a new network namespace, and nothing in either namespace outlives the test.
ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child"]
ROLES = {
    "server": "tls-server\ndh none\nlocal 127.0.0.1",
    "client": "tls-client\nnobind\nremote 127.0.0.1",
}


def configure(target, folder):
    """Gives each peer a certificate, and the other's fingerprint."""
    for role, other in [("server", "client"), ("client", "server")]:
        key = ["-newkey", "ed25519", "-noenc", "-keyout", f"{role}.key", "-subj", f"/CN={role}"]
        target.openssl("req", "-x509", *key, "-out", f"{role}.crt", cwd=folder)
        show = ["x509", "-in", f"{role}.crt", "-noout", "-fingerprint", "-sha256"]
        fingerprint = target.openssl(*show, cwd=folder, text=True).stdout.split("=")[1]
        (folder / f"{other}.conf").write_text(
            f"{ROLES[other]}\ncert {other}.crt\nkey {other}.key\nverb 4\n"
            f"peer-fingerprint {fingerprint}"
        )


@pytest.mark.parametrize("cipher", ["LEA-256-GCM", "LEA-128-CBC"])
def test_peers_exchange_packets(target, tmp_path, cipher):
    need("openvpn")
    if not Path("/dev/net/tun").exists() or target.run(*ISOLATED, "true", check=False).returncode:
        missing("the right to make namespaces and TAP devices")
    configure(target, tmp_path)

    pair = [sys.executable, ROOT / "test/support/programs" / "openvpn_pair.py", FRAMES]
    options = ["--providers", "lea", "default", "--data-ciphers", cipher, "--auth", "SHA256"]
    result = target.run(*ISOLATED, *pair, *options, cwd=tmp_path, text=True, check=False)

    logs = [path.read_text() for path in tmp_path.glob("*.log")]
    assert result.stdout == f"{2 * FRAMES} 0\n", "\n".join([result.stderr, *logs])
    for role in ROLES:
        log = (tmp_path / f"{role}.log").read_text()
        keyed = re.findall(r"(\w+) Data Channel: Cipher '(.*)' initialized", log)
        assert set(keyed) == {("Outgoing", cipher), ("Incoming", cipher)}
