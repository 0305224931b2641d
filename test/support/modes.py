"""The one table of modes, from which the tests and the benchmark take their cases."""

from dataclasses import dataclass

BLOCK = 16
KEY_BITS = (128, 192, 256)
BOTH_WAYS = ("encrypt", "decrypt")
STREAM = "XTS-STREAM"
GCM_STREAM = "GCM-STREAM"
CTS = "CBC-CTS"


@dataclass(frozen=True)
class Mode:
    name: str  # after LEA-n-
    iv_size: int = BLOCK
    keys: int = 1  # of LEA, in the cipher's key
    shortest: int = 0  # message
    step: int = 1  # without padding, a message's length is a multiple of this
    slack: int = 0  # how much more room than its input an update's output needs
    pads: bool = False
    has_tag: bool = False  # which the caller gets and sets
    one_update: bool = False  # takes the whole message
    keystream: bool = False  # is XORed with the text
    plain: bool = True  # AES has it, and the tests that all modes share apply without exceptions

    timed: tuple[str, ...] = BOTH_WAYS  # the directions that the benchmark measures at every size
    serial: tuple[str, ...] = ()  # those in which a block waits for the one before
    blocks_a_block: int = 1  # that the cipher encrypts, for each 16 bytes of text
    ghash: bool = False
    cryptopp: tuple[str, ...] = BOTH_WAYS  # what bench/worker/cryptopp.cpp offers


ONE_WAY = ("encrypt",)
TABLE = {
    mode.name: mode
    for mode in (
        Mode("ECB", iv_size=0, step=BLOCK, slack=BLOCK, pads=True),
        Mode("CBC", step=BLOCK, slack=BLOCK, pads=True, serial=ONE_WAY),
        Mode("CTR", keystream=True, timed=ONE_WAY),
        Mode("CFB", keystream=True, serial=ONE_WAY),
        Mode("CFB8", keystream=True, serial=ONE_WAY, blocks_a_block=BLOCK, cryptopp=()),
        Mode("OFB", keystream=True, timed=ONE_WAY, serial=ONE_WAY),
        Mode("XTS", keys=2, shortest=BLOCK, one_update=True),
        Mode("GCM", iv_size=12, has_tag=True, keystream=True, ghash=True, cryptopp=ONE_WAY),
        Mode(STREAM, keys=2, shortest=BLOCK, slack=2 * BLOCK, plain=False, timed=()),
        Mode(CTS, shortest=BLOCK, slack=BLOCK, one_update=True, plain=False, timed=()),
        Mode(
            "CCM",
            iv_size=12,
            has_tag=True,
            one_update=True,
            keystream=True,
            plain=False,
            serial=BOTH_WAYS,
            cryptopp=ONE_WAY,
        ),
        Mode(GCM_STREAM, iv_size=12, slack=BLOCK, keystream=True, plain=False, timed=()),
        Mode(
            "SIV",
            iv_size=0,
            keys=2,
            has_tag=True,
            one_update=True,
            plain=False,
            timed=ONE_WAY,
            serial=ONE_WAY,
            cryptopp=(),
        ),
        Mode(
            "WRAP",
            iv_size=8,
            shortest=BLOCK,
            step=8,
            slack=BLOCK,
            one_update=True,
            plain=False,
            timed=(),
        ),
        Mode(
            "WRAP-PAD", iv_size=4, shortest=1, slack=BLOCK, one_update=True, plain=False, timed=()
        ),
    )
}
