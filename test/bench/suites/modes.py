"""The main workloads of the floors, on the fastest back end, for the manual."""

from bench.machine import Machine
from bench.suites.floors import Goal, runnable_goals
from bench.table import Row, Suite, Table, Times
from bench.workload import KEY_BITS, kernels

FASTER_IN_DECRYPTION = ("CBC", "CFB")


def _row(goal: Goal, fastest: str, avx2: str) -> Row:
    workloads = [goal.workload(bits, fastest) for bits in KEY_BITS]
    limit = goal.against(128, goal.mode, workloads[0])
    on_avx2 = goal.workload(128, avx2)

    def cells(times: Times) -> list[str]:
        *speeds, narrower = (
            f"{round(times.speed(each), -1):,.0f}" for each in (*workloads, on_avx2)
        )
        return [*speeds, f"{times.share(workloads[0], limit):.2f}", narrower]

    label = goal.label.removesuffix(f", {goal.kernels}")
    return Row(label, [*workloads, limit.workload, on_avx2], cells)


def suite(machine: Machine) -> Suite:
    fastest = machine.backends[0]
    rows = [
        _row(goal, fastest, backend)
        for goal, backend in runnable_goals(machine)
        if goal.against_the_limit
        and (goal.direction == "encrypt" or goal.mode in FASTER_IN_DECRYPTION)
    ]
    columns = [
        "Work",
        *(f"LEA-{bits}" for bits in KEY_BITS),
        "LEA-128's share of the limit",
        "LEA-128 on `avx2`",
    ]
    title = f"Speed on `{kernels(fastest)}`, to the nearest 10 MB/s"
    return Suite([Table(title, columns, rows)], seconds=6)
