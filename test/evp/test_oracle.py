"""Comparisons with Crypto++, where the published vectors are too short or too tame."""

import functools
import random
from dataclasses import replace

import pytest

from support.ciphers import (
    BLOCK,
    FEEDBACK_MODES,
    KEY_BITS,
    MODES,
    STREAM,
    XTS_UNIT_LIMIT,
    Cipher,
    sample,
    xor,
)
from support.evp import APART, DECRYPT, ENCRYPT, IN_PLACE, Evp, Layout
from support.target import MACHINE

pytestmark = pytest.mark.every_platform(cases=2)

WIDEST_PASS = 64  # blocks
LONGEST = (3 * WIDEST_PASS + 2) * BLOCK
SPLITTABLE = ["ECB", "CBC", "CTR", *FEEDBACK_MODES, "GCM", STREAM]
EVERY_WIDTH = 255 * BLOCK

layouts = pytest.mark.parametrize("layout", [APART, IN_PLACE], ids=["apart", "in-place"])


def compare_in(evp, oracle, keyed, length, cuts=(), layout=APART):
    """Checks a message of some length in both directions."""
    text = sample(length)
    expected = oracle.expect(keyed, text)
    case = f"{keyed.cipher.name}, IV {keyed.iv.hex()}, {length} bytes cut at {cuts}, {layout}"
    # Booleans, since pytest takes minutes to explain a difference between long strings.
    encrypts = keyed.encrypt(evp, text, cuts, layout) == expected
    assert encrypts, case
    decrypts = keyed.decrypt(evp, expected, cuts, layout) == text
    assert decrypts, case


@pytest.fixture
def compare(evp, oracle):
    return functools.partial(compare_in, evp, oracle)


def rotating(mode, turn):
    """A new key for each turn, and each key size in turn."""
    return Cipher(mode, KEY_BITS[turn % len(KEY_BITS)]).keyed(turn)


@pytest.mark.parametrize("mode", ["ECB", "CBC", "XTS"])
@layouts
def test_every_block_count(compare, mode, layout):
    for bits in KEY_BITS:
        cipher = Cipher(mode, bits)
        for length in filter(cipher.takes, range(0, LONGEST, BLOCK)):
            compare(cipher.keyed(length), length, layout=layout)


@pytest.mark.parametrize("mode", ["CTR", "XTS", "GCM"])
def test_every_length(compare, mode):
    """Each block count meets every key size in both layouts, with some of its 16 tails."""
    for length in filter(Cipher(mode).takes, range(LONGEST)):
        compare(rotating(mode, length), length, layout=(APART, IN_PLACE)[length % 2])


@pytest.mark.parametrize("mode", FEEDBACK_MODES)
def test_lengths_around_a_chunk(compare, mode):
    """These modes only call the kernels tested above, a chunk at a time."""
    chunk = 192 if mode == "CFB8" else 385 * BLOCK
    for length in (*range(5 * BLOCK), *range(chunk - 17, chunk + 18), 1536, 1537, 2 * chunk + 1):
        compare(rotating(mode, length), length, layout=(APART, IN_PLACE)[length % 2])


@pytest.mark.parametrize("mode", ["ECB", "CBC"])
@layouts
def test_padding(compare, mode, layout):
    for length in [*range(4 * BLOCK), *range(LONGEST - BLOCK, LONGEST + 1)]:
        compare(replace(rotating(mode, length), padding=True), length, layout=layout)


@pytest.mark.parametrize("mode", [*MODES, STREAM])
def test_unaligned_buffers(compare, mode):
    length = EVERY_WIDTH + (0 if Cipher(mode).pads else 5)
    for offset in (1, 3, 4, 8, 15, 16, 17, 32, 33, 63):
        for output in (0, offset, 64 - offset, IN_PLACE.output):
            compare(rotating(mode, offset), length, layout=Layout(offset, output))
        compare(rotating(mode, offset), length, layout=Layout(0, offset))


