"""The worker processes, one for each setting, because OPENSSL_ia32cap is read only once."""

from collections.abc import Sequence
from contextlib import ExitStack

from bench.machine import Machine
from bench.workload import Workload
from support.protocol import Conversation


def key_of(workload: Workload) -> bytes:
    return bytes(range(1, 1 + workload.key_size))


def iv_of(workload: Workload) -> bytes:
    return bytes(range(101, 101 + workload.iv_size))


class Workers(ExitStack):
    """A context manager. Only one worker runs at a time."""

    def __init__(self, machine: Machine) -> None:
        super().__init__()
        self._numbers: dict[Workload, int] = {}
        self._workers = {
            setting: self.enter_context(Conversation(target, "bench_worker"))
            for setting, target in machine.targets.items()
        }

    def _number(self, workload: Workload) -> int:
        if workload not in self._numbers:
            reply = self._workers[workload.setting].ask(
                "add",
                workload.library,
                workload.offset,
                workload.name,
                int(workload.direction == "encrypt"),
                int(workload.rekey),
                workload.unit,
                workload.aad_size,
                key_of(workload),
                iv_of(workload),
                workload.size,
                *workload.lengths,
            )
            self._numbers[workload] = int(reply)
        return self._numbers[workload]

    def once(self, workload: Workload, text: bytes) -> tuple[bytes, bytes]:
        """The output and the tag of one message, from the very code that is timed."""
        worker = self._workers[workload.setting]
        reply = bytes.fromhex(worker.ask("once", self._number(workload), text))
        return reply[: len(text)], reply[len(text) :]

    def time(self, batch: Sequence[tuple[Workload, int]]) -> list[float]:
        """Nanoseconds a message, for workloads of one setting, each with a count of messages."""
        words = [word for workload, count in batch for word in (self._number(workload), count)]
        totals = self._workers[batch[0][0].setting].ask("time", *words).split()
        return [int(total) / count for total, (_, count) in zip(totals, batch, strict=True)]
