"""The module as a file, and what it tells OpenSSL about itself."""

import re

import pytest

from support.binary import readelf
from support.ciphers import ALL_CIPHERS, Cipher
from support.evp import Param
from support.platforms import UNDER_QEMU
from support.target import MACHINE

MODE_BITS = 0xF0007  # EVP_CIPH_MODE
HAS_ONE_SHOT = 0x100000
AEAD_FLAG = 0x200000

on_every_linux = pytest.mark.every_platform(MACHINE, *UNDER_QEMU)


@on_every_linux
def test_links_only_libc(target):
    needed = re.findall(r"\(NEEDED\).*\[(\w+)", readelf(target.module, "--dynamic"))
    # glibc before 2.34 keeps dlopen apart, and on Arm its loader holds the stack protector's guard.
    assert set(needed) - {"libdl", "ld"} == {"libc"}


@on_every_linux
def test_exports_only_the_entry_point(target):
    symbols = re.findall(
        r"(?:GLOBAL|WEAK) +\w+ +(?:\[.*\] +)?(\w+) +(\S+)", readelf(target.module, "--dyn-syms")
    )
    assert [name for section, name in symbols if section != "UND"] == ["OSSL_provider_init"]


@pytest.mark.every_platform
def test_loads_and_lists_its_ciphers(each_openssl):
    status = each_openssl.openssl("list", "-providers", "-provider", "lea", text=True)
    assert re.search(r"^ +lea\n(.*\n){2} +status: active", status.stdout, re.MULTILINE)
    listing = each_openssl.openssl("list", "-cipher-algorithms", "-provider", "lea", text=True)
    names = re.findall(r"(LEA-[\w-]+).* @ lea", listing.stdout)
    assert sorted(names) == sorted(cipher.name for cipher in ALL_CIPHERS)
    assert status.stderr + listing.stderr == ""


def test_ciphers_are_described_as_aes_is(evp):
    for cipher in ALL_CIPHERS:
        found = evp.describe(cipher.name, "provider=lea")
        assert (found.key_size, found.iv_size) == (cipher.key_size, cipher.iv_size)
        if cipher.mode.endswith("STREAM"):
            assert found.block_size == cipher.rules.slack
            assert found.flags & (MODE_BITS | AEAD_FLAG) == 0
        else:
            aes = evp.describe(Cipher(cipher.mode, 128, "AES").name)
            flags = aes.flags | HAS_ONE_SHOT  # which AES's key wrap leaves to EVP
            assert (found.block_size, found.flags) == (aes.block_size, flags), cipher.name
        assert evp.describe(cipher.name, "provider=default") is None
        assert evp.describe(cipher.name, "fips=yes") is None


@pytest.mark.every_platform(cases=6)
@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("size", [4, 8])
def test_integer_parameters_of_every_kind(evp, algorithm, size, signed):
    context = evp.start(Cipher("GCM", 128, algorithm).name)
    context.set(Param.integer("ivlen", 100, size, signed)).check()
    reply = context.get(Param.integer("ivlen", 2**30, size, signed))
    assert (reply.length, reply.number()) == (size, 100)


def test_iv_as_a_string_a_pointer_and_a_size(evp):
    keyed = Cipher("CBC").keyed()
    context = keyed.start(evp)
    assert context.get(Param.octets("iv", bytes(40))).check() == keyed.iv
    assert context.get(Param.pointer("iv", 16)).check() == keyed.iv
    assert context.get(Param.octets("iv", None)).length == 16
    assert context.get(Param.octets("no-such-parameter", bytes(4))).length == -1