@pytest.mark.parametrize("mode", SPLITTABLE)
@layouts
def test_split_with_bytes_buffered(compare, mode, layout):
    """In place, this is the case that OpenSSL's own AES-CBC gets wrong."""
    for padding in {False, Cipher(mode).pads}:
        for cut in (4008, 4096 - 4008, *range(2 * BLOCK + 2), *range(4096 - 2 * BLOCK, 4097)):
            compare(replace(rotating(mode, cut), padding=padding), 4096, [cut], layout)


@pytest.mark.parametrize("mode", ["ECB", "CBC", STREAM])
def test_walking_through_one_buffer(evp, oracle, mode):
    """The output pointer advances by what was written, and so falls behind the input pointer."""
    keyed, text = Cipher(mode).keyed(), sample(4096)
    ciphertext = oracle.expect(keyed, text)
    for direction, source, result in [(ENCRYPT, text, ciphertext), (DECRYPT, ciphertext, text)]:
        for cut in (*range(1, 3 * BLOCK), 4008):
            with keyed.start(evp, direction) as context:
                head = context.update(source[:cut], IN_PLACE).check()
                rest = context.finish(source[cut:], layout=Layout.behind(cut - len(head)))
                assert head + rest == result, cut


@pytest.mark.parametrize("mode", ["CBC", "XTS-STREAM", "GCM-STREAM"])
def test_held_bytes_join_a_piece_of_any_number_of_blocks(compare, mode):
    """Held bytes go through the kernels with the next 16 blocks, and the rest goes apart."""
    keyed = replace(Cipher(mode).keyed(), padding=Cipher(mode).pads)
    for first in (1, BLOCK, 2 * BLOCK - 1):
        for blocks in range(1, 21):
            compare(keyed, 24 * BLOCK, [first, first + blocks * BLOCK])


@pytest.mark.parametrize("mode", SPLITTABLE)
@layouts
def test_split_at_random(compare, mode, layout):
    generator = random.Random(mode)
    for turn in range(60):
        keyed = replace(rotating(mode, turn), padding=Cipher(mode).pads)
        length = generator.randrange(BLOCK, generator.choice([80, 600, 3 * LONGEST]))
        cuts = sorted(generator.choices(range(length + 1), k=generator.randrange(1, 9)))
        compare(keyed, length, cuts, layout)
    compare(keyed, 100, range(100), layout)


@pytest.mark.parametrize("mode", MODES)
@layouts
def test_long_message(compare, mode, layout):
    """Past 2^16 blocks, where a narrow count or a counter's third byte would show."""
    compare(Cipher(mode, 256).keyed(), (1 << 20) + EVERY_WIDTH, layout=layout)


@pytest.mark.slow
@pytest.mark.every_platform(cases=1)
def test_largest_xts_unit(compare):
    compare(Cipher("XTS").keyed(), XTS_UNIT_LIMIT)


@pytest.mark.parametrize("carry_bits", [8, 16, 32, 64, 96, 128])
def test_ctr_carry_in_every_lane(compare, carry_bits):
    for lane in range(1, 2 * WIDEST_PASS + 1):
        keyed = rotating("CTR", lane)
        counter = (int.from_bytes(keyed.iv, "big") | 2**carry_bits - 1) + 1 - lane
        keyed = replace(keyed, iv=counter.to_bytes(BLOCK, "big"))
        compare(keyed, LONGEST + 5)
        # The carry falls between two updates, in the last whole block, and in a partial one.
        compare(keyed, (lane + 1) * BLOCK + 5, [lane * BLOCK + (lane % 3 - 1)])


def ghash_multiply(x, y):
    """SP 800-38D's product, on blocks read as big-endian numbers."""
    product = 0
    for bit in reversed(range(128)):
        product ^= y * (x >> bit & 1)
        y = y >> 1 ^ (0xE1 << 120) * (y & 1)
    return product


def ghash_invert(x):
    """x to the power 2^128 - 2."""
    inverse = 1 << 127
    for _ in range(127):
        x = ghash_multiply(x, x)
        inverse = ghash_multiply(inverse, x)
    return inverse


