"""A private Wine prefix, whose server lasts until the last process that asked for it has ended."""

import atexit
import fcntl
import functools
import os
import subprocess
from pathlib import Path
from typing import IO

from support.target import TIMEOUT_SECONDS
from support.tools import need


@functools.cache
def launcher() -> tuple[str, ...]:
    """Runs a Windows program, without Linux's address randomisation unless a sandbox insists on it.

    Debian's Wine has no preloader to reserve the fixed addresses that Windows uses. Once in
    thousands of starts the heap would land on one, and Wine would exit with 1.
    """
    fixed = (need("setarch"), "--addr-no-randomize")
    is_allowed = subprocess.call([*fixed, "true"], stderr=subprocess.DEVNULL) == 0
    return (*fixed, need("wine")) if is_allowed else (need("wine"),)


def start(folder: Path) -> dict[str, str | None]:
    """Returns the environment variables for programs there. None unsets one."""
    prefix = folder / "prefix"
    prefix.mkdir(parents=True, exist_ok=True)
    variables = {
        "WINEPREFIX": str(prefix),
        "WINEARCH": "win64",
        "WINEDEBUG": "-all",
        # No offer to download Mono or Gecko, no desktop entries, and no debugger after a crash.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "DISPLAY": None,
        "WAYLAND_DISPLAY": None,
    }
    env = {name: value for name, value in {**os.environ, **variables}.items() if value is not None}

    users = (folder / "users.lock").open("w")
    fcntl.flock(users, fcntl.LOCK_SH)
    atexit.register(_stop_if_last, users, env)
    with (folder / "boot.lock").open("w") as boot:
        fcntl.flock(boot, fcntl.LOCK_EX)
        _run(env, "wineserver", "--persistent")  # it fails if it is running already
        status = _run(env, *launcher(), "cmd", "/c", "exit")  # fills the prefix, starts services
        assert status == 0, f"Wine doesn't start in {prefix}"
    return variables


def _stop_if_last(users: IO[str], env: dict[str, str]) -> None:
    with users:
        fcntl.flock(users, fcntl.LOCK_UN)
        try:
            fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        _run(env, "wineserver", "--kill")


def _run(env: dict[str, str], program: str, *args: str) -> int:
    """Without pipes: the server and the services would inherit them, and never close them."""
    none = subprocess.DEVNULL
    command = [need(program), *args]
    return subprocess.call(
        command, env=env, stdin=none, stdout=none, stderr=none, timeout=TIMEOUT_SECONDS
    )
