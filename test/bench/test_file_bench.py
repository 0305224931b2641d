"""lea-file's benchmark runs, refuses wrong output, and knows its floor. No test is timed."""

import sys

import pytest

from bench import lea_file
from bench.check import WrongOutputError
from bench.lea_file import AGE, ENC, ENCRYPT, LEA_FILE, Tool
from bench.table import Times
from support.target import ROOT
from support.tools import need


def test_a_short_run_fills_the_table(target, tmp_path):
    need("age")
    command = [sys.executable, "-m", "bench.lea_file", f"--build-dir={target.build_dir}"]
    command += ["--mib=1", "--rounds=1", f"--folder={tmp_path}"]
    table = target.with_env(PYTHONPATH=ROOT / "test").run(*command, text=True).stdout
    assert all(f"| {tool} " in table for tool in (LEA_FILE, ENC, AGE))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("encrypt", "decrypt", "reason"),
    [("cat", "cat", "didn't encrypt"), ("base64", "cat", "wrong output"), ("false", "", "status")],
)
def test_wrong_tools_are_refused(target, tmp_path, encrypt, decrypt, reason):
    (tmp_path / "plain").write_bytes(bytes(range(256)))
    tool = Tool("tool", [encrypt], [decrypt])
    with pytest.raises(WrongOutputError, match=reason):
        lea_file.check_round_trip(target, tool, tmp_path / "plain", tmp_path / "sealed")


@pytest.mark.parametrize(("enc_time", "cell"), [(134, "1.34 (below the floor)"), (136, "1.36")])
def test_a_miss_of_the_floor_is_marked(enc_time, cell):
    pair, times = [lea_file.workload(tool, ENCRYPT, 1000) for tool in (LEA_FILE, ENC)], Times()
    times.record(pair[0], 100)
    times.record(pair[1], enc_time)
    assert lea_file.against_floor(pair, times)[0] == cell
