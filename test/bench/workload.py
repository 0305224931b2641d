"""What can be timed: the modes, the peers and the limit loops."""

from dataclasses import dataclass

KIB = 1024
BULK = 16 * KIB
BLOCK = 16
KEY_BITS = (128, 192, 256)
ROUNDS = {128: 24, 192: 28, 256: 32}

# A workload's setting is the name of a back end, or one of these.
NATIVE = "native"
NO_AESNI = "no-aesni"


@dataclass(frozen=True)
class Mode:
    name: str
    iv_size: int = BLOCK
    keys: int = 1
    shortest: int = 1
    step: int = 1  # a message's length is a multiple of this
    directions: tuple[str, ...] = ("encrypt", "decrypt")
    serial: tuple[str, ...] = ()  # the directions in which a block waits for the one before
    blocks_a_block: int = 1  # that the cipher encrypts, for each 16 bytes of text
    ghash: bool = False
    cryptopp: tuple[str, ...] = ("encrypt", "decrypt")  # what worker/cryptopp.cpp offers


MODES = {
    mode.name: mode
    for mode in (
        Mode("ECB", iv_size=0, shortest=BLOCK, step=BLOCK),
        Mode("CBC", shortest=BLOCK, step=BLOCK, serial=("encrypt",)),
        Mode("CTR", directions=("encrypt",)),
        Mode("CFB", serial=("encrypt",)),
        Mode("CFB8", serial=("encrypt",), blocks_a_block=BLOCK, cryptopp=()),
        Mode("OFB", directions=("encrypt",), serial=("encrypt",)),
        Mode("XTS", keys=2, shortest=BLOCK),
        Mode("GCM", iv_size=12, ghash=True, cryptopp=("encrypt",)),
        Mode("CCM", iv_size=12, serial=("encrypt", "decrypt"), cryptopp=("encrypt",)),
    )
}
OPERATIONS = [(mode, direction) for mode in MODES.values() for direction in mode.directions]


@dataclass(frozen=True)
class Workload:
    """One kind of message, processed in place again and again."""

    library: str  # "evp", "cryptopp" or "limit"
    name: str  # the cipher's, as OpenSSL spells it, or the loop's
    size: int = 0
    setting: str = NATIVE  # chooses the worker process, and so OPENSSL_ia32cap
    direction: str = "encrypt"
    key_size: int = 0
    iv_size: int = 0
    unit: int = 0  # XTS's data-unit-size
    offset: int = 0  # of the text from the start of a page
    rekey: bool = False  # whether each message sets the key too


def block_cipher(
    algorithm: str,
    bits: int,
    mode: str,
    size: int,
    setting: str = NATIVE,
    direction: str = "encrypt",
    library: str = "evp",
) -> Workload:
    key_size, iv_size = bits // 8 * MODES[mode].keys, MODES[mode].iv_size
    return Workload(
        library, f"{algorithm}-{bits}-{mode}", size, setting, direction, key_size, iv_size
    )


def lea(bits: int, mode: str, size: int, backend: str, direction: str = "encrypt") -> Workload:
    return block_cipher("LEA", bits, mode, size, backend, direction)


def cryptopp(bits: int, mode: str, size: int, direction: str = "encrypt") -> Workload:
    return block_cipher("LEA", bits, mode, size, NATIVE, direction, "cryptopp")


def chacha20(size: int, setting: str = NATIVE) -> Workload:
    return Workload("evp", "ChaCha20", size, setting, key_size=32, iv_size=16)


def chacha20_poly1305(size: int, setting: str = NATIVE) -> Workload:
    return Workload("evp", "ChaCha20-Poly1305", size, setting, key_size=32, iv_size=12)


# The blocks that each limit loop stands for. All but the chain are named after their kernels.
LIMIT_BLOCKS = {"avx512": 16, "avx2": 8, "sse2": 4, "chain": 1}
ROUNDS_A_PASS = 24
CHAIN_CYCLES_A_PASS = 3 * ROUNDS_A_PASS


def limit_loop(name: str) -> Workload:
    """Its speed is LEA-128's limit, because a pass has as many rounds as LEA-128."""
    return Workload("limit", name, BLOCK * LIMIT_BLOCKS[name])


def kernels(backend: str) -> str:
    return backend.split("-")[0]


@dataclass(frozen=True)
class Yardstick:
    """A speed to compare with: a workload's, times a factor."""

    name: str
    workload: Workload
    factor: float = 1.0


def limit(bits: int, mode: str, backend: str, direction: str = "encrypt") -> Yardstick | None:
    """The most that a back end could reach, if it has a limit loop."""
    if kernels(backend) not in LIMIT_BLOCKS:
        return None
    factor = ROUNDS_A_PASS / ROUNDS[bits] / MODES[mode].blocks_a_block
    if direction in MODES[mode].serial:
        return Yardstick("the chain", limit_loop("chain"), factor)
    return Yardstick("the limit", limit_loop(kernels(backend)), factor)
