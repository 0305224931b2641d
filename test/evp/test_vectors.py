"""Published answers: the standard's own examples, and the vectors beside the checkout."""

import pytest

from support.ciphers import BLOCK, CTS, Cipher, Keyed
from support.evp import DECRYPT, ENCRYPT, Param
from support.vectors import load

pytestmark = pytest.mark.every_platform

STANDARD_KEY = bytes.fromhex("0f1e2d3c4b5a69788796a5b4c3d2e1f0f0e1d2c3b4a5968778695a4b3c2d1e0f")


def keyed_for(mode, case):
    bits = 8 * len(case["key"]) // (2 if mode == "XTS" else 1)
    return Keyed(Cipher(mode, bits), case["key"], case["iv"], case["aad"], False, len(case["tag"]))


@pytest.mark.parametrize(
    ("bits", "first_byte", "ciphertext"),
    [
        (128, 0x10, "9fc84e3528c6c6185532c7a704648bfd"),
        (192, 0x20, "6fb95e325aad1b878cdcf5357674c6f2"),
        (256, 0x30, "d651aff647b189c13a8900ca27f9e197"),
    ],
)
def test_standard_example(evp, bits, first_byte, ciphertext):
    keyed = Keyed(Cipher("ECB", bits), STANDARD_KEY[: bits // 8], b"")
    plaintext = bytes(range(first_byte, first_byte + BLOCK))
    for copies in (1, 255):  # the second reaches every width of loop
        assert keyed.encrypt(evp, plaintext * copies).hex() == ciphertext * copies
        assert keyed.decrypt(evp, bytes.fromhex(ciphertext) * copies) == plaintext * copies


@pytest.mark.parametrize(
    ("mode", "count"),
    [
        ("ECB", 1146),
        ("CBC", 1083),
        ("CTR", 1083),
        ("XTS", 5),
        ("GCM", 66),
        ("CFB", 30),
        ("CFB8", 10),
        ("OFB", 30),
        ("CCM", 30),
    ],
)
def test_known_answers(evp, mode, count):
    for case in load("cfb128" if mode == "CFB" else mode.lower(), count):
        if case.get("valid", True):
            keyed = keyed_for(mode, case)
            assert keyed.encrypt(evp, case["pt"]) == case["ct"] + case["tag"], case["id"]
            assert keyed.decrypt(evp, case["ct"] + case["tag"]) == case["pt"], case["id"]


def test_ciphertext_stealing(evp):
    for case in load("cbc_cts", 12):
        for direction, source, result in [(ENCRYPT, "pt", "ct"), (DECRYPT, "ct", "pt")]:
            with keyed_for(CTS, case).start(evp, direction) as context:
                context.set(Param.text("cts_mode", "CS3")).check()
                assert context.finish(case[source]) == case[result], case["id"]


def test_invalid_gcm_cases_are_refused(evp):
    invalid = [case for case in load("gcm", 66) if not case.get("valid", True)]
    assert len(invalid) == 14
    for case in invalid:
        with keyed_for("GCM", case).start(evp, DECRYPT) as context:
            context.set_tag(case["tag"]).check()
            context.update(case["ct"]).check()
            assert not context.final().ok, case["id"]


@pytest.mark.parametrize("mode", ["ECB", "CBC", "CTR"])
def test_monte_carlo(evp, mode):
    for case in load(f"{mode.lower()}_mct", 300):
        # Each output is the next input; in CBC the one after that, and the IV fills the gap.
        queue = case["pt"] + (case["iv"] if mode == "CBC" else b"")
        with keyed_for(mode, case).start(evp) as context:
            assert context.iterate(1000, queue)[-BLOCK:] == case["ct"], case["id"]
