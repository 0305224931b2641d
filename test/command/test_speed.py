"""`openssl speed` runs every cipher. How fast is the benchmark's business."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.ciphers import ALL_CIPHERS, CTS

# `speed` repeats updates without an init, which CBC-CTS and key wrap refuse, as with AES.
CIPHERS = [cipher.name for cipher in ALL_CIPHERS if cipher.mode not in (CTS, "WRAP", "WRAP-PAD")]
GCM_CIPHERS = [cipher for cipher in CIPHERS if cipher.endswith("GCM")]
# To decrypt these, `speed` makes up a tag, which is refused.
DECRYPTABLE = [cipher for cipher in CIPHERS if not cipher.endswith(("CCM", "SIV", "GCM-STREAM"))]


@pytest.mark.parametrize(
    ("options", "ciphers"),
    [
        pytest.param([], CIPHERS, id="encrypt"),
        pytest.param(["-decrypt"], DECRYPTABLE, id="decrypt"),
        pytest.param(["-aead"], GCM_CIPHERS, id="aead"),
        pytest.param(["-aead", "-decrypt"], GCM_CIPHERS, id="aead-decrypt"),
        pytest.param(["-multi", 2], ["LEA-128-CTR", "LEA-256-XTS", "LEA-128-GCM"], id="multi"),
    ],
)
def test_speed_runs(each_openssl_and_early, options, ciphers):
    def run(cipher):
        brief = ["-elapsed", "-seconds", 1, "-bytes", 1024]
        command = ["speed", "-provider", "lea", *brief, *options, "-evp", cipher.lower()]
        return each_openssl_and_early.openssl(*command, text=True)

    # Each run lasts a second by the clock, so together they take little more.
    with ThreadPoolExecutor(len(ciphers)) as pool:
        results = list(pool.map(run, ciphers))

    for cipher, result in zip(ciphers, results, strict=True):
        name, rate = result.stdout.splitlines()[-1].split()
        assert name.upper() in (cipher, "EVP"), result.stdout
        assert float(rate.removesuffix("k")) > 0, result.stdout
        # `speed` counts failed updates as work, but it prints the error queue when it ends.
        # Early releases end a GCM decryption, after its work, with no tag or a made-up one.
        errors = re.sub(".*lea_final:tag (not set|mismatch).*", "", result.stderr)
        assert not re.search("error|fail", errors, re.IGNORECASE), (cipher, result.stderr)
