"""The limit loops themselves. Their instructions a cycle show whether they fill the CPU's ports."""

from bench.machine import Machine
from bench.table import Row, Suite, Table, Times
from bench.workload import CHAIN_CYCLES_A_PASS, KEY_BITS, ROUNDS, ROUNDS_A_PASS, limit_loop

INSTRUCTIONS_A_ROUND = {"avx512": 12, "avx2": 18, "sse2": 18, "chain": 3}


def _row(name: str) -> Row:
    loop, chain = limit_loop(name), limit_loop("chain")

    def cells(times: Times) -> list[str]:
        cycles = times.best[loop] / times.best[chain] * CHAIN_CYCLES_A_PASS
        return [
            *(f"{times.speed(loop) * ROUNDS_A_PASS / ROUNDS[bits]:,.0f}" for bits in KEY_BITS),
            f"{cycles / loop.size:.3f}",
            f"{INSTRUCTIONS_A_ROUND[name] * ROUNDS_A_PASS / cycles:.2f}",
        ]

    return Row(name, [loop, chain], cells)


def suite(machine: Machine) -> Suite:
    names = [name for name in INSTRUCTIONS_A_ROUND if machine.backend_with(name)]
    rows = [_row(name) for name in (*names, "chain")] if names else []
    columns = ["Loop", *(f"LEA-{bits}" for bits in KEY_BITS)]
    columns += ["Cycles a byte, LEA-128", "Instructions a cycle"]
    return Suite([Table("The limits, in MB/s", columns, rows)], seconds=1)
