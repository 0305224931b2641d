"""The benchmark runs, refuses wrong output, and does its sums. No test here looks at a speed."""

import json
import re
import sys
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from bench import lea_file, nbdcopy, openssl_enc, report
from bench.check import WrongOutputError, check
from bench.machine import Machine, survey
from bench.suites import SUITES
from bench.suites.cliffs import worst_cliff
from bench.suites.floors import Goal, verdict
from bench.table import Times
from bench.workers import Workers
from bench.workload import (
    BULK,
    NATIVE,
    NO_AESNI,
    WITH_PIPELINE,
    chacha20_poly1305,
    cryptopp,
    lea,
    limit,
    limit_loop,
)
from support.target import ROOT


@pytest.fixture
def bench(target):
    target.program("bench_worker")
    command = [sys.executable, "-m", "bench", f"--build-dir={target.build_dir}"]
    target = target.with_env(PYTHONPATH=ROOT / "test")
    return lambda *options, **more: target.run(*command, *options, text=True, **more)


def test_a_quick_run_covers_everything(bench, target, tmp_path):
    output = bench("--quick", "--json", tmp_path / "json", "--chart", tmp_path / "svg")
    results = json.loads((tmp_path / "json").read_text())
    backends = survey(target).backends

    assert "100%" in output.stderr
    assert re.findall(r"^## (\w+)", output.stdout, re.MULTILINE) == list(results["tables"])
    assert set(SUITES) - {"modes", "limits", "floors"} <= set(results["tables"])
    assert all(each["nanoseconds"] > 0 for each in results["workloads"])
    timed = {(each["name"], each["setting"], each["size"]) for each in results["workloads"]}
    assert {("LEA-192-GCM", name, size) for name in backends for size in (16, 2**20)} <= timed
    assert "LEA-128-CTR, this provider" in ElementTree.parse(tmp_path / "svg").getroot().itertext()


def test_the_baseline_is_the_module_in_its_folder(bench, target, tmp_path):
    options = ("--quick", "--json", tmp_path / "json", "--only", "values", "--baseline")
    assert "Times the baseline's speed" in bench(*options, target.build_dir).stdout
    (tmp_path / "lea.so").write_text("not a module")
    assert bench(*options, tmp_path, check=False).returncode != 0


def test_filters(bench, tmp_path):
    output = bench("--quick", "--json", tmp_path / "json", "--only", "keys", "--match", "lea.*xts")
    assert re.findall(r"^\| (\w+-\S+)", output.stdout, re.MULTILINE) == ["LEA-256-XTS"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "keys", "--match", "no such row"], "none matches"),
        (["--match", "("], "--match"),
        (["--baseline", "no/such/folder"], "no lea.so"),
        (["--seconds", "0"], "positive"),
        (["--quick", "--write-docs"], "real figures"),
        (["--only", "keys", "--chart", "chart.svg"], "summary"),
        (["--json", "no/such/file"], "no folder"),
    ],
)
def test_bad_options(bench, options, message):
    result = bench(*options, check=False)
    assert result.returncode != 0
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "workload",
    [
        lea(128, "CBC", 64, NATIVE, "decrypt"),
        lea(192, "GCM", 33, NATIVE),
        lea(192, "GCM", 33, NATIVE, "decrypt"),
        replace(lea(256, "XTS", 1024, NATIVE), unit=512),
        replace(lea(128, "CBC", 24, NATIVE, "decrypt"), library="value"),
        replace(lea(128, "GCM", 24, NATIVE), library="value", aad_size=13),
        cryptopp(128, "CTR", 64),
        chacha20_poly1305(64),
    ],
    ids=lambda each: f"{each.library}-{each.name}-{each.direction}",
)
def test_a_wrong_last_bit_is_refused(target, oracle, monkeypatch, workload):
    with Workers(Machine({NATIVE: target}, [], "")) as workers:
        check(workers, oracle, workload)
        once = workers.once

        def damaged(asked, text):
            result = bytearray(b"".join(once(asked, text)))
            result[-1] ^= asked == workload
            return bytes(result[: len(text)]), bytes(result[len(text) :])

        monkeypatch.setattr(workers, "once", damaged)
        with pytest.raises(WrongOutputError):
            check(workers, oracle, workload)


