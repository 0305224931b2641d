"""The packages that `cpack` makes, and `cmake --install`, tried for real in a sandbox."""

import os
import re

import pytest

from support.sandbox import sandbox
from support.target import MACHINE, project_version
from support.tools import need
from support.volumes import CHEAP_PBKDF, disk_tool

pytestmark = pytest.mark.slow

PROVIDER, DISK = "openssl-provider-lea", "openssl-provider-lea-disk"
CRYPTSETUP, DKMS = "openssl-provider-lea-cryptsetup", "openssl-provider-lea-dkms"
FILE = "openssl-provider-lea-file"

USE_THE_PROVIDER = """
seq 1000 > file
openssl enc -provider lea -lea-256-xts -pbkdf2 -k secret -in file -out file.enc
openssl enc -provider lea -lea-256-xts -pbkdf2 -k secret -d -in file.enc | cmp - file
openssl speed -provider lea -seconds 1 -bytes 1024 -evp lea-128-ctr
openssl mac -provider lea-approved -macopt key:0123456789abcdef -in file LEA-CMAC
echo '#include <lea/names.h>' | cc -E - | grep lea/names.h

echo ".include $1/share/openssl-provider-lea/lea.cnf" >> "$(openssl info -configdir)/openssl.cnf"
openssl enc -lea-256-xts -pbkdf2 -k secret -d -in file.enc | cmp - file
openssl enc -aes-128-ctr -pbkdf2 -k secret -in file -out file.aes
"""
USE_LEA_FILE = """
seq 1000 > file
"$1/bin/lea-file" keygen > file.key
"$1/bin/lea-file" encrypt --key-file file.key file > file.lea
"$1/bin/lea-file" decrypt --key-file file.key file.lea | cmp - file
man -M "$1/share/man" -w lea-file
"""
FIND_THE_MODULE = """
mkdir user
cat > user/CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(LEA REQUIRED COMPONENTS module)
file(GENERATE OUTPUT module CONTENT $<TARGET_FILE:LEA::module>)
END
cmake -S user -B user/build > /dev/null
module=$(< user/build/module)
[[ -f $module && ! -L $module ]]
[[ $module == "$(pkg-config --variable=modulesdir openssl-provider-lea)/lea.so" ]]
"""
READ_THE_PAGES_THAT_MAN_NAMES = """
pages=$(MANWIDTH=4000 man -M "$1/share/man" provider-lea EVP_CIPHER-LEA lea-cryptsetup lea-mount \\
    nbdkit-lea-filter | grep -oE '[[:alnum:]_-]+[.]md')
cd "$1/share/doc/openssl-provider-lea/manual"
cat $pages
"""
USE_THE_DISK_TOOLS = f"""
printf secret > key
truncate -s 32M volume.img
"$1/bin/lea-cryptsetup" luksFormat -q -d key -c lea-xts-plain64 {" ".join(CHEAP_PBKDF)} volume.img
nbdkit -U - --filter=lea file volume.img passphrase=+key --run 'nbdcopy file "$uri"'
nbdkit -U - --filter=lea file volume.img passphrase=+key --run 'nbdcopy "$uri" plain'
cmp -n "$(wc -c < file)" file plain
if [[ -w /dev/fuse && -w /dev/loop-control ]]; then
    "$1/bin/lea-mount" --key-file key --run volume.img cmp -n "$(wc -c < file)" file
fi
"""


def shell(target, script, *args):
    command = ["bash", "-e", "-o", "pipefail", "-c", script, "bash", *args]
    return target.run(*command, text=True).stdout


def module_folders(target):
    """Where OpenSSL looks for a provider, and nbdkit for a filter."""
    settings = target.run(need("nbdkit"), "--dump-config", text=True).stdout
    modules = target.openssl("info", "-modulesdir", text=True).stdout.strip()
    return modules, re.search(r"(?m)^filterdir=(.*)", settings)[1]


@pytest.fixture
def machine(target, tmp_path, tmp_path_factory):
    """A sandbox without any copy that the user has installed."""
    disk_tool(target, "lea-mount")
    need("lowdown")
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    with sandbox(target, tmp_path, run_folder) as machine:
        modules, filters = module_folders(target)
        packages = DISK, CRYPTSETUP, FILE, PROVIDER
        machine.run(need("dpkg"), "--no-triggers", "--force-depends", "--purge", *packages)
        machine.run("rm", "-f", f"{modules}/lea-approved.so")
        machine.run("rm", "-f", f"{modules}/lea.so", f"{filters}/nbdkit-lea-filter.so")
        machine.run("sed", "-i", r"/^\.include.*\/lea\.cnf$/d", "/etc/ssl/openssl.cnf")
        assert not loads_lea(machine)
        yield machine


def loads_lea(machine):
    return machine.openssl("list", "-providers", "-provider", "lea", check=False).returncode == 0


def use_everything(machine, prefix):
    shell(machine, USE_THE_PROVIDER, prefix)
    shell(machine, USE_LEA_FILE, prefix)
    shell(machine, FIND_THE_MODULE)
    shell(machine, READ_THE_PAGES_THAT_MAN_NAMES, prefix)
    # The disk tools must not depend on the line in openssl.cnf.
    shell(machine.with_env(OPENSSL_CONF=os.devnull), USE_THE_DISK_TOOLS, prefix)


