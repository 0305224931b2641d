"""Options and fixtures. Write the options as --name=VALUE, or pytest takes VALUE for a test."""

import functools
from dataclasses import replace
from pathlib import Path

import pytest

from support.backends import BACKENDS, chosen_backend
from support.ciphers import need_settled_aes
from support.evp import Evp
from support.oracle import Oracle
from support.target import ROOT, Installation, Target
from support.tools import need


def pytest_addoption(parser):
    group = parser.getgroup("lea")
    group.addoption(
        "--build-dir",
        type=Path,
        default=ROOT / "build",
        help="a build configured with -DLEA_BUILD_TESTS=ON (default: build)",
    )
    group.addoption("--all", action="store_true", help="run the slow tests too")
    group.addoption(
        "--openssl-prefix",
        type=Path,
        action="append",
        default=[],
        help="another OpenSSL installation to test with; may be repeated",
    )


def pytest_generate_tests(metafunc):
    # test_cpu.py reports each back end that is left out here, as one skip.
    backends = [pytest.param(each, id=each.name) for each in BACKENDS if each.runs_here()]
    prefixes = metafunc.config.getoption("openssl_prefix")
    others = [pytest.param(prefix, id=prefix.name) for prefix in prefixes]
    variants = {
        "each_backend": backends,
        "each_openssl": [pytest.param(None, id="system"), *others],
        "each_variant": [*backends, *others],
    }
    for fixture, choices in variants.items():
        if fixture in metafunc.fixturenames:
            metafunc.parametrize(fixture, choices, indirect=True)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("all"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)


def pytest_report_header(config):
    return [] if config.getoption("all") else ["the slow tests are left out: --all adds them"]


@pytest.fixture(scope="session")
def target(pytestconfig):
    """The build, under the `openssl` on PATH, on the back end that it chooses by itself."""
    build_dir = pytestconfig.getoption("build_dir").resolve()
    target = Target(build_dir, Installation(Path(need("openssl"))))
    if not target.module.exists():
        pytest.fail(f"there is no {target.module}: use test/run, or --build-dir=DIR", pytrace=False)
    return target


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
def each_variant(request, target):
    """The target on each back end, then under each --openssl-prefix."""
    return vary(target, request.param)


@pytest.fixture
def evp(each_variant):
    """libcrypto with the provider loaded, in a process of its own."""
    with Evp(each_variant) as evp:
        yield evp


@pytest.fixture
def oracle(target):
    with Oracle(target) as oracle:
        yield oracle


@pytest.fixture(params=["LEA", pytest.param("AES", marks=pytest.mark.slow)])
def family(request, evp):
    """Runs a test on AES as well, to prove that what it asks of LEA is what AES does."""
    if request.param == "AES":
        need_settled_aes(evp.target)
    return request.param
