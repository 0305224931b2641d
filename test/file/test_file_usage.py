"""lea-file's key and passphrase files, command line, terminal, environment and memory."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

from support.file_format import seal, unseal
from support.lea_file import KEY, PASSPHRASE, REKEY, TEXT, WITH_KEY, WITH_PASSPHRASE

HEX = KEY.hex()


def test_new_keys(lea, native, oracle):
    keys = [lea.run("keygen") for _ in range(10)]
    assert len(set(keys)) == len(keys)
    assert set(b"".join(keys)) == set(b"0123456789abcdef\n")
    for key in (keys[0], native.openssl("rand", "-hex", "32").stdout):
        file = lea.run("encrypt", "--key-file", lea.put("key", key), input=b"text")
        assert unseal(oracle, bytes.fromhex(key.decode()), file) == b"text"


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "{}\r", "\ufeff{}\r\n", "\n \t{} \n\n"])
def test_key_files_as_editors_save_them(lea, sealed, form):
    for digits in (HEX, HEX.upper()):
        lea.put("key", form.format(digits).encode())
        assert lea.run("decrypt", *WITH_KEY, input=sealed) == TEXT


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "{}\r", "\ufeff{}\r\n", "{}\nsecond line\n"])
def test_passphrase_files_as_editors_save_them(lea, oracle, form):
    for phrase in (PASSPHRASE, " spaces count ", "x" * 1024):
        lea.put("passphrase", form.format(phrase).encode())
        assert lea.run("decrypt", *WITH_PASSPHRASE, input=seal(oracle, phrase, b"a")) == b"a"


@pytest.mark.parametrize("line", [b"word \r\n", b"\tword\n"])
def test_a_stray_space_in_a_passphrase_is_named(lea, oracle, line):
    lea.put("passphrase", line)
    lea.refuse("white space", "decrypt", *WITH_PASSPHRASE, input=seal(oracle, "word", b""))


def test_bad_key_files(lea):
    for content, reason in [
        (b"", "has 0 hex digits"),
        (HEX[1:].encode(), "has 63 hex digits"),
        (f"{HEX}0".encode(), "has 65 hex digits"),
        (f"{HEX}\n{HEX}\n".encode(), "not a hex digit"),
        (KEY, "not a hex digit"),
        (HEX.encode("utf-16"), "UTF-16"),
        (b"0" * 5000, "too long"),
        *((HEX[1:].encode() + bytes([byte]), "not a hex digit") for byte in b"/:@G`g\0\x10\xc1"),
    ]:
        lea.refuse(reason, "encrypt", "--key-file", lea.put("key", content), "-o", "out")


def test_bad_passphrase_files(lea):
    for content, reason in [
        *((empty, "is empty") for empty in (b"", b"\r\n", b"\xef\xbb\xbf\n", b"\nsecond\n")),
        *((bad, "isn't UTF-8") for bad in (b"caf\xe9", b"\xc0\xaf", b"\xed\xa0\x80", b"a\0b")),
        (b"\xf4\x90\x80\x80", "isn't UTF-8"),
        ("참깨".encode("cp949"), "isn't UTF-8"),
        ("word".encode("utf-16"), "UTF-16"),
        (b"one\rtwo\r", "carriage return"),
        *((b"x" * size, "longer than 1024") for size in (1025, 5000)),
    ]:
        lea.put("passphrase", content)
        lea.refuse(reason, "encrypt", *WITH_PASSPHRASE, "-o", "out")


def test_a_key_may_come_from_a_pipe_unless_the_input_does(lea, sealed):
    command = ("decrypt", "--key-file", "/dev/stdin")
    assert lea.run(*command, lea.put("in", sealed), input=lea.get("key")) == TEXT
    lea.refuse("can't be both", *command, input=lea.get("key"))
    lea.refuse("can't be both", "encrypt", *WITH_KEY, "key")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give a command"),
        ("open", "no command open"),
        ("encrypt --key 00", "in full"),
        ("encrypt --passphrase=word", "in full"),
        ("encrypt --key-file key --passphrase-file passphrase", "only one"),
        ("encrypt --new-key-file key", "doesn't take --new-key-file"),
        ("encrypt -o a -o b", "only one output"),
        ("encrypt a b", "too many: b"),
        ("encrypt --cipher", "--cipher"),
        ("verify -o out", "doesn't take"),
        ("keygen --force -o key", "doesn't take --force"),
    ],
)
def test_mistakes_on_the_command_line(lea, line, message):
    lea.refuse(message, *line.split(), status=2)


def test_openssl_settings_are_ignored(lea, sealed):
    config = b"openssl_conf = a\n[a]\nalg_section = b\n[b]\ndefault_properties = fips=yes\n"
    lea.env = {"OPENSSL_CONF": lea.put("config", config), "OPENSSL_MODULES": "absent"}
    assert lea.run("decrypt", "--key-file", "new-key", input=lea.run(*REKEY, input=sealed)) == TEXT


@pytest.mark.parametrize("mebibytes", [48, pytest.param(4100, marks=pytest.mark.slow)])
def test_memory_stays_under_16_mib(lea, mebibytes):
    with (
        lea.start("encrypt", *WITH_KEY) as first,
        lea.start(*REKEY, stdin=first.stdout) as second,
        lea.start(
            "decrypt", "--key-file", "new-key", stdin=second.stdout, stdout=subprocess.DEVNULL
        ) as third,
    ):
        first.stdout.close()
        second.stdout.close()
        for _ in range(mebibytes):
            first.stdin.write(bytes(1 << 20))
        for process in (first, second, third):
            status = Path(f"/proc/{process.pid}/status").read_text()
            assert int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) < 16 << 10
        first.stdin.close()
        assert [process.wait(30) for process in (first, second, third)] == [0, 0, 0]


class Terminal:
    def __init__(self):
        self.keyboard, self.device = os.openpty()
        self.screen = b""

    def control(self):
        fcntl.ioctl(self.device, termios.TIOCSCTTY, 0)

    def echoes(self):
        return bool(termios.tcgetattr(self.device)[3] & termios.ECHO)

    def read(self):
        while select.select([self.keyboard], [], [], 0.02)[0]:
            self.screen += os.read(self.keyboard, 4096)
        return self.screen

    def answer(self, prompt, keys):
        deadline = time.monotonic() + 30
        while prompt not in self.read() or self.echoes():
            assert time.monotonic() < deadline, self.screen
        os.write(self.keyboard, keys.encode())


@pytest.fixture
def terminal():
    opened = Terminal()
    yield opened
    os.close(opened.keyboard)
    os.close(opened.device)


@pytest.mark.slow
def test_the_terminal_is_asked_while_data_comes_from_a_pipe(lea, oracle, terminal):
    with lea.start("rekey", preexec_fn=terminal.control) as process:
        process.stdin.write(seal(oracle, "old one", b"text"))
        process.stdin.flush()
        terminal.answer(b"Passphrase: ", "old one\n")
        terminal.answer(b"New passphrase: ", f"{PASSPHRASE}\n")
        terminal.answer(b"again: ", f"{PASSPHRASE}\n")
        assert unseal(oracle, PASSPHRASE, process.communicate(timeout=30)[0]) == b"text"
    assert b"old one" not in terminal.read()
    assert PASSPHRASE.encode() not in terminal.read()
    assert terminal.echoes()


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["one\n", "two\n"], b"differ"),
        (["\n"], b"is empty"),
        (["x" * 3000 + "\n"], b"longer than"),
        (["\x04"], b"no passphrase"),
        (["\x03"], b"no passphrase"),
    ],
    ids=["different", "empty", "long", "ctrl-d", "ctrl-c"],
)
def test_bad_answers(lea, terminal, answers, message):
    lea.use_filesystem("no-tmpfile")
    before = lea.files()
    with lea.start("encrypt", "-o", "out", preexec_fn=terminal.control) as process:
        for prompt, keys in zip((b"New passphrase: ", b"again: "), answers, strict=False):
            terminal.answer(prompt, keys)
        assert message in process.communicate(timeout=30)[1]
        assert process.returncode == 1
    assert terminal.echoes()
    assert lea.files() == before


def test_a_signal_after_a_prompt_leaves_no_output(lea, oracle, terminal):
    """OpenSSL's prompt replaces the signal handlers for a while."""
    lea.use_filesystem("no-tmpfile")
    before, file = lea.files(), seal(oracle, "word", TEXT)
    with lea.start("decrypt", "-o", "out", preexec_fn=terminal.control, bufsize=0) as process:
        process.stdin.write(file[:100])
        terminal.answer(b"Passphrase: ", "word\n")
        process.stdin.write(file[100:-1])
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == -signal.SIGTERM
    assert lea.files() == before


