"""lea-approved.so: what it serves, what it refuses, and its tests of itself."""

import itertools
import os
import random
import re
import shutil
import sys
from dataclasses import replace

import pytest

from support.applications import compiled
from support.binary import functions, readelf
from support.ciphers import ALL_CIPHERS, KEY_BITS, Cipher, Keyed, min_tag_length, sample
from support.evp import DECRYPT, ENCRYPT, IN_PLACE, Control, Evp, Param, assert_refused
from support.platforms import UNDER_QEMU
from support.target import MACHINE, ROOT
from support.tools import need

NAME, FILE = "lea-approved", "lea-approved.so"
MODES = ("ECB", "CBC", "CTR", "CFB", "CFB8", "OFB", "GCM", "CCM")
CIPHERS = [cipher for cipher in ALL_CIPHERS if cipher.mode in MODES]
HEALTHY = {"failed ''", "min-tag-length 14", "serves LEA-CMAC"}
HEALTHY |= {f"serves {cipher.name}" for cipher in CIPHERS}
SHORT_TAG = "only tags of 14 bytes or more"
KNOWN_ANSWERS = dict(
    re.findall(
        r'\{"(LEA-[\w-]+)", \d+,\s+"(\w+)"\}',
        re.sub(r'"\s+"', "", (ROOT / "provider/approved_tests.c").read_text()),
    )
)


def probe(target, tmp_path, *args, **options):
    program = compiled(target, ROOT / "test/support/programs/approved_probe.c", tmp_path)
    plain = target.with_env(OPENSSL_MODULES=None)
    return set(plain.run(program, *args, text=True, **options).stdout.splitlines())


def seal(target, module, **options):
    return target.run(sys.executable, target.build_dir / "lea-seal", module, **options)


def failure_of(target, folder):
    """The test that fails in the folder's module, which then serves nothing, or None."""
    with Evp(target.with_env(OPENSSL_MODULES=folder), NAME) as evp:
        status = evp.call("status")
        assert {evp.describe(cipher.name) is not None for cipher in CIPHERS} == {status.ok}
    return None if status.ok else status.reasons[0]


@pytest.fixture
def module(target, tmp_path):
    shutil.copy(target.build_dir / FILE, tmp_path)
    return tmp_path / FILE


@pytest.fixture
def approved(each_variant):
    with Evp(each_variant, NAME) as evp:
        yield evp


@pytest.mark.parametrize("route", ["name", "path", "config", "private"])
def test_it_is_restricted_however_it_is_loaded(each_openssl_and_early, tmp_path, route):
    target = each_openssl_and_early
    if route == "config":
        (tmp_path / "config").write_text(
            "openssl_conf = init\n[init]\nproviders = list\n[list]\nlea-approved = ours\n[ours]\n"
            f"module = {target.build_dir / FILE}\n"
            "activate = 1\nlegacy-names = all\nmin-tag-length = 4\n"
        )
        target = target.with_env(OPENSSL_CONF=tmp_path / "config")
    assert probe(target, tmp_path, route, target.build_dir) == HEALTHY


def test_only_its_algorithms_have_the_property(target):
    with Evp(target) as evp:
        assert evp.describe("LEA-128-GCM")
        assert not evp.describe("LEA-128-GCM", "lea.approved=yes")


def test_the_file_holds_no_other_family_and_no_host_layer(target):
    names = "\n".join(functions(target.build_dir / FILE))
    assert "lea_cmac_finish" in names
    assert not re.findall(r"lea_(?:siv|wrap|cts|host|random)\w*", names)
    assert not re.search(
        "getentropy|getrandom|dlsym", readelf(target.build_dir / FILE, "--dyn-syms")
    )


def test_every_cipher_agrees_with_the_oracle(approved, oracle):
    text = sample(1056)
    for cipher in CIPHERS:
        keyed = cipher.keyed()
        sealed = keyed.encrypt(approved, text)
        assert sealed == oracle.expect(keyed, text)
        assert keyed.decrypt(approved, sealed) == text


