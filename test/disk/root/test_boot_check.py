"""lea-boot-check, and the hooks that call it. test_root.py runs them under the real tools."""

import re

import pytest
from fake_machine import CHECK, KERNEL, PACKAGING, Machine, installed

from support.volumes import AES, ESSIV, XTS, Format, Volume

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


@pytest.mark.parametrize("comma", [r"\054", r"\0054", r"\,"])
def test_cipher_options(machine, comma):
    lines = ["", f"  # old /dev/null none cipher={XTS}", "lea /dev/null /lea.key plain,hash=lea"]
    for each in OTHER_NAMES + LEA_NAMES:
        escaped = each.replace(",", comma)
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


@pytest.mark.parametrize(
    "question", ["--kernel", "--removal --kernel 1", "--basedir", "-x 1", "--boot 1 --kernel 1"]
)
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
    with installed(machine, tmp_path_factory) as system:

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


@pytest.mark.parametrize("kmod_folder", ["lib", "usr/lib"])
@pytest.mark.parametrize("dracut_folder", ["lib", "usr/lib"])
def test_dracut_with_either_folder_of_modules(machine, tmp_path, kmod_folder, dracut_folder):
    """From dracut 107, srcmods is a resolved path. kmod's own folder is chosen when it is built."""
    machine.need_lea()
    machine.add_module()
    (tmp_path / "usr").mkdir()
    (tmp_path / "lib").rename(tmp_path / "usr/lib")
    (tmp_path / "lib").symlink_to("usr/lib")
    machine.stand_in("modinfo", f'ls "$2/{kmod_folder}/modules/$4/updates/dkms/lea.ko"')
    hook = (PACKAGING / "dracut-module-setup.sh").read_text().replace("/usr/libexec", '"$0"')
    dracut = machine.target.with_env(
        dracutsysrootdir=tmp_path,
        kernel=KERNEL,
        srcmods=f"{tmp_path}/{dracut_folder}/modules/{KERNEL}",
    )
    script = f"instmods() {{ :; }}\n{hook}\ninstallkernel"
    dracut.run("bash", "-c", script, PACKAGING)
    (machine.modules / "updates/dkms/lea.ko").unlink()
    assert dracut.run("bash", "-c", script, PACKAGING, check=False).returncode == 1


@pytest.mark.parametrize(
    ("variable", "built", "skipped"),
    [
        (
            "KERNEL",
            "5.10.0-9 5.19.1 6.1.0-40-amd64 7.3 10.0",
            "3.10.0 4.19.0-27 5.4.0 5.9.16 5.1.0",
        ),
        ("ARCH", "x86_64 aarch64", "i686 armv7l aarch64_be riscv64"),
    ],
)
def test_dkms_skips_what_the_module_refuses(target, variable, built, skipped):
    script = (
        f'. "$0"; for each; do [[ ! $each =~ $BUILD_EXCLUSIVE_{variable} ]] || echo $each; done'
    )
    candidates = f"{built} {skipped}".split()
    result = target.run("bash", "-ec", script, PACKAGING / "dkms.conf.in", *candidates, text=True)
    assert result.stdout.split() == built.split()


OLD, NEW = "6.9.0-9-test", "6.12.0-10-test"


@pytest.fixture
def bootable(machine):
    """It needs LEA, and has two kernels that can open it."""
    machine.need_lea()
    for kernel in (OLD, NEW):
        machine.add_kernel(kernel)
    return machine


def assert_passes(result):
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def assert_fails(result, *phrases):
    assert result.returncode == 1, result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


FAULTS = {
    "has no initramfs": lambda machine, kernel: machine.initramfs(kernel).unlink(),
    "lacks the LEA module": lambda machine, kernel: machine.build_initramfs(kernel, module=False),
    "can't read": lambda machine, kernel: machine.initramfs(kernel).write_text("damaged" * 999),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("bad", "good"), [(OLD, NEW), (NEW, OLD)])
def test_every_kernel_is_checked(bootable, fault, bad, good):
    assert_passes(bootable.check_next_boot())
    FAULTS[fault](bootable, bad)
    result = bootable.check_next_boot()
    assert_fails(result, fault, bad, "swap (in ")
    assert good not in result.stderr
    assert_passes(bootable.check_next_boot("--boot", good))
    assert_fails(bootable.check_next_boot("--boot", bad), fault)

    bootable.crypttab.write_text("")
    assert_passes(bootable.check_next_boot())
    assert_fails(bootable.check_next_boot("--assume-lea"), fault)


def test_another_kernels_module_will_not_do(bootable):
    bootable.initramfs(NEW).write_bytes(bootable.initramfs(OLD).read_bytes())
    assert_fails(bootable.check_next_boot(), "lacks the LEA module", f"-k {NEW}")


def test_other_names_in_boot(bootable, tmp_path):
    for suffix in (".dpkg-tmp", ".sig", ".efi.signed", ".rpmsave"):
        (tmp_path / f"boot/vmlinuz-7.0{suffix}").touch()
    bootable.initramfs(NEW).rename(tmp_path / f"boot/initramfs-{NEW}.img")
    assert_passes(bootable.check_next_boot())


def test_an_empty_boot_folder_is_a_fault(machine):
    machine.need_lea()
    assert_fails(machine.check_next_boot(), "Is it mounted?")


