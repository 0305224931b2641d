"""No branch or address in the assembly depends on a secret, on any path of any kernel.

Nothing is run, so this covers AVX-512 and VPCLMULQDQ on any machine. dataflow/ has the method.
"""

import re

import pytest

from bench import model_x86
from bench.model_trace import Program
from dataflow import x86
from dataflow.analysis import analyse
from support.checker import kernels_of
from support.target import ROOT
from support.tools import need

pytestmark = pytest.mark.slow


def disassemble(path):
    need("llvm-objdump-19")
    return Program(path, model_x86.X86_64)


def argument_counts():
    """For each kernel's name after its back end's, from the header."""
    header = (ROOT / "include/lea/kernels.h").read_text()
    types = dict(re.findall(r"typedef void (\w+)\(([^)]*)\)", header))
    members = {name: kind for kind, name in re.findall(r"(\w+_kernel) \*(\w+);", header)}
    return {
        prefix + name: types[members[name]].count(",") + 1
        for prefix, struct in (("", "lea_backend"), ("ghash_", "lea_ghash"))
        for name in kernels_of(struct)
    }


def test_no_kernel_depends_on_a_secret(target):
    program = disassemble(target.module)
    counts = argument_counts()
    backends = {source.stem.removeprefix("ghash_") for source in ROOT.glob("asm/x86_64/*.asm")}
    reached = set()
    for backend in backends:
        kernels = [name for name in counts if f"lea_{backend}_{name}" in program.functions]
        assert kernels, f"{backend} has no kernels"
        for name in kernels:
            verdict = analyse(program, x86.SEMANTICS, f"lea_{backend}_{name}", counts[name])
            assert not verdict.leaks, f"lea_{backend}_{name}: {verdict.leaks}"
            reached |= verdict.reached
    ours = re.compile(f"lea_({'|'.join(backends)})_")
    assert not [
        name for name, at in program.functions.items() if ours.match(name) and at not in reached
    ]


BRANCH = "a branch depends on a secret"
ADDRESS = "an address depends on a secret"

# Bodies for a kernel (key rdi, out rsi, in rdx, blocks rcx, state r8), and the verdict on each.
PLANTED = {
    "key": ("test dword [rdi], 1; jz .end", BRANCH),
    "past_the_rounds": ("cmp qword [rdi + 1152], 24; je .end", BRANCH),
    "rounds": ("cmp dword [rdi + 1152], 24; je .end", None),
    "counter_carry": ("add dword [r8 + 12], 1; jc .end", BRANCH),
    "table": ("movzx eax, byte [rdx]; lea r9, [rel .end]; mov eax, [r9 + rax]", ADDRESS),
    "vector": ("vmovd eax, xmm17; mov [rsi + 4 * rax], ecx", ADDRESS),
    "vector_test": ("vptest ymm1, ymm1; jz .end", BRANCH),
    "mask_test": ("vpcmpeqd k1, zmm0, zmm1; kortestw k1, k1; jz .end", BRANCH),
    "masked_store": ("vpcmpeqd k1, zmm0, zmm1; vmovdqu32 [rsi]{k1}, zmm0", "a mask on memory"),
    "public_mask": ("kmovw k1, ecx; vmovdqu32 [rsi]{k1}, zmm0", None),
    "gather": ("kmovw k1, ecx; vpgatherdd zmm0{k1}, [rdi + zmm1]", ADDRESS),
    "spill": ("mov rax, [rdx]; mov [rsp - 8], rax; cmp rcx, [rsp - 8]; jb .end", BRANCH),
    "public_spill": ("mov [rsp - 8], rdx; cmp rcx, [rsp - 8]; jb .end", None),
    "overwritten": (
        "mov [rsp - 8], rdx; movdqu [rsp - 20], xmm0; cmp rcx, [rsp - 8]; jb .end",
        BRANCH,
    ),
    "low_byte": ("mov eax, [rdx]; mov al, 0; test eax, eax; jz .end", BRANCH),
    "stale_carry": ("cmp ecx, [rdx]; inc rcx; jc .end", BRANCH),
    "selected": ("cmp ecx, [rdx]; cmovb rsi, rdx; mov [rsi], ecx", ADDRESS),
    "second_turn": (".turn: mov eax, [rdx + rcx]; mov ecx, eax; cmp rsi, rdx; jb .turn", ADDRESS),
    "subroutine": ("call .load; test ecx, ecx; jz .end; ret; .load: mov ecx, [rdi]", BRANCH),
    "unset_register": ("test r10, r10; jz .end", BRANCH),
    "division": ("div dword [rdi]", "the instruction is unknown"),
    "indirect": ("jmp rcx", "an indirect branch"),
}


@pytest.mark.parametrize("name", PLANTED)
def test_the_verdict_on_planted_code(target, tmp_path, name):
    body, complaint = PLANTED[name]
    source, binary = tmp_path / "planted.asm", tmp_path / "planted.o"
    source.write_text("\n".join(["kernel: nop", *body.split("; "), ".end: ret"]))
    target.run(need("nasm"), "-felf64", source, "-o", binary)
    leaks = list(analyse(disassemble(binary), x86.SEMANTICS, "kernel", 5).leaks.values())
    assert [complaint in leak for leak in leaks] == ([True] if complaint else []), leaks
