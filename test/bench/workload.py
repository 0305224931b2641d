"""What can be timed: the ciphers, the peers and the limit loops."""

from dataclasses import dataclass, replace

from support.modes import BLOCK as BLOCK
from support.modes import KEY_BITS as KEY_BITS
from support.modes import TABLE

KIB = 1024
BULK = 16 * KIB
ROUNDS = {128: 24, 192: 28, 256: 32}

# A workload's setting is the name of a back end, or one of these.
NATIVE = "native"
NO_AESNI = "no-aesni"
WITH_PIPELINE = "-pipeline"  # after a back end's name: with a libcrypto that has those calls
IN_BASELINE = "-baseline"  # the same: with the lea.so of another build


OPERATIONS = [(mode, direction) for mode in TABLE.values() for direction in mode.timed]


@dataclass(frozen=True)
class Workload:
    """One kind of message, processed in place again and again."""

    # "evp", "value", "mac", "linux" (the kernel module), "cryptopp" or "limit".
    # For a batch, "pipeline" or "each".
    library: str
    name: str  # the cipher's, as OpenSSL spells it, or the loop's
    size: int = 0
    setting: str = NATIVE  # chooses the worker process, and so OPENSSL_ia32cap
    direction: str = "encrypt"
    key_size: int = 0
    iv_size: int = 0
    unit: int = 0  # data-unit-size
    aad_size: int = 0  # of a "value", whose AAD is zeros
    offset: int = 0  # of the text from the start of a page
    rekey: bool = False  # whether each message sets the key too
    lengths: tuple[int, ...] = ()  # of a batch's messages, which count as one here


def block_cipher(
    algorithm: str,
    bits: int,
    mode: str,
    size: int,
    setting: str = NATIVE,
    direction: str = "encrypt",
    library: str = "evp",
) -> Workload:
    key_size, iv_size = bits // 8 * TABLE[mode].keys, TABLE[mode].iv_size
    return Workload(
        library, f"{algorithm}-{bits}-{mode}", size, setting, direction, key_size, iv_size
    )


def lea(bits: int, mode: str, size: int, backend: str, direction: str = "encrypt") -> Workload:
    return block_cipher("LEA", bits, mode, size, backend, direction)


def slots(mode: str, lengths: tuple[int, ...]) -> list[int]:
    """The size of each message's output. CBC is padded unless all are whole blocks."""
    if mode == "CBC" and any(length % BLOCK for length in lengths):
        return [length - length % BLOCK + BLOCK for length in lengths]
    return list(lengths)


def batch(bits: int, mode: str, lengths: tuple[int, ...], backend: str, direction: str) -> Workload:
    whole = lea(bits, mode, sum(slots(mode, lengths)), backend + WITH_PIPELINE, direction)
    return replace(whole, library="pipeline", lengths=lengths)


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
    factor = ROUNDS_A_PASS / ROUNDS[bits] / TABLE[mode].blocks_a_block
    if direction in TABLE[mode].serial:
        return Yardstick("the chain", limit_loop("chain"), factor)
    return Yardstick("the limit", limit_loop(kernels(backend)), factor)