def test_a_module_that_is_only_in_the_initramfs(bootable, tmp_path):
    (tmp_path / f"lib/modules/{OLD}/updates/dkms/lea.ko").unlink()
    result = bootable.check_next_boot()
    assert result.returncode == 0
    assert "warning: only" in result.stderr


def test_the_repair_is_needed_where_volumes_are_unlocked(bootable):
    assert_passes(bootable.check_next_boot("--with-repair"))
    # A folder of that name is not the program.
    bootable.build_initramfs(OLD, "usr/sbin/cryptsetup", "usr/libexec/lea-cryptsetup/other")
    assert_passes(bootable.check_next_boot())
    assert_fails(bootable.check_next_boot("--with-repair"), f"{OLD} lacks lea-cryptsetup")
    bootable.build_initramfs(
        OLD, "usr/sbin/cryptsetup", "usr/libexec/lea-cryptsetup/lea-cryptsetup"
    )
    assert_passes(bootable.check_next_boot("--with-repair"))


SECURE_BOOT = "SecureBoot enabled"


@pytest.mark.parametrize("serial", ["0x0a" + "5c" * 19, "0x7f" + "00" * 19, "1"])
def test_secure_boot_needs_the_signer_enrolled(machine, serial):
    key, regenerated = machine.new_key(serial), machine.new_key("0x1234567890abcdef12")
    namesake = machine.new_key("1", name="Someone else")
    machine.need_lea()
    machine.add_kernel(KERNEL, key)
    for question in ((), ("--kernel", KERNEL)):
        machine.set_firmware(SECURE_BOOT, regenerated, namesake)
        assert_fails(machine.check_next_boot(*question), "is not enrolled", "mokutil --import")
        machine.set_firmware(SECURE_BOOT, regenerated, key)
        assert_passes(machine.check_next_boot(*question))


def test_the_signer_in_the_initramfs_decides_the_boot(machine):
    key, regenerated = machine.new_key("0x11" + "22" * 19), machine.new_key("0x33" + "44" * 19)
    machine.need_lea()
    machine.set_firmware(SECURE_BOOT, key)
    machine.add_kernel(KERNEL, key)
    machine.add_module(KERNEL, regenerated)
    assert_passes(machine.check_next_boot())
    assert_fails(machine.check(), "is not enrolled")
    machine.build_initramfs(KERNEL)
    machine.add_module(KERNEL, key)
    assert_fails(machine.check_next_boot(), "is not enrolled")
    assert_passes(machine.check())


@pytest.mark.parametrize(
    ("state", "status"),
    [
        (SECURE_BOOT, 1),
        ("SecureBoot disabled", 0),
        (f"{SECURE_BOOT}\nSecureBoot validation is disabled in shim", 0),
        ("EFI variables are not supported on this system", 0),
    ],
)
def test_an_unsigned_module(bootable, state, status):
    bootable.set_firmware(state)
    result = bootable.check_next_boot()
    assert (result.returncode, "is not signed" in result.stderr) == (status, bool(status))
    # A first install comes before any key can be enrolled.
    bootable.crypttab.write_text("")
    assert_passes(bootable.check("--kernel", NEW))


def test_a_kernel_trusts_the_key_of_its_own_modules(machine):
    key = machine.new_key("0x11" + "22" * 19)
    machine.need_lea()
    machine.set_firmware(SECURE_BOOT)
    machine.add_kernel(KERNEL, key)
    machine.add_module(KERNEL, key, name="dm-crypt")
    assert_passes(machine.check_next_boot())


@pytest.mark.parametrize("has_submenu", [True, False])
def test_grubs_default_can_open_the_volumes(bootable, tmp_path, has_submenu):
    """The lines that the script adds to grub.cfg mean the same to a shell, but for `set`."""
    (tmp_path / "grub-mkconfig_lib").write_text("grub_get_device_id() { echo ID; }")
    bootable.stand_in("lea-boot-check", f'exec "{CHECK}" --basedir "{tmp_path}" "$@"')
    script = (PACKAGING / "grub-default").read_text()
    script = script.replace("/usr/libexec", str(tmp_path)).replace("/boot/", f"{tmp_path}/boot/")
    grub = bootable.target.with_env(
        pkgdatadir=tmp_path, GRUB_DISABLE_SUBMENU="false" if has_submenu else "true"
    )

    def entry(kernel):
        return "gnulinux-advanced-ID>" * has_submenu + f"gnulinux-{kernel}-advanced-ID"

    def booted(*defaults):
        config = grub.run("sh", "-c", script, text=True).stdout.replace("set default", "default")
        loop = f'for default; do\n{config}\necho "$default"; done'
        return grub.run("sh", "-c", loop, "sh", *defaults, text=True).stdout.splitlines()

    to_newest = ["0", "", "gnulinux-simple-ID", entry(NEW)]
    assert booted(*to_newest) == to_newest
    bootable.initramfs(NEW).unlink()
    assert booted(*to_newest, "2") == [entry(OLD)] * len(to_newest) + ["2"]
    bootable.initramfs(OLD).unlink()
    assert "no kernel can open" in grub.run("sh", "-c", script, text=True).stderr
    bootable.crypttab.write_text("")
    assert booted(*to_newest) == to_newest
