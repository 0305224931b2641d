"""Usage: openvpn_pair.py COUNT OPENVPN_OPTION...

Joins two OpenVPN peers over loopback and sends COUNT Ethernet frames each way between their TAP
devices. Prints how many came that way, then how many also showed on loopback in the clear. It needs
network and process namespaces of its own, whose end removes the peers and their devices. The
current folder holds server.conf and client.conf, and gets the logs.
"""

import fcntl
import select
import socket
import struct
import subprocess
import sys
import time

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
EVERY_TYPE, EXPERIMENTAL_TYPE = 0x0003, 0x88B5
HEADER = b"\xff" * 6 + b"\x02" * 6 + EXPERIMENTAL_TYPE.to_bytes(2, "big")
MARK = b"in the clear"
DEADLINE = time.monotonic() + 60
peers: list[subprocess.Popen[bytes]] = []


def check_progress() -> None:
    if time.monotonic() > DEADLINE or any(peer.poll() is not None for peer in peers):
        sys.exit("a peer has ended, or the tunnel carries nothing")


def listen(device: str, ether_type: int) -> socket.socket:
    """Waits for the device, brings it up, and returns a raw socket on it."""
    while device not in dict(socket.if_nameindex()).values():
        check_progress()
        time.sleep(0.01)
    link = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    fcntl.ioctl(link, SIOCSIFFLAGS, struct.pack("16sH22x", device.encode(), IFF_UP))
    link.bind((device, ether_type))
    return link


def drain(link: socket.socket, patience: float = 0) -> list[bytes]:
    frames: list[bytes] = []
    while select.select([link], [], [], 0 if frames else patience)[0]:
        frames.append(link.recv(65536))
    return frames


def main() -> None:
    loopback = listen("lo", EVERY_TYPE)
    ends = []
    for role in ("server", "client"):
        options = ["--config", f"{role}.conf", "--log", f"{role}.log", *sys.argv[2:]]
        peers.append(subprocess.Popen(["openvpn", *options, "--dev", role, "--dev-type", "tap"]))
        ends.append(listen(role, EXPERIMENTAL_TYPE))

    arrived = exposed = 0
    for index in range(int(sys.argv[1])):
        for way, (source, sink) in enumerate([ends, ends[::-1]]):
            frame = HEADER + MARK + bytes([way]) + bytes([index]) * (40 + 27 * index)
            # Until the handshake is over, OpenVPN drops what it is given.
            received: list[bytes] = []
            wire = []
            while frame not in received:
                check_progress()
                source.send(frame)
                received = drain(sink, 0.05)
                wire += drain(loopback)
            arrived += any(len(packet) > len(frame) for packet in wire)
            exposed += any(MARK in packet for packet in wire)
    print(arrived, exposed)


if __name__ == "__main__":
    main()
