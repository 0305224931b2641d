"""lea-cryptsetup on real volumes: every format, through every action that runs the cipher."""

import random
from dataclasses import replace

import pytest

from support.volumes import (
    AES,
    CHEAP_PBKDF,
    ESSIV,
    HEADER_SIZE,
    MIB,
    XTS,
    Format,
    Volume,
    lea_cryptsetup,
    need_kernel_without_lea,
    stock_cryptsetup,
)

pytestmark = pytest.mark.every_cryptsetup

CIPHERS = [(XTS, 256), (XTS, 384), (XTS, 512), (ESSIV, 128), (ESSIV, 192), (ESSIV, 256)]
LUKS1 = [Format(cipher, bits, 512, 1) for cipher, bits in CIPHERS]
LUKS2 = [Format(cipher, bits, sector) for cipher, bits in CIPHERS for sector in (512, 4096)]
LEA_KEYSLOT = ("--keyslot-cipher", XTS, "--keyslot-key-size=512")
COST = b"Stock cryptsetup"
TEXT = random.Random(1).randbytes(MIB // 4)


def sample(formats, seed):
    """All the formats under --all, and otherwise one for each cipher."""
    rng = random.Random(seed)
    quick = [rng.choice([f for f in formats if f.cipher == cipher]) for cipher in (XTS, ESSIV)]
    return [
        pytest.param(form, id=str(form), marks=() if form in quick else pytest.mark.slow)
        for form in formats
    ]


@pytest.fixture
def image(tmp_path):
    return tmp_path / "volume.img"


def with_new_key(volume, name):
    key_file = volume.key_file.with_name(name)
    key_file.write_text(name)
    return replace(volume, key_file=key_file)


def assert_stock_can_open(volume):
    assert set(volume.layout().keyslot_ciphers) == {AES}
    assert volume.stock_unlocks()


def encrypt_in_place(target, image, form, text):
    volume = Volume.blank(target, image, 0, detached=True)
    image.write_bytes(text)
    volume.run("reencrypt", "--encrypt", *form.options, "--luks2-keyslots-size=2m")
    return volume


@pytest.mark.parametrize("form", sample(LUKS2, 1) + sample(LUKS1, 2))
def test_keys_can_be_added_changed_and_removed(target, image, form):
    def check(volume, keyslots):
        assert volume.key() == key
        assert len(volume.layout().keyslot_ciphers) == keyslots
        if form.version == 2:
            assert_stock_can_open(volume)

    first = Volume.create(target, image, form)
    second, third = with_new_key(first, "second"), with_new_key(first, "third")
    key, layout = first.key(), first.layout()
    assert (layout.cipher, layout.sector_size) == (form.cipher, form.sector_size)
    assert len(key) * 8 == form.key_bits

    first.run("luksAddKey", second.key_file, *CHEAP_PBKDF)
    check(second, 2)
    first.run("luksRemoveKey")
    second.run("luksChangeKey", third.key_file, *CHEAP_PBKDF)
    if form.version == 2:
        assert_stock_can_open(third)
        third.run("luksConvertKey", *CHEAP_PBKDF)
    check(third, 1)
    assert second.run("open", "--test-passphrase", check=False).returncode == 2


@pytest.mark.parametrize("form", sample(LUKS2, 3))
def test_a_disk_goes_from_plain_to_lea_to_aes_to_lea_to_plain(target, oracle, image, form):
    volume = encrypt_in_place(target, image, form, TEXT)
    assert volume.read_plaintext(oracle) == TEXT
    assert_stock_can_open(volume)

    for step in (replace(form, cipher=AES, key_bits=512), form):
        volume.run("reencrypt", *step.options)
        assert volume.layout().cipher == step.cipher
        assert_stock_can_open(volume)
    assert volume.read_plaintext(oracle) == TEXT

    volume.run("reencrypt", "--decrypt")
    assert image.read_bytes() == TEXT


def test_a_disk_is_encrypted_and_decrypted_with_its_header_inside(target, oracle, image):
    volume = Volume.blank(target, image, 0)
    text = random.Random(2).randbytes(HEADER_SIZE + MIB)
    image.write_bytes(text + bytes(2 * HEADER_SIZE))
    options = [*Format(sector_size=4096).options, f"--reduce-device-size={2 * HEADER_SIZE}"]
    volume.run("reencrypt", "--encrypt", *options, cwd=image.parent)
    assert volume.read_plaintext(oracle, len(text)) == text
    assert_stock_can_open(volume)

    volume.run("reencrypt", "--decrypt", "--header", image.with_name("exported"))
    assert image.read_bytes()[: len(text)] == text


@pytest.mark.parametrize(
    ("old", "options", "bits"),
    [
        (Format(XTS, 256), f"-c {XTS} -s 512", 512),
        (Format(XTS, 512), "-s 384", 384),
        (Format(XTS, 256), "--new-key-size 512", 512),
        (Format(ESSIV, 128), f"-c {XTS} -s 128 --new-key-size 384", 384),
        (Format(XTS, 256), "", 256),
        (Format(AES, 256), f"-c {XTS}", 512),
        (Format(AES, 512), f"-c {ESSIV}", 256),
        (Format(AES, 256), f"-c {AES} -s 512", 512),
    ],
    ids=str,
)
def test_a_new_keys_size_is_the_same_on_every_version(target, image, old, options, bits):
    volume = Volume.create(target, image, old, size=4096)
    volume.run("reencrypt", *options.split(), *CHEAP_PBKDF)
    assert len(volume.key()) * 8 == bits


def test_decrypting_after_one_conversion_works_or_says_how(target, oracle, image):
    volume = Volume.create(target, image, size=len(TEXT))
    volume.run("reencrypt", *CHEAP_PBKDF)
    volume.write_plaintext(oracle, TEXT)
    decrypt = ("reencrypt", "--decrypt", "--header", image.with_name("exported"))
    if target.run(stock_cryptsetup(target), "--version").stdout < b"cryptsetup 2.8":
        with volume.unchanged():
            assert b"once more" in volume.run(*decrypt, check=False).stderr
        volume.run("reencrypt", *CHEAP_PBKDF)
    volume.run(*decrypt)
    assert image.read_bytes()[: len(TEXT)] == TEXT


def test_a_tokens_text_is_not_taken_for_the_headers(target, image):
    volume = Volume.create(target, image, Format(), *LEA_KEYSLOT)
    token = b'{"type":"note","keyslots":[],"digests":{"1":{}},"segments":{}}'
    lea_cryptsetup(target, "token", "import", image, input=token)
    refusal = volume.run("convert", "--type=luks1", check=False).stderr
    assert b"token" in refusal
    assert b"once more" not in refusal


@pytest.mark.parametrize("opt_in", [LEA_KEYSLOT, ("--allow-lea-keyslots",)], ids=["cipher", "flag"])
def test_lea_keyslots_are_opt_in_and_can_be_undone(target, image, opt_in):
    volume = Volume.create(target, image)
    assert COST in volume.run("luksConvertKey", *CHEAP_PBKDF, *opt_in).stderr
    assert volume.layout().keyslot_ciphers == [XTS]
    assert volume.run("luksConvertKey", *CHEAP_PBKDF).stderr == b""
    assert_stock_can_open(volume)


def test_the_environment_cannot_opt_in(target, image):
    assert_stock_can_open(Volume.create(target.with_env(LEA_PRELOAD_ALLOW_KEYSLOTS=1), image))


def test_reencrypting_lea_keyslots_needs_consent(target, oracle, image):
    volume = Volume.create(target, image, Format(), *LEA_KEYSLOT, size=len(TEXT))
    volume.write_plaintext(oracle, TEXT)
    with volume.unchanged():
        refusal = volume.run("reencrypt", *CHEAP_PBKDF, check=False)
    assert refusal.returncode == 1
    assert b"--allow-lea-keyslots" in refusal.stderr
    assert COST in volume.run("reencrypt", *CHEAP_PBKDF, "--allow-lea-keyslots").stderr
    assert volume.layout().keyslot_ciphers == [XTS]
    assert volume.read_plaintext(oracle) == TEXT


@pytest.mark.parametrize("form", sample(LUKS1, 5))
def test_luks1_is_reencrypted_by_way_of_luks2(target, oracle, image, form):
    """Follows the advice of each refusal in turn."""

    def refused(*args):
        with volume.unchanged():
            result = volume.run(*args, check=False)
        assert result.returncode == 1
        return result.stderr

    need_kernel_without_lea()
    volume = Volume.blank(target, image, HEADER_SIZE + len(TEXT))
    assert COST in volume.run("luksFormat", *form.options, f"--offset={HEADER_SIZE // 512}").stderr
    volume.write_plaintext(oracle, TEXT)
    old_key = volume.key()

    assert b"convert --type luks2" in refused("reencrypt")
    assert b"--allow-lea-keyslots" in refused("convert", "--type=luks2")
    volume.run("convert", "--type=luks2", "--allow-lea-keyslots")
    volume.run("luksConvertKey", *CHEAP_PBKDF)
    volume.run("reencrypt", *CHEAP_PBKDF)
    assert_stock_can_open(volume)

    assert b"once more" in refused("convert", "--type=luks1")
    volume.run("reencrypt", *CHEAP_PBKDF)
    assert b"luksConvertKey" in refused("convert", "--type=luks1")
    volume.run("luksConvertKey", *CHEAP_PBKDF, "--allow-lea-keyslots")
    volume.run("convert", "--type=luks1")
    assert volume.run("isLuks", "--type=luks1").returncode == 0
    assert volume.key() != old_key
    assert volume.read_plaintext(oracle) == TEXT


@pytest.mark.parametrize(
    "contents", [b"pass\n", b"pass\r\n", b"\xef\xbb\xbfpass", "암호".encode("euc-kr"), b"a\0b\nc"]
)
def test_a_key_file_means_what_it_means_to_cryptsetup(target, image, contents):
    volume = Volume.blank(target, image, HEADER_SIZE + MIB)
    volume.key_file.write_bytes(contents)
    volume.run("luksFormat", *Format().options, f"--offset={HEADER_SIZE // 512}")
    assert volume.stock_unlocks()
