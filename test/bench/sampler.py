"""The interleaved run: short samples of every workload in turn, of which the best counts."""

import itertools
import random
import time
from collections.abc import Sequence

from bench.progress import Progress
from bench.table import Suite, Times
from bench.workers import Workers
from bench.workload import Workload

BATCH = 64  # samples in one request
FEWEST_ROUNDS = 2  # the first only finds how many messages fill a sample
LONGEST_PAUSE = 8  # in rounds


class _Rounds:
    """Samples one suite, a round at a time."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.count = 0
        self.seconds = 0.0
        self._workloads = suite.workloads
        self._random = random.Random(0)

    @property
    def done(self) -> float:
        if self.count < FEWEST_ROUNDS:
            return 0
        return self.seconds / self.suite.seconds if self.suite.seconds else 1

    def _messages(self, workload: Workload, times: Times) -> int:
        """How many to time. A message that lasts several samples sits out some rounds."""
        if workload not in times.best:
            return 1
        fit = self.suite.sample_nanoseconds / max(1, times.best[workload])
        if fit >= 1:
            return round(fit)
        return int(self.count % min(LONGEST_PAUSE, int(1 / fit)) == 0)

    def run(self, workers: Workers, times: Times) -> None:
        start = time.monotonic()
        # A new order in each round, so that no workload always follows the same one.
        self._random.shuffle(self._workloads)
        self._workloads.sort(key=lambda workload: workload.setting)
        for _, group in itertools.groupby(self._workloads, lambda workload: workload.setting):
            due = [(each, count) for each in group if (count := self._messages(each, times))]
            for at in range(0, len(due), BATCH):
                batch = due[at : at + BATCH]
                for (workload, _), nanoseconds in zip(batch, workers.time(batch), strict=True):
                    times.record(workload, nanoseconds)
        self.count += 1
        self.seconds += time.monotonic() - start


def measure(workers: Workers, suites: Sequence[Suite]) -> Times:
    """The suite that is furthest behind goes next, which spreads each over the whole run."""
    times = Times()
    rounds = [_Rounds(suite) for suite in suites]
    with Progress(f"Timing for {sum(suite.seconds for suite in suites):.0f} s") as progress:
        while (behind := min(rounds, key=lambda each: each.done)).done < 1:
            progress.show(behind.done)
            behind.run(workers, times)
    return times
