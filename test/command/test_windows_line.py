"""The splitting of a Windows command line, which is plain C and runs anywhere."""

import os
import random
import subprocess

import pytest

ENC = 1


def parse(target, line):
    return tuple(map(int, target.run_program("windows_line", os.fsdecode(line)).stdout.split()))


def test_it_undoes_pythons_quoting(target):
    generator = random.Random(7)
    pieces = ["-provider", "-provider", " ", "\t", '"', "\\", "=", "a"]
    for _ in range(300):
        arguments = ["".join(generator.choices(pieces, k=generator.randrange(4))) for _ in range(8)]
        line = subprocess.list2cmdline([r"C:\a b\openssl.exe", "enc", *arguments])
        options = sum(each.partition("=")[0] == "-provider" for each in arguments)
        assert parse(target, line.encode()) == (ENC, options), line


def test_two_quotes_within_quotes_stand_for_one(target):
    assert parse(target, b'openssl enc "a"" -provider b" -provider lea') == (ENC, 1)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (b"\x95\\openssl enc", (0, 0)),
        (b"\x95\\\\openssl enc", (ENC, 0)),
        (b'openssl enc -in "\x95\\" -provider lea', (ENC, 1)),
        (b"openssl enc -provider \x95", (ENC, 1)),
    ],
    ids=["no folder", "a folder", "no escape", "cut short"],
)
def test_the_second_byte_of_a_character_is_no_backslash(target, line, expected):
    assert parse(target, line) == expected
