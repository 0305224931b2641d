"""The back ends and the CPUs that are modelled on x86-64."""

from bench.model_mca import Backend, Cpu
from support.disassembly.x86 import X86_64

# A third of a round. Nothing writes the registers that it reads.
AVX2_STEP = (
    "vpxor ymm2, ymm0, ymm1",
    "vpxor ymm3, ymm0, ymm1",
    "vpaddd ymm4, ymm0, ymm1",
    "vpsrld ymm5, ymm0, 23",
    "vpslld ymm6, ymm0, 9",
    "vpor ymm7, ymm0, ymm1",
)
AVX512_STEP = (
    "vpxord zmm2, zmm0, zmm1",
    "vpxord zmm3, zmm0, zmm1",
    "vpaddd zmm4, zmm0, zmm1",
    "vprold zmm5, zmm0, 9",
)
AVX2 = Backend(X86_64, "avx2", "vpclmul256", 8, 3 * AVX2_STEP)
AVX512 = Backend(X86_64, "avx512", "vpclmul512", 16, 3 * AVX512_STEP)

# llvm-mca charges a broadcast from memory to a vector unit. At that price Zen 3 couldn't reach the
# speed that it measures, and Intel's load ports broadcast by themselves too.
BROADCAST_IS_A_LOAD = (
    (r"vpbroadcastd (ymm\d+), dword", r"vmovdqu \1, ymmword"),
    (r"vpbroadcastd (zmm\d+), dword", r"vmovdqu32 \1, zmmword"),
)
# It also sends some 512-bit instructions to Ice Lake's port 1, which takes none. These stand-ins
# have the same inputs and latency, on ports 0 and 5. The mask makes the result an input.
NO_PORT_1 = (
    (r"vp(?:add|sub)d (?=zmm)", "vpxord "),
    (r"vpternlogd (zmm\d+)(, .*), \w+", r"vpxord \1 {k7}\2"),
)

# Zen 3 is here to compare the model with a measurement.
CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu("icelake-server", AVX512, BROADCAST_IS_A_LOAD + NO_PORT_1),
        Cpu("znver4", AVX512, BROADCAST_IS_A_LOAD),
        Cpu("znver3", AVX2, BROADCAST_IS_A_LOAD),
    )
}
