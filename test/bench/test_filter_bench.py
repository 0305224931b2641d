"""The filter's benchmark runs, and has its place in the docs. No test here looks at a speed."""

import sys

import pytest

from bench import nbdcopy, report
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
    assert table in report.fill_regions((ROOT / report.PAGE).read_text(), {nbdcopy.REGION: table})
    assert not list(tmp_path.iterdir())
