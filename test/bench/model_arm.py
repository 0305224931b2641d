"""The back ends and the CPUs that are modelled on Arm."""

from bench.model_mca import Backend, Cpu
from support.disassembly.arm import AARCH64

# No instruction waits for another. `sri` reads its result, so that is another step's shift.
NEON_ROUND = tuple(
    instruction
    for step in range(3)
    for instruction in (
        "eor v2.16b, v0.16b, v1.16b",
        "eor v3.16b, v0.16b, v1.16b",
        "add v4.4s, v0.4s, v1.4s",
        f"shl v{5 + step}.4s, v0.4s, #9",
        f"sri v{5 + (step + 1) % 3}.4s, v0.4s, #23",
    )
)
NEON = Backend(AARCH64, "neon", "pmull", 4, NEON_ROUND)
NEON_WITHOUT_PMULL = Backend(AARCH64, "neon", "neon", 4, NEON_ROUND)

# XAR reads its result too. Twelve registers take turns, so that each has time to finish.
SVE2_ROUNDS = tuple(
    instruction
    for step in range(12)
    for instruction in (
        "eor z2.d, z0.d, z1.d",
        "add z3.s, z0.s, z1.s",
        f"xar z{4 + step}.s, z{4 + step}.s, z0.s, #23",
    )
)
SVE2 = Backend(AARCH64, "sve2", "pmull", 16, SVE2_ROUNDS)  # a round of four groups
ARMV9 = ("neoverse-n2", "neoverse-v2", "cortex-a510")

# The Raspberry Pi 3 and 4 have the first two, without PMULL.
CPUS = {
    "cortex-a53": Cpu("cortex-a53", NEON_WITHOUT_PMULL),
    "cortex-a72": Cpu("cortex-a72", NEON_WITHOUT_PMULL),
    "neoverse-n1": Cpu("neoverse-n1", NEON),
    **{name: Cpu(name, SVE2) for name in ARMV9},
    **{f"{name}-neon": Cpu(name, NEON) for name in ARMV9},
}
