"""Where Valgrind can't go: the module takes the same branches whatever the key and the text.

QEMU logs each run of instructions that the module executes. Unlike Valgrind's, this check sees no
addresses, and only the secrets that it tries.
"""

import re
from dataclasses import replace

import pytest

from support.call_sequences import QUICK_LENGTHS, Author, Call, one_of_each_mode
from support.ciphers import sample
from support.platforms import UNDER_QEMU
from support.protocol import Conversation


def authors(oracle, cipher):
    """With one IV: arbitrary secrets, then those that carry least and most. In the last two, the
    halves of an XTS key differ only at their ends."""
    keyed = cipher.keyed()
    yield Author(oracle, keyed, QUICK_LENGTHS, sample)
    for byte in (b"\0", b"\xff"):
        start = byte * (cipher.key_size // 2 - 1)
        extreme = replace(keyed, key=start + b"\1" + start + b"\2")
        yield Author(oracle, extreme, QUICK_LENGTHS, byte.__mul__)


def paths(target, all_sequences, log):
    """For each sequence, the offsets in the module at which its runs of instructions began."""
    with Conversation(target, "secrets_driver", "plain") as driver:
        address = driver.ask("address")
    watched = target.with_env(
        QEMU_LOG="exec,nochain",
        QEMU_LOG_FILENAME=log,
        QEMU_DFILTER=f"{address}+{target.module.stat().st_size:#x}",
    )
    with Conversation(watched, "secrets_driver", "plain") as driver:
        assert driver.ask("address") == address
        with log.open() as lines:
            for new in {
                sequence.calls[0] for sequence in all_sequences
            }:  # only a first fetch asks the module
                new.make(driver)
                Call("free").make(driver)
            lines.read()
            for sequence in all_sequences:
                for call in sequence.calls:
                    call.make(driver)
                starts = re.findall(r"\[\w+/(\w+)/", lines.read())
                assert starts
                yield sequence, [int(start, 16) - int(address, 16) for start in starts]
    log.unlink()


@pytest.mark.every_platform(*UNDER_QEMU)
def test_no_branch_depends_on_a_secret(each_backend, oracle, tmp_path):
    all_sequences = [
        sequence
        for cipher in one_of_each_mode(str(each_backend.variables))
        for author in authors(oracle, cipher)
        for sequence in author.sequences()
    ]
    first_paths, leaks = {}, set()
    for sequence, path in paths(each_backend, all_sequences, tmp_path / "qemu.log"):
        # It is also secret where padding or a tag is wrong.
        kind = re.sub(r"(bad padding|wrong at) [0-9a-f]+$", r"\1 ...", sequence.title)
        first = first_paths.setdefault(kind, path)
        if path != first:
            fork = next(at for at, each in enumerate([*path, None]) if [each] != first[at : at + 1])
            leaks.add(f"{kind}: the paths part after the code at {path[fork - 1]:#x}")
    assert not leaks, "\n".join(sorted(leaks))
