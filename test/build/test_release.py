"""The changelog, CTest and the GitHub workflow keep in step with the project."""

import json
import re

from support.target import ROOT, project_version
from support.tools import need

AREAS = {path.relative_to(ROOT).parts[1] for path in ROOT.glob("test/*/**/test_*.py")}


def test_the_changelog_begins_with_this_version():
    releases = re.findall(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text())
    assert releases[0] == project_version()


def test_ctest_runs_every_area(native):
    listing = native.run(need("ctest"), "--show-only=json-v1", cwd=native.build_dir).stdout
    commands = [test["command"] for test in json.loads(listing)["tests"]]
    assert {command[-1] for command in commands} == {f"test/{area}" for area in AREAS}
    one_test = ["--quiet", "-k", test_the_changelog_begins_with_this_version.__name__]
    (command,) = (each for each in commands if each[-1] == "test/build")
    assert b"1 passed" in native.run(*command, *one_test, cwd=ROOT).stdout


def test_the_workflow_has_a_job_for_every_area():
    jobs = re.search(r"area: \[(.*)\]", (ROOT / ".github/workflows/ci.yml").read_text())[1]
    assert set(jobs.split(", ")) == {"lint", *AREAS}
