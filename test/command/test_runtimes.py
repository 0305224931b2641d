"""The real PHP, Ruby and Node.js, under the ready config file."""

import collections
from pathlib import Path

import pytest

from support import apt
from support.ciphers import ALL_CIPHERS, sample
from support.manual import code_blocks
from support.target import ROOT
from support.tools import need

pytestmark = pytest.mark.slow

KEY = sample(32, "key")
READY = ROOT / "lea-legacy-names.cnf"
MANUAL = ROOT / "docs/legacy-names.md"
SCRIPTS = ROOT / "test/command/runtimes"
SUFFIXES = {"php": "php", "ruby": "rb", "node": "js"}

# What gives the manual's lines their key, and what prints their results, one a line.
HARNESSES = {
    "php": (
        f"<?php $key = hex2bin('{KEY.hex()}');",
        "echo bin2hex($iv . $sealed . $tag), PHP_EOL, $text, PHP_EOL,"
        " openssl_pkey_get_details($private)['key'];",
    ),
    "ruby": (
        f"key = ['{KEY.hex()}'].pack('H*')",
        "puts (iv + sealed + tag).unpack1('H*'), text, private_key.public_to_pem",
    ),
    "js": (
        f"const key = Buffer.from('{KEY.hex()}', 'hex');",
        "console.log(Buffer.concat([iv, sealed, tag]).toString('hex') + '\\n' + text);"
        "process.stdout.write("
        "crypto.createPublicKey(privateKey).export({type: 'spki', format: 'pem'}));",
    ),
}


def debians_node(target, folder):
    """Its command, to run in `folder`. The one on PATH may be another maker's."""
    root = apt.unpack("nodejs", ["nodejs"], depends=True)
    libraries = Path("usr/lib") / target.run("cc", "-print-multiarch", text=True).stdout.strip()

    def gather(private):
        private.mkdir()
        for path in (root / libraries).glob("lib*.so.*"):
            if path.name.startswith("libnode"):
                # It reads parts of itself from a fixed path, which this makes relative.
                moved = path.read_bytes().replace(b"/usr/share/nodejs/", b"usr//share/nodejs/")
                (private / path.name).write_bytes(moved)
            elif not ("/" / libraries / path.name).exists():
                (private / path.name).symlink_to(path)

    (folder / "usr").symlink_to(root / "usr")
    private = apt.cached("nodejs-libraries", gather)
    return ["env", f"LD_LIBRARY_PATH={private}", root / "usr/bin/node"]


@pytest.mark.parametrize(
    ("language", "program"), [("php", "php"), ("ruby", "ruby"), ("js", "node"), ("js", "debian")]
)
def test_encrypts_decrypts_and_loads_a_key(target, oracle, tmp_path, language, program):
    before, after = HARNESSES[language]
    (lines,) = code_blocks(MANUAL, language)
    (tmp_path / "script").write_text(f"{before}\n{lines}\n{after}\n")
    key = target.openssl("genpkey", "-algorithm", "EC", "-pkeyopt", "group:P-256").stdout
    public = target.openssl("pkey", "-pubout", input=key).stdout.decode()
    command = debians_node(target, tmp_path) if program == "debian" else [need(program)]

    def run(config, check=True):
        configured = target.with_env(OPENSSL_CONF=ROOT / config)
        return configured.run(*command, "script", cwd=tmp_path, text=True, check=check)

    for form in ([], ["-traditional"]):
        lock = ["-provider", "lea", "-provider", "default", "-lea256", "-passout", "pass:secret"]
        target.openssl("pkey", *lock, *form, "-out", tmp_path / "key.pem", input=key)
        sealed, text, loaded = run("lea-legacy-names.cnf").stdout.split("\n", 2)
        iv, rest = bytes.fromhex(sealed[:24]), bytes.fromhex(sealed[24:])
        assert rest == oracle.encrypt("GCM", KEY, iv, b"hello")
        assert (text, loaded) == ("hello", public)
    assert run("openssl.cnf.example", check=False).returncode != 0


