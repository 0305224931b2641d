"""`openssl enc` refuses fatal mistakes with an LEA cipher, before it opens its output."""

import hashlib
import os
import re

import pytest

from support.ciphers import KEY_BITS, sample
from support.target import MACHINE, ROOT

TEXT = sample(96)
KEY = sample(32)
PASSWORD = ["-iter", 1, "-k", "secret"]
CTR = ["-lea-256-ctr", *PASSWORD]
FILES = ["-in", "f", "-out", "g"]
IN_PLACE = ["-in", "f", "-out", "f"]
IV_DIGITS = {"gcm-stream": 24, "ctr": 32, "cfb": 32, "cfb8": 32, "ofb": 32}
OTHER_MODES = ["ecb", "cbc", "cbc-cts", "xts", "xts-stream", "wrap", "wrap-pad"]
SAME_FILE = "enc would destroy its input"
NO_SALT = "every file would get the same keystream"


class Enc:
    """Runs `openssl` in a folder that holds the files f, g and password."""

    def __init__(self, target, folder):
        self.target, self.folder = target, folder
        self.contents = {"f": TEXT, "g": b"an older output", "password": b"secret\n"}
        for name, content in self.contents.items():
            (folder / name).write_bytes(content)

    def configure(self):
        self.target = self.target.with_env(OPENSSL_CONF=ROOT / "openssl.cnf.example")

    def run(self, *options, command=("enc", "-provider", "lea"), **run_options):
        return self.target.openssl(*command, *options, cwd=self.folder, **run_options)

    def refuses(self, reason, *options, **run_options):
        result = self.run(*options, check=False, **run_options)
        assert {name: self.read(name) for name in self.contents} == self.contents, options
        assert (result.returncode, result.stdout or b"") == (1, b""), options
        assert reason.encode() in result.stderr, (options, result.stderr)

    def read(self, name):
        return (self.folder / name).read_bytes()


@pytest.fixture
def enc(each_openssl_and_early, target, tmp_path):
    return Enc(each_openssl_and_early, tmp_path)


def test_no_cipher_writes_over_its_input(enc):
    names = [f"lea-{bits}-{mode}" for bits in KEY_BITS for mode in [*IV_DIGITS, *OTHER_MODES]]
    listing = enc.target.openssl("list", "-cipher-algorithms", "-provider", "lea", text=True).stdout
    oids = re.findall(r"\d+(?:\.\d+){2,}", "".join(re.findall(r".*LEA-\d+-CBC.*", listing)))
    assert len(oids) == 3
    for name in [*names, *oids, "LEA-256-CTR", "Lea128", "lea256"]:
        enc.refuses(SAME_FILE, f"-{name}", *PASSWORD, *IN_PLACE)


@pytest.mark.every_platform
def test_every_way_to_load_the_provider(enc):
    for reason, mistake in [(SAME_FILE, IN_PLACE), (NO_SALT, ["-nosalt", *FILES])]:
        enc.refuses(reason, *CTR, *mistake, "-provider", "default")
        enc.refuses(reason, *CTR, *mistake, "--provider=lea", command=["enc"])
    enc.configure()
    for reason, mistake in [(SAME_FILE, IN_PLACE), (NO_SALT, ["-nosalt", *FILES])]:
        enc.refuses(reason, *CTR, *mistake)
        for command in ("enc -lea-256-ctr", "lea-256-ctr", "LEA-128-OFB", "base64 -lea-256-ctr"):
            enc.refuses(reason, *PASSWORD, *mistake, command=command.split())
    enc.refuses(SAME_FILE, *PASSWORD, *IN_PLACE, command=["lea128"])
    enc.refuses(SAME_FILE, *CTR, *IN_PLACE, "-rand", "password", command=["enc"])


