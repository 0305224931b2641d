"""Measures the provider beside its limits and its peers. A full run takes about three minutes."""

import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from shutil import which

from bench import chart, report
from bench.check import WrongOutputError, check
from bench.machine import Machine, survey
from bench.progress import Progress
from bench.sampler import measure
from bench.suites import SUITES, summary
from bench.table import Suite, Times
from bench.workers import Workers
from bench.workload import NATIVE
from support.oracle import Oracle
from support.target import ROOT, Installation, Target


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="test/bench/run", description=__doc__)
    add = parser.add_argument
    cpus = sorted(os.sched_getaffinity(0))
    add("--only", nargs="+", choices=SUITES, metavar="SUITE", help=f"from: {', '.join(SUITES)}")
    add("--match", type=_pattern, metavar="REGEX", help="only the rows whose label + title match")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--seconds", type=float, help="how long to time for, in all")
    length("--quick", action="store_true", help="only show that it runs: the figures are noise")
    add("--cpu", type=int, choices=cpus, default=cpus[-1], metavar="N", help="the core to run on")
    add("--baseline", type=Path, metavar="DIR", help="compare `values` with the lea.so there")
    add("--json", type=Path, metavar="FILE", help="default: bench.json in the build folder")
    add("--chart", type=Path, metavar="FILE", help="draw the summary there, as SVG")
    add("--write-docs", action="store_true", help=f"rewrite {report.PAGE} and {report.CHART}")
    add("--build-dir", type=Path, default=ROOT / "build", help=argparse.SUPPRESS)
    options = parser.parse_args()

    whole_summary = not options.match and "summary" in (options.only or SUITES)
    if options.seconds is not None and not 0 < options.seconds < float("inf"):
        parser.error("--seconds must be a positive number")
    if options.write_docs and (options.match or options.quick):
        parser.error("--write-docs needs whole tables and real figures: no --match or --quick")
    if options.baseline and not (options.baseline / "lea.so").is_file():
        parser.error(f"there is no lea.so in {options.baseline}")
    if options.chart and not whole_summary:
        parser.error("--chart needs the whole summary suite")
    if options.write_docs and whole_summary:
        options.chart = options.chart or ROOT / report.CHART
    options.json = options.json or options.build_dir / "bench.json"
    for path in filter(None, (options.json, options.chart)):
        if not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    return options


def choose_suites(machine: Machine, options: argparse.Namespace) -> dict[str, Suite]:
    suites = {name: SUITES[name](machine) for name in options.only or SUITES}
    if options.match:
        suites = {name: suite.matching(options.match) for name, suite in suites.items()}
    suites = {name: suite for name, suite in suites.items() if suite.workloads}
    if not suites:
        sys.exit("No row that was asked for can run on this machine, or none matches.")
    usual = sum(suite.seconds for suite in suites.values())
    scale = 0 if options.quick else (options.seconds or usual) / usual
    return {name: replace(suite, seconds=suite.seconds * scale) for name, suite in suites.items()}


def check_and_measure(machine: Machine, suites: list[Suite]) -> Times:
    workloads = dict.fromkeys(each for suite in suites for each in suite.workloads)
    with Workers(machine) as workers, Oracle(machine.targets[NATIVE]) as oracle:
        with Progress(f"Checking {len(workloads)} workloads") as progress:
            for count, workload in enumerate(workloads):
                progress.show(count / len(workloads))
                check(workers, oracle, workload)
        return measure(workers, suites)


def main() -> None:
    options = parse_options()
    if not options.quick:
        os.sched_setaffinity(0, {options.cpu})  # the workers inherit it
    openssl = which("openssl") or sys.exit("There is no openssl on PATH.")
    target = Target(options.build_dir.resolve(), Installation(Path(openssl)))
    machine = survey(target, options.baseline and options.baseline.resolve())
    suites = choose_suites(machine, options)
    times = check_and_measure(machine, list(suites.values()))

    print(machine.description)
    for name, suite in suites.items():
        print(f"\n## {name}\n\n{suite.markdown(times)}", end="")
    options.json.write_text(report.as_json(machine, suites, times))
    print(f"Wrote {options.json}", file=sys.stderr)
    if options.chart:
        caption = f"One core of {machine.description}, back end {machine.backends[0]}"
        options.chart.write_text(chart.draw(summary.panels(machine), times, caption))
    if options.write_docs:
        report.write_page(ROOT / report.PAGE, machine, suites, times)


if __name__ == "__main__":
    try:
        main()
    except WrongOutputError as error:
        sys.exit(f"Nothing was timed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
