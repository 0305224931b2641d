"""Arrays of OSSL_PARAMs mean to LEA what they mean to AES."""

import itertools
import struct

import pytest

from support.ciphers import CTS, MODES, Cipher, need_settled_aes, sample
from support.evp import DECRYPT, ENCRYPT, IN_PLACE, Param, assert_refused
from support.tls import EXPLICIT_SIZE, FIXED_SIZE, tls_header

TEXT = sample(37)
REAL = 3


@pytest.mark.parametrize("mode", ["GCM", "CCM"])
def test_a_tls_record_opens_whatever_the_order_of_its_parameters(evp, algorithm, mode):
    keyed = Cipher(mode, 128, algorithm).keyed()
    size = EXPLICIT_SIZE + len(TEXT) + 16

    def parameters(length):
        return [
            Param.octets("tlsaad", tls_header(length)),
            Param.integer("ivlen", FIXED_SIZE + EXPLICIT_SIZE),
            Param.octets("tlsivfixed", keyed.iv[:FIXED_SIZE]),
            Param("tag", 5, 16, None) if mode == "CCM" else Param.integer("unknown"),
        ]

    def crypt(direction, params, record):
        with evp.start(keyed.cipher.name, direction=direction) as context:
            context.set(*params).check()
            context.init(keyed.key).check()
            reply = context.update(record, IN_PLACE)
            reply.check()
            return reply.buffer

    sealed = crypt(ENCRYPT, parameters(size - 16), bytes(EXPLICIT_SIZE) + TEXT + bytes(16))
    for order in itertools.permutations(parameters(size)):
        assert crypt(DECRYPT, order, sealed)[EXPLICIT_SIZE:-16] == TEXT


@pytest.mark.every_platform(cases=2)
@pytest.mark.parametrize("signed", [False, True])
def test_integers_of_any_width(evp, algorithm, signed):
    keyed = Cipher("CBC", 256, algorithm).keyed()
    for size in (1, 2, 3, 4, 5, 8, 9, 16):
        with evp.start(keyed.cipher.name, keyed.key, keyed.iv) as context:
            context.set(Param.integer("padding", 0, size, signed)).check()
            assert len(context.finish(bytes(32))) == 32
            assert context.get(Param.integer("keylen", 0, size, signed)).number() == 32


def test_a_real_that_is_a_whole_number(evp, algorithm):
    context = evp.start(Cipher("GCM", 128, algorithm).name)
    context.set(Param("ivlen", REAL, 8, struct.pack("d", 20))).check()
    assert context.get(Param("ivlen", REAL, 8, bytes(8))).check() == struct.pack("d", 20)
    assert not context.set(Param("ivlen", REAL, 8, struct.pack("d", 12.5))).ok


def test_numbers_that_do_not_fit_are_refused(evp):
    context = evp.start("LEA-128-XTS")
    for value, size in [(-1, 1), (-16, 3), (2**64, 9)]:
        assert_refused(
            context.set(Param.integer("data-unit-size", value, size, True)), "wrong type"
        )
    context.set(Param.integer("data-unit-size", 128, 1)).check()
    assert_refused(context.get(Param.integer("data-unit-size", 0, 1, True)), "wrong type")


@pytest.mark.parametrize("mode", [*MODES, CTS])
def test_what_changes_the_output_of_aes_is_never_ignored(evp, mode):
    def output(algorithm, direction, params):
        keyed = Cipher(mode, 128, algorithm).keyed()
        with evp.start(keyed.cipher.name, keyed.key, keyed.iv or None, direction) as context:
            if params and not context.set(*params).ok:
                return "refused"
            reply = context.update(TEXT + bytes(11), IN_PLACE)
            return reply.ok and (reply.check(), context.final().length)

    need_settled_aes(evp.target)
    names = ["padding", "num", "use-bits", "tls-version", "tls-mac-size", "speed", "rounds"]
    choices = [[Param.integer(name, value)] for name in names for value in (0, 1)]
    choices += [[Param.integer("tls-version", 0x303), Param.integer("tls-mac-size", 20)]]
    choices += [[Param.text("cts_mode", "CS3")], [Param.text("xts_standard", "GB")]]
    for direction, params in itertools.product((ENCRYPT, DECRYPT), choices):
        if output("AES", direction, params) not in (output("AES", direction, []), "refused"):
            assert output("LEA", direction, params) != output("LEA", direction, []), params


def test_only_aeads_take_a_tls_version(evp):
    version = Param.integer("tls-version", 0x303)
    assert_refused(evp.start("LEA-128-CBC").set(version), "only GCM and CCM")
    evp.start("LEA-128-GCM").set(version).check()
    evp.start("LEA-128-CBC").set(Param.integer("tls-version", 0)).check()
