"""No branch or address in the assembly depends on a secret, on any path of any kernel.

Nothing is run, so this covers AVX-512, VPCLMULQDQ and Arm on any machine. dataflow/ has the method.
"""

import re
from typing import NamedTuple

import pytest

from dataflow import arm, x86
from dataflow.analysis import Semantics, analyse
from support.checker import kernels_of
from support.disassembly.arm import AARCH64, ARMV7
from support.disassembly.trace import Architecture, Program
from support.disassembly.x86 import X86_64
from support.target import ROOT
from support.tools import need

pytestmark = pytest.mark.slow


class Assembly(NamedTuple):
    architecture: Architecture
    semantics: Semantics
    backends: tuple[str, ...]
    assembler: tuple[str, ...]


ASSEMBLY = {
    "x86_64": Assembly(
        X86_64,
        x86.SEMANTICS,
        tuple({source.stem.removeprefix("ghash_") for source in ROOT.glob("asm/x86_64/*.asm")}),
        ("nasm", "-felf64"),
    ),
    "aarch64": Assembly(
        AARCH64,
        arm.AARCH64,
        ("neon", "sve2", "scalar", "pmull"),
        ("aarch64-linux-gnu-as", "-march=armv8-a+sve2"),
    ),
    "arm": Assembly(
        ARMV7,
        arm.ARMV7,
        ("neon", "scalar"),
        ("arm-linux-gnueabihf-as", "-march=armv7ve", "-mfpu=neon"),
    ),
}


def disassemble(path, assembly):
    need("llvm-objdump-19")
    return Program(path, assembly.architecture)


def signatures():
    """By each kernel's name after its back end's: how many arguments, and whether with lanes."""
    header = (ROOT / "core/cipher/kernels.h").read_text()
    types = dict(re.findall(r"typedef void (\w+)\(([^)]*)\)", header))
    members = {name: kind for kind, name in re.findall(r"(\w+_kernel) \*(\w+);", header)}
    return {
        prefix + name: (types[members[name]].count(",") + 1, members[name] == "lea_lanes_kernel")
        for prefix, struct in (("", "lea_backend"), ("ghash_", "lea_ghash"))
        for name in kernels_of(struct)
    }


@pytest.mark.every_platform(*ASSEMBLY, "windows")
def test_no_kernel_depends_on_a_secret(target):
    assembly = ASSEMBLY[target.machine]
    if target.is_windows:
        assembly = assembly._replace(semantics=x86.WIN64_SEMANTICS)
    program = disassemble(target.module, assembly)
    takes = signatures()
    reached = set()
    for backend in assembly.backends:
        kernels = [name for name in takes if f"lea_{backend}_{name}" in program.functions]
        assert kernels, f"{backend} has no kernels"
        for name in kernels:
            verdict = analyse(program, assembly.semantics, f"lea_{backend}_{name}", *takes[name])
            assert not verdict.leaks, f"lea_{backend}_{name}: {verdict.leaks}"
            reached |= verdict.reached
    ours = re.compile(f"lea_({'|'.join(assembly.backends)})_")
    assert not [
        name for name, at in program.functions.items() if ours.match(name) and at not in reached
    ]


BRANCH = "a branch depends on a secret"
ADDRESS = "an address depends on a secret"

