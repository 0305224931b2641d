"""What ./quickstart asks for on macOS and FreeBSD, which a stand-in for `uname` claims to be."""

import subprocess

import pytest

from support.target import ROOT
from support.tools import need


@pytest.mark.parametrize(
    ("system", "machine", "present", "advice"),
    [
        ("Darwin", "arm64", [], "xcode-select --install"),
        ("Darwin", "arm64", ["cc"], "brew install cmake openssl@3 lowdown"),
        ("Darwin", "x86_64", ["cc"], "brew install cmake nasm openssl@3 lowdown"),
        ("FreeBSD", "amd64", ["cc"], "pkg install cmake-core nasm lowdown"),
        ("FreeBSD", "amd64", ["cc", "cmake", "lowdown"], "pkg install nasm"),
    ],
)
def test_quickstart_names_what_is_missing(tmp_path, system, machine, present, advice):
    for tool in ("bash", "dirname", "getconf", "awk"):
        (tmp_path / tool).symlink_to(need(tool))
    for tool in present:
        (tmp_path / tool).symlink_to(need("true"))
    uname = tmp_path / "uname"
    uname.write_text(f'#!/bin/sh\n[ "$1" = -s ] && echo {system} || echo {machine}\n')
    uname.chmod(0o755)

    environment = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    result = subprocess.run(
        [ROOT / "quickstart"], env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 1
    assert result.stderr.endswith(f" {advice}\n")
