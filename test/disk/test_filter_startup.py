"""How the nbdkit filter starts: passphrases, the volumes that it refuses, and the volume lock."""

import fcntl
import os
import select
import shutil
import signal
from dataclasses import replace

import pytest

from support.headers import edit_metadata
from support.nbd import (
    FUA,
    Client,
    lea_filter,
    private_folder,
    refusal,
    serve,
    volume_arguments,
    without_openssl_settings,
)
from support.target import TIMEOUT_SECONDS
from support.tools import need
from support.volumes import (
    AES,
    CHEAP_PBKDF,
    HEADER_SIZE,
    MIB,
    PASSPHRASE,
    XTS,
    Format,
    Volume,
)

pytestmark = pytest.mark.every_cryptsetup("cryptsetup2.8")
SECRET = PASSPHRASE.encode()
LEA_KEYSLOT = ("--keyslot-cipher", XTS, "--keyslot-key-size=512")
METADATA_SIZE = 16384


@pytest.fixture
def create(target, tmp_path):
    return lambda *args, **options: Volume.create(target, tmp_path / "image", *args, **options)


@pytest.fixture
def volume(create):
    return create()


def refused(volume, *more, below=()):
    """The message, once it is known that nothing was written."""
    files = [path for path in (volume.image, volume.header) if path]
    before = [path.read_bytes() for path in files]
    message = refusal(volume.target, *volume_arguments(volume, *below), *more)
    assert [path.read_bytes() for path in files] == before
    return message


def served_size(target, *arguments):
    with serve(target, *arguments) as server, server.connect() as client:
        return client.size


def edit_segment(volume, **fields):
    """For headers that cryptsetup writes only with the kernel's help. Keeps the checksums valid."""
    with edit_metadata(volume.image) as metadata:
        metadata["segments"]["0"].update(fields)


def overwrite(path, offset, text):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(text)


def test_each_way_to_give_the_passphrase(volume, target, tmp_path):
    lines = tmp_path / "lines"
    lines.write_bytes(SECRET + b"\nignored\n")
    start = ["-U", "-", "--run", 'nbdinfo --size "$uri"', lea_filter(target), "file"]
    with lines.open() as file:
        for way in (PASSPHRASE, f"+{lines}", f"-{file.fileno()}"):
            command = [need("nbdkit"), *start, f"file={volume.image}", f"passphrase={way}"]
            assert int(target.run(*command, pass_fds=[file.fileno()]).stdout) == MIB


def test_a_key_file_counts_whole(target, tmp_path):
    volume = Volume.blank(target, tmp_path / "image", HEADER_SIZE + MIB)
    volume.key_file.write_bytes(b"two\nlines\0and more\n")
    volume.run("luksFormat", *Format().options, f"--offset={HEADER_SIZE // 512}")
    assert "use key-file=FILE" in refused(volume)
    arguments = [lea_filter(target), "file", volume.image, f"key-file={volume.key_file}"]
    assert served_size(target, *arguments) == MIB
    volume.key_file.write_bytes(b"typed\n")
    assert "final newline counts" in refusal(target, *arguments)


def test_a_key_file_on_standard_input(target, tmp_path):
    volume = Volume.blank(target, tmp_path / "image", HEADER_SIZE + MIB)
    secret = b"two\nlines\0and more\n"
    volume.key_file.write_bytes(secret)
    volume.run("luksFormat", *Format().options, f"--offset={HEADER_SIZE // 512}")
    arguments = [lea_filter(target), "file", volume.image, "key-file=-"]
    serving = ["nbdkit", "-U", "-", *arguments, "--run", 'nbdinfo --size "$uri"']
    assert int(target.run(*serving, input=secret).stdout) == MIB

    master, terminal = os.openpty()
    for command, streams, cause in [
        (serving, {"input": secret[:-1]}, b"No key available"),
        (serving, {"input": b""}, b"standard input: cannot read"),
        (serving, {"stdin": terminal}, b"use passphrase=-"),
        (["nbdkit", "-s", *arguments], {"input": secret}, b"-s gives to the client"),
    ]:
        result = target.run(*command, check=False, **streams)
        assert result.returncode == 1
        assert cause in result.stderr
    os.close(terminal)
    os.close(master)


