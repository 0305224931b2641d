"""A private view of this machine, in which a test can install things for real."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

from support.target import Target
from support.tools import need

# A new namespace copies every mount. Copies of other tests' volumes would keep their devices busy.
_SET_UP = r"""
findmnt --list --noheadings --output TARGET --types ext4,fuse,fuse.nbdfuse | tac |
    while read -r mount; do
        case $mount in "$3"/* | */lea-mount.*) umount --lazy --no-canonicalize "$mount" || : ;; esac
    done
mount -t tmpfs changes "$1"
for folder in /etc /usr /var "$2"; do
    mkdir -p "$1/upper$folder" "$1/work$folder"
    mount -t overlay overlay \
        -o "lowerdir=$folder,upperdir=$1/upper$folder,workdir=$1/work$folder" "$folder"
done
echo ready
read -r _
"""


@contextlib.contextmanager
def sandbox(target: Target, folder: Path, test_folders: Path) -> Iterator[Target]:
    """The target, starting programs in `folder` with no OpenSSL variable and the system's PATH.

    What they change in /etc, /usr, /var and the build folder is seen by nothing else, and is gone
    afterwards. `test_folders` is where other tests mount things.
    """
    if os.geteuid() != 0:
        pytest.skip("installing needs root")
    changes = folder / "changes"
    changes.mkdir()
    command = [need("unshare"), "--mount", "--propagation=private", "sh", "-ec", _SET_UP, "sh"]
    command += [str(changes), str(target.build_dir), str(test_folders)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as holder:
        assert holder.stdout
        if holder.stdout.readline() != "ready\n":
            pytest.skip(f"installing needs private overlay mounts: {holder.communicate()[1]}")
        enter = (need("nsenter"), f"--target={holder.pid}", "--mount", "env", f"--chdir={folder}")
        yield replace(target, launcher=enter).with_env(
            OPENSSL_MODULES=None,
            OPENSSL_CONF=None,
            PATH="/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
        )
