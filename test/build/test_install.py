"""Where `cmake --install` puts things, and the config files. Nothing here touches the system."""

import re
import shutil
from pathlib import Path

import pytest

from support.target import ROOT
from support.tools import need

UNKNOWN = "to install, set LEA_MODULES_DIR"


def ask(target, question):
    return target.openssl("info", question, text=True).stdout.strip()


def install(target, build_dir, root, component, *options, **run_options):
    command = [need("cmake"), "--install", build_dir, "--component", component, *options]
    return target.with_env(DESTDIR=root).run(*command, **run_options)


def files_under(root):
    return {f"/{path.relative_to(root)}" for path in root.rglob("*") if path.is_file()}


def test_the_kernel_module_is_installed_only_on_request(target, tmp_path):
    install(target, target.build_dir, tmp_path / "dkms", "dkms", "--prefix=/opt/lea")
    (tree,) = tmp_path.glob("dkms/usr/src/*")
    script = '. "$0"; echo "$PACKAGE_NAME-$PACKAGE_VERSION ${BUILT_MODULE_NAME[0]} $AUTOINSTALL"'
    settings = target.run("bash", "-c", script, tree / "dkms.conf", text=True).stdout
    assert settings == f"{tree.name} lea yes\n"
    files = files_under(tmp_path / "dkms")
    assert {name for name in files if not name.startswith("/usr/src/")} == {
        "/etc/grub.d/11_lea",
        "/etc/kernel/prerm.d/lea",
        "/usr/lib/dracut/modules.d/90lea/module-setup.sh",
        "/usr/libexec/lea-boot-check",
        "/usr/share/initramfs-tools/hooks/lea",
    }

    target.with_env(DESTDIR=tmp_path / "default").run("cmake", "--install", target.build_dir)
    assert files_under(tmp_path / "default").isdisjoint(files)
    assert not (tmp_path / "default/usr/src").exists()


def test_prefix_moves_everything_but_the_module(target, tmp_path):
    need("lowdown")
    install(target, target.build_dir, tmp_path, "provider", "--prefix=/opt/lea")
    modules = ask(target, "-modulesdir")
    headers = {path.name for path in ROOT.glob("include/lea/*.h")} - {"builtin.h"}
    manual = {name for name in files_under(ROOT / "docs") if "__pycache__" not in name}
    assert {name for name in files_under(tmp_path) if "/cmake/LEA/" not in name} == {
        f"{modules}/lea.so",
        f"{modules}/lea-approved.so",
        *(f"/opt/lea/include/lea/{name}" for name in headers),
        *(f"/opt/lea/share/doc/openssl-provider-lea/manual{name}" for name in manual),
        "/opt/lea/share/doc/openssl-provider-lea/CHANGELOG.md",
        "/opt/lea/share/doc/openssl-provider-lea/openssl.cnf.example",
        "/opt/lea/share/man/man7/EVP_CIPHER-LEA.7",
        "/opt/lea/share/man/man7/provider-lea.7",
        "/opt/lea/share/openssl-provider-lea/lea-legacy-names.cnf",
        "/opt/lea/share/openssl-provider-lea/lea.cnf",
        "/opt/lea/share/pkgconfig/openssl-provider-lea.pc",
    }
    staged = target.with_env(OPENSSL_MODULES=f"{tmp_path}{modules}")
    assert b"LEA-128-GCM" in staged.openssl("list", "-provider=lea", "-cipher-algorithms").stdout


def test_lea_file_works_without_the_other_components(target, tmp_path):
    need("lowdown")
    install(target, target.build_dir, tmp_path, "file", "--prefix=/opt/lea")
    assert files_under(tmp_path) == {"/opt/lea/bin/lea-file", "/opt/lea/share/man/man1/lea-file.1"}
    alone, program = target.with_env(OPENSSL_MODULES=tmp_path), tmp_path / "opt/lea/bin/lea-file"
    alone.run(program, "keygen", "-o", tmp_path / "key")
    sealed = alone.run(program, "encrypt", "--key-file", tmp_path / "key", input=b"text").stdout
    opened = alone.run(program, "decrypt", "--key-file", tmp_path / "key", input=sealed).stdout
    assert opened == b"text"


def test_the_installed_pages_have_no_dead_link(target, tmp_path):
    install(target, target.build_dir, tmp_path, "provider")
    linked = {
        (page.parent / path).resolve()
        for page in tmp_path.rglob("*.md")
        for path in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text())
    }
    assert [path for path in linked if not path.exists()] == []
    assert {"lea.cnf", "gcm.c", "installing.md"} <= {path.name for path in linked}


def fake_openssl(prefix, pkg_config, program):
    """An installation whose libcrypto.pc and `openssl info` give these answers, or none."""
    (prefix / "lib" / "pkgconfig").mkdir(parents=True)
    variable = f"modulesdir={pkg_config}\n" if pkg_config else ""
    description = f"{variable}Name: libcrypto\nDescription: a mock\nVersion: 3.0.0\n"
    (prefix / "lib" / "pkgconfig" / "libcrypto.pc").write_text(description)
    if program:
        (prefix / "bin").mkdir()
        (prefix / "bin" / "openssl").write_text(f"#!/bin/sh\necho '{program}'\n")
        (prefix / "bin" / "openssl").chmod(0o755)