@pytest.mark.parametrize("mode", ["GCM", "CCM"])
def test_tags_have_at_least_14_bytes(approved, oracle, mode):
    keyed = Cipher(mode).keyed()
    short = replace(keyed, tag_size=14)
    assert short.decrypt(approved, oracle.expect(short, b"text")) == b"text"
    for size in (4, 8, 12):
        if mode == "CCM":
            for direction, tag in (ENCRYPT, None), (DECRYPT, bytes(size)):
                context = approved.start(keyed.cipher.name, direction=direction)
                assert_refused(context.control(Control.SET_TAG, size, tag), SHORT_TAG)
            continue
        with keyed.start(approved) as context:
            assert_refused(context.set(min_tag_length(size + 1)), SHORT_TAG)
            context.finish(b"text")
            assert not context.get_tag(size + 1).ok
        sealed = oracle.expect(replace(keyed, tag_size=size + 1), b"text")
        with pytest.raises(AssertionError, match="tag"):
            replace(keyed, tag_size=max(12, size + 1)).decrypt(approved, sealed.ljust(16, b"\0"))


def test_ccm_tags_have_16_bytes_by_default(approved):
    assert approved.start("LEA-128-CCM").get(Param.integer("taglen")).number() == 16


def test_it_neither_draws_nor_assumes_an_iv(approved):
    for mode, direction in itertools.product(MODES[1:], (ENCRYPT, DECRYPT)):
        with approved.start(f"LEA-128-{mode}", sample(16), None, direction) as context:
            assert_refused(context.update(bytes(32)), "IV")
            assert_refused(context.one_shot(bytes(32)), "IV")
            if mode != "CCM":  # where a final that follows no message makes no tag
                assert_refused(context.final(), "IV|tag")


def test_it_completes_no_tls_iv(approved):
    gcm = approved.start("LEA-128-GCM", sample(16))
    assert_refused(gcm.control(Control.SET_IV_FIXED, 4, bytes(4)), "IV")
    ccm = approved.start("LEA-128-CCM", sample(16), None, ENCRYPT, Param.integer("ivlen", 12))
    header = Param.octets("tlsaad", bytes(12) + b"\x18")
    ccm.set(header).check()
    assert_refused(ccm.update(bytes(40), IN_PLACE), "fixed part")
    ccm.set(header, Param.octets("tlsivfixed", bytes(4))).check()
    ccm.update(bytes(40), IN_PLACE).check()


def test_after_a_failure_a_context_gives_no_tag_and_no_keystream(each_openssl, module):
    with Evp(each_openssl.with_env(OPENSSL_MODULES=module.parent), NAME) as evp:
        gcm, ofb = (Cipher(mode).keyed().start(evp) for mode in ("GCM", "OFB"))
        gcm.finish(b"text")
        ofb.update(b"text").check()
        with module.open("r+b") as file:
            file.seek(-20, os.SEEK_END)
            file.write(b"xx")
        assert_refused(evp.call("self-test"), "the integrity test")
        assert_refused(gcm.get_tag(), "self-test failed")
        assert_refused(ofb.get(Param.octets("updated-iv", bytes(16))), "self-test failed")


def test_the_known_answers_come_from_cryptopp(oracle):
    key = bytes.fromhex("0f1e2d3c4b5a69788796a5b4c3d2e1f0f0e1d2c3b4a5968778695a4b3c2d1e0f")
    derived = {}
    for bits in KEY_BITS:
        size = bits // 8
        text = bytes(range(2 * size - 16, 2 * size + 16))
        derived[f"LEA-{bits}-CMAC"] = oracle.cmac(key[:size], text[:size]).hex()
        for cipher in (Cipher(mode, bits) for mode in MODES):
            aad = key[:20] if cipher.authenticates else b""
            keyed = Keyed(cipher, key[:size], key[: cipher.iv_size], aad)
            derived[cipher.name] = oracle.expect(keyed, text[: 32 if keyed.iv else 16]).hex()
    assert derived == KNOWN_ANSWERS


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(each, marks=[] if "192-C" in each else pytest.mark.slow)
        for each in KNOWN_ANSWERS
    ],
)
def test_every_answer_is_checked(target, module, name):
    answer = KNOWN_ANSWERS[name].encode()
    wrong = answer[:-1] + (b"1" if answer.endswith(b"0") else b"0")
    module.write_bytes(module.read_bytes().replace(answer + b"\0", wrong + b"\0"))
    seal(target, module)
    assert f"from {name}," in failure_of(target, module.parent)


