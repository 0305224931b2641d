"""Options and fixtures. Write the options as --name=VALUE, or pytest takes VALUE for a test."""

import collections
import functools
import hashlib
import itertools
import signal
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from support.apt import marks_for
from support.backends import BACKENDS, chosen_backend
from support.ciphers import need_settled_aes
from support.cryptsetups import NEWER, with_cryptsetup_of
from support.evp import Evp
from support.file_format import seal
from support.lea_file import KEY, TEXT, LeaFile
from support.mount_rig import open_rig
from support.oracle import Oracle
from support.platforms import PLATFORMS, TAKING_TURNS, target_on
from support.target import MACHINE, ROOT, Installation, Target
from support.tools import need

ON_EVERY_TURN = ("test_vectors", "test_self_test", "test_approved")


def pytest_addoption(parser):
    group = parser.getgroup("lea")
    group.addoption(
        "--build-dir",
        type=Path,
        default=ROOT / "build",
        help="a build configured with -DLEA_BUILD_TESTS=ON (default: build)",
    )
    group.addoption("--all", action="store_true", help="run the slow tests too")
    group.addoption("--long", action="store_true", help="run the long tests, and no others")
    group.addoption(
        "--openssl-prefix",
        type=Path,
        action="append",
        default=[],
        help="another OpenSSL installation to test with; may be repeated",
    )
    group.addoption(
        "--early-openssl-prefix",
        type=Path,
        action="append",
        default=[],
        help="the same, but only for the tests of what early releases do differently",
    )


def variants_of(backends, prefixes=(), early_prefixes=()):
    """The choices of each fixture that varies the target, by their names in a test's id."""
    backends = {each.label: each for each in backends}
    others = {prefix.name: prefix for prefix in prefixes}
    early = {prefix.name: prefix for prefix in early_prefixes}
    return {
        "each_backend": backends,
        "each_openssl": {"system": None, **others},
        "each_openssl_and_early": {"system": None, **others, **early},
        "each_variant": backends | others,
    }


def pytest_configure():
    # A background job ignores these, and its children would too. A handler isn't inherited.
    for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_generate_tests(metafunc):
    # test_cpu.py reports each back end that is left out here, as one skip.
    runnable = [each for each in BACKENDS if each.runs_here()]
    prefixes = map(metafunc.config.getoption, ("openssl_prefix", "early_openssl_prefix"))
    variants = {None: variants_of(runnable, *prefixes)}
    fixtures = [name for name in variants[None] if name in metafunc.fixturenames]
    if releases := metafunc.definition.get_closest_marker("every_cryptsetup"):
        newer = [
            pytest.param(NEWER[name], id=name, marks=marks_for(NEWER[name]))
            for name in releases.args or NEWER
        ]
        cases = [pytest.param(None, id="system"), *newer]
        metafunc.parametrize("target", cases, indirect=True, scope="module")
    marker = metafunc.definition.get_closest_marker("every_platform")
    if not marker or "target" not in metafunc.fixturenames:
        for fixture in fixtures:
            choices = variants[None][fixture]
            metafunc.parametrize(fixture, choices.values(), ids=list(choices), indirect=True)
        return

    variants |= {each: variants_of(each.backends) for each in PLATFORMS}
    cases = []
    for platform, choices in variants.items():
        if marker.args and (platform.name if platform else MACHINE) not in marker.args:
            continue
        for choice in itertools.product(*(choices[fixture].items() for fixture in fixtures)):
            names = [platform.name if platform else "native", *(name for name, _ in choice)]
            values = [platform, *(value for _, value in choice)]
            marks = [pytest.mark.slow] if platform else []
            cases.append(pytest.param(*values, id="-".join(names), marks=marks))
    if not cases:
        skip = pytest.mark.skip(reason=f"it is for {' and '.join(marker.args)}")
        cases.append(pytest.param(None, *(None for _ in fixtures), id="native", marks=skip))
    metafunc.parametrize(["target", *fixtures], cases, indirect=True, scope="module")


def is_another_platforms_turn(item, platform):
    """Every platform runs the tests of its kernels and of its module. A hash deals out the rest."""
    folder, file = item.path.parent.name, item.path.stem
    if platform not in TAKING_TURNS or folder in ("core", "build") or file in ON_EVERY_TURN:
        return False
    turn = hashlib.sha256(item.function.__name__.encode()).digest()[0] % len(TAKING_TURNS)
    return platform is not TAKING_TURNS[turn]


