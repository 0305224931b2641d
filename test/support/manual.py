"""The examples in the manual, run as they are written."""

import os
import re
import shlex
from pathlib import Path

from support.target import Target

FILE = b"The file that the examples encrypt.\n" * 500


def code_blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def run_commands(page: Path, target: Target, folder: Path) -> None:
    """Runs each line of the page's `sh` blocks in `folder`, which stands in for the checkout.

    What `sudo` would install goes under `folder`/root.
    """
    (folder / "file").write_bytes(FILE)
    programs = target.installation.program.parent, target.build_dir, os.environ["PATH"]
    target = target.with_env(PATH=os.pathsep.join(map(str, programs)))
    lines = "".join(code_blocks(page, "sh")).replace("\\\n", "").splitlines()
    assert lines

    for line in lines:
        if line.startswith(("./quickstart", "test/run")):
            continue  # one has a test of its own, and the other is running
        if line.startswith("cmake -S") and (folder / "build").is_symlink():
            continue  # other tests are using that build
        line = line.replace("sudo ", f"DESTDIR={shlex.quote(str(folder / 'root'))} ")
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
