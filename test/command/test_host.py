"""The two accommodations for the `openssl` program: who gets them, and who must not."""

import os
import subprocess

import pytest

from support.target import MACHINE, ROOT

ENC = ["enc", "-provider", "lea"]
BOTH = {"stream", "default"}
TEXT = b"more than sixteen bytes of text"
RAW_KEY = ["-K", bytes(range(64)).hex(), "-iv", "00" * 16]
PASSWORD = ["-pbkdf2", "-pass", "pass:secret"]
ALSO_ON_WINDOWS = pytest.mark.every_platform(MACHINE, "windows")


def config(providers, *, module="providers", rest=""):
    """A config file's text. `providers` maps each one's name to the lines of its section."""
    names = "".join(f"{name} = {name}_sect\n" for name in providers)
    sections = "".join(f"[{name}_sect]\n{lines}\n" for name, lines in providers.items())
    return f"openssl_conf = init\n[init]\n{module} = list\n{rest}\n[list]\n{names}{sections}"


ACTIVE = "activate = 1"
BROKEN_FIPS = "module = /nonexistent/fips.so\n"

# Each says which providers to use, or might have.
RESTRICTIVE_CONFIGS = {
    "base only": config({"base": ACTIVE}),
    "lea only": config({"lea": ACTIVE}),
    "fips and base": config({"fips": BROKEN_FIPS + ACTIVE, "base": ACTIVE}),
    "fips that fails to load": config({"fips": BROKEN_FIPS + ACTIVE}),
    "activate = 0": config({"fips": BROKEN_FIPS + "activate = 0"}),
    "dotted activate": config({"fips": BROKEN_FIPS + "1.activate = 1"}),
    "dotted module": config({"fips": BROKEN_FIPS + ACTIVE}, module="providers.1"),
    "abbreviated module": config({"fips": BROKEN_FIPS + ACTIVE}, module="provider"),
    "fips property": config({}, rest="alg_section = algs\n[algs]\ndefault_properties = fips=yes"),
    "missing section": "openssl_conf = init\n[init]\nproviders = absent\n",
    "syntax error": config({"fips": BROKEN_FIPS + ACTIVE}) + "[unclosed\n",
}

# Under each of these, OpenSSL loads the default provider by itself.
NEUTRAL_CONFIGS = {
    "no file": None,
    "empty": "",
    "no providers": "openssl_conf = init\n[init]\n",
    "dormant providers": config({"default": "", "lea": ""}),
    "unused section": config({}) + f"[fips_sect]\n{ACTIVE}\n",
}


def configured(target, folder, text):
    path = folder / "openssl.cnf"
    if text is not None:
        path.write_text(text)
    return target.with_env(OPENSSL_CONF=path)


def alias(program, folder, name):
    link = folder / name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(program)
    return link


def accommodations(target, folder, name, arguments):
    """What a program of that name meets. It fails if loading left anything on the error queue."""
    probe = alias(target.program("host_probe"), folder, name)
    return set(target.run(probe, *arguments, text=True).stdout.split())


def has_default_provider(target, *options):
    """Whether the real `openssl enc` finds AES, whatever the default properties ask for."""
    aes = ["-propquery", "-fips", "-aes-128-ecb", "-K", "00" * 16]
    return target.openssl("enc", *options, *aes, input=TEXT, check=False).returncode == 0


@pytest.mark.parametrize(
    "name", ["openssl", "openssl3", "openssl-3.5.1", "openssl.exe", "openssl3.0.exe", "a b/openssl"]
)
def test_names_of_the_openssl_program(target, tmp_path, name):
    assert accommodations(target, tmp_path, name, ENC) == BOTH