@pytest.mark.every_platform(MACHINE, *UNDER_QEMU)
def test_the_build_is_sealed_and_a_change_is_found(target, module):
    assert failure_of(target, module.parent) is None
    module.write_bytes(module.read_bytes() + b"\0")
    assert "the integrity test" in failure_of(target, module.parent)


def test_its_status_names_the_failed_test(each_openssl, module):
    module.write_bytes(module.read_bytes()[:-1])
    damaged = each_openssl.with_env(OPENSSL_MODULES=module.parent)
    listing = damaged.openssl("list", "-providers", "-verbose", "-provider", NAME, text=True).stdout
    assert "status: inactive" in listing
    assert "self-test failed: the integrity test" in listing
    command = ["mac", "-provider", NAME, "-macopt", f"hexkey:{32 * '1'}", "LEA-CMAC"]
    result = damaged.openssl(*command, input=b"text", check=False)
    assert (result.returncode, result.stdout) == (1, b"")


def assert_no_flip_serves(target, module, offsets):
    """A change in the check's own code may defeat it, so those bytes are left out."""
    checking = (
        "lea_module_is_intact",
        "find_failing_test",
        "self_test",
        "lea_provider_start",
        "query_operation",
    )
    own = [each for name, each in functions(module).items() if name.split(".")[0] in checking]
    assert len(own) >= 4
    tried = [at for at in offsets if not any(0 <= at - each.offset < each.size for each in own)]
    lines = "".join(f"{at}\n" for at in tried)
    assert probe(target, module.parent, "flips", module.parent, input=lines, timeout=None) == set()


def test_a_changed_byte_stops_it(target, module):
    size = module.stat().st_size
    sampled = random.Random(1).sample(range(size), 300)
    assert_no_flip_serves(target, module, [*sampled, *range(size - 40, size)])


@pytest.mark.long
def test_every_changed_byte_stops_it(target, module):
    assert_no_flip_serves(target, module, range(module.stat().st_size))


@pytest.mark.parametrize("event", ["true", f"echo new >new && mv new {FILE}", f"rm {FILE}"])
def test_a_later_self_test_passes_after_a_chdir_or_an_upgrade(each_openssl, module, event):
    found = probe(each_openssl, module.parent, "name", ".", event, cwd=module.parent)
    assert found == HEALTHY | {"self-test 1"}


def test_a_later_self_test_finds_damage(each_openssl, module):
    damage = f"printf xx | dd of={FILE} bs=1 seek={module.stat().st_size - 20} conv=notrunc"
    found = probe(each_openssl, module.parent, "name", ".", damage, cwd=module.parent)
    assert found == {"self-test 0", "failed 'the integrity test'", "min-tag-length 14"}


def test_sealing_mends_a_stripped_module_and_leaves_a_sealed_one_alone(target, module):
    target.run(need("strip"), module)
    assert "the integrity test" in failure_of(target, module.parent)
    seal(target, module)
    assert failure_of(target, module.parent) is None
    sealed = module.read_bytes()
    seal(target, module)
    assert module.read_bytes() == sealed
    assert os.access(module, os.X_OK)


def test_no_other_file_is_sealed(target, tmp_path):
    other = shutil.copy(target.module, tmp_path)
    result = seal(target, other, check=False, text=True)
    assert (result.returncode, "is not lea-approved.so" in result.stderr) == (1, True)
    assert (tmp_path / "lea.so").read_bytes() == target.module.read_bytes()


@pytest.mark.parametrize("options", [[], ["--strip"]], ids=["plain", "stripped"])
def test_it_serves_once_installed(target, tmp_path, options):
    command = [need("cmake"), "--install", target.build_dir, "--component", "provider", *options]
    target.with_env(DESTDIR=tmp_path / "a root").run(*command)
    (installed,) = tmp_path.rglob(FILE)
    assert (".symtab" in readelf(installed, "--sections")) == (not options)
    assert failure_of(target, installed.parent) is None