def test_without_a_terminal_the_data_is_not_taken_for_a_passphrase(lea):
    lea.refuse("no terminal", "encrypt", input=b"word\nword\ntext")


def test_only_plaintext_goes_to_a_terminal(lea, oracle, terminal):
    file = seal(oracle, KEY, b"text")
    for command in (("encrypt", *WITH_KEY), REKEY):
        lea.refuse("to a terminal", *command, input=file, stdout=terminal.device)
        lea.refuse("to a terminal", *command, "-o", os.ttyname(terminal.device), input=file)
    lea.refuse("from a terminal", "decrypt", *WITH_KEY, stdin=terminal.device)
    lea.run("decrypt", *WITH_KEY, input=file, stdout=terminal.device, stderr=terminal.device)
    assert terminal.read() == b"text"


@pytest.mark.slow
def test_progress_is_shown_only_on_a_terminal(lea, terminal):
    command, deadline = ("encrypt", *WITH_KEY), time.monotonic() + 30
    with (
        lea.start(*command, stdout=subprocess.DEVNULL) as quiet,
        lea.start(*command, stdout=subprocess.DEVNULL, stderr=terminal.device) as shown,
    ):
        while len(re.findall(rb"encrypting: \d+ MiB", terminal.read())) < 2:
            assert time.monotonic() < deadline
            quiet.stdin.write(TEXT)
            shown.stdin.write(TEXT)
        assert quiet.communicate(timeout=30)[1] == b""
        shown.communicate(timeout=30)
    assert re.search(rb"MiB\r +\r$", terminal.read())