@pytest.fixture
def script(target, tmp_path):
    """Runs some code in a runtime, with a `setting` added to the provider's section."""

    def run(runtime, code, setting="", **options):
        config = tmp_path / "openssl.cnf"
        config.write_text(f"{READY.read_text()}{setting}\n")
        (tmp_path / "script").write_text(f"<?php {code}" if runtime == "php" else code)
        configured = target.with_env(OPENSSL_CONF=config)
        return configured.run(need(runtime), "script", cwd=tmp_path, text=True, **options).stdout

    return run


@pytest.fixture
def private_key(target, tmp_path):
    options = ["-algorithm", "RSA", "-pkeyopt", "bits:1024", "-out", tmp_path / "key.pem"]
    target.openssl("genpkey", *options)
    return (tmp_path / "key.pem").read_text()


@pytest.mark.usefixtures("private_key")
@pytest.mark.parametrize("runtime", SUFFIXES)
def test_every_name_is_refused_or_reads_back(script, runtime):
    cases = "".join(
        f"{cipher.name} {keyed.key.hex()} {keyed.iv.hex()} {sample(length).hex()}\n"
        for cipher in ALL_CIPHERS
        for keyed in [cipher.keyed()]
        for length in (0, 1, 15, 16, 17, 32, 100, 5000)
    )
    code = (SCRIPTS / f"round_trips.{SUFFIXES[runtime]}").read_text().removeprefix("<?php")
    outcomes = collections.defaultdict(set)
    for line in script(runtime, code, input=cases).splitlines():
        name, use, outcome = line.split()
        outcomes[outcome].add((name.split("-", 2)[2], use))

    # The manual's two traps, which AES shares.
    assert outcomes["lost"] == (set() if runtime == "php" else {("GCM", "pem"), ("XTS", "pieces")})
    assert {mode for mode, _ in outcomes["ignored"]}.isdisjoint({"GCM", "CCM", "GCM-STREAM"})
    working = {mode for mode, use in outcomes["read"] if use == "message"}
    assert working == {cipher.mode for cipher in ALL_CIPHERS} - {"SIV", "GCM-STREAM", "WRAP-PAD"}


def test_a_key_that_was_written_under_gcm_can_be_recovered(target, script, private_key, tmp_path):
    code = """require 'openssl'
        key = OpenSSL::PKey.read(File.read('key.pem'))
        puts key.to_pem(OpenSSL::Cipher.new('lea-256-gcm'), 'secret')"""
    (tmp_path / "lost.pem").write_text(script("ruby", code))
    (commands,) = code_blocks(MANUAL, "bash")
    target.run("bash", "-e", "-o", "pipefail", "-c", commands, cwd=tmp_path)
    assert (tmp_path / "found.pem").read_text() == private_key


# What release 1.0.0 made of STORED_TEXT, under a key of 32 "k"s and an IV of "i"s.
STORED_TEXT = "stored by 1.0.0"
WITHDRAWN = {
    "SIV": (
        "ruby",
        """require 'openssl'
        sealed = ['012bad13b255bc01384c51d79a6c07603f9190314078757495f569bc4867b6'].pack('H*')
        cipher = OpenSSL::Cipher.new('lea-128-siv').decrypt
        cipher.key, cipher.auth_tag = 'k' * 32, sealed[-16..]
        print cipher.update(sealed[...-16]) + cipher.final""",
    ),
    "GCM-STREAM": (
        "php",
        """$sealed = hex2bin('bab3d8be401638f7dfb0f716c9dc013fd1541a8d9523ba419dde60d1438a02');
        echo openssl_decrypt($sealed, 'lea-256-gcm-stream', str_repeat('k', 32), OPENSSL_RAW_DATA,
                             'iiiiiiiiiiii');""",
    ),
    "WRAP-PAD": (
        "node",
        """const crypto = require('crypto');
        const cipher = crypto.createDecipheriv('lea-256-wrap-pad', 'k'.repeat(32), 'iiii');
        const sealed = Buffer.from('1ba7a0b6d3974f3544ac137c04cfe4abe1379d6b727c3d22', 'hex');
        process.stdout.write(Buffer.concat([cipher.update(sealed), cipher.final()]));""",
    ),
}


