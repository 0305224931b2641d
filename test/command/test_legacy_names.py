"""libcrypto's table of cipher names: who gets LEA there, and the hazards of putting it there."""

import re
import sys

import pytest

from support.applications import compiled
from support.ciphers import ALL_CIPHERS
from support.target import MACHINE, ROOT
from support.tools import need

PROBE = ROOT / "test/support/programs/names_probe.c"
READY = ROOT / "lea-legacy-names.cnf"
ARC = "2.25.24892386331697631884779433613067817530"
OIDS = {
    "LEA-128-CBC": f"{ARC}.1",
    "LEA-192-CBC": f"{ARC}.2",
    "LEA-256-CBC": f"{ARC}.3",
    "LEA-128-GCM": f"{ARC}.4",
    "LEA-192-GCM": f"{ARC}.5",
    "LEA-256-GCM": f"{ARC}.6",
}
CBC = OIDS["LEA-128-CBC"]
ASKED = "legacy-names = yes"
ALL = "legacy-names = all"
WITHDRAWN = ("SIV", "GCM-STREAM", "WRAP-PAD")
ACTIVE = "activate = 1"
FIPS = "alg_section = algs\n"
HIDDEN = "off: the program hides libcrypto's functions"


@pytest.fixture
def config(tmp_path):
    """Writes a config file with these providers' sections, and `last` after the list of them."""

    def write(last="", **providers):
        path = tmp_path / f"{len(list(tmp_path.glob('*.cnf')))}.cnf"
        names = "".join(f"{name} = {name}_sect\n" for name in providers)
        sections = "".join(f"[{name}_sect]\n{lines}\n" for name, lines in providers.items())
        path.write_text(
            f"openssl_conf = init\n[init]\nproviders = list\n{last}[list]\n{names}{sections}"
            "[algs]\ndefault_properties = fips=yes\n"
        )
        return path

    return write


def prober(target, tmp_path):
    program = compiled(target, PROBE, tmp_path)

    def run(default, *steps):
        configured = target.with_env(OPENSSL_CONF=default)
        return configured.run(program, *steps, text=True, timeout=60).stdout.splitlines()

    return run


@pytest.fixture
def probe(each_openssl, tmp_path):
    """The answers of names_probe.c, under a default config file."""
    return prober(each_openssl, tmp_path)


@pytest.fixture
def wide_probe(each_openssl_and_early, tmp_path):
    """The same, on the early releases too."""
    return prober(each_openssl_and_early, tmp_path)


def test_the_oids_are_those_of_the_manual():
    manual = (ROOT / "docs/legacy-names.md").read_text()
    assert dict(re.findall(r"^\| `(LEA-\S+)` \| `([\d.]+)`", manual, re.M)) == OIDS
    assert max(map(len, OIDS.values())) <= 49


@pytest.mark.parametrize("first", [[], ["spawn"]], ids=["alone", "threaded"])
@pytest.mark.parametrize(("setting", "left_out"), [(ASKED, WITHDRAWN), (ALL, ())])
def test_the_unsafe_names_need_all(probe, config, setting, left_out, first):
    steps = [f"same?{cipher.name}" for cipher in ALL_CIPHERS]
    expected = ["no" if cipher.mode in left_out else "yes" for cipher in ALL_CIPHERS]
    assert probe(config(lea=f"{ACTIVE}\n{setting}"), *first, *steps) == expected


def test_every_cipher_is_fetched_with_its_oid(probe):
    names = [cipher.name for cipher in ALL_CIPHERS]
    oids = probe(READY, *(f"fetch?{name}" for name in names))
    assert oids == [OIDS.get(name, "none") for name in names]


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_aliases_mean_cbc(probe, bits):
    steps = [f"same?LEA{bits}", f"init?lea{bits}", f"fetch?LEA{bits}"]
    assert probe(READY, *steps) == ["yes", "yes", OIDS[f"LEA-{bits}-CBC"]]


@pytest.mark.parametrize(
    ("setting", "state"),
    [
        ("", "off"),
        ("legacy-names = no", "off"),
        ("legacy-names = maybe", "off: the setting must be yes, no or all"),
        (ASKED, "on"),
        (ALL, "on"),
    ],
)
def test_an_application_must_ask(probe, config, setting, state):
    steps = ["named?lea-128-cbc", "state?", "errors?", f"fetch?{CBC}"]
    named, oid = ("yes", CBC) if state == "on" else ("no", "none")
    assert probe(config(lea=f"{ACTIVE}\n{setting}"), *steps) == [named, state, "no", oid]


