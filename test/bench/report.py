"""The results as JSON, and in the marked regions of the docs."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from bench.machine import Machine
from bench.table import Suite, Times

PAGE = Path("docs/performance.md")
CHART = Path("docs/speed.svg")


def as_json(machine: Machine, suites: dict[str, Suite], times: Times) -> str:
    tables = {
        name: [
            {"title": table.title, "columns": table.columns, "rows": table.lines(times)}
            for table in suite.tables
        ]
        for name, suite in suites.items()
    }
    workloads = [
        {**asdict(each), "nanoseconds": round(best, 3), "samples": times.samples[each]}
        for each, best in times.best.items()
    ]
    results = {"machine": machine.description, "tables": tables, "workloads": workloads}
    return json.dumps(results, indent=1) + "\n"


def regions_of(page: str) -> list[str]:
    return re.findall(r"<!-- bench: (\S+) -->", page)


def fill_regions(page: str, regions: dict[str, str]) -> str:
    """Replaces what lies between `<!-- bench: NAME -->` and `<!-- end -->`."""
    for name, text in regions.items():
        found = re.search(rf"<!-- bench: {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if not found:
            raise LookupError(f"{PAGE} has no region for {name}")
        page = f"{page[: found.start(1)]}\n{text}\n{page[found.end(1) :]}"
    return page


def write_page(path: Path, machine: Machine, suites: dict[str, Suite], times: Times) -> None:
    """Leaves out the suites that the page has no region for."""
    page = path.read_text()
    regions = {name: suites[name].markdown(times) for name in regions_of(page) if name in suites}
    regions["machine"] = f"Measured on {machine.description}.\n"
    path.write_text(fill_regions(page, regions))