@pytest.mark.parametrize(
    "name",
    [
        "application",
        "openssl_demo",
        "myopenssl",
        "openss",
        "OpenSSL",
        "openssl-",
        "openssl.",
        "openssl.3",
        "openssl3.",
        "openssl3x",
        "openssl.exe.bak",
        "openssl/application",
        "x\\openssl",
        "openssl" + "1" * 100 + "x",
    ],
)
def test_other_programs_see_nothing(target, tmp_path, name):
    assert accommodations(target, tmp_path, name, ENC) == set()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], set()),
        (["enc"], {"stream"}),
        (["enc", "--provider", "lea"], BOTH),
        (["enc", "-provider=lea"], BOTH),
        (["enc", "-provider-path", "x", "-provider", "lea"], BOTH),
        (["enc", "", "x" * 100_000, "-provider", "lea"], BOTH),
        ([*ENC, "-provider", "base"], {"stream"}),
        ([*ENC, "--provider=" + "x" * 100], {"stream"}),
        ([*ENC, "x" * 100_000, "-provider", "base"], {"stream"}),
        (["speed", "-provider", "lea"], {"default"}),
        (["speed", "-provider", "lea", "-config", "x"], set()),
        (["speed", "--config=x", "-provider", "lea"], set()),
        (["mac", "-provider", "lea"], {"default"}),
        (["kdf", "-provider", "lea"], {"default"}),
        (["req", "-provider", "lea"], set()),
        (["lea-256-xts"], {"stream"}),
        (["LEA128", "-provider", "lea"], BOTH),
        (["base64", "-provider", "lea"], BOTH),
        (["le", "-provider", "lea"], set()),
        (["encrypt", "-provider", "lea"], set()),
        (["x/enc", "-provider", "lea"], set()),
        (["", *ENC], set()),
        (["list", *ENC], set()),
    ],
)
def test_command_lines(target, tmp_path, arguments, expected):
    assert accommodations(target, tmp_path, "openssl", arguments) == expected


@pytest.mark.parametrize("name", RESTRICTIVE_CONFIGS)
@ALSO_ON_WINDOWS
def test_restrictive_config_is_not_widened(each_openssl, tmp_path, name):
    restricted = configured(each_openssl, tmp_path, RESTRICTIVE_CONFIGS[name])
    assert not has_default_provider(restricted, "-provider", "lea")


@pytest.mark.parametrize("name", NEUTRAL_CONFIGS)
@ALSO_ON_WINDOWS
def test_neutral_config_keeps_the_default_provider(each_openssl, tmp_path, name):
    neutral = configured(each_openssl, tmp_path, NEUTRAL_CONFIGS[name])
    assert has_default_provider(neutral, "-provider", "lea")


@pytest.mark.parametrize("name", NEUTRAL_CONFIGS)
def test_reading_the_config_leaves_no_errors(target, tmp_path, name):
    neutral = configured(target, tmp_path, NEUTRAL_CONFIGS[name])
    assert accommodations(neutral, tmp_path, "openssl", ENC) == BOTH


def test_activation_by_some_other_config_file_is_not_widened(target, tmp_path):
    (tmp_path / "other.cnf").write_text(RESTRICTIVE_CONFIGS["lea only"])
    restricted = target.with_env(PROBE_CONFIG=tmp_path / "other.cnf")
    assert accommodations(restricted, tmp_path, "openssl", ENC) == {"stream"}


def test_a_provider_that_is_already_active_is_not_widened(target, tmp_path):
    restricted = target.with_env(PROBE_PROVIDER="base")
    assert accommodations(restricted, tmp_path, "openssl", ENC) == {"stream"}


@ALSO_ON_WINDOWS
def test_included_config_is_not_widened(each_openssl, tmp_path):
    included = tmp_path / "fips.cnf"
    included.write_text(RESTRICTIVE_CONFIGS["fips that fails to load"])
    restricted = configured(each_openssl, tmp_path, f".include {included}\n")
    assert not has_default_provider(restricted, "-provider", "lea")


