"""The calls that OpenSSL's AES accepts and LEA refuses. EVP_CIPHER-LEA(7) has the same table."""

from collections.abc import Sequence
from dataclasses import dataclass

from support.evp import DECRYPT, ENCRYPT

KEYSTREAM_MODES = ("CTR", "CFB", "CFB8", "OFB")
FIXED_IV_MODES = ("ECB", "CBC", "CBC-CTS", *KEYSTREAM_MODES, "XTS", "SIV", "WRAP", "WRAP-PAD")


@dataclass(frozen=True)
class Refusal:
    modes: tuple[str, ...]
    call: str  # in the manual's words
    reason: str  # part of the error's text
    directions: tuple[int, ...] = (ENCRYPT,)


BOTH = (ENCRYPT, DECRYPT)
REFUSALS = {
    "short tag": Refusal(
        ("GCM",), "A tag shorter than `min-tag-length`", "too short to be safe", BOTH
    ),
    "no IV": Refusal(KEYSTREAM_MODES, "Encrypting without an IV", "no IV set"),
    "rewinding": Refusal(
        ("CFB", "CFB8", "OFB"), "Encrypting after an init has rewound a used IV", "set a new IV"
    ),
    "going back": Refusal(KEYSTREAM_MODES, "Moving `num` back in an encryption", "set a new IV"),
    "key again": Refusal(
        ("GCM",), "Encrypting after a key was set in the middle of a message", "set a new IV"
    ),
    "turning": Refusal(("GCM", "CCM"), "Encrypting under a decryption's IV", "set a new IV"),
    "length again": Refusal(
        ("CCM",), "Encrypting a second message with the same IV", "set a new IV"
    ),
    "no ivlen": Refusal(("CCM",), "Encrypting before `ivlen` is set", "set ivlen"),
    "other ivlen": Refusal(FIXED_IV_MODES, "Any `ivlen` but the fixed one", "IV length", BOTH),
    "old tag": Refusal(("GCM",), "Getting the tag of an earlier message", "only after an encr"),
    "lost AAD": Refusal(("GCM", "CCM", "SIV"), "Ending a message after refused AAD", "AAD", BOTH),
    "no key": Refusal(("WRAP", "WRAP-PAD"), "An empty input", "invalid length", BOTH),
}


def is_deliberate(mode: str, reasons: Sequence[str], direction: int) -> bool:
    return any(
        mode in refusal.modes and direction in refusal.directions and refusal.reason in reason
        for refusal in REFUSALS.values()
        for reason in reasons
    )