@pytest.mark.parametrize(
    ("override", "pkg_config", "program", "cross", "expected"),
    [
        ("/chosen", "/from pc", "/from program", False, "/chosen"),
        ("", "/from pc", "/from program", False, "/from pc"),
        ("", None, "/from program", False, "/from program"),
        ("", None, None, False, ""),
        ("", "/from pc", "/from program", True, "/from pc"),
        ("", None, "/from program", True, ""),
    ],
)
def test_order_of_sources(target, tmp_path, override, pkg_config, program, cross, expected):
    prefix, decoy = tmp_path / "an openssl", tmp_path / "decoy"
    fake_openssl(prefix, pkg_config, program)
    fake_openssl(decoy, "/wrong", "/wrong")
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.18)
        project(probe NONE)
        set(CMAKE_CROSSCOMPILING {cross})
        set(OPENSSL_INCLUDE_DIR "{prefix}/include")
        set(OPENSSL_CRYPTO_LIBRARY "{prefix}/lib/libcrypto.so")
        include("{ROOT}/cmake/ModulesDirectory.cmake")
        file(WRITE answer "${{LEA_MODULES_DESTINATION}}")
    """)
    misleading = target.with_env(
        PKG_CONFIG_PATH=decoy / "lib" / "pkgconfig",
        PKG_CONFIG_SYSROOT_DIR=decoy,
        PATH=f"{decoy / 'bin'}:{target.env['PATH']}",
    )
    options = [f"-S{tmp_path}", f"-B{tmp_path / 'build'}", f"-DLEA_MODULES_DIR={override}"]
    misleading.run(need("cmake"), *options)
    assert (tmp_path / "answer").read_text() == expected


def configure(target, folder, *options):
    return target.run(need("cmake"), f"-S{ROOT}", f"-B{folder}", *options, text=True).stdout


@pytest.mark.slow
def test_the_configured_openssl_decides(each_openssl, tmp_path):
    root = f"-DOPENSSL_ROOT_DIR={each_openssl.installation.prefix}"
    output = configure(each_openssl, tmp_path, root, "-DLEA_BUILD_DISK_TOOLS=OFF")
    assert f"will be installed in {ask(each_openssl, '-modulesdir')}\n" in output


@pytest.mark.slow
def test_an_unknown_folder_stops_the_install_and_not_the_build(target, tmp_path):
    library = tmp_path / "libcrypto.so"  # with no pkgconfig folder beside it
    library.touch()
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", f"-DOPENSSL_CRYPTO_LIBRARY={library}"]
    assert UNKNOWN in configure(target, tmp_path / "build", *cross)
    root = tmp_path / "root"
    result = install(target, tmp_path / "build", root, "provider", check=False, text=True)
    assert result.returncode != 0
    assert UNKNOWN in " ".join(result.stderr.split())
    assert not root.exists()


@pytest.mark.slow
def test_old_kernel_headers_leave_out_lea_mount_alone(target, tmp_path):
    (tmp_path / "linux").mkdir()
    (tmp_path / "linux" / "loop.h").write_text("#define LOOP_SET_FD 0x4C00\n")
    build_dir = tmp_path / "build"
    assert "Not building lea-mount" in configure(target, build_dir, f"-DCMAKE_C_FLAGS=-I{tmp_path}")
    built = {path.name for path in (build_dir / "integrations").iterdir()}
    assert built & {"cryptsetup", "mount", "nbdkit"} == {"cryptsetup", "nbdkit"}


def assert_the_disk_tools_are_left_out(target, folder, option, reason):
    assert re.search(f"Not building the disk tools: .*{reason}", configure(target, folder, option))
    assert not (folder / "integrations" / "cryptsetup").exists()
    insisting = target.run("cmake", "-DLEA_BUILD_DISK_TOOLS=ON", folder, check=False, text=True)
    assert insisting.returncode != 0
    assert re.search(f"Cannot build the disk tools: .*{reason}", " ".join(insisting.stderr.split()))


@pytest.mark.slow
def test_a_static_libcrypto_leaves_out_the_disk_tools(target, tmp_path):
    option = "-DOPENSSL_USE_STATIC_LIBS=ON"
    assert_the_disk_tools_are_left_out(target, tmp_path, option, "a shared libcrypto")


@pytest.mark.slow
def test_the_disk_tools_need_the_openssl_of_libcryptsetup(target, each_openssl, tmp_path):
    def major_version(of):
        return of.openssl("version", text=True).stdout.split(".")[0]

    option = f"-DOPENSSL_ROOT_DIR={each_openssl.installation.prefix}"
    if major_version(each_openssl) == major_version(target):
        configure(target, tmp_path, option, "-DLEA_BUILD_DISK_TOOLS=ON")
        assert (tmp_path / "integrations" / "cryptsetup").exists()
    else:
        assert_the_disk_tools_are_left_out(target, tmp_path, option, "libcryptsetup uses libcrypto")


def usable_families(target, config):
    configured = target.with_env(OPENSSL_CONF=config)
    usable = set()
    for algorithm in ("aes", "lea"):
        command = ["enc", f"-{algorithm}-128-ctr", "-pbkdf2", "-iter", 1, "-k", "secret"]
        if configured.openssl(*command, input=b"text", check=False).returncode == 0:
            usable.add(algorithm)
    return usable


def test_the_example_config(each_openssl):
    assert usable_families(each_openssl, ROOT / "openssl.cnf.example") == {"aes", "lea"}


def test_the_snippet_in_the_installations_own_config(each_openssl, tmp_path):
    config, snippet = tmp_path / "openssl.cnf", tmp_path / "lea.cnf"
    own = (Path(ask(each_openssl, "-configdir")) / "openssl.cnf").read_text()
    own = re.sub(r"(?m)^\.include.*/lea\.cnf$", "", own)
    config.write_text(f"{own}\n.include {snippet}\n")

    # As after the package's removal: the line that is left behind does no harm.
    assert usable_families(each_openssl, config) == {"aes"}
    shutil.copy(ROOT / "lea.cnf", snippet)
    assert usable_families(each_openssl, config) == {"aes", "lea"}
