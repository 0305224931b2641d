"""The known-answer tests, on the real module and on copies of it that are damaged."""

import platform
import re
import shutil
import struct

import pytest

from support.backends import BACKENDS
from support.binary import functions
from support.ciphers import ALL_CIPHERS, BLOCK, Cipher
from support.disassembly.arm import AARCH64
from support.disassembly.trace import Program
from support.disassembly.x86 import X86_64
from support.evp import Evp
from support.target import ROOT
from support.tools import need

PATTERN = bytes(offset % 251 for offset in range(4096))
SECTOR = 512
X86_RETURN = b"\xc3"

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it patches x86-64 code")

KNOWN_ANSWERS = {
    name: int(checksum, 16)
    for file in ("core/cipher/known_answers.c", "provider/self_test.c")
    for name, checksum in re.findall(
        r'\{\s*"(LEA-[^"]+)",\s+\w+,\s+\d+,\s+(0x\w+)\}', (ROOT / file).read_text()
    )
}


def checksum(data):
    total = 0
    for (word,) in struct.iter_unpack("<Q", data):
        total = (total ^ word) * 0x9E3779B97F4A7C15 % 2**64
        total ^= total >> 32
    return total


def expected_output(oracle, name):
    _, bits, mode = name.split()[0].split("-")
    key = PATTERN[: int(bits) // 8] * (2 if mode == "XTS" else 1)
    if name.endswith("block by block"):
        blocks = oracle.encrypt(mode, key, None, PATTERN[: 2 * BLOCK])
        mac = oracle.encrypt("CBC", key, bytes(BLOCK), blocks)[-BLOCK:]
        return blocks + PATTERN[len(blocks) :] + mac
    if name.endswith("in lanes"):
        messages = (PATTERN[at:][: 2 * BLOCK] for at in range(0, len(PATTERN), 2 * BLOCK))
        return b"".join(oracle.encrypt(mode, key, PATTERN[:BLOCK], each) for each in messages)
    if name.endswith("on sectors"):
        return b"".join(
            oracle.encrypt(mode, key, PATTERN[i * BLOCK :][:BLOCK], PATTERN[i * SECTOR :][:SECTOR])
            for i in range(len(PATTERN) // SECTOR)
        )
    return oracle.encrypt(mode, key, PATTERN[: Cipher(mode).iv_size], PATTERN, PATTERN[:20])


def test_the_known_answers_come_from_cryptopp(oracle):
    assert len(KNOWN_ANSWERS) >= 9
    derived = {
        name: hex(checksum(expected_output(oracle, name).ljust(len(PATTERN) + BLOCK, b"\0")))
        for name in KNOWN_ANSWERS
    }
    assert {name: hex(value) for name, value in KNOWN_ANSWERS.items()} == derived


@pytest.mark.every_platform
def test_a_sound_module_passes(evp):
    evp.call("status").check()
    evp.call("self-test").check()
    Cipher("CTR").keyed().start(evp)


class Copy:
    """A copy of the module. A process that has it loaded sees each change at once."""

    def __init__(self, target, folder):
        self.path = folder / target.module.name
        self.original = target.module.read_bytes()
        self.target = target.with_env(OPENSSL_MODULES=folder)
        shutil.copy(target.module, self.path)

    def write(self, offset, data):
        with self.path.open("r+b") as file:
            file.seek(offset)
            file.write(data)

    def repair(self):
        self.write(0, self.original)

    def spoil_answer(self, name):
        answer = KNOWN_ANSWERS[name]
        stored = (answer.to_bytes(8, order) for order in ("little", "big"))
        self.write(max(map(self.original.find, stored)), bytes(8))


def assert_says_why(reply, name=""):
    assert not reply.ok
    assert re.search(f"self-test failed.*wrong answer from {name}", "\n".join(reply.reasons))


@pytest.mark.every_platform
def test_a_failure_at_load_serves_nothing(each_openssl, tmp_path):
    copy = Copy(each_openssl, tmp_path)
    copy.spoil_answer("LEA-256-XTS")
    with Evp(copy.target) as evp:
        assert_says_why(evp.call("status"), "LEA-256-XTS, backend=")
        assert_says_why(evp.call("self-test"))
        assert not any(evp.describe(cipher.name) for cipher in ALL_CIPHERS)
        assert evp.describe("AES-128-CTR")

    listing = copy.target.openssl("list", "-providers", "-verbose", "-provider", "lea", text=True)
    assert "status: inactive" in listing.stdout
    assert "self-test failed: LEA-256-XTS" in listing.stdout
    enc = ["enc", "-provider", "lea", "-lea-128-ctr", "-pbkdf2", "-k", "secret"]
    result = copy.target.openssl(*enc, input="text", text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "self-test failed" in result.stderr


@pytest.mark.every_platform(cases=2)
@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_every_answer_is_checked(target, tmp_path, name):
    copy = Copy(target, tmp_path)
    copy.spoil_answer(name)
    with Evp(copy.target) as evp:
        assert_says_why(evp.call("status"), name)


@on_x86
def test_a_later_failure_stops_contexts_in_use_for_good(each_openssl, tmp_path):
    copy = Copy(each_openssl, tmp_path)
    keyed = Cipher("GCM").keyed()
    with Evp(copy.target) as evp:
        context = keyed.start(evp)
        copy.write(functions(copy.path)["lea_scalar_cbc_encrypt"].offset, X86_RETURN)
        assert_says_why(evp.call("self-test"), "LEA-192-CBC")
        copy.repair()

        assert_says_why(evp.call("self-test"))
        assert evp.call("status").status == 0
        assert_says_why(context.update(bytes(BLOCK)))
        assert_says_why(context.one_shot(bytes(BLOCK)))
        assert_says_why(context.final())
        assert_says_why(context.init(keyed.key, keyed.iv))
        with pytest.raises(AssertionError, match="self-test failed"):
            context.copy()
        assert evp.describe(keyed.cipher.name) is None


@on_x86
@pytest.mark.parametrize(
    "backend",
    [each for each in BACKENDS if each.runs_here() and "portable" not in each.name],
    ids=lambda each: each.name,
)
def test_a_fault_in_any_kernel_or_width_of_pass_is_found(target, tmp_path, backend):
    copy = Copy(target.with_env(**backend.variables), tmp_path)
    kernels, ghash = backend.name.split("-")
    ghash = {"avx512-vpclmul": "vpclmul512", "avx2-vpclmul": "vpclmul256"}.get(backend.name, ghash)
    in_use = rf"lea_({kernels}|{ghash}|scalar)_(?!half_.*sectors)"
    chosen = {name: each for name, each in functions(copy.path).items() if re.match(in_use, name)}
    assert len(chosen) >= 18

    for name, function in chosen.items():
        copy.write(function.offset, X86_RETURN)
        with Evp(copy.target) as evp:
            assert evp.call("status").status == 0, name
        copy.repair()


@pytest.mark.slow
@pytest.mark.every_platform("x86_64", "aarch64")
def test_the_lanes_reach_every_width_of_pass(target):
    """Other kernels share the rounds, so damage can't show this. Tracing covers AVX-512 too."""
    need("llvm-objdump-19")
    program = Program(target.module, {"x86_64": X86_64, "aarch64": AARCH64}[target.machine])
    source = (ROOT / "core/cipher/known_answers.c").read_text()
    counts = re.search(r"lane_counts\[\] = \{(.*?)\}", source)[1].split(",")
    widths = {
        at: name for name, at in program.functions.items() if re.search(r"encrypt_rounds_\d$", name)
    }
    kernels = [
        name
        for name in program.functions
        if re.fullmatch(r"lea_(?!portable)[^_]+_cbc_encrypt_lanes", name)
    ]
    reached = {
        widths.get(address)
        for kernel in kernels
        for count in counts
        for address, _ in program.steps(kernel, [0x1000, 0x2000, 0, int(count), BLOCK], rounds=24)
    }
    assert len(widths) >= 6
    assert reached - {None} == set(widths.values())


def test_a_failure_names_the_width_of_ghash(each_backend, tmp_path):
    copy = Copy(each_backend, tmp_path)
    copy.spoil_answer("LEA-128-GCM")
    with Evp(copy.target) as evp:
        kernels = re.search(r"ghash=(\w+)", evp.call("status").reasons[0])[1]
    assert f"lea_{kernels}_ghash_update" in functions(copy.path)