@pytest.mark.parametrize("bits", KEY_BITS)
def test_gcm_counter_wraps_at_32_bits_in_every_lane(evp, oracle, bits):
    """Crypto++ 8.7 gets this wrap wrong, so the keystream comes from its ECB."""
    keyed = Cipher("GCM", bits).keyed()
    prefix, zeros = keyed.iv, bytes(LONGEST)
    hash_key = oracle.encrypt("ECB", keyed.key, None, bytes(BLOCK))
    inverse = ghash_invert(int.from_bytes(hash_key, "big"))
    for lane in range(WIDEST_PASS + 2):
        counts = ((n - lane) % 2**32 for n in range(-1, LONGEST // BLOCK))
        first, *counters = (prefix + count.to_bytes(4, "big") for count in counts)
        # A 16-byte IV gives the first counter (IV * H + its length in bits) * H: solve for IV.
        iv = ghash_multiply(ghash_multiply(int.from_bytes(first, "big"), inverse) ^ 128, inverse)
        keyed = replace(keyed, iv=iv.to_bytes(BLOCK, "big"))
        keystream = oracle.encrypt("ECB", keyed.key, None, b"".join(counters))
        # The tag depends on the ciphertext alone: give Crypto++ the text that yields ours.
        expected = oracle.expect(keyed, xor(keystream, oracle.expect(keyed, zeros)[:LONGEST]))
        assert expected[:LONGEST] == keystream
        assert keyed.encrypt(evp, zeros) == expected, lane
        assert keyed.decrypt(evp, expected) == zeros, lane


def test_gcm_aad_lengths(compare):
    for length in [*range(4 * BLOCK), *range(4 * BLOCK, LONGEST, BLOCK - 1)]:
        compare(replace(rotating("GCM", length), aad=sample(length)), length % 37)


def test_gcm_aad_in_pieces(evp, oracle):
    keyed, aad, text = Cipher("GCM").keyed(), sample(1100), sample(20)
    expected = oracle.expect(replace(keyed, aad=aad), text)
    for cut in range(2 * BLOCK + 2):
        with keyed.start(evp) as context:
            for piece in (aad[:cut], aad[cut : cut + 3], aad[cut + 3 :]):
                context.aad(piece).check()
            assert context.finish(text) + context.get_tag().check() == expected


def test_gcm_iv_and_tag_lengths(compare):
    for size in range(1, 129):
        compare(replace(rotating("GCM", size), iv=sample(size), tag_size=size % 16 + 1), 50)


@pytest.mark.parametrize("iv", [bytes(BLOCK), b"\xff" * BLOCK], ids=["zeros", "ones"])
def test_xts_extreme_tweaks(compare, iv):
    compare(replace(Cipher("XTS").keyed(), iv=iv), EVERY_WIDTH + 1)


@layouts
def test_stream_lengths(compare, layout):
    for length in [*range(BLOCK, 6 * BLOCK), *range(LONGEST - BLOCK, LONGEST)]:
        compare(rotating(STREAM, length), length, layout=layout)


def cross_a_unit_boundary(compare, beyond):
    """The tweak of the second unit carries out of all 128 bits."""
    keyed = replace(rotating(STREAM, beyond), iv=b"\xff" * BLOCK)
    length = XTS_UNIT_LIMIT + beyond
    cuts = [XTS_UNIT_LIMIT - 40, XTS_UNIT_LIMIT - 7, length - 1] if beyond % 2 else []
    compare(keyed, length, cuts, IN_PLACE if beyond % 3 else APART)


@pytest.mark.slow
@pytest.mark.every_platform(cases=1)
@pytest.mark.parametrize("beyond", [-1, 0, 1, 15, 16, 31, 32, XTS_UNIT_LIMIT + 5])
def test_stream_across_a_unit_boundary(target, oracle, beyond):
    with Evp(target) as evp:
        cross_a_unit_boundary(functools.partial(compare_in, evp, oracle), beyond)


@pytest.mark.slow
@pytest.mark.every_platform(MACHINE)
def test_stream_across_a_unit_boundary_on_every_back_end(compare):
    cross_a_unit_boundary(compare, 17)