@pytest.mark.parametrize("mode", WITHDRAWN)
def test_data_under_a_withdrawn_name_opens_with_all(script, mode):
    assert STORED_TEXT not in script(*WITHDRAWN[mode], check=False)
    assert script(*WITHDRAWN[mode], "legacy-names = all") == STORED_TEXT


def test_php_has_lea_on_every_release(each_openssl_and_early):
    """PHP looks its cipher up by name before it fetches anything."""
    release = each_openssl_and_early
    if release.version[0] != 3:
        pytest.skip("this PHP is linked with OpenSSL 3")
    code = """echo openssl_cipher_iv_length('lea-256-gcm'), PHP_EOL,
        file_get_contents('/proc/self/maps');"""
    folder = release.installation.prefix / "lib"
    configured = release.with_env(OPENSSL_CONF=READY, LD_LIBRARY_PATH=folder)
    length, maps = configured.run(need("php"), "-r", code, text=True).stdout.split("\n", 1)
    assert length == "12"
    assert release.libcrypto in maps


# Code that prints a message, or its ciphertext and tag in hex. A refusal prints nothing.
OPEN = {
    "php": """[$sealed, $tag] = [hex2bin('{sealed}'), hex2bin('{tag}')];
        echo @openssl_decrypt($sealed, 'lea-256-{mode}', str_repeat('k', 32), OPENSSL_RAW_DATA,
                              '{iv}', $tag);""",
    "ruby": """begin
          cipher = OpenSSL::Cipher.new('lea-256-{mode}').decrypt
          cipher.iv_len = '{iv}'.size
          cipher.auth_tag = ['{tag}'].pack('H*')
          cipher.key, cipher.iv = 'k' * 32, '{iv}'
          print cipher.update(['{sealed}'].pack('H*')) + cipher.final
        rescue OpenSSL::Cipher::CipherError
        end;""",
    "node": """try {{
          const tag = Buffer.from('{tag}', 'hex'), options = {{authTagLength: tag.length}};
          const cipher = crypto.createDecipheriv('lea-256-{mode}', 'k'.repeat(32), '{iv}', options);
          cipher.setAuthTag(tag);
          process.stdout.write(Buffer.concat([cipher.update('{sealed}', 'hex'), cipher.final()]));
        }} catch {{}}""",
}
SEAL = {
    "php": """$sealed = @openssl_encrypt('{text}', 'lea-256-{mode}', str_repeat('k', 32),
                                   OPENSSL_RAW_DATA, '{iv}', $tag, '', {tag_size});
        echo $sealed === false ? '' : bin2hex($sealed . $tag);""",
    "ruby": """cipher = OpenSSL::Cipher.new('lea-256-{mode}').encrypt
        cipher.iv_len = '{iv}'.size
        cipher.key, cipher.iv = 'k' * 32, '{iv}'
        sealed = cipher.update('{text}') + cipher.final
        print (sealed + cipher.auth_tag({tag_size})).unpack1('H*')""",
    "node": """const options = {{authTagLength: {tag_size}}};
        const cipher = crypto.createCipheriv('lea-256-{mode}', 'k'.repeat(32), '{iv}', options);
        const sealed = Buffer.concat([cipher.update('{text}'), cipher.final()]);
        process.stdout.write(sealed.toString('hex') + cipher.getAuthTag().toString('hex'));""",
}
IMPORTS = {"php": "", "ruby": "require 'openssl';", "node": "const crypto = require('crypto');"}
IV = "i" * 12


def opening(runtime, mode, iv, sealed, *tags):
    """Code that tries each tag."""
    calls = (OPEN[runtime].format(mode=mode, iv=iv, sealed=sealed, tag=tag) for tag in tags)
    return IMPORTS[runtime] + "\n".join(calls)


def sealing(runtime, mode, iv, tag_size):
    fields = {"mode": mode, "iv": iv, "tag_size": tag_size, "text": STORED_TEXT}
    return IMPORTS[runtime] + SEAL[runtime].format(**fields)