# Bodies for a kernel (key rdi, out rsi, in rdx, blocks rcx, state r8), and the verdict on each.
PLANTED_X86_64 = {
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

# On Arm the arguments are in the registers 0 to 4. First, what both architectures can say.
PLANTED_ARM = {
    "key": ("ldr r9, [r0]; tst r9, #1; beq .end", BRANCH),
    "rounds": ("ldr w9, [r0, #1152]; cmp w9, #24; beq .end", None),
    "past_the_rounds": ("ldr w9, [r0, #1156]; cmp w9, #24; beq .end", BRANCH),
    "moved_key": ("ldr r9, [r0], #4; ldr w9, [r0, #1152]; cmp w9, #24; beq .end", BRANCH),
    "carry": ("ldr r9, [r2]; adds r9, r9, #1; bhs .end", BRANCH),
    "table": ("ldrb w9, [r2]; adr r8, .end; ldrb w9, [r8, r9]", ADDRESS),
    "shifted": ("ldr r9, [r2]; add r1, r1, r9, lsl #2; str r3, [r1]", ADDRESS),
    "spill": ("ldr r9, [r2]; str r9, [sp, #-16]!; ldr r3, [sp]; cmp r3, #0; bne .end", BRANCH),
    "public_spill": ("str r2, [sp, #-16]!; ldr r9, [sp], #16; cmp r9, #0; bne .end", None),
    "spilled_over": ("str r2, [sp]; str r9, [sp, r3]; ldr r2, [sp]; ldr r9, [r2]", ADDRESS),
    "second_turn": (".turn: ldr r9, [r2, r3]; mov r3, r9; cmp r1, r2; blo .turn", ADDRESS),
    "subroutine": ("bl .load; cmp r3, #0; .stay: beq .stay; .load: ldr r3, [r0]", BRANCH),
    "secret_return": ("ldr lr, [r0]", "an indirect branch"),
    "unset_register": ("cmp r10, #0; beq .end", BRANCH),
    "division": ("udiv r9, r9, r3", "the instruction is unknown"),
    "multiplication": ("mul r9, r3, r9", "the instruction is unknown"),
}
PLANTED_AARCH64 = {
    "lane": ("mov w3, v0.s[1]; cbz x3, .end", BRANCH),
    "half": ("fmov x3, d0; tbnz x3, #63, .end", BRANCH),
    "pair": ("ldp x9, x3, [x2]; ld1 {v0.16b}, [x3]", ADDRESS),
    "stride": ("ld1 {v0.16b}, [x2], x9; ld1r {v0.4s}, [x2]", ADDRESS),
    "selected": ("cmp x9, #0; csel x1, x1, x2, lo; str x3, [x1]", ADDRESS),
    "overwritten": (
        "str x2, [sp, #24]; st1 {v0.16b, v1.16b}, [sp]; ldr x2, [sp, #24]; cbz x2, .end",
        BRANCH,
    ),
    "fifth_argument": ("ldr x9, [x4]", None),
    "indirect": ("br x3", "an indirect branch"),
    "added_carry": ("cmp x9, #0; adc x3, x3, x3; cbz x3, .end", BRANCH),
    "vector_length": ("rdvl x8, #1; addvl x3, x9, #1; cmp x3, x8; blo .end", BRANCH),
    "predicate": ("whilelo p1.b, x9, x3; ld1b {z0.b}, p1/z, [x2]", "a predicate depends"),
    "unset_predicate": ("st1b {z0.b}, p2, [x1, #1, mul vl]", "a predicate depends"),
    "predicate_flags": ("whilelo p1.b, x9, x3; bmi .end", BRANCH),
    "public_predicate": ("whilelo p1.b, x2, x3; st1b {z0.b}, p1, [x1, #1, mul vl]", None),
    "gather": ("ptrue p0.b; ld1w {z0.s}, p0/z, [x2, z1.s, uxtw]", ADDRESS),
    "scalable_spill": (
        "str x2, [sp, #200]; str z0, [sp]; ldr x2, [sp, #200]; cbz x2, .end",
        BRANCH,
    ),
}
PLANTED_ARMV7 = {
    "lane": ("vmov.32 r3, d0[1]; cmp r3, #0; beq .end", BRANCH),
    "half": ("vmov r9, r3, d0; cmp r3, #0; beq .end", BRANCH),
    "list": ("ldm r2, {r1, r3}; vld1.8 {d0}, [r3]", ADDRESS),
    "stride": ("vld1.8 {d0}, [r2], r9; vld1.32 {d0[]}, [r2]", ADDRESS),
    "conditional": ("cmp r9, #0; strne r3, [r1]", "the instruction is unknown"),
    "stale_carry": ("cmp r9, #0; tst r3, #1; bhs .end", BRANCH),
    "overwritten": ("push {r1, r2}; vst1.8 {d0}, [sp]; pop {r1, r2}; ldr r9, [r2]", ADDRESS),
    "fifth_argument": ("push {r4, r5}; ldr r4, [sp, #8]; ldr r9, [r4]", None),
    "sixth_argument": ("ldr r4, [sp, #4]; ldr r9, [r4]", ADDRESS),
    "jump_table": ("ldr pc, [r2]", "an unknown register"),
}

# A name that starts with "lanes" makes the second argument a table of them.
CHANGED = "a store changes the table of lanes"
LANES_X86_64 = {
    "no_lanes": ("mov rax, [rsi]; mov eax, [rax]", ADDRESS),
    "lanes_pointers": ("mov rax, [rsi]; add rax, [rsi + 40]; add rax, [rsi + 80]; jz .end", None),
    "lanes_loop": (".turn: mov rax, [rsi]; mov [rax], ecx; add rsi, 96; dec rcx; jmp .turn", None),
    "lanes_astray": (".turn: mov rax, [rsi]; mov [rax], ecx; add rsi, 8; jmp .turn", ADDRESS),
    "lanes_text": ("mov rax, [rsi]; mov rax, [rax + rdx]; test rax, rax; jz .end", BRANCH),
    "lanes_chain": ("mov rax, [rsi + 16]; mov rax, [rax]; mov eax, [rax]", ADDRESS),
    "lanes_size": ("cmp rcx, [rsi + 24]; jz .end", BRANCH),
    "lanes_straddled": ("cmp rcx, [rsi + 20]; jz .end", BRANCH),
    "lanes_indexed": ("cmp rcx, [rsi + rdx]; jz .end", BRANCH),
    "lanes_or_text": ("test rcx, rcx; cmovz rsi, [rsi]; cmp rcx, [rsi]; jz .end", BRANCH),
    "lanes_other_argument": ("cmp rcx, [rdx]; jz .end", BRANCH),
    "lanes_changed": ("mov rax, [rdi]; mov [rsi + 8], rax", CHANGED),
}
# {n} is the offset of the nth member from the start of the table.
LANES_ARM = {
    "no_lanes": ("ldr r9, [r1]; ldr r9, [r9]", ADDRESS),
    "lanes_pointers": ("ldr r9, [r1, #{5}]; ldr r8, [r1, #{10}]; ldr r9, [r9, r8]", None),
    "lanes_loop": (".turn: ldr r9, [r1], #{12}; str r3, [r9]; b .turn", None),
    "lanes_astray": (".turn: ldr r9, [r1], #{1}; str r3, [r9]; b .turn", ADDRESS),
    "lanes_text": ("ldr r9, [r1]; ldr r9, [r9, r2]; cmp r9, #0; beq .end", BRANCH),
    "lanes_chain": ("ldr r9, [r1, #{2}]; ldr r9, [r9]; ldr r9, [r9]", ADDRESS),
    "lanes_size": ("ldr r9, [r1, #{3}]; cmp r9, #0; beq .end", BRANCH),
    "lanes_indexed": ("ldr r9, [r1, r2]; ldr r9, [r9]", ADDRESS),
    "lanes_other_argument": ("ldr r9, [r2]; ldr r9, [r9]", ADDRESS),
    "lanes_changed": ("ldr r9, [r0]; str r9, [r1, #{1}]", CHANGED),
}


def lanes_on_arm(member_size):
    offsets = range(0, 16 * member_size, member_size)
    return {name: (body.format(*offsets), why) for name, (body, why) in LANES_ARM.items()}


def planted():
    """On Arm, rN is a whole register, and wN a word."""
    for name, (body, complaint) in (PLANTED_X86_64 | LANES_X86_64).items():
        yield "x86_64", name, f"{body}; .end: ret", complaint
    for name, (body, complaint) in (PLANTED_ARM | PLANTED_AARCH64 | lanes_on_arm(8)).items():
        yield "aarch64", name, re.sub(r"\br(?=\d)", "x", f"{body}; .end: ret"), complaint
    for name, (body, complaint) in (PLANTED_ARM | PLANTED_ARMV7 | lanes_on_arm(4)).items():
        yield "arm", name, re.sub(r"\bw(?=\d)", "r", f"{body}; .end: bx lr"), complaint


@pytest.mark.parametrize(
    ("assembly", "body", "has_lanes", "complaint"),
    [
        pytest.param(ASSEMBLY[kind], body, name.startswith("lanes"), complaint, id=f"{kind}-{name}")
        for kind, name, body, complaint in planted()
    ],
)
def test_the_verdict_on_planted_code(target, tmp_path, assembly, body, has_lanes, complaint):
    source, binary = tmp_path / "planted.s", tmp_path / "planted.o"
    source.write_text("\n".join(["kernel: nop", *body.split("; "), ""]))
    assembler, *options = assembly.assembler
    target.run(need(assembler), *options, source, "-o", binary)
    verdict = analyse(disassemble(binary, assembly), assembly.semantics, "kernel", 5, has_lanes)
    leaks = list(verdict.leaks.values())
    assert [complaint in leak for leak in leaks] == ([True] if complaint else []), leaks