def make_packages(machine, folder, suffix):
    """Runs plain `cpack`, and returns the packages: provider, file, cryptsetup, disk, any dkms."""
    for tool in ("cpack", "dpkg-shlibdeps", "rpmbuild"):
        need(tool)
    script = 'cd "$1"; rm -f ./*.deb ./*.rpm; umask 077; cpack; cp ./*.deb ./*.rpm "$2"'
    shell(machine, script, machine.build_dir, folder)
    return sorted(
        folder.glob(f"*.{suffix}"),
        key=lambda path: [name in path.name for name in (DKMS, DISK, CRYPTSETUP, FILE)],
    )


def nbdkit_version(target):
    return target.run(need("nbdkit"), "--version", text=True).stdout.split()[1]


def test_cmake_install(machine):
    config = shell(machine, "cat /etc/ssl/openssl.cnf")
    machine.run(need("cmake"), "--install", machine.build_dir, "--prefix=/usr/local")
    assert shell(machine, "cat /etc/ssl/openssl.cnf") == config
    use_everything(machine, "/usr/local")

    shell(machine, 'xargs -d "\\n" rm -f < "$1/install_manifest.txt"', machine.build_dir)
    assert not loads_lea(machine)


def test_debs(machine, tmp_path):
    provider, file, cryptsetup, disk, dkms = packages = make_packages(machine, tmp_path, "deb")
    report = machine.run(need("lintian"), "--allow-root", *packages, check=False, text=True)
    assert report.returncode == 0, report.stdout + report.stderr
    assert "non-standard-dir-perm" not in report.stdout

    def depends(package):
        return machine.run("dpkg-deb", "-f", package, "Depends", text=True).stdout.strip()

    assert re.fullmatch(r"libc6 \(>= [\d.]+\)", depends(provider))
    assert [each.split()[0][:6] for each in depends(file).split(", ")] == ["libc6", "libssl"]
    tools, headers = depends(dkms).rsplit(", ", 1)
    assert tools == "dkms, kmod" + (", nasm" if MACHINE == "x86_64" else "")
    assert re.fullmatch(r"linux-headers-a(md|rm)64( \| linux-headers-\S+)+", headers)
    assert "cryptsetup-bin" in depends(cryptsetup)
    assert not re.search("nbd|fuse", depends(cryptsetup))
    assert f"{CRYPTSETUP} (= " in depends(disk)
    version = nbdkit_version(machine)
    pin = {f"nbdkit (>= {version})", f"nbdkit (<< {version}.0~)"}
    assert {*pin, "libnbd-bin"} <= set(depends(disk).split(", "))

    everything = r"find /usr \( -iname '*lea' -o -iname '*lea[-.]*' -o -path '*/lea/*' \) | sort"
    before = shell(machine, everything)
    machine.run("dpkg", "--no-triggers", "--install", provider, file, cryptsetup, disk)
    assert "/usr/share/man/man7/provider-lea.7.gz" in shell(machine, f"dpkg -L {PROVIDER}")
    use_everything(machine, "/usr")

    assert (
        machine.run("dpkg", "--no-triggers", "--remove", DISK, CRYPTSETUP, FILE, PROVIDER).stderr
        == b""
    )
    assert shell(machine, everything) == before
    assert not loads_lea(machine)
    machine.openssl("rand", 1)  # though openssl.cnf still names the snippet


def test_rpms(machine, tmp_path):
    provider, file, cryptsetup, disk = packages = make_packages(machine, tmp_path, "rpm")

    def query(option, package):
        return set(machine.run("rpm", "-qp", option, package, text=True).stdout.splitlines())

    assert {
        "/usr/include/lea/names.h",
        "/usr/lib64/ossl-modules/lea.so",
        f"/usr/share/doc/{PROVIDER}/openssl.cnf.example",
        "/usr/share/man/man7/EVP_CIPHER-LEA.7.gz",
        "/usr/share/man/man7/provider-lea.7.gz",
        f"/usr/share/{PROVIDER}/lea.cnf",
    } <= query("--list", provider)
    for package in packages:
        heading = machine.run("rpm", "-qp", "--changelog", package, text=True).stdout.split("\n")[0]
        assert heading.endswith(f".invalid> - {project_version()}-1")
        assert [path for path in query("--list", package) if "lea" not in path.lower()] == []
        assert [path for path in query("--configfiles", package) if path.startswith("/")] == []
    needs = {re.match(r"[^(]*", line)[0] for line in query("--requires", provider)}
    assert needs - {"rpmlib", "rtld"} == {"libc.so.6"}
    assert "/usr/bin/lea-file" in query("--list", file)
    assert any(line.startswith("libcrypto.so") for line in query("--requires", file))
    pin = f"nbdkit = {nbdkit_version(machine)}"
    assert {pin, "nbdfuse"} <= query("--requires", disk)
    assert any(line.startswith(f"{CRYPTSETUP} = ") for line in query("--requires", disk))
    assert "cryptsetup" in query("--requires", cryptsetup)
    assert "/usr/bin/lea-cryptsetup" in query("--list", cryptsetup) - query("--list", disk)

    # This system's OpenSSL and nbdkit are led to the folders that an RPM system's would search.
    machine.run("rpm", "--install", "--nodeps", "--dbpath", tmp_path / "rpmdb", *packages)
    modules, filters = module_folders(machine)
    for module in ("lea.so", "lea-approved.so"):
        machine.run("ln", "-s", f"/usr/lib64/ossl-modules/{module}", modules)
    machine.run("ln", "-s", "/usr/lib64/nbdkit/filters/nbdkit-lea-filter.so", filters)
    use_everything(machine, "/usr")
