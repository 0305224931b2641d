"""No call leaves a secret in its stack or registers, and a freed context leaves none in the heap.

Every call runs on a thread of its own, so no later call can tidy up after an earlier one.
"""

import pytest

from support.call_sequences import LENGTHS, QUICK_LENGTHS, one_of_each_mode, sequences
from support.ciphers import ALL_CIPHERS, Cipher
from support.compilers import COMPILERS, built_with
from support.platforms import EMULATED, UNDER_QEMU
from support.protocol import Conversation
from support.secret_words import secrets_of, words_in
from support.target import MACHINE, ROOT
from support.tools import need

PLACES = ("the stack", "the registers", "memcpy")


def search(secrets, dump):
    words = words_in(bytes.fromhex(dump)[::-1])
    return {kind for kind, values in secrets.items() if not values.isdisjoint(words)}


def findings(driver, oracle, sequence):
    secrets = secrets_of(oracle, sequence)
    found = set()
    for call in sequence.calls:
        for place, dump in zip(PLACES, call.make(driver), strict=True):
            found |= {f"{kind} in {place} after {call.what}" for kind in search(secrets, dump)}
    return found | {f"{kind} in the heap" for kind in search(secrets, driver.ask("heap"))}


def check(target, oracle, ciphers, lengths):
    leaks = []
    with Conversation(target, "secrets_driver", "traces") as driver:
        for cipher in ciphers:
            for number, sequence in enumerate(sequences(oracle, cipher, lengths)):
                found = findings(driver, oracle, sequence)
                # A word can match by chance, but not again and again under other keys.
                for seed in (1, 2):
                    if found:
                        again = sequences(oracle, cipher, lengths, seed)[number]
                        found &= findings(driver, oracle, again)
                leaks += [f"{sequence.title}: {each}" for each in sorted(found)]
    assert not leaks, "\n".join(leaks)


def test_nothing_is_left_behind(each_backend, oracle):
    check(each_backend, oracle, ALL_CIPHERS, QUICK_LENGTHS)


@pytest.mark.slow
@pytest.mark.parametrize("compiler", COMPILERS)
def test_nothing_is_left_behind_by_any_build(each_backend, oracle, compiler):
    check(built_with(each_backend, compiler), oracle, ALL_CIPHERS, LENGTHS)


@pytest.mark.every_platform(*UNDER_QEMU, "windows")
def test_nothing_is_left_behind_on_other_processors(each_backend, oracle):
    check(each_backend, oracle, one_of_each_mode(str(each_backend.variables)), QUICK_LENGTHS)


@pytest.mark.every_platform(MACHINE, *UNDER_QEMU, "windows")
@pytest.mark.parametrize(
    ("cipher", "kinds"),
    [
        (Cipher("CTR", 128), {"round key", "keystream"}),
        (Cipher("XTS-STREAM", 192), {"round key", "tweak"}),
        (Cipher("GCM", 256), {"round key", "hash key", "keystream", "tag mask"}),
    ],
    ids=["CTR", "XTS-STREAM", "GCM"],
)
def test_the_search_finds_the_secrets_of_a_live_context(each_backend, oracle, cipher, kinds):
    sequence = next(
        sequence for sequence in sequences(oracle, cipher, [47]) if sequence.length == 47
    )
    with Conversation(each_backend, "secrets_driver", "traces") as driver:
        *calls, free = sequence.calls
        for call in calls:
            call.make(driver)
        assert search(secrets_of(oracle, sequence), driver.ask("heap")) >= kinds
        free.make(driver)


def test_the_search_finds_the_secrets_of_a_live_mac(target, oracle):
    sequence = sequences(oracle, Cipher("ECB"), [])[-1]
    with Conversation(target, "secrets_driver", "traces") as driver:
        *calls, free = sequence.calls
        for call in calls:
            call.make(driver)
        found = search(secrets_of(oracle, sequence), driver.ask("heap"))
        assert found >= {"round key", "CMAC's masks"}
        free.make(driver)


@pytest.mark.parametrize(
    ("title", "kinds"),
    [
        ("CTR, encrypting a batch of 2, abandoned", {"keystream"}),
        ("GCM, encrypting a batch of 3, IVs of 16", {"keystream", "tag mask", "hashed counter"}),
    ],
    ids=["CTR", "GCM"],
)
def test_the_search_finds_the_secrets_of_a_live_batch(target, oracle, title, kinds):
    sequence = next(
        each for each in sequences(oracle, Cipher(title[:3]), []) if each.title.endswith(title)
    )
    with Conversation(target, "secrets_driver", "traces") as driver:
        *calls, free = sequence.calls
        for call in calls:
            call.make(driver)
        assert search(secrets_of(oracle, sequence), driver.ask("heap")) >= kinds
        free.make(driver)


CALLER = """
#include "cipher/residue.h"

int main(int argc, char **argv)
{
    int sum = 0;

    for (int i = 0; i < argc + 5; i++, lea_clear_spills())
        sum += i + (argv[0] != 0);
    return sum;
}
"""


@pytest.mark.every_platform(*UNDER_QEMU)
@pytest.mark.parametrize("flags", ["-O0", "-O2 -fno-omit-frame-pointer -fstack-protector-all"])
def test_clearing_the_registers_spares_those_in_use(target, native, tmp_path, flags):
    triplet = next(each.triplet for each in EMULATED if each.name == target.machine)
    caller, program = tmp_path / "caller.c", tmp_path / "caller"
    caller.write_text(CALLER)
    sources = (f"-I{ROOT}/core", caller, ROOT / "core/cipher/residue.c")
    native.run(need(f"{triplet}-gcc"), *flags.split(), "-fPIC", "-static", *sources, "-o", program)
    assert target.run(program, check=False, cwd=tmp_path).returncode == 21