@pytest.mark.parametrize("provider_is_last", [False, True])
def test_every_spelling_of_the_options(enc, provider_is_last):
    """`enc` edits the arguments that it has read before it loads the provider."""
    for options in [
        ["--in=f", "--out=f"],
        ["-out=f", "--in", "f"],
        ["-in", "g", "-out", "new", *IN_PLACE],
        ["-d", *IN_PLACE],
        ["-P", *IN_PLACE],
        ["-bufsize", "8k", *IN_PLACE],
        ["-bufsize=8k", "-rand", "password", *IN_PLACE],
        [*IN_PLACE, "-k", "-out", "-a"],
        ["-k", "", *IN_PLACE],
        ["-k=", *IN_PLACE],
        ["-k", "x" * 10_000, *IN_PLACE],
    ]:
        line = [*options, "-provider=lea"] if provider_is_last else ["-provider=lea", *options]
        enc.refuses(SAME_FILE, *CTR, *line, command=["enc"])


def test_options_after_an_empty_argument_do_not_count(enc):
    reason = NO_SALT if enc.target.version >= (3, 2) else "enc:"  # older ones refuse the argument
    enc.refuses(reason, *CTR, "-nosalt", *FILES, "", "-d")


def test_every_option_with_a_value_is_known(enc):
    usage = enc.run("-help", text=True)
    options = re.findall(r"^ -([\w-]+) \S", usage.stdout + usage.stderr, re.MULTILINE)
    source = (ROOT / "provider/host/command_line.c").read_text()
    assert {"in", "K", "provider-path"} <= set(options)
    assert [option for option in options if f'"{option}",' not in source] == []


@pytest.mark.every_platform(MACHINE, "windows")
def test_other_names_of_the_file(enc):
    (enc.folder / "symbolic").symlink_to("f")
    for name in ("hard", "a b=c", "-d"):
        os.link(enc.folder / "f", enc.folder / name)
    names = ["./f", "symbolic", "hard", "a b=c", "-d"]
    if not enc.target.is_windows:
        names += [enc.folder / "f", "./" * 2047 + "f"]
    for name in names:
        enc.refuses(SAME_FILE, *CTR, "-in", "f", "-out", name)
        enc.refuses(SAME_FILE, *CTR, f"--in={name}", "-out", "f")


def test_standard_input_and_output(enc):
    with (enc.folder / "f").open("r+b") as file:
        for options in ([], ["-in", "-"], ["-in", "/dev/stdin"]):
            enc.refuses(SAME_FILE, *CTR, *options, "-out", "f", stdin=file)
        for options in ([], ["-out", "-"], ["-out", "/dev/stdout"]):
            enc.refuses(SAME_FILE, *CTR, *options, "-in", "f", stdout=file)
        enc.refuses(SAME_FILE, *CTR, stdin=file, stdout=file)


@pytest.mark.every_platform(MACHINE, "arm")
def test_a_file_too_large_for_32_bits(enc):
    with (enc.folder / "large").open("wb") as file:
        file.truncate(5 << 30)
    enc.refuses(SAME_FILE, *CTR, "-in", "large", "-out", "large")
    assert (enc.folder / "large").stat().st_size == 5 << 30
    (enc.folder / "large").unlink()


def test_the_password_file_is_not_written_over(enc):
    with (enc.folder / "password").open("rb") as file:
        sources = ["file:password", "stdin", f"fd:{file.fileno()}"]
        for source in ["-kfile=password", *(f"-pass={each}" for each in sources)]:
            options = ["-lea-256-cbc", source, "-in", "f", "-out", "password"]
            enc.refuses("is the password file", *options, stdin=file, pass_fds=[file.fileno()])


@pytest.mark.every_platform(MACHINE, "windows")
def test_harmless_commands_still_run(enc):
    nothing = "NUL" if enc.target.is_windows else os.devnull
    enc.run(*CTR, "-in", nothing, "-out", nothing)
    for options in ([*IN_PLACE, "-out", "g"], ["-in", "g", *FILES], ["-in", "f", "-out", "new"]):
        enc.run(*CTR, *options)
        assert enc.run(*CTR, "-d", "-in", options[-1]).stdout == TEXT
    assert b"key=" in enc.run(*CTR, "-nosalt", "-iv", "01", "-P").stdout


def test_a_terminal_may_be_both_input_and_output(enc):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\x04")  # the end of input
    enc.run(*CTR, "-a", stdin=terminal, stdout=terminal)
    assert os.read(keyboard, 100).startswith(b"U2FsdGVk")
    os.close(terminal)
    os.close(keyboard)


