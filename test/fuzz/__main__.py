"""Fuzzes each target for a while, and prints the counts. A later run resumes from the corpus."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz import TARGETS, fuzz
from support.target import Installation, Target
from support.tools import need


def main() -> int:
    parser = argparse.ArgumentParser(prog="test/fuzz/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target (default: 600)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--build-dir", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    if options.seconds < 1 or options.jobs < 1:
        parser.error("--seconds and --jobs must be at least 1")
    target = Target(options.build_dir, Installation(Path(need("openssl"))))

    def passes(name: str) -> bool:
        folder = target.build_dir / "fuzz" / name
        try:
            counts = fuzz(target, name, folder, f"-max_total_time={options.seconds}")
        except AssertionError as failure:
            print(f"{name} failed:\n{failure}", file=sys.stderr)
            return False
        summary = f"{counts.runs:,} runs in {counts.seconds} s, {counts.edges:,} edges"
        print(f"{name}: {summary}, no findings", flush=True)
        return True

    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(passes, options.names or TARGETS))) else 1


sys.exit(main())
