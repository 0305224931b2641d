"""Times lea-file on a large file, beside `openssl enc` and age."""

import filecmp
import os
import random
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.check import WrongOutputError
from bench.commands import MIB, Benchmark, main
from bench.machine import Machine
from bench.progress import Progress
from bench.table import Row, Table, Times
from bench.workload import NATIVE, Workload
from support.target import Target

FLOOR = 1.35  # of lea-file's encryption, as a multiple of enc's
LEA_FILE, ENC, AGE = "lea-file", "enc -lea-256-gcm-stream", "age"
ENCRYPT, FROM_FILE, FROM_PIPE, VERIFY = "Encrypt", "Decrypt a file", "Decrypt a pipe", "Verify"
JOBS = (ENCRYPT, FROM_FILE, FROM_PIPE, VERIFY)


@dataclass(frozen=True)
class Tool:
    """Each command reads standard input and writes standard output."""

    name: str
    encrypt: list[str]
    decrypt: list[str]
    verify: list[str] | None = None

    def command(self, job: str) -> list[str] | None:
        return {ENCRYPT: self.encrypt, VERIFY: self.verify}.get(job, self.decrypt)


def workload(tool: str, job: str, size: int) -> Workload:
    return Workload("file", f"{tool}: {job}", size)


def make_tools(target: Target, folder: Path) -> list[Tool]:
    """All get keys, since a passphrase would add the time of its key derivation."""
    lea_file, key, identity = str(target.build_dir / "lea-file"), folder / "key", folder / "id"
    target.run(lea_file, "keygen", "-o", key)
    target.run("age-keygen", "-o", identity)
    ours = [[lea_file, verb, f"--key-file={key}"] for verb in ("encrypt", "decrypt", "verify")]
    enc = [str(target.installation.program), "enc", "-provider", "lea", "-lea-256-gcm-stream"]
    enc += ["-K", key.read_text().strip(), "-iv", "01" * 12]
    age = ["age", "-i", str(identity)]
    return [
        Tool(LEA_FILE, *ours),
        Tool(ENC, enc, [*enc, "-d"]),
        Tool(AGE, [*age, "-e"], [*age, "-d"]),
    ]


def run(target: Target, command: list[str], source: Path, output: Path, *, piped: bool) -> float:
    """Returns the command's CPU time in nanoseconds, without that of the pipe's writer."""
    with ExitStack() as stack:
        stdin, stdout = stack.enter_context(source.open("rb")), output.open("wb")
        stack.enter_context(stdout)
        pipe = None
        if piped:
            writer = subprocess.Popen(["cat"], stdin=stdin, stdout=subprocess.PIPE)
            pipe = stack.enter_context(writer).stdout
        process = subprocess.Popen(command, stdin=pipe or stdin, stdout=stdout, env=target.env)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise WrongOutputError(f"{command[0]} exited with status {process.returncode}")
    return 1e9 * (usage.ru_utime + usage.ru_stime)


def check_round_trip(target: Target, tool: Tool, plain: Path, sealed: Path) -> None:
    """Leaves the ciphertext in `sealed`."""
    opened = plain.with_name("opened")
    run(target, tool.encrypt, plain, sealed, piped=False)
    with plain.open("rb") as plain_file, sealed.open("rb") as sealed_file:
        if plain_file.read(32) in sealed_file.read(MIB):
            raise WrongOutputError(f"{tool.name} didn't encrypt")
    for piped in (False, True):
        run(target, tool.decrypt, sealed, opened, piped=piped)
        filecmp.clear_cache()
        if not filecmp.cmp(plain, opened, shallow=False):
            raise WrongOutputError(f"wrong output from {tool.name}")


def space_needed(size: int) -> int:
    """The plaintext, three ciphertexts with their tags, and one decryption."""
    return 5 * size + size // 100 + MIB


def measure(machine: Machine, folder: Path, size: int, rounds: int) -> Times:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the commands inherit it
    target, times, plain = machine.targets[NATIVE], Times(), folder / "plain"
    generator = random.Random(0)
    with plain.open("wb") as file:
        file.writelines(generator.randbytes(MIB) for _ in range(size // MIB))
    tools = make_tools(target, folder)
    for tool in tools:
        check_round_trip(target, tool, plain, folder / tool.name)

    with Progress(f"Running {rounds} times") as progress:
        for done in range(rounds):
            progress.show(done / rounds)
            for job, tool in ((job, tool) for job in JOBS for tool in tools):
                if command := tool.command(job):
                    source = plain if job == ENCRYPT else folder / tool.name
                    spent = run(target, command, source, Path(os.devnull), piped=job == FROM_PIPE)
                    times.record(workload(tool.name, job, size), spent)
    return times


def speeds(work: list[Workload], times: Times) -> list[str]:
    return [f"{times.speed(each):,.0f}" for each in work] + [""] * (len(JOBS) - len(work))


def against_floor(work: list[Workload], times: Times) -> list[str]:
    ratio = times.speed(work[0]) / times.speed(work[1])
    return [f"{ratio:.2f}" + (" (below the floor)" if ratio < FLOOR else ""), "", "", ""]


def table(machine: Machine, size: int) -> Table:
    rows = []
    for tool in (LEA_FILE, ENC, AGE):
        work = [workload(tool, job, size) for job in JOBS if job != VERIFY or tool == LEA_FILE]
        rows.append(Row(tool, work, partial(speeds, work)))
    pair = [workload(tool, ENCRYPT, size) for tool in (LEA_FILE, ENC)]
    rows.append(Row(f"lea-file / enc, floor {FLOOR}", pair, partial(against_floor, pair)))
    title = f"A file of {size // MIB} MiB in MB/s, on one core of {machine.description}"
    return Table(title, ["Command", *JOBS], rows)


BENCHMARK = Benchmark("file", __doc__, 256, 9, space_needed, measure, table, JOBS)

if __name__ == "__main__":
    main(BENCHMARK)
