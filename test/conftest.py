"""Options and fixtures. Write the options as --name=VALUE, or pytest takes VALUE for a test."""

from dataclasses import replace
from pathlib import Path

import pytest

from support.backends import BACKENDS, chosen_backend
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
    if "each_openssl" in metafunc.fixturenames:
        prefixes = metafunc.config.getoption("openssl_prefix")
        choices = [pytest.param(None, id="system")]
        choices += [pytest.param(prefix, id=prefix.name) for prefix in prefixes]
        metafunc.parametrize("each_openssl", choices, indirect=True, scope="session")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("all"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="slow: runs with --all"))


@pytest.fixture(scope="session")
def target(pytestconfig):
    """The build, under the `openssl` on PATH, on the back end that it chooses by itself."""
    build_dir = pytestconfig.getoption("build_dir").resolve()
    target = Target(build_dir, Installation(Path(need("openssl"))))
    if not target.module.exists():
        pytest.fail(f"there is no {target.module}: use test/run, or --build-dir=DIR", pytrace=False)
    return target


@pytest.fixture(scope="session", params=BACKENDS, ids=lambda backend: backend.name)
def each_backend(request, target):
    """The target, narrowed to each back end in turn."""
    backend = request.param
    if not backend.runs_here():
        pytest.skip(f"this CPU can't run {backend.name}")
    narrowed = target.with_env(**backend.variables)
    assert chosen_backend(narrowed) == backend.name
    return narrowed


@pytest.fixture(scope="session")
def each_openssl(request, target):
    """The target under the system's OpenSSL, then under each --openssl-prefix."""
    if request.param is None:
        return target
    return replace(target, installation=Installation(request.param.resolve() / "bin" / "openssl"))
