"""The filter's benchmark runs, and has its place in the docs. No test here looks at a speed."""

import sys

import pytest

from bench import nbdcopy, report
from bench.machine import Machine
from bench.table import Times
from support.nbd import lea_filter
from support.target import ROOT
from support.tools import need


@pytest.mark.slow
def test_a_short_run_fills_the_table(target, tmp_path):
    need("nbdcopy"), lea_filter(target), target.program("bench_worker")
    options = [f"--build-dir={target.build_dir}", "--mib=1", "--rounds=1", f"--folder={tmp_path}"]
    bench = target.with_env(PYTHONPATH=ROOT / "test")
    table = bench.run(sys.executable, "-m", "bench.nbdcopy", *options, text=True).stdout

    assert all(f"| {setup.label} " in table for setup in nbdcopy.SETUPS)
    assert table in report.fill_regions((ROOT / report.PAGE).read_text(), {"disk": table})
    assert not list(tmp_path.iterdir())


def test_essiv_writes_are_judged_by_xts_writes_of_the_same_sector_size():
    table = nbdcopy.table(Machine({}, [], ""), nbdcopy.MIB)
    writes = {"XTS, 512": 79, "XTS, 4096": 192, "CBC-ESSIV, 512": 100, "CBC-ESSIV, 4096": 200}
    times = Times({each: 1.0 for row in table.rows for each in row.workloads})
    for each in times.best:
        if each.direction == "encrypt":
            times.best[each] = writes.get(each.name.removeprefix("LEA-256-"), 1)

    assert {line[0]: line[-1] for line in table.lines(times) if line[-1]} == {
        "LEA-256-CBC-ESSIV, 512": "0.790, BELOW",
        "LEA-256-CBC-ESSIV, 4096": "0.960, aim met",
    }
    assert nbdcopy.compare_writes(0.8) == "0.800, floor met"