@pytest.mark.parametrize("runtime", ["php", "ruby"])  # Node.js takes no tag under 4 bytes
def test_no_one_byte_tag_opens_a_changed_message(script, oracle, runtime):
    sealed = bytearray(oracle.encrypt("GCM", b"k" * 32, IV.encode(), b"pay 100")[:-16])
    sealed[4] ^= ord("1") ^ ord("9")
    code = opening(runtime, "gcm", IV, sealed.hex(), *(f"{tag:02x}" for tag in range(256)))
    assert script(runtime, code) == ""
    assert script(runtime, code, "min-tag-length = 1") == "pay 900"


@pytest.mark.parametrize("runtime", SUFFIXES)
def test_a_short_gcm_tag_needs_the_setting(script, runtime):
    sealed, tag = "bab3d8be401638f7dfb0f716c9dc01", "3fd1541a8d9523ba"  # from release 1.0.0
    read, write = opening(runtime, "gcm", IV, sealed, tag), sealing(runtime, "gcm", IV, 8)
    assert script(runtime, read) == ""
    assert sealed not in script(runtime, write, check=False)
    assert script(runtime, read, "min-tag-length = 8") == STORED_TEXT
    assert script(runtime, write, "min-tag-length = 8") == sealed + tag


@pytest.mark.parametrize("runtime", SUFFIXES)
@pytest.mark.parametrize(
    ("iv", "sealed", "tag"),  # from release 1.0.0
    [
        ("i" * 7, "6f2b1ba81d81d98762bc3ba5ce71f8", "aeb86ef6641ec44f7fb7b665"),
        ("i" * 12, "df32ea7bdffb30322fda6a907c7477", "b00582851dd838f3f5cdbe4c"),
    ],
    ids=["7", "12"],
)
def test_ccm_uses_the_whole_iv(script, oracle, runtime, iv, sealed, tag):
    assert oracle.encrypt("CCM", b"k" * 32, iv.encode(), STORED_TEXT.encode()).hex()[:30] == sealed
    assert script(runtime, sealing(runtime, "ccm", iv, 12)) == sealed + tag
    assert script(runtime, opening(runtime, "ccm", iv, sealed, tag)) == STORED_TEXT


def test_ruby_needs_an_iv_length_to_encrypt_in_ccm_but_not_to_decrypt(script):
    code = """require 'openssl'
        start = ->(way) { OpenSSL::Cipher.new('lea-256-ccm').send(way) }
        cipher, decipher = start.(:encrypt), start.(:decrypt)
        decipher.auth_tag = ['aeb86ef6641ec44f7fb7b665'].pack('H*')
        [cipher, decipher].each { |each| each.key, each.iv = 'k' * 32, 'i' * 7 }
        puts((cipher.update('text') rescue 'refused'))
        puts decipher.update(['6f2b1ba81d81d98762bc3ba5ce71f8'].pack('H*'))"""
    assert script("ruby", code).splitlines() == ["refused", STORED_TEXT]


@pytest.mark.parametrize("mode", ["ctr", "cfb", "cfb8", "ofb", "gcm"])
def test_rubys_reset_repeats_no_keystream(script, mode):
    code = f"""require 'openssl'
        cipher = OpenSSL::Cipher.new('lea-256-{mode}').encrypt
        seal = lambda do
          puts (cipher.update('0' * 12) + cipher.final).unpack1('H*')
        rescue OpenSSL::Cipher::CipherError
          puts 'refused'
        end
        cipher.key = 'k' * 32
        cipher.random_iv
        seal.call
        cipher.reset
        seal.call
        cipher.reset.random_iv
        seal.call"""
    first, after_reset, with_new_iv = script("ruby", code).splitlines()
    assert (after_reset == "refused") == (mode != "ctr")  # which goes on to its next block
    assert "refused" not in (first, with_new_iv)
    assert len({first, after_reset, with_new_iv}) == 3


@pytest.mark.parametrize("mode", ["ctr", "cfb", "cfb8", "ofb"])
def test_ruby_must_give_an_iv(script, mode):
    code = f"""require 'openssl'
        cipher = OpenSSL::Cipher.new('lea-256-{mode}').encrypt
        cipher.key = 'k' * 32
        print((cipher.update('text') rescue 'refused'))"""
    assert script("ruby", code) == "refused"