@pytest.mark.parametrize("configured", [False, True])
def test_other_ciphers_are_unaffected(enc, configured):
    aes = ["-aes-256-ctr", *PASSWORD, "-nosalt"]
    expected = enc.run(*aes, "-in", "f", command=["enc"])
    if configured:
        enc.configure()
    result = enc.run(*aes, "-in", "f")
    assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)
    assert enc.run(*aes, "-k", "-lea-256-ctr", *IN_PLACE).stderr == b""
    assert enc.read("f") == b""


@pytest.mark.parametrize("mode", IV_DIGITS)
def test_a_password_needs_a_salt(enc, oracle, mode):
    for bits in KEY_BITS:
        enc.refuses(NO_SALT, f"-lea-{bits}-{mode}", *PASSWORD, "-nosalt", *FILES)
    secret = hashlib.pbkdf2_hmac("sha256", b"secret", b"", 1, 32 + IV_DIGITS[mode] // 2)
    stored = oracle.encrypt(mode.upper().removesuffix("-STREAM"), secret[:32], secret[32:], TEXT)
    assert enc.run(f"-lea-256-{mode}", *PASSWORD, "-nosalt", "-d", input=stored).stdout == TEXT


def test_every_way_to_have_no_salt(enc):
    for options in [
        [],  # which would ask for the password
        ["-kfile", "password"],
        ["-pass", "pass:secret", "-pbkdf2"],
        ["-pass", "file:password", "-K", KEY.hex()],
        ["-k", "-d"],
        ["-k", "-salt"],
        [*PASSWORD, "-d", "-e"],
        [*PASSWORD, "-P", "-p"],
        [*PASSWORD, "-S", "01" * 8],  # which -nosalt overrides
    ]:
        enc.refuses(NO_SALT, "-lea-256-ctr", "-salt", "--nosalt", *options, *FILES)
    enc.refuses("an empty -S", *CTR, "-S", "", *FILES)


def test_a_keystream_that_the_user_chose_is_allowed(enc):
    for options in [
        [*CTR, "-S", "01" * 8],
        [*CTR, "-nosalt", "-salt"],
        [*CTR, "-k", "-nosalt"],
        [*CTR, "-nosalt", "-iv", "01" * 16],
        ["-lea-256-ctr", "-K", KEY.hex(), "-iv", "0"],
        ["-lea-256-ctr", "-nosalt", "-K", KEY.hex(), "-iv", "01", "-iv", "00" * 16],
        *([f"-lea-256-{mode}", *PASSWORD, "-nosalt"] for mode in ("ecb", "cbc", "xts")),
    ]:
        stored = enc.run(*options, input=TEXT).stdout
        assert enc.run(*options, "-e", "-d", input=stored).stdout == TEXT


@pytest.mark.parametrize(("mode", "digits"), IV_DIGITS.items())
def test_an_iv_is_neither_cut_nor_padded(enc, oracle, mode, digits):
    for length in (0, 1, digits - 1, digits + 1, digits + 8, 5000):
        options = [f"-lea-256-{mode}", "-K", KEY.hex(), "-iv", "1" * length]
        enc.refuses(f"-iv needs {digits} hex digits", *options, *FILES)
        iv = bytes.fromhex(("1" * length).ljust(digits, "0")[:digits])
        stored = oracle.encrypt(mode.upper().removesuffix("-STREAM"), KEY, iv, TEXT)
        assert enc.run(*options, "-d", input=stored).stdout == TEXT


@pytest.mark.parametrize("bits", KEY_BITS)
def test_half_a_key_is_refused_but_decrypts(enc, oracle, bits):
    for key in (b"", KEY[: bits // 16]):
        options = ["-K", key.hex(), "-iv", "00" * 16]
        for name in (f"-lea{bits}", f"-lea-{bits}-ecb", f"-lea-{bits}-ctr"):
            enc.refuses(f"-K needs {bits // 4} hex digits", name, *options, *FILES)
        stored = oracle.encrypt("CTR", key.ljust(bits // 8, b"\0"), bytes(16), TEXT)
        assert enc.run(f"-lea-{bits}-ctr", *options, "-d", input=stored).stdout == TEXT
