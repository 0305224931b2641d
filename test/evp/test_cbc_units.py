"""LEA-n-CBC with `data-unit-size` and `data-unit-ivs`: many sectors in one update."""

import pytest

from support.ciphers import BLOCK, KEY_BITS, XTS_UNIT_LIMIT, Cipher, sample
from support.evp import (
    APART,
    CANARY,
    DECRYPT,
    ENCRYPT,
    IN_PLACE,
    NO_OUTPUT,
    Dispatch,
    Layout,
    Param,
    assert_refused,
)

pytestmark = pytest.mark.every_platform(cases=2)

KEYED = Cipher("CBC", 256).keyed()
RUN = 64  # the units in one call of a kernel
MAX_IVS = 65536


def unit_size(size=0):
    return Param.integer("data-unit-size", size, size=8)


def unit_ivs(ivs):
    return Param.octets("data-unit-ivs", ivs)


def start(evp, size, ivs, keyed=KEYED, direction=ENCRYPT):
    return evp.start(keyed.cipher.name, keyed.key, None, direction, unit_ivs(ivs), unit_size(size))


def case(oracle, size, units, keyed=KEYED):
    """IVs, plaintext and ciphertext."""
    ivs, text = sample(units * BLOCK, "IVs"), sample(units * size)
    sealed = b"".join(
        oracle.encrypt("CBC", keyed.key, ivs[i * BLOCK :][:BLOCK], text[i * size :][:size])
        for i in range(units)
    )
    return ivs, text, sealed


def check_both_ways(evp, oracle, size, units, keyed=KEYED, layout=APART):
    ivs, text, sealed = case(oracle, size, units, keyed)
    with start(evp, size, ivs, keyed) as context:
        assert context.finish(text, layout=layout) == sealed, units
    with start(evp, size, ivs, keyed, DECRYPT) as context:
        assert context.finish(sealed, layout=layout) == text, units


@pytest.mark.parametrize("size", [16, 80])
def test_every_count_of_units(evp, oracle, size):
    for units in range(1, RUN + 3):
        check_both_ways(evp, oracle, size, units, Cipher("CBC", KEY_BITS[units % 3]).keyed(units))


@pytest.mark.parametrize("size", [32, 48, 512, 528, 4096])
def test_sizes_of_units(evp, oracle, size):
    for units in (1, 2, 8, 25):
        check_both_ways(evp, oracle, size, units)


@pytest.mark.parametrize(
    "layout", [IN_PLACE, Layout(3, 9), Layout.behind(5), Layout.ahead(70)], ids=str
)
def test_several_runs_in_any_layout(evp, oracle, layout):
    for units in (2 * RUN, 3 * RUN + 1, 6 * RUN + 5):
        check_both_ways(evp, oracle, 64, units, layout=layout)


@pytest.mark.parametrize("size", [2048, 4096])
def test_units_whose_lanes_are_staggered(evp, oracle, size):
    for units, layout in [(9, APART), (RUN, IN_PLACE), (RUN + 11, Layout(3, 9))]:
        check_both_ways(evp, oracle, size, units, layout=layout)


def test_updates_use_up_the_ivs_and_an_init_goes_back_to_the_first(evp, oracle):
    ivs, text, sealed = case(oracle, 32, 5)
    context = start(evp, 32, ivs)
    assert context.update(text[:64]).check() == sealed[:64]
    assert context.update(b"").check() == b""
    twin = context.copy()
    assert_refused(context.update(text[32:]), "more data units than unused IVs")
    assert context.one_shot(text[64:]).check() == sealed[64:]
    assert_refused(context.update(text[:32]), "more data units than unused IVs")
    context.init(direction=DECRYPT).check()
    assert context.finish(sealed) == text
    context.free()
    assert twin.finish(text[64:]) == sealed[64:]


