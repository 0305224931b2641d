"""lea-boot-check, and the hooks that call it. test_root.py runs them under the real tools."""

import os
import re

import pytest

from support.sandbox import sandbox
from support.target import ROOT
from support.tools import missing, need
from support.volumes import AES, ESSIV, XTS, Format, Volume, stock_cryptsetup

CHECK = ROOT / "integrations/linux/packaging/lea-boot-check"
KERNEL = "0.0-test"
LEA_NAMES = [
    XTS,
    ESSIV,
    "lea",
    "lea:64-cbc-lmk",
    "capi:gcm(lea)-random",
    "capi:authenc(hmac(sha256),xts(lea))-random",
    "xchacha12,lea-adiantum-plain64",
]
OTHER_NAMES = [AES, "capi:gcm(aes)-random", "flea-xts-plain64", "leaf-cbc-plain"]


def system_tool(target, name):
    found = target.with_env(PATH=f"{os.environ['PATH']}:/usr/sbin:/sbin").run(
        "sh", "-c", 'command -v "$0"', name, check=False, text=True
    )
    return found.stdout.strip() or missing(name)


class Machine:
    """A crypttab, a kernel's folder, and stand-ins for the programs that ask this machine's."""

    def __init__(self, target, folder):
        self.folder, self.crypttab = folder, folder / "crypttab"
        self.modules = folder / "lib/modules" / KERNEL
        self.target = target.with_env(PATH=f"{folder}:{os.environ['PATH']}")
        self.depmod = system_tool(target, "depmod")
        stock_cryptsetup(target)
        self.modules.mkdir(parents=True)
        self.stand_in("dmsetup", "echo No devices found")

    def stand_in(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def add_module(self):
        module = self.modules / "updates/dkms/lea.ko"
        module.parent.mkdir(parents=True)
        source = b'__attribute__((section(".modinfo"))) const char name[] = "name=lea";'
        self.target.run(need("cc"), "-c", "-xc", "-", "-o", module, input=source)
        self.target.run(self.depmod, "--basedir", self.folder, KERNEL)
        return module

    def check(self, *question, **variables):
        places = ("--crypttab", self.crypttab, "--basedir", self.folder)
        arguments = (*places, *(question or ("--kernel", KERNEL)))
        return self.target.with_env(**variables).run(CHECK, *arguments, check=False, text=True)

    def locked_out(self, *question):
        """The volumes that the check names. It must fail if, and only if, there are any."""
        result = self.check(*question)
        names = re.findall(r"(?m)^lea: {5}(.*) \(", result.stderr)
        assert result.returncode == (1 if names else 0), result.stderr
        return names


@pytest.fixture
def machine(target, tmp_path):
    return Machine(target, tmp_path)


def test_a_machine_without_volumes_passes_in_silence(machine):
    machine.stand_in("dmsetup", "echo no device mapper >&2; exit 1")
    result = machine.check()
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_open_volumes(machine):
    lines = [f"my {each}: 0 8 crypt {each} 00 0 8:1 0" for each in OTHER_NAMES + LEA_NAMES]
    lines.append(f"lea: 0 8 crypt {AES} :64:logon:lea-key 0 8:1 0")
    machine.stand_in("dmsetup", "\n".join(f"echo '{line}'" for line in lines))
    assert machine.locked_out() == [f"my {each}" for each in LEA_NAMES]


def test_cipher_options(machine):
    lines = ["", f"  # old /dev/null none cipher={XTS}", "lea /dev/null /lea.key plain,hash=lea"]
    for each in OTHER_NAMES + LEA_NAMES:
        escaped = each.replace(",", r"\054")
        lines.append(f"{each}\t/dev/null /dev/urandom swap,cipher={escaped},size=256")
    machine.crypttab.write_text("\n".join(lines))  # the last line has no end
    assert machine.locked_out() == LEA_NAMES


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("cipher", [XTS, ESSIV, AES])
def test_luks_headers(target, machine, tmp_path, version, cipher):
    form = Format(cipher, 256, version=version)
    label = ["--label=lea"] if version == 2 else []
    Volume.create(target, tmp_path / "a $(disk) *.img", form, *label)
    path = rf"{tmp_path}/a\040$(disk)\040*.img"
    machine.stand_in("findfs", f"echo '{tmp_path}/a $(disk) *.img'")
    entries = {tag: f"{tag}=1 none luks" for tag in ("UUID", "PARTUUID", "LABEL", "PARTLABEL")}
    entries |= {"path": path, "detached": f"/dev/null none luks,header={path},discard"}
    machine.crypttab.write_text("".join(f"{name} {rest}\n" for name, rest in entries.items()))
    assert machine.locked_out() == ([] if cipher == AES else list(entries))


@pytest.mark.parametrize(("old", "new"), [(AES, XTS), (XTS, AES)])
def test_an_unfinished_conversion(target, machine, tmp_path, old, new):
    volume = Volume.create(target, tmp_path / "v.img", Format(old))
    volume.run("reencrypt", "--init-only", *Format(new).options)
    machine.crypttab.write_text(f"half {volume.image}\n")
    assert machine.locked_out() == ["half"]


def test_an_absent_device_is_a_warning(machine, tmp_path):
    machine.stand_in("findfs", "exit 1")
    machine.crypttab.write_text(f"usb UUID=1 none noauto\nfile {tmp_path}/gone\n")
    assert machine.locked_out() == []
    assert re.findall("warning: can't read .* volume (.*) needs", machine.check().stderr) == [
        "usb",
        "file",
    ]


@pytest.mark.parametrize("start", ["", "\ufeff"], ids=["plain", "bom"])
@pytest.mark.parametrize("end", ["\n", "\r\n", " \r\n", "\r"], ids=repr)
def test_crypttab_as_editors_save_it(target, machine, tmp_path, start, end):
    image = Volume.create(target, tmp_path / "v.img", Format(XTS)).image
    lines = ["# a comment", "", f"bare {image}", f"detached /dev/null none header={image}", ""]
    machine.crypttab.write_bytes((start + end.join(lines)).encode())
    assert machine.locked_out() == ["bare", "detached"]
    assert "warning" not in machine.check().stderr


@pytest.mark.parametrize(("is_luks", "warns"), [(0, True), (1, False), (4, True), (127, True)])
def test_a_header_that_cannot_be_dumped(machine, is_luks, warns):
    machine.stand_in("cryptsetup", f'[ "$1" = isLuks ] && exit {is_luks}; exit 1')
    machine.crypttab.write_text("data /dev/zero\n")
    assert machine.locked_out() == []
    assert ("warning: can't read" in machine.check().stderr) == warns


def test_only_that_kernels_module_will_do(machine):
    machine.crypttab.write_text(f"swap /dev/null /dev/urandom cipher={XTS}\n")
    assert f"dkms autoinstall -k {KERNEL}" in machine.check().stderr
    module = machine.add_module()
    assert machine.locked_out() == []
    assert machine.locked_out("--kernel", "0.1-test") == ["swap"]
    assert machine.locked_out("--removal") == ["swap"]
    module.unlink()  # the index still lists it
    assert machine.locked_out() == ["swap"]


def test_a_kernel_with_lea_built_in(machine):
    machine.crypttab.write_text(f"swap /dev/null /dev/urandom cipher={XTS}\n")
    (machine.modules / "modules.builtin").write_text("kernel/crypto/lea.ko\n")
    (machine.modules / "modules.builtin.modinfo").write_bytes(b"lea.license=Dual BSD/GPL\0")
    machine.target.run(machine.depmod, "--basedir", machine.folder, KERNEL)
    assert machine.locked_out() == []


@pytest.mark.parametrize(("value", "status"), [("1", 0), ("0", 1), ("", 1)])
def test_the_override(machine, value, status):
    machine.crypttab.write_text(f"swap /dev/null /dev/urandom cipher={XTS}\n")
    result = machine.check(LEA_ALLOW_MISSING_MODULE=value)
    assert result.returncode == status
    assert "has no LEA module" in result.stderr


@pytest.mark.parametrize("question", ["--kernel", "--removal --kernel 1", "--basedir", "-x 1"])
def test_bad_arguments(machine, question):
    result = machine.check(*question.split())
    assert result.returncode == 2
    assert result.stderr.startswith("Usage: ")


HOOKS = {
    "initramfs-tools": """
        echo 'manual_add_modules() { echo "added $*"; }' > /usr/share/initramfs-tools/hook-functions
        [ -z "$(/usr/share/initramfs-tools/hooks/lea prereqs)" ]
        version=$0 /usr/share/initramfs-tools/hooks/lea
    """,
    "dracut": """
        instmods() { [ -z "$hostonly" ] && echo "added $*"; }
        . /usr/lib/dracut/modules.d/90lea/module-setup.sh
        set +e
        hostonly=-h kernel=$0 srcmods=/lib/modules/$0/ installkernel
    """,
}


@pytest.mark.parametrize("tool", HOOKS)
def test_installed_hooks(machine, tmp_path, tmp_path_factory, tool):
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    with sandbox(machine.target, tmp_path, run_folder) as system:
        system = system.with_env(PATH=f"{tmp_path}:{system.env['PATH']}")
        system.run(need("cmake"), "--install", system.build_dir, "--component", "dkms")

        def run_hook(cipher):
            machine.crypttab.write_text(f"swap /dev/null /dev/urandom cipher={cipher}\n")
            system.run("cp", machine.crypttab, "/etc/crypttab")
            return system.run("bash", "-ec", HOOKS[tool], KERNEL, check=False, text=True)

        assert run_hook(AES).returncode == 0
        refused = run_hook(XTS)
        assert refused.returncode == 1
        assert f"kernel {KERNEL} has no LEA module" in refused.stderr

        machine.add_module()
        system.run("cp", "-r", tmp_path / "lib/modules", "/usr/lib")
        for cipher in (XTS, AES):
            result = run_hook(cipher)
            assert (result.returncode, result.stdout) == (0, "added lea\n")