@pytest.mark.parametrize(
    ("contents", "advice"),
    [
        (b"wrong\n", "first line"),
        (b"", "first line"),
        (SECRET + b"\r\n", "carriage return"),
        (SECRET + b" \n", "white space"),
        (b"\xef\xbb\xbf" + SECRET, "byte-order mark"),
        (PASSPHRASE.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_wrong_passphrase(volume, contents, advice):
    volume.key_file.write_bytes(contents)
    message = refused(volume)
    assert "No key available with this passphrase" in message
    assert advice in message
    assert PASSPHRASE not in message


def test_bad_parameters(volume, target, tmp_path):
    file, secret = ["file", volume.image], f"passphrase=+{volume.key_file}"
    for arguments, cause in [
        (file, "either passphrase= or key-file="),
        ([*file, secret, "key-file=x"], "either passphrase= or key-file="),
        ([*file, secret, secret], "only one passphrase="),
        ([*file, f"passphrase=+{tmp_path}/absent"], "No such file"),
        ([*file, f"key-file={tmp_path}/absent"], "cannot read the key file"),
        ([*file, secret, f"header={tmp_path}/absent"], "absent: No such file"),
        ([*file, secret, f"header={tmp_path}"], "not an image file"),
        ([*file, secret, "allow-network=perhaps"], "boolean"),
        (["file", f"dir={tmp_path}", secret], "needs the file plugin"),
        (["memory", "8M", secret], "needs the file plugin"),
        (["split", volume.image, volume.image, secret], "only one file="),
    ]:
        assert cause in refusal(target, lea_filter(target), *arguments)


def test_another_cipher(create):
    assert f"the cipher is {AES}" in refused(create(Format(AES)))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"encryption": "lea-xts-plain"}, "the cipher is lea-xts-plain,"),
        ({"encryption": "lea-cbc-essiv:sha256"}, "no key of 64 bytes"),
        ({"size": str(2 * MIB)}, "truncated"),
        (
            {
                "integrity": {
                    "type": "hmac(sha256)",
                    "journal_encryption": "none",
                    "journal_integrity": "none",
                }
            },
            "integrity protection",
        ),
        ({"iv_tweak": "5"}, "iv_tweak of 5"),
    ],
)
def test_a_segment_that_cannot_be_served(volume, fields, cause):
    edit_segment(volume, **fields)
    assert cause in refused(volume)


def test_a_segments_size_is_honoured(volume, target, oracle):
    edit_segment(volume, size="8192")
    with serve(target, *volume_arguments(volume)) as server, server.connect() as client:
        assert client.size == 8192
        client.write(512, bytes(512))
    expected = oracle.encrypt("XTS", volume.key(), (1).to_bytes(16, "little"), bytes(512))
    assert volume.image.read_bytes()[HEADER_SIZE + 512 :][:512] == expected


def test_reencryption_in_progress(volume):
    volume.run("reencrypt", "--init-only", "--force-offline-reencrypt", "-c", XTS, *CHEAP_PBKDF)
    assert "reencryption is in progress" in refused(volume)


@pytest.mark.parametrize("size", [600, 20000, HEADER_SIZE, HEADER_SIZE + 100, HEADER_SIZE + 4608])
def test_a_truncated_volume(create, size):
    volume = create(Format(sector_size=4096))
    os.truncate(volume.image, size)
    assert "truncated" in refused(volume)


@pytest.mark.parametrize("options", [[Format(version=1)], [Format(), *LEA_KEYSLOT]], ids=["1", "2"])
def test_lea_keyslots_need_the_preload(create, options):
    assert "need the preload" in refused(create(*options))


