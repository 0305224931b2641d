"""The provider inside another project, as docs/installing.md shows it."""

import json
import re
import shutil

import pytest

from support.binary import readelf
from support.target import ROOT
from support.tools import need

MANUAL = (ROOT / "docs" / "installing.md").read_text()
(CMAKE,) = re.findall(r"(?ms)^```cmake\n(.*?)^```", MANUAL)
(PROGRAM,) = re.findall(r"(?ms)^```c\n(.*?)^```", MANUAL)

# The parent has an LEA library of its own, with names that the provider uses inside.
PARENT = f"""
cmake_minimum_required(VERSION 3.18)
project(parent C)
add_library(lea STATIC own.c)
{CMAKE}
target_sources(with_static PRIVATE own.c)
add_executable(plain plain.c)
"""
OWN_NAMES = "int lea_ciphers, lea_select_backend, OSSL_provider_init;\n"


def global_names(path):
    symbols = re.findall(r"(?m) (?:GLOBAL|WEAK) +\w+ +\d+ (\S+)$", readelf(path, "--syms"))
    return set(symbols)


def runs_without_the_module(target, program):
    """Even under the name and the arguments for which the module would change what XTS means."""
    script = 'exec -a openssl "$0" enc -provider lea'
    bare = target.with_env(OPENSSL_MODULES=program.parent / "nowhere")
    return bare.run("bash", "-c", script, program, check=False).returncode == 0


def test_the_installed_static_library(target, tmp_path):
    installer = [need("cmake"), "--install", target.build_dir, "--component", "static"]
    target.run(*installer, "--prefix", tmp_path)
    (library,) = tmp_path.rglob("*.a")
    assert global_names(library) == {"lea_provider_init"}

    cache = (target.build_dir / "CMakeCache.txt").read_text()
    compiler = re.search(r"(?m)^CMAKE_C_COMPILER:\w+=(.*)", cache)[1]
    flags = re.search(r"(?m)^CMAKE_C_FLAGS:\w+=(.*)", cache)[1].split()
    (tmp_path / "app.c").write_text(PROGRAM)
    libraries = [f"-L{library.parent}", "-llea_provider", "-lcrypto"]
    target.run(compiler, *flags, "-Iinclude", "app.c", "-oapp", *libraries, cwd=tmp_path)
    assert runs_without_the_module(target, tmp_path / "app")


def publish(target, folder):
    """Makes a git repository of the source as it is now, whether or not that is a checkout."""
    folder.mkdir()
    for name in ("asm", "cmake", "core", "docs", "include", "integrations", "provider"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("CMakeLists.txt", "LICENSE", "lea.cnf", "openssl.cnf.example"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-mSource"], ["tag", "tested"]):
        target.run(need("git"), *command, cwd=folder)


@pytest.mark.slow
def test_fetch_content(target, tmp_path):
    inherited = dict.fromkeys(name for name in target.env if name.startswith("GIT_"))
    target = target.with_env(**inherited | {"GIT_CONFIG_GLOBAL": "/dev/null", "CFLAGS": None})
    origin, build_dir = tmp_path / "origin", tmp_path / "a build"
    publish(target, origin)
    (tmp_path / "CMakeLists.txt").write_text(PARENT)
    (tmp_path / "app.c").write_text(PROGRAM)
    (tmp_path / "own.c").write_text(OWN_NAMES)
    (tmp_path / "plain.c").write_text("int main(void) { return 0; }\n")
    source = [f"-DLEA_GIT_URL={origin.as_uri()}", "-DLEA_GIT_TAG=tested"]
    options = [f"-S{tmp_path}", f"-B{build_dir}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *source]
    target.run(need("cmake"), *options)
    target.run("cmake", "--build", build_dir, "--parallel", 2)

    assert runs_without_the_module(target, build_dir / "with_static")
    target.with_env(OPENSSL_MODULES=None).run(build_dir / "with_module")
    assert "lea_provider_init" not in global_names(build_dir / "with_module")

    cache = (build_dir / "CMakeCache.txt").read_text()
    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not re.search(r"(?m)^(CPACK_|CMAKE_INSTALL_LIBDIR|BUILD_TESTING)", cache)
    for unit in json.loads((build_dir / "compile_commands.json").read_text()):
        assert not re.search(r"lea-src/(integrations|test)/", unit["file"])
        if "lea-src/" not in unit["file"]:
            assert not re.search(r" -(W|f|O|std|U)", unit["command"])
    target.with_env(DESTDIR=tmp_path / "root").run("cmake", "--install", build_dir)
    assert not (tmp_path / "root").exists()
