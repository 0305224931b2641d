"""Which clients the nbdkit filter serves. Each TCP socket here is bound to 127.0.0.1."""

import contextlib
import socket
import subprocess

import pytest

from support.nbd import private_folder, volume_arguments
from support.target import TIMEOUT_SECONDS
from support.tools import need
from support.volumes import MIB, Volume

LOOPBACK = "127.0.0.1"
GREETING = b"NBDMAGIC"
REFUSAL = b"not on a Unix socket"
ALLOW = "allow-network=true"


@pytest.fixture
def nbdkit(target, tmp_path):
    """The command line that serves a new volume."""
    return [need("nbdkit"), *volume_arguments(Volume.create(target, tmp_path / "image"))]


@contextlib.contextmanager
def listener_and_client(family):
    with private_folder() as folder, socket.socket(family) as listener:
        listener.bind(str(folder / "socket") if family == socket.AF_UNIX else (LOOPBACK, 0))
        listener.listen()
        with socket.socket(family) as client:
            client.settimeout(TIMEOUT_SECONDS)
            client.connect(listener.getsockname())
            yield listener, client


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("parameters", [[], ["allow-network=false"], [ALLOW]], ids=str)
def test_tcp_needs_the_parameter(target, nbdkit, tmp_path, tls, parameters):
    keys = tmp_path / "keys.psk"
    keys.write_text(f"user:{'5a' * 32}\n")
    # A bound socket that doesn't listen keeps the port from other tests, and lets nbdkit share it.
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind((LOOPBACK, 0))
        address = f"{LOOPBACK}:{reservation.getsockname()[1]}"
        uri = f"nbds://user@{address}/?tls-psk-file={keys}" if tls else f"nbd://{address}"
        options = ["-i", LOOPBACK, "-p", reservation.getsockname()[1]]
        options += ["--tls=require", f"--tls-psk={keys}"] if tls else []
        options += ["--run", 'nbdinfo --size "$ADDRESS"']
        result = target.with_env(ADDRESS=uri).run(*nbdkit, *parameters, *options, check=False)
    if ALLOW in parameters:
        assert result.stdout == b"%d\n" % MIB, result.stderr
    else:
        assert (result.returncode, result.stdout) == (1, b"")
        assert REFUSAL in result.stderr


@pytest.mark.parametrize("way", ["-s", "socket activation"])
@pytest.mark.parametrize(
    ("family", "parameters", "served"),
    [(socket.AF_UNIX, [], True), (socket.AF_INET, [], False), (socket.AF_INET, [ALLOW], True)],
)
def test_an_inherited_socket(target, nbdkit, way, family, parameters, served):
    with listener_and_client(family) as (listener, client):
        if way == "-s":
            with listener.accept()[0] as connection:
                streams = {"stdin": connection, "stdout": connection, "stderr": subprocess.PIPE}
                server = target.start(*nbdkit, *parameters, "-s", **streams)
        else:
            activate = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0 </dev/null'
            streams = {"stdin": listener, "stderr": subprocess.PIPE}
            server = target.start("sh", "-c", activate, "sh", *nbdkit, *parameters, **streams)
        try:
            received = client.recv(len(GREETING))
        finally:
            server.kill()
            log = server.communicate()[1]
    assert (received, REFUSAL in log) == ((GREETING, False) if served else (b"", True))


def test_pipes_need_the_parameter(target, nbdkit):
    refused = target.run(*nbdkit, "-s", input=b"", check=False)
    assert (refused.stdout, REFUSAL in refused.stderr) == (b"", True)
    assert target.run(*nbdkit, ALLOW, "-s", input=b"", check=False).stdout.startswith(GREETING)
