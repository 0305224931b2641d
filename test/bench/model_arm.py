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

# The Raspberry Pi 3 and 4 have the first two, without PMULL.
CPUS = {
    cpu.name: cpu
    for cpu in (
        Cpu("cortex-a53", NEON_WITHOUT_PMULL),
        Cpu("cortex-a72", NEON_WITHOUT_PMULL),
        Cpu("neoverse-n1", NEON),
    )
}
