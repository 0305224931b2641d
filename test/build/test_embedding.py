"""The provider inside another project, as docs/installing.md shows it."""

import json
import re
import shlex
import shutil

import pytest

from support.binary import readelf
from support.target import ROOT
from support.tools import need

MANUAL = (ROOT / "docs" / "installing.md").read_text()
(CMAKE,) = re.findall(r"(?ms)^```cmake\n(.*?)^```", MANUAL)
(PROGRAM,) = re.findall(r"(?ms)^```c\n(.*?)^```", MANUAL)
(FIND_PACKAGE,) = re.findall(r"`(find_package\(LEA .*?\))`", MANUAL)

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


def install(target, build_dir, prefix, *components):
    """Under DESTDIR, which keeps the module out of the system, and moves the prefix."""
    for component in components:
        options = ["--component", component, "--prefix", f"/{prefix.name}"]
        target.with_env(DESTDIR=prefix.parent).run(need("cmake"), "--install", build_dir, *options)


def toolchain(build_dir):
    cache = (build_dir / "CMakeCache.txt").read_text()
    return [re.search(rf"(?m)^CMAKE_C_{name}:\w+=(.*)", cache)[1] for name in ("COMPILER", "FLAGS")]


def build_with_pkg_config(target, build_dir, prefix, package, *options):
    (description,) = prefix.rglob(f"{package}.pc")
    asking = target.with_env(PKG_CONFIG_PATH=description.parent)
    answer = asking.run(need("pkg-config"), "--cflags", "--libs", package, text=True).stdout
    compiler, flags = toolchain(build_dir)
    (prefix / "app.c").write_text(PROGRAM)
    arguments = [*flags.split(), *options, "app.c", "-oapp", *shlex.split(answer)]
    target.run(compiler, *arguments, cwd=prefix)
    return prefix / "app"


def configure_user(target, build_dir, prefix, commands):
    """Configures a project of these commands, in the folder `user` beside the prefix."""
    folder = prefix.parent / "user"
    folder.mkdir()
    (folder / "app.c").write_text(PROGRAM)
    opening = "cmake_minimum_required(VERSION 3.18)\nproject(user C)\n"
    (folder / "CMakeLists.txt").write_text(opening + commands)
    compiler, flags = toolchain(build_dir)
    cmake = [need("cmake"), f"-S{folder}", f"-B{folder}", f"-DCMAKE_PREFIX_PATH={prefix}"]
    return target.with_env(CC=compiler, CFLAGS=flags).run(*cmake, text=True)


def build_with_find_package(target, build_dir, prefix):
    commands = f"{FIND_PACKAGE}\n" + re.sub(r"(?m)^.*FetchContent.*\n", "", CMAKE)
    configure_user(target, build_dir, prefix, commands)
    target.run("cmake", "--build", prefix.parent / "user")
    return prefix.parent / "user"


def test_the_installed_static_library(target, tmp_path):
    prefix = tmp_path / "prefix"
    install(target, target.build_dir, prefix, "static")
    (library,) = prefix.rglob("*.a")
    assert global_names(library) == {"lea_provider_init"}
    program = build_with_pkg_config(target, target.build_dir, prefix, "openssl-provider-lea-static")
    assert runs_without_the_module(target, program)


def test_pkg_config_serves_a_user_of_the_module(target, tmp_path):
    prefix = tmp_path / "prefix"
    install(target, target.build_dir, prefix, "provider")
    (module,) = tmp_path.rglob("lea.so")
    define = f'-DMODULES="{module.parent}"'
    app = build_with_pkg_config(target, target.build_dir, prefix, "openssl-provider-lea", define)
    target.with_env(OPENSSL_MODULES=None).run(app)


def test_find_package(target, tmp_path):
    prefix = tmp_path / "a prefix"
    install(target, target.build_dir, prefix, "provider", "static")
    user = build_with_find_package(target, target.build_dir, prefix)
    assert runs_without_the_module(target, user / "with_static")
    (module,) = tmp_path.rglob("lea.so")
    folder_without_destdir = f"/{module.parent.relative_to(tmp_path)}\0"
    assert folder_without_destdir.encode() in (user / "with_module").read_bytes()
    for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
        assert str(ROOT) not in path.read_text()


@pytest.mark.parametrize(
    ("component", "present", "absent"),
    [("provider", "module", "static"), ("static", "static", "module")],
)
def test_find_package_knows_what_is_installed(target, tmp_path, component, present, absent):
    prefix = tmp_path / "prefix"
    install(target, target.build_dir, prefix, component)
    commands = ""
    for request in (f"1.0 COMPONENTS headers {present}", f"1.0 COMPONENTS {absent}", "2.0"):
        commands += f"find_package(LEA {request} QUIET NO_DEFAULT_PATH PATHS {prefix})\n"
        commands += 'message(STATUS "found=${LEA_FOUND}")\n'
    output = configure_user(target, target.build_dir, prefix, commands).stdout
    assert re.findall(r"found=(.*)", output) == ["1", "0", "0"]


@pytest.mark.slow
def test_two_archives_and_a_module_under_the_prefix(target, tmp_path):
    """Link-time optimisation installs the archives that formats other than ELF do."""
    build_dir, prefix = tmp_path / "build", tmp_path / "prefix"
    options = ["-DLEA_MODULES_DIR=modules", "-DLEA_BUILD_DISK_TOOLS=OFF", "-DCMAKE_BUILD_TYPE=None"]
    target.run(need("cmake"), f"-S{ROOT}", f"-B{build_dir}", "-DCMAKE_C_FLAGS=-flto", *options)
    target.run("cmake", "--build", build_dir, "--parallel", 2)
    install(target, build_dir, prefix, "provider", "static")
    assert len(list(prefix.rglob("*.a"))) == 2

    user = build_with_find_package(target, build_dir, prefix)
    assert runs_without_the_module(target, user / "with_static")
    target.with_env(OPENSSL_MODULES=None).run(user / "with_module")
    program = build_with_pkg_config(target, build_dir, prefix, "openssl-provider-lea-static")
    assert runs_without_the_module(target, program)


def publish(target, folder):
    """Makes a git repository of the source as it is now, whether or not that is a checkout."""
    folder.mkdir()
    for name in ("asm", "cmake", "core", "docs", "include", "integrations", "provider"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("CMakeLists.txt", "LICENSE", *(path.name for path in ROOT.glob("*.cnf*"))):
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
