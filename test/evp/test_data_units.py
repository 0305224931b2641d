"""LEA-n-XTS with `data-unit-size`: many sectors in one update."""

import pytest

from support.ciphers import BLOCK, KEY_BITS, STREAM, XTS_UNIT_LIMIT, Cipher, Keyed, sample
from support.evp import APART, DECRYPT, ENCRYPT, IN_PLACE, Evp, Layout, Param

pytestmark = pytest.mark.every_platform(cases=2)

KEYED = Cipher("XTS", 256).keyed()
BATCH = 192  # the units whose tweaks are encrypted together


def unit_size(size=0):
    return Param.integer("data-unit-size", size, size=8)


def start(evp, size, keyed=KEYED, direction=ENCRYPT):
    return evp.start(keyed.cipher.name, keyed.key, keyed.iv, direction, unit_size(size))


def unit_by_unit(oracle, keyed, size, text):
    first = int.from_bytes(keyed.iv, "little")
    ivs = (((first + i) % 2**128).to_bytes(BLOCK, "little") for i in range(len(text) // size))
    return b"".join(
        oracle.expect(Keyed(keyed.cipher, keyed.key, iv), text[i * size :][:size])
        for i, iv in enumerate(ivs)
    )


def check_both_ways(evp, oracle, keyed, size, units, layout=APART):
    text = sample(size * units)
    expected = unit_by_unit(oracle, keyed, size, text)
    with start(evp, size, keyed) as context:
        assert context.finish(text, layout=layout) == expected, units
    with start(evp, size, keyed, DECRYPT) as context:
        assert context.finish(expected, layout=layout) == text, units


@pytest.mark.parametrize("size", [16, 48, 240, 256, 512, 528, 768, 4096])
def test_each_unit_has_the_next_tweak(evp, oracle, size):
    for units in range(1, 10):
        keyed = Cipher("XTS", KEY_BITS[units % 3]).keyed(units)
        check_both_ways(evp, oracle, keyed, size, units)


@pytest.mark.parametrize("size", [32, 512])
@pytest.mark.parametrize("layout", [IN_PLACE, Layout(3, 9), Layout.behind(5)])
def test_more_units_than_a_batch(evp, oracle, size, layout):
    for units in (BATCH, 2 * BATCH + 1):
        check_both_ways(evp, oracle, KEYED, size, units, layout)


@pytest.mark.parametrize("bits", [8, 32, 64, 128])
@pytest.mark.parametrize("distance", [1, 3, BATCH])
def test_the_iv_carries(evp, oracle, bits, distance):
    keyed = Keyed(KEYED.cipher, KEYED.key, (2**bits - distance).to_bytes(BLOCK, "little"))
    check_both_ways(evp, oracle, keyed, 256, distance + 2)


@pytest.mark.slow
def test_an_update_may_hold_several_of_the_largest_units(target, oracle):
    with Evp(target) as evp:
        check_both_ways(evp, oracle, KEYED, XTS_UNIT_LIMIT, 2)


def test_each_update_starts_from_the_iv(evp, oracle):
    text = sample(1024)
    assert start(evp, 512).finish(text, text) == 2 * unit_by_unit(oracle, KEYED, 512, text)


def test_the_size_outlasts_inits_and_copies_until_it_is_unset(evp, oracle):
    text = sample(1024)
    context = evp.start(KEYED.cipher.name)
    assert context.get(unit_size()).number() == 0
    context.set(Param.integer("data-unit-size", 512)).check()
    context.init(KEYED.key).check()
    context.init(iv=KEYED.iv).check()
    twin = context.copy()
    context.set(unit_size(0)).check()

    assert twin.get(unit_size()).number() == 512
    assert twin.one_shot(text).check() == unit_by_unit(oracle, KEYED, 512, text)
    assert context.finish(text) == oracle.expect(KEYED, text)


@pytest.mark.parametrize("length", [0, 16, 511, 513, 512 + 16, 3 * 512 - 16])
def test_a_partial_unit_is_refused_and_nothing_is_written(evp, length):
    text = sample(length)
    reply = start(evp, 512).update(text, IN_PLACE)
    assert not reply.ok
    assert "partial data unit" in reply.reasons[0]
    assert reply.buffer == text


@pytest.mark.parametrize("size", [1, 15, 520, XTS_UNIT_LIMIT + 16, 2**32 - 16])
def test_a_bad_size_is_refused_and_changes_nothing(evp, size):
    context = start(evp, 512)
    reply = context.set(unit_size(size))
    assert not reply.ok
    assert "multiple of 16, up to 16 MiB" in reply.reasons[0]
    assert context.get(unit_size()).number() == 512


def test_the_stream_keeps_its_format(evp, oracle):
    text = sample(1024)
    context = evp.start(Cipher(STREAM, 256).name, KEYED.key, KEYED.iv)
    reply = context.set(unit_size(512))
    assert not reply.ok
    assert "fixed" in reply.reasons[0]
    assert context.finish(text) == oracle.expect(KEYED, text)