def test_an_aes_keyslot_opens_behind_an_lea_one(create, target):
    volume = create(Format(), *LEA_KEYSLOT)
    aes = ("--keyslot-cipher", AES, "--keyslot-key-size=512")
    volume.run("luksAddKey", volume.key_file, *aes, *CHEAP_PBKDF)
    assert volume.layout().keyslot_ciphers == [XTS, AES]
    assert served_size(target, *volume_arguments(volume)) == MIB


def test_erased_keyslots(volume):
    volume.run("erase")
    assert "no usable keyslot" in refused(volume)


def test_a_damaged_copy_of_the_header_is_not_repaired(volume, target):
    overwrite(volume.image, METADATA_SIZE + 5000, b"damage")
    before = volume.image.read_bytes()
    assert served_size(target, *volume_arguments(volume)) == MIB
    assert volume.image.read_bytes() == before


def test_a_detached_header_is_never_taken_for_data(create, target, tmp_path):
    volume, other = create(detached=True), Volume.create(target, tmp_path / "other")
    assert "needs header=FILE" in refused(replace(volume, header=None))
    assert "is a detached header" in refused(replace(volume, image=volume.header, header=None))
    assert "is a detached header" in refused(replace(volume, image=volume.header))
    assert "header of its own" in refused(replace(volume, image=other.image))


@pytest.mark.parametrize(
    ("name", "parameter"), [("offset", "offset=512"), ("partition", "partition=1")]
)
def test_a_filter_below_may_not_move_the_data(volume, name, parameter):
    assert "losetup" in refused(volume, parameter, below=[name])


@pytest.mark.parametrize("below", [["swab"], ["truncate", "truncate=4608K"]], ids=lambda x: x[0])
def test_a_filter_below_may_not_alter_the_volume(volume, target, below):
    with serve(target, *volume_arguments(volume, below[0]), *below[1:]) as server:
        with pytest.raises(ConnectionError):
            server.connect()
        assert "not the volume that was unlocked" in server.log.read_text()


def test_a_replaced_image_is_not_served(volume, target, tmp_path):
    with serve(target, *volume_arguments(volume)) as server:
        os.replace(shutil.copy(volume.image, tmp_path / "copy"), volume.image)
        with pytest.raises(ConnectionError):
            server.connect()


def test_the_lock_follows_the_file_and_dies_with_its_holder(volume, target, tmp_path):
    (tmp_path / "soft").symlink_to(volume.image)
    os.link(volume.image, tmp_path / "hard")
    with serve(target, "-r", *volume_arguments(volume)) as server:
        server.connect().close()  # the plugin closes a descriptor, which would end a POSIX lock
        for name in ("image", "soft", "hard"):
            assert "in use" in refused(replace(volume, image=tmp_path / name), "-r")
        assert b"in use" in volume.run("luksFormat", *Format().options, check=False).stderr
        server.process.kill()
        server.process.wait()
    assert served_size(target, *volume_arguments(volume)) == MIB


def test_a_detached_header_is_locked_too(create, target, tmp_path):
    volume = create(detached=True)
    twin = replace(volume, image=tmp_path / "twin")
    shutil.copy(volume.image, twin.image)
    with serve(target, *volume_arguments(volume)):
        assert f"{volume.header}: the volume is in use" in refused(twin)


def test_a_read_only_image_is_served_and_locked(volume, target):
    volume.image.chmod(0o400)
    if os.geteuid() == 0:  # root would open it for writing regardless
        limited = (need("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override")
        volume = replace(volume, target=replace(target, launcher=limited))
    with serve(volume.target, *volume_arguments(volume)) as server, server.connect() as client:
        assert len(client.read(0, 512)) == 512
        assert "in use" in refused(volume)
        with volume.image.open("rb") as file:  # a shared lock shows which path was taken
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)