@pytest.mark.parametrize("included", [False, True], ids=["itself", "included"])
@pytest.mark.parametrize("kind", ["pipe", "fifo"])
def test_a_config_that_can_be_read_only_once_is_not_widened(each_openssl, tmp_path, kind, included):
    text = RESTRICTIVE_CONFIGS["fips that fails to load"]
    os.mkfifo(tmp_path / "fifo")
    path = tmp_path / "fifo" if kind == "fifo" else "/dev/stdin"
    restricted = each_openssl.with_env(OPENSSL_CONF=path)
    if included:
        restricted = configured(each_openssl, tmp_path, f".include = {path}\n")
    aes = [*ENC, "-aes-128-ecb", "-K", "00" * 16, "-in", os.devnull]
    with subprocess.Popen(["sh", "-c", 'printf %s "$0" > "$1"', text, tmp_path / "fifo"]) as writer:
        result = restricted.openssl(*aes, input=text.encode(), check=False, timeout=30)
        writer.kill()
    assert (result.returncode, result.stdout) == (1, b"")


def test_a_neutral_config_may_include_files_and_folders(each_openssl, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "part.cnf").write_text("a = b\r\n")
    text = f".include {tmp_path}/more\r\n  .include = {tmp_path}/part.cnf # a remark\n"
    assert has_default_provider(configured(each_openssl, tmp_path, text), "-provider", "lea")


def test_speeds_own_config_is_not_widened(each_openssl, tmp_path):
    (tmp_path / "base.cnf").write_text(RESTRICTIVE_CONFIGS["base only"])
    command = ["speed", "-provider", "lea", "-config", tmp_path / "base.cnf", "-evp", "sha256"]
    assert each_openssl.openssl(*command, check=False).returncode == 1


def test_lea_still_works_under_a_restrictive_config(each_openssl, tmp_path):
    restricted = configured(each_openssl, tmp_path, RESTRICTIVE_CONFIGS["base only"])
    command = [*ENC, "-lea-256-xts", *RAW_KEY]
    expected = each_openssl.openssl(*command, input=TEXT).stdout
    assert restricted.openssl(*command, input=TEXT).stdout == expected


@pytest.mark.parametrize("providers", [("lea", "base"), ("base", "lea")], ids="-".join)
@ALSO_ON_WINDOWS
def test_a_chosen_set_of_providers_is_not_widened(each_openssl, providers):
    assert not has_default_provider(each_openssl, *(f"-provider={name}" for name in providers))


@ALSO_ON_WINDOWS
def test_the_installations_own_config_works(each_openssl):
    stock = each_openssl.with_env(OPENSSL_CONF=None)
    assert len(stock.openssl(*ENC, "-lea-256-xts", *PASSWORD, input=TEXT).stdout) == 16 + len(TEXT)


def test_renamed_openssl_must_ask_for_everything(each_openssl, tmp_path):
    renamed = alias(each_openssl.installation.program, tmp_path, "crypt-tool")
    explicit = [*ENC, "-provider", "default"]

    refused = each_openssl.run(renamed, *explicit, "-lea-256-xts", *RAW_KEY, check=False)
    assert refused.returncode != 0
    assert b"XTS ciphers not supported" in refused.stderr

    stream = ["-lea-256-xts-stream", *PASSWORD]
    assert each_openssl.run(renamed, *ENC, *stream, input=TEXT, check=False).returncode != 0

    encrypted = each_openssl.run(renamed, *explicit, *stream, input=TEXT).stdout
    decrypted = each_openssl.openssl(*ENC, "-lea-256-xts", "-d", *PASSWORD, input=encrypted).stdout
    assert decrypted == TEXT


@ALSO_ON_WINDOWS
def test_example_config_adds_lea_and_keeps_the_default_provider(each_openssl):
    example = each_openssl.with_env(OPENSSL_CONF=ROOT / "openssl.cnf.example")
    assert has_default_provider(example)
    encrypted = example.openssl("enc", "-lea-256-xts", *PASSWORD, input=TEXT).stdout
    assert example.openssl(*ENC, "-lea-256-xts", "-d", *PASSWORD, input=encrypted).stdout == TEXT