def test_new_ivs_replace_the_old(evp, oracle):
    context = start(evp, 32, bytes(3 * BLOCK))
    for units in (1, 40, 2):
        ivs, text, sealed = case(oracle, 32, units)
        context.set(unit_ivs(ivs)).check()
        assert context.update(text).check() == sealed
        assert_refused(context.update(text[:32]), "unused IVs")


def test_the_ordinary_iv_never_serves_a_unit(evp):
    context = evp.start(KEYED.cipher.name, KEYED.key, KEYED.iv, ENCRYPT, unit_size(32))
    assert_refused(context.update(bytes(32)), "unused IVs")


def test_a_size_of_zero_is_ordinary_cbc(evp, oracle):
    context = start(evp, 32, bytes(BLOCK))
    assert context.get(unit_size()).number() == 32
    context.init(None, KEYED.iv, ENCRYPT, unit_size(0)).check()
    assert context.get(unit_size()).number() == 0
    assert context.finish(bytes(63)) == oracle.expect(KEYED, bytes(63) + b"\1")


def test_units_cannot_begin_in_the_middle_of_a_block(evp, oracle):
    context = KEYED.start(evp)
    context.update(bytes(5)).check()
    assert_refused(context.set(unit_size(32)), "partial data unit")
    assert context.finish(bytes(11)) == oracle.expect(KEYED, bytes(16))


def test_what_is_refused_changes_nothing(evp, oracle):
    ivs, text, sealed = case(oracle, 32, 3)
    context = start(evp, 32, ivs)
    for length in (1, 16, 31, 33, 80):
        reply = context.update(text[:length])
        assert_refused(reply, "partial data unit")
        assert not reply.buffer.strip(CANARY)
    assert_refused(context.update(text, NO_OUTPUT), "NULL")
    for size in (1, 24, XTS_UNIT_LIMIT + 16, 2**32 - 16):
        assert_refused(context.set(unit_size(size)), "multiple of 16")
    for size in (0, 15, 17):
        assert_refused(context.set(unit_ivs(bytes(size))), "16 bytes each")
    for param in (Param("data-unit-ivs", 5, 16, None), Param.integer("data-unit-ivs", size=16)):
        assert_refused(context.set(param), "wrong type")
    assert context.finish(text) == sealed


def test_too_little_room_changes_nothing(evp, oracle):
    ivs, text, sealed = case(oracle, 32, 3)
    direct = Dispatch(evp)
    direct.init(KEYED.cipher.name, KEYED.key, None).check()
    direct.set(unit_size(32), unit_ivs(ivs)).check()
    assert_refused(direct.update(text, len(text) - 1), "too small")
    assert direct.update(text, len(text)).check() == sealed


@pytest.mark.slow
def test_the_most_ivs(evp, oracle):
    """Zeros in units of one block become their encrypted IVs."""
    ivs = sample(MAX_IVS * BLOCK)
    context = start(evp, BLOCK, ivs)
    assert_refused(context.set(unit_ivs(ivs + bytes(BLOCK))), "1 to 65536")
    assert context.finish(bytes(len(ivs))) == oracle.encrypt("ECB", KEYED.key, None, ivs)


@pytest.mark.parametrize("rewound_first", [False, True])
def test_an_init_with_an_iv_does_not_go_back_to_used_ivs(evp, oracle, rewound_first):
    ivs, text, sealed = case(oracle, 32, 2)
    context = start(evp, 32, ivs)
    context.init(iv=KEYED.iv).check()  # they are still unused
    assert context.update(text[:32]).check() == sealed[:32]
    if rewound_first:
        context.init().check()
    context.init(iv=sample(BLOCK)).check()
    assert_refused(context.update(text[32:]), "unused IVs")
    context.init(None, sample(BLOCK), ENCRYPT, unit_ivs(ivs[BLOCK:])).check()
    assert context.update(text[32:]).check() == sealed[32:]

    context = start(evp, 32, ivs, direction=DECRYPT)
    for _ in range(2):
        assert context.update(sealed).check() == text
        context.init(iv=sample(BLOCK)).check()
