"""The splitting of a Windows command line, which is plain C and runs anywhere."""

import os
import random
import subprocess

import pytest

ENC = 1


def output_lines(target, line):
    return target.run_program("windows_line", os.fsdecode(line)).stdout.splitlines()


def parse(target, line):
    return tuple(map(int, output_lines(target, line)[-1].split()))


def test_it_undoes_pythons_quoting(target):
    generator = random.Random(7)
    pieces = ["-provider", "-provider", " ", "\t", '"', "\\", "=", "a"]
    for _ in range(300):
        arguments = ["".join(generator.choices(pieces, k=generator.randrange(4))) for _ in range(8)]
        line = subprocess.list2cmdline([r"C:\a b\openssl.exe", "enc", *arguments])
        options = sum(each.partition("=")[0] == "-provider" for each in arguments)
        assert parse(target, line.encode()) == (ENC, options), line


def test_paths_arrive_whole(target):
    generator = random.Random(8)
    pieces = ["-in", " ", "\t", '"', "\\", "=", "A"]
    for _ in range(100):
        paths = ["".join(generator.choices(pieces, k=generator.randrange(1, 6))) for _ in range(2)]
        line = subprocess.list2cmdline(["openssl", "enc", "-in", paths[0], f"--out={paths[1]}"])
        assert output_lines(target, line.encode())[:-1] == [each.encode() for each in paths], line


def test_a_path_keeps_its_two_byte_characters(target):
    line = b'openssl enc -in "\xc7\xd1 \x95\\" -out \xb1\xdb'
    assert output_lines(target, line)[:-1] == [b"\xc7\xd1 \x95\\", b"\xb1\xdb"]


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