def test_the_other_shipped_files_leave_the_table_alone(probe, tmp_path):
    system = tmp_path / "system.cnf"
    system.write_text(f"openssl_conf = openssl_init\n.include {ROOT}/lea.cnf\n")
    for file in (system, ROOT / "openssl.cnf.example"):
        assert probe(file, "fetch?LEA-128-CBC", "named?LEA-128-CBC") == ["none", "no"]


@pytest.mark.every_platform(MACHINE, "windows")
def test_the_openssl_program_has_them_unless_told_not_to(each_openssl, config):
    def run(setting, *command):
        target = each_openssl.with_env(OPENSSL_CONF=config(default=ACTIVE, lea=setting))
        return target.openssl(*command, text=True).stdout

    assert "-lea-128-cbc" in run(ACTIVE, "enc", "-list")
    assert "-lea" not in run(f"{ACTIVE}\nlegacy-names = no", "enc", "-list")
    assert "-lea" not in run("legacy-names = no", "enc", "-provider", "lea", "-list")
    for setting, has_siv in (("", False), (ASKED, False), (ALL, True)):
        listing = run(f"{ACTIVE}\n{setting}", "list", "-cipher-algorithms")
        legacy = listing.split("Provided:")[0].upper()
        assert "LEA-128-GCM-STREAM" in legacy
        assert "LEA-128-WRAP-PAD" in legacy
        assert ("LEA-128-SIV" in legacy) == has_siv
    mistaken = run(f"{ACTIVE}\nlegacy-names = 2", "list", "-providers", "-verbose")
    assert "legacy-names off: the setting must be yes, no or all" in mistaken


def test_a_programs_own_config_does_not_lose_the_systems(probe, config):
    system = config(FIPS, base=ACTIVE)
    steps = ["digest?MD5", "state?", "named?LEA-128-CBC"]
    assert probe(system, f"config={READY}", *steps) == ["no", "on", "yes"]


def test_without_threads_names_wait_for_the_first_fetch_only_then(probe, config):
    steps = [f"config={READY}", "state?", "fetch?LEA-128-CBC", "state?"]
    assert probe(config(default=ACTIVE), *steps) == ["pending", CBC, "on"]
    assert probe(config(default=""), *steps) == ["on", CBC, "on"]


def lookup_fetches(target):
    """Whether this OpenSSL fetches a name that EVP_get_cipherbyname doesn't know."""
    first_patch = {(3, 0): 15, (3, 1): 7, (3, 2): 3, (3, 3): 2}
    return target.version[2] >= first_patch.get(target.version[:2], 0)


def test_with_threads_names_wait_only_where_a_lookup_fetches(
    wide_probe, each_openssl_and_early, config
):
    fetches = lookup_fetches(each_openssl_and_early)
    # Here the names wait on every release, which shows what a lookup does.
    steps = [f"config={READY}", "named?LEA128"]
    assert wide_probe(config(default=ACTIVE), *steps) == ["yes" if fetches else "no"]
    assert wide_probe(READY, "spawn", "startup", "state?") == ["pending" if fetches else "on"]


@pytest.mark.parametrize("first", [[], ["spawn"]], ids=["alone", "threaded"])
def test_a_lookup_may_come_before_any_fetch(wide_probe, first):
    assert wide_probe(READY, *first, "startup", "init?lea-256-gcm", "errors?") == ["yes", "no"]


def test_without_threads_an_oid_is_known_before_any_fetch(wide_probe):
    assert wide_probe(READY, "startup", f"known?{CBC}") == ["yes"]


@pytest.mark.slow
def test_threads_make_the_first_call(wide_probe, each_openssl_and_early):
    """About one start in fifteen fails if the names don't wait."""
    first = [] if lookup_fetches(each_openssl_and_early) else ["startup"]  # as the manual says
    assert [wide_probe(READY, *first, "race?LEA-256-GCM") for _ in range(100)] == [["yes"]] * 100


def test_the_nested_reading_may_load_us_again(probe):
    assert probe(READY, f"private={READY}", "same?LEA-128-CBC", "init?LEA128") == ["yes", "yes"]


def test_a_private_context_reads_the_default_file_only_for_the_names(
    each_openssl, config, tmp_path
):
    default = config(default=ACTIVE)
    program = compiled(each_openssl, PROBE, tmp_path)
    for setting in ("", ASKED):
        own = config(lea=f"{ACTIVE}\n{setting}")
        command = [need("strace"), "-e", "trace=%file", program, f"private={own}"]
        trace = each_openssl.with_env(OPENSSL_CONF=default).run(*command, text=True).stderr
        assert (str(default) in trace) == bool(setting)


