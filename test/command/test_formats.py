"""CMS, S/MIME and the key formats under LEA. Every OpenSSL reads what each one writes."""

import re
from dataclasses import replace

import pytest

from support.ciphers import ALL_CIPHERS
from support.manual import code_blocks
from support.target import ROOT, Installation

PROVIDERS = ["-provider", "lea", "-provider", "default"]
TEXT = b"A message of more than one block.\r\n"
OUT, IN = "-passout pass:secret", "-passin pass:secret"
SECRET = f"-secretkey {'5a' * 32}"
CBC = ["lea-128-cbc", "lea-192-cbc", "lea256"]
GCM = ["lea-128-gcm", "lea-192-gcm", "lea-256-gcm"]
OPEN = "-decrypt -inkey rsa -recip cert"

# How to write a message, how to read it, and the ciphers that AES can use there.
MESSAGES = {
    "certificate": ("cms -encrypt -{} -recip cert", f"cms {OPEN}", CBC + GCM),
    "stream": ("cms -encrypt -stream -{} -recip cert", f"cms {OPEN}", [CBC[0], GCM[2]]),
    "password": ("cms -encrypt -{} -pwri_password pw", "cms -decrypt -pwri_password pw", CBC),
    "secret key": (
        f"cms -encrypt -{{}} {SECRET} -secretkeyid 01",
        f"cms -decrypt {SECRET} -secretkeyid 01",
        [CBC[0], GCM[2]],
    ),
    "encrypted data": (
        f"cms -EncryptedData_encrypt -{{}} {SECRET}",
        f"cms -EncryptedData_decrypt {SECRET}",
        ["lea-256-cbc"],
    ),
    "smime": ("smime -encrypt -{} cert", f"smime {OPEN}", CBC),
}

# How to write a key, the key, and how to read it.
KEYS = {
    "pkcs8": (f"pkcs8 -topk8 -v2 {{}} -in ec {OUT}", "ec", f"pkcs8 {IN}"),
    "pkey": (f"pkey -{{}} -in ec {OUT}", "ec", f"pkey {IN}"),
    "traditional": (f"pkey -traditional -{{}} -in rsa {OUT}", "rsa", f"pkey {IN}"),
    "rsa": (f"rsa -{{}} -in rsa {OUT}", "rsa", f"rsa {IN}"),
    "ec": (f"ec -{{}} -in ec {OUT}", "ec", f"ec {IN}"),
    "pkcs12": (
        f"pkcs12 -export -keypbe {{0}} -certpbe {{0}} -inkey rsa -in cert {OUT}",
        "rsa",
        f"pkcs12 -noenc {IN}",
    ),
}


@pytest.fixture(scope="module")
def run(native, tmp_path_factory):
    """Runs a command line with both providers, beside two keys and a certificate."""
    folder = tmp_path_factory.mktemp("formats")

    def run(target, line, data=None, check=True):
        subcommand, *rest = line.split()
        return target.openssl(subcommand, *PROVIDERS, *rest, input=data, cwd=folder, check=check)

    run(native, "genpkey -algorithm RSA -pkeyopt bits:1024 -out rsa")
    run(native, "genpkey -algorithm EC -pkeyopt group:P-256 -out ec")
    run(native, "req -x509 -key rsa -subj /CN=test -out cert")
    return run


@pytest.fixture(scope="module")
def readers(native, pytestconfig):
    programs = [each.resolve() / "bin/openssl" for each in pytestconfig.getoption("openssl_prefix")]
    return [native, *(replace(native, installation=Installation(each)) for each in programs)]


@pytest.mark.parametrize("name", MESSAGES)
def test_messages(each_openssl, readers, run, name):
    write, read, ciphers = MESSAGES[name]
    for cipher in ciphers:
        message = run(each_openssl, write.format(cipher), TEXT).stdout
        printed = run(each_openssl, "cms -cmsout -print", message).stdout.decode()
        assert f"algorithm: {cipher.replace('lea256', 'lea-256-cbc')} (2.25." in printed
        for reader in readers:
            assert run(reader, read, message).stdout == TEXT, (cipher, reader.version)


def test_a_changed_gcm_message_is_refused(each_openssl, run):
    message = run(each_openssl, "cms -encrypt -lea-128-gcm -outform DER cert", TEXT).stdout
    changed = message[:-1] + bytes([message[-1] ^ 1])
    assert run(each_openssl, f"cms {OPEN} -inform DER", message).stdout == TEXT
    assert run(each_openssl, f"cms {OPEN} -inform DER", changed, check=False).returncode != 0


@pytest.mark.parametrize("name", KEYS)
def test_keys(each_openssl, readers, run, name):
    write, key, read = KEYS[name]
    expected = run(each_openssl, f"pkey -in {key}").stdout
    for cipher in CBC:
        if (name, cipher) == ("pkcs12", "lea256"):
            continue  # it takes no alias, such as aria256
        locked = run(each_openssl, write.format(cipher)).stdout
        assert each_openssl.openssl(*read.split(), input=locked, check=False).returncode != 0
        for reader in readers:
            assert run(reader, "pkey", run(reader, read, locked).stdout).stdout == expected


