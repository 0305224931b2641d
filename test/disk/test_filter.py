"""The nbdkit filter serves the right bytes, under any load, and writes nowhere else."""

import errno
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.nbd import (
    FUA,
    NO_HOLE,
    Command,
    Offer,
    Request,
    serve,
    volume_arguments,
    write_request,
)
from support.tools import need
from support.volumes import ESSIV, HEADER_SIZE, MIB, XTS, Format, Volume, disk_tool

pytestmark = pytest.mark.every_cryptsetup("cryptsetup2.8")
KEYS = [(XTS, 256), (XTS, 384), (XTS, 512), (ESSIV, 128), (ESSIV, 192), (ESSIV, 256)]
FORMATS = [
    *(
        Format(*key, size, version)
        for key in KEYS
        for size, version in [(512, 1), (512, 2), (4096, 2)]
    ),
    Format(sector_size=1024),
    Format(sector_size=2048),
]
EACH_PATH = [Format(), Format(sector_size=4096), Format(ESSIV, 256, 4096)]


@pytest.fixture
def create(target, tmp_path):
    return lambda *args, **options: Volume.create(target, tmp_path / "image", *args, **options)


def serving(volume, *more, below=()):
    target = volume.target
    if any(cipher.startswith("lea") for cipher in volume.layout().keyslot_ciphers):
        target = target.with_env(LD_PRELOAD=disk_tool(target, "lea-cryptsetup-preload.so"))
    return serve(target, *volume_arguments(volume, *below), *more)


def header_of(volume):
    with volume.image.open("rb") as file:
        return file.read(HEADER_SIZE)


def check_both_ways(volume, oracle, size):
    theirs, ours = (random.Random(seed).randbytes(size) for seed in (1, 2))
    volume.write_plaintext(oracle, theirs)
    with serving(volume) as server, server.connect() as client:
        assert client.size == size
        assert client.read(0, size) == theirs
        client.write(0, ours)
    assert volume.read_plaintext(oracle) == ours


@pytest.mark.parametrize("form", FORMATS, ids=str)
def test_sectors_are_as_cryptopp_has_them(create, oracle, form):
    size = 300 * 1024  # more than the filter takes in one piece
    check_both_ways(create(form, size=size), oracle, size)


