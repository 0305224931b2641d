"""The commands and the C example in the README and the manual work as they are written."""

import os
import re
import shlex
import subprocess

import pytest

from support.target import ROOT
from support.tools import need

README = ROOT / "README.md"
FILE = b"The file that the examples encrypt.\n" * 500


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run_commands(page, target, folder):
    """Runs each line of the page's `sh` blocks in `folder`, which stands in for the checkout."""
    (folder / "file").write_bytes(FILE)
    path = f"{target.installation.program.parent}{os.pathsep}{os.environ['PATH']}"
    target = target.with_env(PATH=path)
    lines = "".join(code_blocks(page, "sh")).splitlines()
    assert lines

    for line in lines:
        if line.startswith(("./quickstart", "test/run")):
            continue  # one has a test of its own, and the other is running
        line = line.replace("openssl speed", "openssl speed -seconds 1 -bytes 1024")
        # With no terminal, OpenSSL reads the password and its confirmation from standard input.
        shell = [
            "bash",
            "-e",
            "-o",
            "pipefail",
            "-c",
            f"{line}\nstatus=$?; env -0 >env; exit $status",
        ]
        target.run(*shell, cwd=folder, input=b"secret\nsecret\n", start_new_session=True)
        exported = (folder / "env").read_text().split("\0")[:-1]
        target = target.with_env(**dict(entry.split("=", 1) for entry in exported))


def test_readme(target, oracle, tmp_path):
    need("cc")
    (example,) = code_blocks(README, "c")
    (tmp_path / "example.c").write_text(example)
    (tmp_path / "build").symlink_to(target.build_dir)
    (tmp_path / "openssl.cnf.example").symlink_to(ROOT / "openssl.cnf.example")

    run_commands(README, target.with_env(OPENSSL_MODULES=None, OPENSSL_CONF=None), tmp_path)

    assert FILE[:16] not in (tmp_path / "file.enc").read_bytes()
    assert (tmp_path / "file.dec").read_bytes() == FILE
    sealed = (tmp_path / "sealed").read_bytes()
    key = bytes([1, 2, 3]).ljust(32, b"\0")
    assert sealed[12:] == oracle.encrypt("GCM", key, sealed[:12], b"Hello, LEA\0")


def test_manual_of_the_openssl_command(each_openssl, tmp_path):
    run_commands(ROOT / "docs" / "openssl-command.md", each_openssl, tmp_path)
    assert len((tmp_path / "file.enc").read_bytes()) == 16 + len(FILE)


@pytest.mark.parametrize(
    "page", [README, *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_quickstart(target, tmp_path):
    build_dir = tmp_path / "a new build"
    newcomer = target.with_env(LEA_BUILD_DIR=build_dir, OPENSSL_MODULES=None, OPENSSL_CONF=None)
    output = newcomer.run(ROOT / "quickstart", cwd=tmp_path, text=True).stdout

    assert "The decrypted file matches the original." in output
    assert re.search(r"^LEA-128-CTR +[\d.]+k$", output, re.MULTILINE | re.IGNORECASE)
    assert shlex.split(output.splitlines()[-1]) == ["export", f"OPENSSL_MODULES={build_dir}"]
    assert (build_dir / "lea.so").exists()


def test_a_system_without_apt_is_told_what_to_install(tmp_path):
    for tool in ("bash", "awk", "dirname", "getconf", "realpath", "openssl"):
        (tmp_path / tool).symlink_to(need(tool))
    options = {"env": {"PATH": tmp_path, "HOME": tmp_path}, "capture_output": True, "text": True}
    result = subprocess.run(ROOT / "quickstart", check=False, **options)

    assert result.returncode == 1
    listed = re.search(r"system packages.*: (.*)", result.stderr)[1].split()
    assert {"cmake", "nasm"} <= set(listed)
    assert "openssl" not in listed
    assert "no apt" in result.stderr
