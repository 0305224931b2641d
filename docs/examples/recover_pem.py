#!/usr/bin/env python3
"""Usage: recover_pem.py KEY.pem > RECOVERED.pem

Recovers a private key from a traditional PEM file with a "DEK-Info: LEA-..." header, which OpenSSL
writes and can't read. The result is PKCS #8 under AES-256 and the same password, so the key is
never stored in the clear. The password comes from the terminal, or else from standard input.
"""

import base64
import binascii
import codecs
import getpass
import os
import re
import subprocess
import sys
from pathlib import Path

ENCRYPTED_KEY = re.compile(
    r"DEK-Info:\s*(LEA-\d+-(?:CBC|CBC-CTS|CTR|CFB|CFB8|OFB)),\s*([0-9A-F]{32})\s(.*?)-----END",
    re.DOTALL | re.IGNORECASE,
)


def read_key(path: Path) -> tuple[str, str, bytes]:
    """The cipher's name, the IV in hex, and the ciphertext."""
    raw = path.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell saves text
    keys = ENCRYPTED_KEY.findall(raw.decode("utf-16" if wide else "utf-8", errors="replace"))
    if len(keys) != 1:
        sys.exit(f"{path}: expected one whole key under LEA in CBC, CBC-CTS, CTR, CFB, CFB8 or OFB")
    cipher, iv, body = keys[0]
    try:
        return cipher, iv, base64.b64decode("".join(body.split()), validate=True)
    except (binascii.Error, ValueError):
        sys.exit(f"{path}: the key's Base64 is damaged")


def openssl(command: str, data: bytes, password: bytes) -> subprocess.CompletedProcess[bytes]:
    """In `command`, {} stands for a pipe with the password, which arguments would expose."""
    reader, writer = os.pipe()
    os.write(writer, password[:1024] + b"\n")  # OpenSSL reads no more
    os.close(writer)
    try:
        words = ["openssl", *command.format(f"fd:{reader}").split()]
        return subprocess.run(
            words, input=data, capture_output=True, pass_fds=[reader], check=False
        )
    finally:
        os.close(reader)


def recover(path: Path) -> bytes:
    cipher, iv, ciphertext = read_key(path)
    enc = f"enc -provider lea -provider default -{cipher}"
    if (probe := openssl(f"{enc} -P -pass {{}}", b"", b"probe")).returncode != 0:
        sys.exit(f"openssl has no {cipher}; is OPENSSL_MODULES set?\n{probe.stderr.decode()}")

    if sys.stdin.isatty():
        password = os.fsencode(getpass.getpass())
    else:
        password = sys.stdin.buffer.readline().removesuffix(b"\n")
    # PEM derives its key as `enc -md md5` does, with the first half of the IV as the salt.
    # CBC-CTS needs its input in one piece.
    options = f"-d -md md5 -S {iv[:16]} -iv {iv} -bufsize {len(ciphertext) + 80} -pass {{}}"
    plain = openssl(f"{enc} {options}", ciphertext, password)
    key = openssl("pkey -inform DER -aes-256-cbc -passout {}", plain.stdout, password)
    if plain.returncode != 0 or key.returncode != 0:
        sys.exit(f"{path}: wrong password, or a damaged key")
    return key.stdout


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    try:
        sys.stdout.buffer.write(recover(Path(sys.argv[1])))
    except OSError as error:
        sys.exit(str(error))
