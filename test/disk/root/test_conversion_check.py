"""lea-cryptsetup asks lea-boot-check before it converts to LEA a volume that the boot needs."""

import dataclasses

import pytest
from fake_machine import KERNEL, Machine, installed

from support.tools import need
from support.volumes import AES, MIB, XTS, Format, Volume, lea_cryptsetup, need_kernel_without_lea

CHECK = "/usr/libexec/lea-boot-check"
TO_LEA = Format(XTS).options


@pytest.fixture
def machine(target, tmp_path):
    return Machine(target, tmp_path)


@pytest.fixture
def system(machine, tmp_path_factory):
    """Its /boot is the machine's, and has no kernel yet, so the check fails."""
    with installed(machine, tmp_path_factory) as system:
        system.run("mount", "--bind", machine.folder / "boot", "/boot")
        yield system


@pytest.fixture
def volume(system, tmp_path):
    return Volume.create(system, tmp_path / "my disk.img", Format(AES))


def write(system, path, text):
    system.run("tee", path, input=text.encode())


def add_to_crypttab(volume):
    write(volume.target, "/etc/crypttab", f"data {escaped(volume.image)}\n")


def escaped(path):
    return str(path).replace(" ", r"\040")


def is_refused(volume, *options, **variables):
    """A wrong passphrase stops a conversion that gets past the check."""
    wrong_key = dataclasses.replace(
        volume, key_file=volume.image.parent / "dmsetup", target=volume.target.with_env(**variables)
    )
    result = wrong_key.run("reencrypt", *TO_LEA, *options, check=False, text=True)
    if "the boot needs this volume" in result.stderr:
        assert result.returncode == 1
        return True
    assert "No key available" in result.stderr
    return False


def test_which_lines_of_crypttab_count(machine, system, volume, tmp_path):
    path = escaped(volume.image)
    (tmp_path / "link").symlink_to(volume.image)
    (tmp_path / "copy").write_bytes(volume.image.read_bytes())
    machine.stand_in("findfs", f"[ \"$1\" = UUID=1 ] && echo '{volume.image}'")
    expected = {
        f"data {path}": True,
        f"\ufeff# first\r\n\r\n  data\t{path} none luks,discard\r\n": True,
        f"data {tmp_path}/link none luks\n": True,
        "other UUID=2\ndata UUID=1\n": True,
        f"data {path} none nofail,initramfs\n": True,
        f"data {path} none luks,noauto\n": False,
        f"data {path} none nofail\n": False,
        f"#data {path}\n": False,
        f"data {tmp_path}/copy\nother UUID=2\nbare\nodd \\\n": False,
        "": False,
    }
    found = {}
    with volume.unchanged():
        for text in expected:
            write(system, "/etc/crypttab", text)
            found[text] = is_refused(volume)
    assert found == expected


def test_a_conversion_waits_until_the_check_passes(machine, volume):
    add_to_crypttab(volume)
    machine.add_kernel(KERNEL)
    for contents, module, fault in [
        ([], False, "lacks the LEA module"),
        (["usr/sbin/cryptsetup"], True, "lacks lea-cryptsetup"),
    ]:
        machine.build_initramfs(KERNEL, *contents, module=module)
        with volume.unchanged():
            result = volume.run("reencrypt", *TO_LEA, check=False, text=True)
        assert result.returncode == 1
        assert fault in result.stderr
    machine.build_initramfs(KERNEL, "usr/sbin/cryptsetup", "usr/bin/lea-cryptsetup")
    volume.run("reencrypt", *TO_LEA)
    assert volume.layout().cipher == XTS


def test_the_override_and_a_missing_check(system, volume):
    add_to_crypttab(volume)
    for _ in ("installed", "missing"):
        assert is_refused(volume, "--init-only")
        assert is_refused(volume, LEA_ALLOW_MISSING_MODULE="0")
        assert not is_refused(volume, LEA_ALLOW_MISSING_MODULE="1")
        system.run("rm", "-f", CHECK)


def test_a_started_conversion_is_never_refused(volume):
    volume.run("reencrypt", "--init-only", *TO_LEA)
    add_to_crypttab(volume)
    volume.run("repair")
    volume.run("reencrypt", *TO_LEA)  # the same command resumes it
    assert volume.layout().cipher == XTS
    # Neither is a new key, nor the way back.
    volume.run("reencrypt", *TO_LEA)
    volume.run("reencrypt", *Format(AES).options)
    assert is_refused(volume)


def test_a_started_luks1_conversion_is_never_refused(machine, system, tmp_path):
    machine.stand_in("modprobe", "true")
    volume = Volume.create(system, tmp_path / "v.img", Format(AES, version=1))
    add_to_crypttab(volume)

    def refusal(*options):
        arguments = (*Format(XTS, version=1).options, *options)
        result = lea_cryptsetup(system, "reencrypt", *volume.arguments, *arguments, check=False)
        return b"the boot needs" in result.stderr

    assert refusal()
    with volume.image.open("r+b") as image:
        image.write(b"LUKS\xde\xad")
    assert not refusal()
    assert not refusal("--encrypt")


def test_a_mounted_filesystem_counts_if_the_boot_waits_for_it(system, tmp_path):
    volume = Volume.blank(system, tmp_path / "plain.img", 8 * MIB, detached=True)
    folder = tmp_path / "mount point"
    folder.mkdir()
    system.run(need("mkfs.ext4"), "-q", volume.image)
    if system.run("mount", "-o", "loop,ro", volume.image, folder, check=False).returncode != 0:
        pytest.skip("this machine can't mount a loop device")
    device = system.run("findmnt", "-no", "SOURCE", folder, text=True).stdout.strip()
    for options, is_needed in [("defaults", True), ("ro,nofail", False), ("noauto", False)]:
        write(system, "/etc/fstab", f"LABEL=x {escaped(folder)}/ ext4 {options} 0 2\n")
        on_device = dataclasses.replace(volume, image=device)
        # The header's folder doesn't exist, which stops an encryption that gets past the check.
        arguments = ("--encrypt", "--init-only", "--header", tmp_path / "no/header", *TO_LEA)
        result = on_device.run("reencrypt", *arguments, check=False, text=True)
        assert result.returncode != 0
        assert ("the boot needs this volume" in result.stderr) == is_needed, result.stderr


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("FATAL: Module lea not found in directory /lib/modules/6.1", "Install the module"),
        ("ERROR: could not insert 'lea': Key was rejected by service", "mokutil --import"),
        ("ERROR: could not insert 'lea': Required key not available", "mokutil --import"),
        ("ERROR: could not insert 'lea': Exec format error", "Exec format error"),
    ],
)
def test_why_the_module_did_not_load(machine, tmp_path, error, advice):
    need_kernel_without_lea()
    machine.stand_in("modprobe", f'echo "modprobe: {error}" >&2; exit 1')
    volume = Volume.create(machine.target, tmp_path / "v.img", Format(AES))
    result = volume.run("reencrypt", "--active-name=lea-test", *TO_LEA, check=False, text=True)
    assert result.returncode == 1
    assert advice in result.stderr
    assert ("Install the module" in result.stderr) == (advice == "Install the module")