def test_fips_finds_the_name_and_refuses_the_cipher(probe, config):
    fips = config(FIPS, default=ACTIVE, lea=f"{ACTIVE}\n{ASKED}")
    steps = ["named?LEA-128-CBC", "init?LEA-128-CBC", "fetch?LEA-128-CBC", "digest?MD5"]
    assert probe(fips, *steps) == ["yes", "no", "no", "no"]


def test_names_outlive_the_provider(probe, config):
    questions = ["named?LEA-128-CBC", "init?LEA-128-CBC"]
    steps = ["named?LEA-128-CBC", "load", "unload", *questions, "load", *questions]
    assert probe(config(lea=ASKED), *steps) == ["no", "yes", "no", "yes", "yes"]


def test_contexts_share_the_names(probe, config):
    steps = [f"private={READY}", "same?LEA-128-CBC"] * 2
    assert probe(config(), *steps, "init?LEA-128-CBC") == ["yes", "yes", "no"]


def test_threads_load_at_once(probe, config):
    dormant = config(lea=ASKED)
    for _ in range(10):
        assert probe(config(), "digest?SHA256", f"threads={dormant}", "named?LEA256") == ["yes"] * 2


def test_each_libcrypto_of_a_process_gets_its_own(target, pytestconfig):
    others = [
        next(prefix.glob("lib/libcrypto.so.?"))
        for prefix in pytestconfig.getoption("openssl_prefix")
    ]
    if not others:
        pytest.skip("it needs an --openssl-prefix")
    script = """
import ctypes, os, sys
for path in sys.argv[1:]:
    find = ctypes.CDLL(path, os.RTLD_DEEPBIND).EVP_get_cipherbyname
    find.restype = ctypes.c_void_p
    print(find(b"LEA-128-CBC"))
"""
    command = [sys.executable, "-c", script, target.libcrypto, *others]
    stubs = target.with_env(OPENSSL_CONF=READY).run(*command, text=True).stdout.split()
    assert len(set(stubs) - {"None"}) == 1 + len(others)


def build(target, folder, *options):
    program = folder / "probe"
    target.run(need("cc"), f"-I{ROOT}/include", PROBE, "-o", program, *options)
    return program


@pytest.mark.slow
def test_nothing_leaks(target, config, tmp_path):
    program = build(target, tmp_path, "-fsanitize=leak", "-lcrypto")
    steps = [f"private={READY}", f"private={config()}", "named?LEA128"]
    assert target.run(program, *steps, text=True).stdout == "yes\n"


STATIC = ["-Wl,--whole-archive", "-l:libcrypto.a", "-Wl,--no-whole-archive"]
EXPORTED = [*STATIC, "-rdynamic", "-Wl,--allow-multiple-definition"]
OWN_LEA = """
#include <openssl/evp.h>
__attribute__((constructor)) static void add_own(void)
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    const int nid = OBJ_create("2.999.1", "LEA-128-CBC", "lea-128-cbc");
    EVP_add_cipher(EVP_CIPHER_meth_new(nid, 16, 16));
}
"""

# A host's own code, how it links libcrypto, the state that it gets, and LEA-128-CBC's OID there.
HOSTS = {
    "static": ("", EXPORTED, "on", CBC),
    "hidden": ("", STATIC, HIDDEN, "none"),
    "hidden beside a shared one": ("", [*STATIC, "-Wl,--no-as-needed", "-lssl"], HIDDEN, "none"),
    "version 5": (
        "unsigned OPENSSL_version_major(void) { return 5; }",
        EXPORTED,
        "off: this OpenSSL is neither 3 nor 4",
        "none",
    ),
    "moved field": (
        "int EVP_CIPHER_get_iv_length(const int *cipher) { return cipher[2]; }",
        EXPORTED,
        "off: libcrypto's ciphers have an unknown layout",
        "none",
    ),
    "own LEA": (OWN_LEA, ["-w", "-lcrypto"], "on", "2.999.1"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", HOSTS)
def test_unusual_hosts(target, tmp_path, name):
    code, options, state, oid = HOSTS[name]
    (tmp_path / "host.c").write_text(code)
    if name == "hidden beside a shared one":  # or the linker exports what libssl needs
        options = [*options, "-Wl,--exclude-libs,ALL"]
    program = build(target, tmp_path, tmp_path / "host.c", *options)
    answers = target.run(program, f"config={READY}", "state?", "fetch?LEA-128-CBC", text=True)
    assert answers.stdout.splitlines() == [state, oid]