def test_a_block_device_is_served_and_claimed(volume, target, oracle):
    if not os.access("/dev/loop-control", os.W_OK):
        pytest.skip("loop devices need root")
    device = target.run(need("losetup"), "--find", "--show", volume.image, text=True).stdout.strip()
    arguments = volume_arguments(replace(volume, image=device))
    try:
        with open(os.open(device, os.O_RDONLY | os.O_EXCL)):  # as dm-crypt or a mount holds it
            assert "in use" in refusal(target, *arguments)
        with serve(target, *arguments) as server, server.connect() as client:
            assert client.size == MIB
            client.write(0, b"text", FUA)
            with pytest.raises(OSError, match="busy"):
                os.open(device, os.O_RDONLY | os.O_EXCL)
    finally:
        target.run("losetup", "--detach", device)
    assert volume.read_plaintext(oracle, 512).startswith(b"text")


def test_a_daemon_keeps_the_lock_and_its_relative_paths(volume, target):
    module = os.path.relpath(target.build_dir / "nbdkit-lea-filter.so", volume.image.parent)
    arguments = [f"--filter={module}", "file", "image", f"passphrase=+{volume.key_file.name}"]
    with private_folder() as folder:
        os.mkfifo(folder / "pid")
        reader = os.open(folder / "pid", os.O_RDWR)
        command = [need("nbdkit"), "-U", folder / "socket", "-P", folder / "pid", *arguments]
        without_openssl_settings(target).run(*command, cwd=volume.image.parent)
        assert select.select([reader], [], [], TIMEOUT_SECONDS)[0]
        pid = int(os.read(reader, 32))
        os.close(reader)
        try:
            assert "in use" in refused(volume)
            with Client(folder / "socket") as client:
                client.write(1, b"text")
                assert client.read(1, 4) == b"text"
        finally:
            os.kill(pid, signal.SIGKILL)


def test_installed(volume, target, tmp_path):
    root = tmp_path / "root"
    script = target.build_dir / "integrations" / "nbdkit" / "cmake_install.cmake"
    target.with_env(DESTDIR=root).run(need("cmake"), "-DCOMPONENT=disk", "-P", script)
    settings = target.run(need("nbdkit"), "--dump-config", text=True).stdout.split()
    folder = dict(each.split("=", 1) for each in settings if "=" in each)["filterdir"]
    arguments = [f"--filter={root}{folder}/nbdkit-lea-filter.so", *volume_arguments(volume)[1:]]
    command = ["nbdkit", "-U", "-", "--run", 'nbdinfo --size "$uri"', *arguments]

    assert int(target.run(*command).stdout) == MIB  # OPENSSL_MODULES stands for the system's
    result = target.with_env(OPENSSL_MODULES=tmp_path).run(*command, check=False)
    assert result.returncode == 1
    assert b"cannot load lea.so" in result.stderr


def writable_memory(pid):
    with open(f"/proc/{pid}/maps") as maps, open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for addresses, access, *_ in map(str.split, maps):
            if access.startswith("rw"):
                start, end = (int(each, 16) for each in addresses.split("-"))
                yield os.pread(memory.fileno(), end - start, start)


@pytest.mark.parametrize("parameter", ["passphrase=+", "key-file="])
def test_the_passphrase_is_wiped(target, tmp_path, parameter):
    volume = Volume.blank(target, tmp_path / "image", HEADER_SIZE + MIB)
    volume.key_file.write_bytes(SECRET * 30)  # long, since free() overwrites a buffer's start
    volume.run("luksFormat", *Format().options, f"--offset={HEADER_SIZE // 512}")
    arguments = [lea_filter(target), "file", volume.image, f"{parameter}{volume.key_file}"]
    with serve(target, *arguments) as server:
        memory = b"".join(writable_memory(server.process.pid))
    assert bytes(volume.image) in memory
    assert memory.count(SECRET) == 0
