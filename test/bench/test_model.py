"""test/bench/model runs, and its traces hold the work that the kernels must do."""

import platform
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from bench.model_arm import NEON, SVE2
from bench.model_mca import GHASH, ROUNDS, trace_kernel
from bench.model_x86 import AVX2, AVX512
from support import platforms
from support.disassembly.arm import AARCH64
from support.disassembly.trace import Instruction, ModelError, Program
from support.disassembly.x86 import X86_64, Machine
from support.tools import need

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the module has no x86-64 kernels"),
]

COMMAND = Path(__file__).parent / "model"
MODES = [
    "ecb_encrypt",
    "ecb_decrypt",
    "ctr32",
    "cbc_decrypt",
    "xts_encrypt",
    "xts_decrypt",
    "xts_encrypt_sectors",
    "xts_decrypt_sectors",
]
each_width = pytest.mark.parametrize("backend", [AVX2, AVX512], ids=lambda backend: backend.name)


@pytest.fixture(scope="module")
def program(target):
    need("llvm-objdump-19")
    return Program(target.module, X86_64)


def model(*arguments):
    need("llvm-mca-19")
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, check=False)


def mnemonics(trace):
    return Counter(line.split()[0] for line in trace)


@each_width
@pytest.mark.parametrize("kernel", MODES)
def test_a_trace_has_every_round_of_every_block(program, backend, kernel):
    blocks = 192
    for rounds in ROUNDS.values():
        trace = trace_kernel(program, backend, kernel, rounds, blocks)
        # One rotation a round is by 5 bits, which is 27 the other way, and nothing else is.
        rotations = [line for line in trace if re.fullmatch(r"vp(rol|sll)d .*, 0x(5|1b)", line)]
        fixed = 1 if kernel == "ctr32" else 0  # in the first round, it is done once a call
        assert len(rotations) == (rounds - fixed) * blocks // backend.lanes
        stores = [line for line in trace if re.match(r"vmovdqu\w* .mmword ptr \[rsi", line)]
        assert len(stores) == 4 * blocks // backend.lanes


@each_width
def test_a_ghash_trace_has_every_block(program, backend):
    shorter, longer = (
        mnemonics(trace_kernel(program, backend, GHASH, 0, blocks)) for blocks in (192, 384)
    )
    assert (longer - shorter)["vpshufb"] == 4 * 192 // backend.lanes


def test_a_branch_on_an_unknown_value_is_refused():
    machine = Machine([0x1000], 24)
    machine.step(Instruction("test", "rdi, rdi", 1))
    assert machine.step(Instruction("jne", "0x40", 2))[1] == 0x40
    machine.step(Instruction("vmovd", "edi, xmm0", 3))
    machine.step(Instruction("test", "rdi, rdi", 4))
    with pytest.raises(ModelError, match="don't decide"):
        machine.step(Instruction("jne", "0x40", 5))


def test_the_command_prints_a_table(target):
    result = model("--module", target.module, "--bits", "128")
    assert result.returncode == 0, result.stderr
    # Two 512-bit or four 256-bit instructions a cycle, for 24 rounds.
    assert re.search(r"The limit +\| 0.56\d +\| 0.56\d +\| 0.84\d", result.stdout)
    shares = [float(share) for share in re.findall(r"\((\d\.\d\d)\)", result.stdout)]
    assert len(shares) == 3 * (len(MODES) + 1)
    assert all(0 < share < 1.06 for share in shares)  # CTR skips up to 5% of the instructions


@pytest.fixture(scope="module")
def neon_module(target):
    need("llvm-objdump-19")
    return platforms.target_on(platforms.AARCH64, target).module


def test_a_neon_trace_has_every_round_of_every_block(neon_module):
    program, blocks = Program(neon_module, AARCH64), 192
    for kernel in MODES:
        for rounds in ROUNDS.values():
            trace = trace_kernel(program, NEON, kernel, rounds, blocks)
            rotations = [line for line in trace if re.fullmatch(r"sri .*, #0x(5|1b)", line)]
            fixed = 1 if kernel == "ctr32" else 0
            assert len(rotations) == (rounds - fixed) * blocks // NEON.lanes, kernel
            assert mnemonics(trace)["st4"] == blocks // NEON.lanes, kernel


def test_an_sve2_trace_has_every_round_of_every_block(neon_module):
    program, blocks = Program(neon_module, AARCH64), 192
    for kernel in MODES:
        for rounds in ROUNDS.values():
            trace = trace_kernel(program, SVE2, kernel, rounds, blocks)
            rotation = "0x1b" if "decrypt" in kernel else "0x5"  # and deriving a key has the other
            rotations = [line for line in trace if re.fullmatch(f"xar .*, #{rotation}", line)]
            assert len(rotations) == rounds * blocks // 4, kernel


def test_the_command_models_neon(neon_module):
    result = model("--module", neon_module, "--bits", "128", "--cpu", "cortex-a53")
    assert result.returncode == 0, result.stderr
    assert re.search(r"The limit +\| 5.62\d", result.stdout)  # one instruction a cycle
    assert 4 < float(re.search(r"GHASH +\| (\S+)", result.stdout)[1]) <= 6.0


def test_the_vector_back_end_is_counted_and_modelled(native):
    """Nothing here is timed, so the floor can be a test."""
    need("llvm-mca-19")
    command = [sys.executable, "-m", "bench.vector_backend", f"--build-dir={native.build_dir}"]
    in_tests = native.with_env(PYTHONPATH=COMMAND.parents[1])
    table = in_tests.run(*command, "--only", "ppc64le", text=True).stdout
    assert 3.5 <= float(re.search(r"instructions, counted \| (\S+)", table)[1]) < 8
    assert float(re.search(r"modelled on `pwr9` \| (\S+)", table)[1]) > 1


def test_the_command_refuses_what_is_not_the_module():
    result = model("--module", need("true"))
    assert result.returncode == 1
    assert "no symbol lea_avx512_ecb_encrypt" in result.stderr
