"""The main workloads of the floors, in MB/s, for the manual."""

from bench.machine import Machine
from bench.suites.floors import Goal, runnable_goals
from bench.table import Row, Suite, Table
from bench.workload import KEY_BITS

FASTER_IN_DECRYPTION = ("CBC", "CFB")


def _row(goal: Goal, backend: str) -> Row:
    workloads = [goal.workload(bits, backend) for bits in KEY_BITS]
    return Row(
        goal.label.removesuffix(f", {goal.kernels}"),
        workloads,
        lambda times: [f"{round(times.speed(each), -1):,.0f}" for each in workloads],
    )


def suite(machine: Machine) -> Suite:
    rows = [
        _row(goal, backend)
        for goal, backend in runnable_goals(machine)
        if goal.against_the_limit
        and (goal.direction == "encrypt" or goal.mode in FASTER_IN_DECRYPTION)
    ]
    columns = ["Work", *(f"LEA-{bits}" for bits in KEY_BITS)]
    return Suite([Table("Speed on AVX2, to the nearest 10 MB/s", columns, rows)], seconds=5)
