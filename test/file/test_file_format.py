"""The format, against a second implementation, and what lea-file does with a damaged file."""

import subprocess
from pathlib import Path

import pytest

from support.ciphers import sample
from support.file_format import (
    CHUNK,
    KEY_HEADER,
    PASSPHRASE_HEADER,
    SEALED_CHUNK,
    TAG,
    seal,
    unseal,
)
from support.lea_file import KEY, NEW_KEY, PASSPHRASE, REKEY, TEXT, WITH_KEY, WITH_PASSPHRASE, flip
from support.tools import need

DATA = Path(__file__).with_name("data")
STARTS = [KEY_HEADER + number * SEALED_CHUNK for number in range(len(TEXT) // CHUNK + 1)]
LENGTHS = [0, 1, 15, 16, 17, *(n * CHUNK + more for n in (1, 2, 8, 16) for more in (-1, 0, 1))]
both_kinds = pytest.mark.parametrize(
    ("secret", "option"), [(KEY, WITH_KEY), (PASSPHRASE, WITH_PASSPHRASE)], ids=["key", "phrase"]
)


@pytest.mark.parametrize("length", LENGTHS)
def test_both_implementations_agree(lea, oracle, length):
    text = sample(length)
    theirs = lea.put("in", seal(oracle, KEY, text))
    assert unseal(oracle, KEY, lea.run("encrypt", *WITH_KEY, input=text)) == text
    assert lea.run("decrypt", *WITH_KEY, theirs) == text
    assert lea.run("decrypt", *WITH_KEY, "-", input=lea.get(theirs)) == text
    assert lea.run("verify", *WITH_KEY, theirs) == b""
    assert unseal(oracle, NEW_KEY, lea.run(*REKEY, theirs)) == text


def test_a_passphrase_is_written_at_cost_17(lea, oracle, sealed):
    file = lea.run("rekey", *WITH_KEY, "--new-passphrase-file", "passphrase", input=sealed)
    assert file[9] == 17
    assert unseal(oracle, PASSPHRASE, file) == TEXT


@pytest.mark.parametrize(
    ("option", "salts"),
    [(WITH_KEY, [9]), pytest.param(WITH_PASSPHRASE, [10, 26], marks=pytest.mark.slow)],
)
def test_salts_are_fresh(lea, option, salts):
    one, other = (lea.run("encrypt", *option) for _ in range(2))
    assert all(one[start : start + 16] != other[start : start + 16] for start in salts)


@pytest.mark.parametrize("option", [WITH_KEY, WITH_PASSPHRASE], ids=["key", "passphrase"])
def test_stored_files_open(lea, option):
    assert lea.run("decrypt", *option, DATA / f"{option[1]}-v1.lea") == sample(CHUNK + 100)


@pytest.mark.parametrize("cost", [10, 11, pytest.param(20, marks=pytest.mark.slow)])
def test_other_costs_are_read(lea, oracle, cost):
    file = seal(oracle, PASSPHRASE, b"text", cost)
    assert lea.run("decrypt", *WITH_PASSPHRASE, input=file) == b"text"


@pytest.mark.parametrize("cost", [0, 9, 21, 63, 64, 255])
def test_costs_out_of_range_are_refused(lea, oracle, cost):
    file = flip(seal(oracle, PASSPHRASE, b"text"), 9, 10 ^ cost)
    lea.refuse("has a damaged header", "decrypt", *WITH_PASSPHRASE, input=file)


@both_kinds
def test_every_header_byte_damaged(lea, oracle, secret, option):
    file = seal(oracle, secret, b"text")
    for offset in range(len(file) - len(b"text") - TAG):
        cause = "damaged header" if offset == 7 else "header is damaged"
        message = "not in lea-file's format" if offset < 7 else cause
        lea.refuse(message, "decrypt", *option, input=flip(file, offset))


@both_kinds
def test_every_cut_in_the_header(lea, oracle, secret, option):
    file = seal(oracle, secret, b"")
    for size in range((KEY_HEADER if secret == KEY else PASSPHRASE_HEADER) + 1):
        lea.refuse(f"truncated at offset {size},", "decrypt", *option, input=file[:size])


def check_damage(lea, file, good_chunks, message):
    """A file releases nothing, and a pipe only the chunks before the damage."""
    lea.refuse(message, "decrypt", *WITH_KEY, lea.put("in", file))
    assert lea.fail(message, "decrypt", *WITH_KEY, input=file) == TEXT[: good_chunks * CHUNK]


def test_a_cut_at_every_chunk_boundary(lea, sealed):
    for number, start in enumerate(STARTS):
        check_damage(lea, sealed[:start], number, f"truncated at offset {start},")


@pytest.mark.parametrize("beyond", [1, TAG - 1, TAG, TAG + 1, SEALED_CHUNK - 1])
def test_a_cut_inside_a_chunk(lea, sealed, beyond):
    for number in (0, 7, 8):
        check_damage(lea, sealed[: STARTS[number] + beyond], number, "truncated")


def test_every_chunk_damaged(lea, sealed):
    for number, start in enumerate(STARTS):
        last = min(start + SEALED_CHUNK, len(sealed)) - 1
        file = flip(sealed, last if number % 2 else start)
        check_damage(lea, file, number, f"chunk at offset {start}\n")


@pytest.mark.parametrize(
    ("order", "good"),
    [([1, 0, 2], 0), ([0, 2, 1], 1), ([0, 2], 1), ([0, 1, 1, 2], 2), ([0, 1, 2, 18], 3)],
)
def test_chunks_out_of_order(lea, sealed, order, good):
    chunks = [sealed[STARTS[number] :][:SEALED_CHUNK] for number in order]
    file = b"".join([sealed[:KEY_HEADER], *chunks, sealed[STARTS[3] :]])
    check_damage(lea, file, good, f"offset {STARTS[good]}\n")


@pytest.mark.parametrize("length", [CHUNK, CHUNK + 5, 8 * CHUNK - 1])
def test_bytes_appended(lea, oracle, length):
    file = seal(oracle, KEY, TEXT[:length])
    for extra in (b"\n", file[-TAG:], file[KEY_HEADER:][:SEALED_CHUNK], file):
        check_damage(lea, file + extra, length // CHUNK, "damaged")


def test_redirected_input_is_checked_first_from_where_it_stands(lea, sealed):
    with open(lea.folder / lea.put("in", b"skip" + sealed), "rb", buffering=0) as file:
        file.seek(4)
        assert lea.run("decrypt", *WITH_KEY, stdin=file) == TEXT
        lea.put("in", b"skip" + flip(sealed, -1))
        file.seek(4)
        lea.refuse("damaged", "decrypt", *WITH_KEY, stdin=file)


@pytest.mark.parametrize("number", [0, 7, 8, 18])
def test_rekey_never_mends_a_file(lea, oracle, sealed, number):
    for file in (flip(sealed, STARTS[number]), sealed[: STARTS[number]]):
        message = f"offset {STARTS[number]}"
        lea.refuse(message, "verify", *WITH_KEY, lea.put("in", file))
        lea.refuse(message, *REKEY, "in")
        lea.refuse(message, *REKEY, "in", "-o", "in", "--force")
        with pytest.raises(ValueError, match="damaged or missing"):
            unseal(oracle, NEW_KEY, lea.fail(message, *REKEY, input=file))


def test_a_wrong_secret_is_named_before_any_chunk_is_read(lea, oracle, sealed):
    with lea.start("decrypt", "--key-file", "new-key", bufsize=0) as process:
        process.stdin.write(sealed[:KEY_HEADER])
        assert process.wait(30) == 1
        assert b"wrong key" in process.stderr.read()
    other = seal(oracle, "another", b"")
    lea.refuse("wrong passphrase", "decrypt", *WITH_PASSPHRASE, input=other)
    lea.refuse("give --passphrase-file", "decrypt", *WITH_KEY, input=other)
    lea.refuse("give --key-file", "decrypt", *WITH_PASSPHRASE, input=sealed)


def test_other_formats_are_named(lea, native, sealed):
    lea.refuse("later format version", "decrypt", *WITH_KEY, input=flip(sealed, 7, 3))
    lea.refuse("damaged header", "decrypt", *WITH_KEY, input=flip(sealed, 8, 2))
    lea.refuse("not in lea-file's format", "decrypt", *WITH_KEY, input=b"plain text\n")
    for armour in ([], ["-a"]):
        file = native.openssl("enc", "-aes-256-cbc", "-pbkdf2", "-k", "x", *armour).stdout
        lea.refuse("openssl enc -provider lea -d", "decrypt", *WITH_KEY, input=file)


@pytest.mark.parametrize("is_damaged", [False, True])
def test_tar_restores_everything_or_nothing(lea, tmp_path, is_damaged):
    names = [lea.put(name, sample(100_000, name)) for name in ("a", "b c", "한글")]
    with subprocess.Popen(
        [need("tar"), "c", *names], cwd=lea.folder, stdout=subprocess.PIPE
    ) as tar:
        lea.run("encrypt", *WITH_KEY, "-o", "backup", stdin=tar.stdout)
    if is_damaged:
        lea.put("backup", flip(lea.get("backup"), -1))
    with lea.start("decrypt", *WITH_KEY, "backup") as process:
        subprocess.run(["tar", "x"], cwd=tmp_path, stdin=process.stdout, check=not is_damaged)
        process.stdout.read()
        assert process.wait(30) == int(is_damaged)
    restored = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert restored == ({} if is_damaged else {name: lea.get(name) for name in names})