@pytest.mark.parametrize("key", ["rsa", "ec"])
def test_traditional_pem_is_refused_or_reads_back(each_openssl, run, key):
    expected = run(each_openssl, f"pkey -in {key}").stdout
    written = set()
    for cipher in ALL_CIPHERS:
        if cipher.bits != 256:
            continue
        line = f"pkey -traditional -{cipher.name} -in {key} {OUT}"
        locked = run(each_openssl, line, check=False)
        if locked.returncode == 0:
            written.add(cipher.mode)
            assert run(each_openssl, f"pkey {IN}", locked.stdout).stdout == expected, cipher.name
    assert written >= {"CBC", "CBC-CTS", "CTR", "CFB", "CFB8", "OFB"}


@pytest.mark.parametrize("option", ["-lea-256-wrap-pad", "--LEA-128-WRAP-PAD"])
@pytest.mark.parametrize(
    "line",
    ["rsa -traditional -in rsa", "pkey -traditional -in rsa", "ec -in ec", "genrsa -traditional"],
)
def test_wrap_pad_is_refused_before_a_key_is_written(
    each_openssl_and_early, run, tmp_path, line, option
):
    (tmp_path / "key").write_text("an older key")
    line = f"{line} {option} {OUT} -out {tmp_path / 'key'}"
    result = run(each_openssl_and_early, line, check=False)
    assert result.returncode == 1
    # `rsa` doesn't print the error queue here.
    assert (b"Unknown" if line.startswith("rsa") else b"read again: use CBC") in result.stderr
    assert (tmp_path / "key").read_text() == "an older key"


def test_genpkey(each_openssl, readers, run):
    locked = run(each_openssl, "genpkey -algorithm ed25519 -lea-256-cbc -pass pass:secret").stdout
    assert b"067817530.3" in each_openssl.openssl("asn1parse", input=locked).stdout
    assert len({run(reader, f"pkey {IN}", locked).stdout for reader in readers}) == 1


def test_keys_from_before_the_legacy_names_open(each_openssl, run):
    text = (ROOT / "test/command/data/old_keys.txt").read_bytes()
    clear, *locked = re.findall(rb"-----BEGIN.*?-----END.*?\n", text, re.S)
    assert len(locked) == 8
    for key in locked:
        assert run(each_openssl, f"ec {IN}", key).stdout == clear


@pytest.mark.parametrize("algorithm", ["aes", "lea"])
@pytest.mark.parametrize(
    "line", ["cms -encrypt -{}-128-ctr cert", f"pkcs8 -topk8 -v2 {{}}-128-ctr -in ec {OUT}"]
)
def test_a_mode_without_an_oid_is_refused(each_openssl, run, line, algorithm):
    assert run(each_openssl, line.format(algorithm), TEXT, check=False).returncode != 0


def test_a_substituted_oid_is_written_and_ours_still_read(each_openssl, run, tmp_path):
    blocks = code_blocks(ROOT / "docs/legacy-names.md", "ini")
    (tmp_path / "oids.cnf").write_text(next(each for each in blocks if "oid_section" in each))
    substituted = each_openssl.with_env(OPENSSL_CONF=tmp_path / "oids.cnf")
    write, read, _ = MESSAGES["certificate"]
    old, new = (run(each, write.format("lea256"), TEXT) for each in (each_openssl, substituted))
    assert b"(2.999.3)" in run(substituted, "cms -cmsout -print", new.stdout).stdout
    for message in (old, new):
        assert run(substituted, read, message.stdout).stdout == TEXT
    for writer in (each_openssl, substituted):
        locked = run(writer, f"pkey -lea256 -in ec {OUT}").stdout
        assert run(substituted, f"pkey {IN}", locked).stdout == run(writer, "pkey -in ec").stdout


def test_enc_lists_what_it_takes(each_openssl, run):
    listed = set(re.findall(r"-(lea\S+)", run(each_openssl, "enc -list").stdout.decode()))
    names = {cipher.name.lower() for cipher in ALL_CIPHERS}
    aead = {name for name in names if name.endswith(("-gcm", "-ccm", "-siv"))}
    assert listed == names - aead | {"lea128", "lea192", "lea256"}


@pytest.mark.parametrize("name", ["lea-256-xts", "LEA-128-XTS", "lea-192-ctr", "lea128"])
def test_a_ciphers_name_is_a_subcommand(each_openssl, name):
    target = each_openssl.with_env(OPENSSL_CONF=ROOT / "openssl.cnf.example")
    options, text = ["-pbkdf2", "-k", "secret", "-S", "00" * 8], TEXT * 500
    encrypted = target.openssl(name, *options, input=text).stdout
    assert encrypted == target.openssl("enc", f"-{name}", *options, input=text).stdout
    assert target.openssl(name, "-d", *options, input=encrypted).stdout == text
