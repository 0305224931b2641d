"""Runs the libFuzzer targets in this folder."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.sanitizers import FUZZER, sanitized
from support.target import Target

TARGETS = ("params", "capabilities", "command_line", "evp", "batch", "cmac", "file_reader")


@dataclass(frozen=True)
class Counts:
    runs: int
    seconds: int
    edges: int  # of the code's control flow, that some input has taken


def fuzz(target: Target, name: str, folder: Path, *options: str) -> Counts:
    """Keeps the corpus and any input that fails in `folder`. `options` are libFuzzer's."""
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    words = Path(__file__).with_name(f"{name}.dict")
    result = sanitized(target, FUZZER).run_program(
        f"fuzz_{name}",
        *options,
        *([f"-dict={words}"] if words.exists() else []),
        "-max_len=256",
        "-len_control=0",
        "-reload=0",
        "-timeout=60",
        f"-artifact_prefix={folder}/",
        corpus,
        check=False,
        timeout=None,
        text=True,
        errors="replace",
    )
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+).* in (\d+) second", result.stderr, re.DOTALL)
    if result.returncode != 0 or not done:
        raise AssertionError(re.sub(r"(?m)^#\d+\t.*\n", "", result.stderr))
    return Counts(runs=int(done[1]), edges=int(done[2]), seconds=int(done[3]))