def beyond_the_samples(items):
    """The cases that every_platform(cases=N) leaves out. A hash of their names chooses them."""
    counts = collections.Counter()
    for item in sorted(items, key=lambda item: hashlib.sha256(item.nodeid.encode()).digest()):
        marker = item.get_closest_marker("every_platform")
        params = item.callspec.params if hasattr(item, "callspec") else {}
        if marker and params.get("target"):
            group = (item.function, params["target"])
            is_full = counts[group] == marker.kwargs.get("cases")
            is_aes = params.get("algorithm") == "AES"  # what AES does is settled natively
            if is_full or is_aes or is_another_platforms_turn(item, params["target"]):
                yield item
            else:
                counts[group] += 1


def pytest_collection_modifyitems(config, items):
    long = {item for item in items if item.get_closest_marker("long")}
    if config.getoption("long"):
        left_out = set(items) - long
    elif config.getoption("all"):
        left_out = long | set(beyond_the_samples(items))
    else:
        left_out = long | {item for item in items if item.get_closest_marker("slow")}
    config.hook.pytest_deselected(items=[item for item in items if item in left_out])
    items[:] = [item for item in items if item not in left_out]


def pytest_report_header(config):
    if config.getoption("long"):
        return []
    slow = [] if config.getoption("all") else ["the slow tests are left out: --all adds them"]
    return [*slow, "the long tests are left out: test/run-long runs them"]


@pytest.fixture(scope="session")
def native(pytestconfig):
    """The build, under the `openssl` on PATH, on the back end that it chooses by itself."""
    build_dir = pytestconfig.getoption("build_dir").resolve()
    target = Target(build_dir, Installation(Path(need("openssl"))))
    if not target.module.exists():
        pytest.fail(f"there is no {target.module}: use test/run, or --build-dir=DIR", pytrace=False)
    return target


@pytest.fixture(scope="session")
def target(request, native):
    """The native target. A test marked every_platform gets each of support/platforms.py too,
    and one marked every_cryptsetup each of support/cryptsetups.py."""
    choice = getattr(request, "param", None)
    if isinstance(choice, str):
        return with_cryptsetup_of(native, choice)
    return target_on(choice, native) if choice else native


@functools.cache
def vary(target, variant):
    """The target on a Backend, or under the OpenSSL at a prefix. None leaves it as it is."""
    if variant is None:
        return target
    if isinstance(variant, Path):
        return replace(target, installation=Installation(variant.resolve() / "bin" / "openssl"))
    narrowed = target.with_env(**variant.variables)
    assert chosen_backend(narrowed) == variant.name
    return narrowed


@pytest.fixture
def each_backend(request, target):
    """The target, narrowed to each back end in turn."""
    return vary(target, request.param)


@pytest.fixture
def each_openssl(request, target):
    """The target under the system's OpenSSL, then under each --openssl-prefix."""
    return vary(target, request.param)


@pytest.fixture
def each_openssl_and_early(request, target):
    """As each_openssl, then under each --early-openssl-prefix."""
    return vary(target, request.param)


@pytest.fixture
def each_variant(request, target):
    """The target on each back end, then under each --openssl-prefix."""
    return vary(target, request.param)


@pytest.fixture
def evp(each_variant):
    """libcrypto with the provider loaded, in a process of its own."""
    with Evp(each_variant) as evp:
        yield evp


@pytest.fixture
def oracle(native):
    with Oracle(native) as oracle:
        yield oracle


@pytest.fixture(params=["LEA", pytest.param("AES", marks=pytest.mark.slow)])
def algorithm(request, evp):
    """Runs a test on AES as well, to prove that what it asks of LEA is what AES does."""
    if request.param == "AES":
        need_settled_aes(evp.target)
    return request.param


@pytest.fixture
def memory_path():
    """A folder in memory. On a disk, cryptsetup may wipe each keyslot dozens of times."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.fixture
def rig(target, tmp_path):
    with open_rig(target, tmp_path) as opened:
        yield opened


@pytest.fixture
def lea(native, memory_path):
    """lea-file, in a folder that holds two key files and a passphrase file."""
    return LeaFile(native, memory_path)


@pytest.fixture(scope="session")
def sealed(native):
    """support.lea_file's TEXT, encrypted with its KEY."""
    with Oracle(native) as oracle:
        return seal(oracle, KEY, TEXT)