@pytest.mark.parametrize("offset", [0, HEADER_SIZE // 512])
@pytest.mark.parametrize("form", [Format(version=1), Format(sector_size=4096)], ids=str)
def test_a_detached_header(create, oracle, form, offset):
    size = 64 * 1024
    volume = create(form, f"--offset={offset}", size=size + 512 * offset, detached=True)
    header = volume.header.read_bytes()
    check_both_ways(volume, oracle, size)
    assert volume.header.read_bytes() == header


def test_lea_keyslots_open_under_the_preload(create, oracle):
    volume = create(Format(), "--keyslot-cipher", XTS, "--keyslot-key-size=512", size=4096)
    assert volume.layout().keyslot_ciphers == [XTS]
    check_both_ways(volume, oracle, 4096)


@pytest.mark.parametrize("form", EACH_PATH[:2], ids=str)
def test_the_iv_has_more_than_32_bits(create, oracle, form):
    volume = create(form, size=2**41 + MIB)
    start, text = 2**41 - 4096, random.Random(0).randbytes(8192)
    with serving(volume) as server, server.connect() as client:
        client.write(start, text)
    key, step = volume.key(), form.sector_size
    with volume.image.open("rb") as file:
        file.seek(HEADER_SIZE + start)
        for at in range(0, len(text), step):
            iv = ((start + at) // 512).to_bytes(16, "little")
            assert file.read(step) == oracle.encrypt("XTS", key, iv, text[at : at + step])
    volume.image.unlink()


def scattered_writes(rng, size):
    """Cuts the volume into short and long ranges, and writes or zeroes most of them, once each."""
    requests, offset = [], 0
    while offset < size:
        length = min(size - offset, rng.randint(1, rng.choice([16, 300, 300, 1500, 9000])))
        zero = Request(Command.ZERO, offset, length)
        requests += rng.choices(
            [[write_request(offset, rng.randbytes(length))], [zero], []], [6, 1, 1]
        )[0]
        offset += length
    return requests


@pytest.mark.parametrize("connections", [1, 4])
@pytest.mark.parametrize("form", EACH_PATH, ids=str)
def test_parallel_unaligned_writes_match_a_plain_file(create, target, tmp_path, form, connections):
    rng, size = random.Random(connections), MIB // 2
    volume, plain = create(form, size=size), tmp_path / "plain"
    plain.write_bytes(rng.randbytes(size))
    requests = scattered_writes(rng, size)

    def send(server, share):
        with server.connect() as client:
            for at in range(0, len(share), 32):
                assert not any(reply.error for reply in client.ask_all(share[at : at + 32]))

    # The delay parts each read from its write, so that neighbours are sure to meet.
    with serving(volume, "delay-write=1ms", below=["delay"]) as server, server.connect() as client:
        client.write(0, plain.read_bytes())
        with ThreadPoolExecutor(connections) as pool:
            shares = [requests[first::connections] for first in range(connections)]
            list(pool.map(send, [server] * connections, shares))
        with serve(target, "file", plain) as reference:
            send(reference, requests)
        assert client.read(0, size) == plain.read_bytes()


@pytest.mark.parametrize("form", EACH_PATH, ids=str)
def test_any_range_reads_back(create, form):
    rng, edges = (
        random.Random(0),
        [0, 1, 511, 512, 513, 4095, 4096, 4097, 2**18 - 1, 2**18, 2**18 + 5000],
    )
    model = bytearray(rng.randbytes(MIB))
    with serving(create(form)) as server, server.connect() as client:
        client.write(0, model)
        for offset, size in ((offset, size) for offset in edges for size in edges[1:]):
            assert client.read(offset, size) == model[offset : offset + size]
            if rng.random() < 0.3:
                model[offset : offset + size] = bytes(size)
                client.do(Request(Command.ZERO, offset, size))
            else:
                model[offset : offset + size] = text = rng.randbytes(size)
                client.write(offset, text)
        assert client.read(0, MIB) == model
        assert client.read(MIB - 1, 1) == model[-1:]
        assert client.ask(write_request(MIB - 1, b"ab")).error == errno.ENOSPC


def test_requests_overlap_in_time(create, tmp_path):
    """While one write is held up below the filter, a read of another sector is answered."""
    log = tmp_path / "log"
    with (
        ThreadPoolExecutor() as pool,
        serving(create(), "delay-write=60", f"logfile={log}", below=["log", "delay"]) as server,
        server.connect() as reader,
        server.connect() as writer,
    ):
        held = pool.submit(writer.ask, write_request(1, b"held"))
        while " Write id=" not in log.read_text() and not held.done():
            time.sleep(0.005)
        reader.read(4096, 512)
        assert "...Write" not in log.read_text()
        server.process.kill()
        server.process.wait()


def test_what_is_offered(create, target):
    with serving(create(Format(sector_size=4096))) as server, server.connect() as client:
        assert client.offers == Offer.FLUSH | Offer.FUA | Offer.ZERO | Offer.MULTI_CONN
        export = json.loads(target.run(need("nbdinfo"), "--json", server.uri).stdout)["exports"][0]
        assert (export["block_size_minimum"], export["block_size_preferred"]) == (1, 4096)
        extents = json.loads(target.run("nbdinfo", "--map", "--json", server.uri).stdout)
        assert [(each["length"], each["type"]) for each in extents] == [(MIB, 0)]


@pytest.mark.parametrize("form", EACH_PATH[:2], ids=str)
def test_sparse_requests_leave_the_header_alone(create, target, oracle, tmp_path, form):
    volume, sparse = create(form), tmp_path / "sparse"
    header = header_of(volume)
    with sparse.open("wb") as file:
        file.truncate(MIB)
        file.seek(MIB // 2)
        file.write(b"amid holes")
    with serving(volume) as server, server.connect() as client:
        target.run(need("nbdcopy"), sparse, server.uri)
        for flags in (0, NO_HOLE):
            client.do(Request(Command.ZERO, 0, 65536, flags=flags))
        for command in (Command.TRIM, Command.CACHE):
            assert client.ask(Request(command, 0, MIB)).error == errno.EINVAL
    assert header_of(volume) == header
    assert volume.read_plaintext(oracle) == sparse.read_bytes()


def test_flush_and_fua_pass_through(create, tmp_path):
    log = tmp_path / "log"
    with serving(create(), f"logfile={log}", below=["log"]) as server, server.connect() as client:
        client.write(0, bytes(512))
        client.write(512, bytes(512), FUA)
        client.write(1535, b"ab", FUA)
        client.do(Request(Command.ZERO, 2048, 512, flags=FUA))
        client.do(Request(Command.FLUSH))
    writes = re.findall(r" Write id=\d+ offset=(\w+) count=0x200 fua=(\d)", log.read_text())
    seen = [(int(offset, 16) - HEADER_SIZE, fua) for offset, fua in writes]
    assert seen == [(0, "0"), (512, "1"), (1024, "1"), (1536, "1"), (2048, "1")]
    assert log.read_text().count(" Flush id=") == 1


def test_the_plugins_errors_reach_the_client(create, tmp_path):
    volume, trigger = create(), tmp_path / "trigger"
    faults = ("error=ENOSPC", "error-rate=1", f"error-file={trigger}")
    before = volume.image.read_bytes()
    with serving(volume, *faults, below=["error"]) as server, server.connect() as client:
        trigger.touch()
        requests = [
            write_request(1, b"a"),
            write_request(0, bytes(512)),
            Request(Command.READ, 0, 9),
        ]
        assert {reply.error for reply in client.ask_all(requests)} == {errno.ENOSPC}
        trigger.unlink()
        client.read(0, 512)  # no range was left locked
    assert volume.image.read_bytes() == before


def test_read_only(create, oracle):
    volume = create()
    volume.write_plaintext(oracle, b"t" * 512)
    before = volume.image.read_bytes()
    with serving(volume, "-r") as server, server.connect() as client:
        assert Offer.READ_ONLY in client.offers
        assert client.read(0, 512) == b"t" * 512
        assert client.ask(write_request(0, b"a")).error == errno.EPERM
        assert client.ask(Request(Command.ZERO, 0, 512)).error == errno.EPERM
    assert volume.image.read_bytes() == before


def test_filters_above_see_the_plaintext(create, target, oracle):
    volume = create()
    volume.write_plaintext(oracle, b"a" * 512 + b"b" * 512)
    arguments = ["--filter=offset", *volume_arguments(volume), "offset=511"]
    with serve(target, *arguments) as server, server.connect() as client:
        assert client.read(0, 2) == b"ab"


def test_memory_is_bounded(create):
    def peak(server):
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])

    volume = create(size=2**40)
    with serving(volume) as server, server.connect() as client:
        start = peak(server)
        client.do(Request(Command.ZERO, 1, 96 * MIB))
        for _ in range(10):
            client.ask_all([Request(Command.READ, at, 1) for at in range(0, 2**40, 2**33)] * 8)
        assert start < 64 * MIB
        assert peak(server) - start < 8 * MIB
    volume.image.unlink()
