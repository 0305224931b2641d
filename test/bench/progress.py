"""Progress on stderr: one line that changes on a terminal, and grows by tenths elsewhere."""

import sys


class Progress:
    def __init__(self, task: str) -> None:
        self._task = task
        self._step = 1 if sys.stderr.isatty() else 10
        self._shown = 0

    def __enter__(self) -> "Progress":
        print(f"{self._task}:", end="", file=sys.stderr, flush=True)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            self.show(1)
        print(file=sys.stderr)

    def show(self, fraction: float) -> None:
        percent = int(100 * fraction) // self._step * self._step
        if percent > self._shown:
            self._shown = percent
            start = f"\r{self._task}:" if sys.stderr.isatty() else ""
            print(f"{start} {percent}%", end="", file=sys.stderr, flush=True)