@pytest.mark.parametrize(
    ("backends", "loops"),
    [
        (["portable-portable"], set()),
        (["avx512-vpclmul", "avx2-vpclmul", "sse2-pclmul"], {"avx512", "avx2", "sse2", "chain"}),
    ],
)
def test_the_tables_suit_other_machines(backends, loops):
    suites = [make(Machine({}, backends, "")) for make in SUITES.values()]
    workloads = {each for suite in suites for each in suite.workloads}
    assert {each.name for each in workloads if each.library == "limit"} == loops
    assert {each.setting for each in workloads} == {NATIVE, *backends}
    for suite in suites:
        assert suite.markdown(Times(dict.fromkeys(suite.workloads, 1.0)))


def test_a_share_allows_for_rounds_and_width():
    ours = lea(256, "CTR", BULK, "avx2-pclmul")
    times = Times()
    for nanoseconds in (30, 24, 48):  # at best, a round of 8 blocks in 1 ns
        times.record(limit_loop("avx2"), nanoseconds)
    times.record(ours, 2 * 32 * BULK / 128)
    assert times.share(ours, limit(256, "CTR", "avx2-pclmul")) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("worst", "expected"), [(0.899, "BELOW"), (0.9, "floor met"), (0.95, "aim met")]
)
def test_the_worst_key_size_decides(worst, expected):
    assert (
        verdict(Goal("ECB", "encrypt", BULK, 0.9, 0.95), {128: 1, 192: worst, 256: 1}) == expected
    )


def test_a_cliff_need_not_be_between_neighbours():
    assert worst_cliff({1: 10, 2: 30, 3: 25, 4: 20, 5: 40, 6: 35}) == (2, 4)


def test_every_region_of_the_page_has_a_writer():
    commands = {each.BENCHMARK.name for each in (nbdcopy, openssl_enc, lea_file)} | {"vector"}
    regions = set(report.regions_of((ROOT / report.PAGE).read_text()))
    assert {"machine", "modes", "summary", *commands} <= regions <= {"machine", *SUITES, *commands}


@pytest.mark.parametrize(
    "benchmark", [nbdcopy.BENCHMARK, openssl_enc.BENCHMARK], ids=["disk", "enc"]
)
def test_a_command_publishes_only_its_speeds(benchmark):
    table = benchmark.table(Machine({}, [], ""), 10**6)
    times = Times(defaultdict(lambda: 1000.0))
    published = table.keeping(benchmark.published)
    assert published.lines(times) == [[each[0], each[1], each[3]] for each in table.lines(times)]
    heading = " +\\| +".join(published.columns)
    assert re.search(heading, (ROOT / report.PAGE).read_text())


def test_rewriting_the_page_changes_only_its_regions(tmp_path):
    page, copy = (ROOT / report.PAGE).read_text(), tmp_path / "page"
    backends = ["avx512-vpclmul", "avx2-vpclmul", "sse2-pclmul"]
    settings = [NATIVE, NO_AESNI, *(name + WITH_PIPELINE for name in backends)]
    machine = Machine(dict.fromkeys(settings), backends, "a CPU")
    suites = {name: make(machine) for name, make in SUITES.items()}
    times = Times({each: 1.0 for suite in suites.values() for each in suite.workloads})
    copy.write_text(page)
    report.write_page(copy, machine, suites, times)
    written = copy.read_text()

    for name, suite in suites.items():
        assert (suite.markdown(times) in written) == (name in report.regions_of(page))
    assert re.findall("^#.*", written, re.MULTILINE) == re.findall("^#.*", page, re.MULTILINE)
    report.write_page(copy, machine, suites, times)
    assert copy.read_text() == written
