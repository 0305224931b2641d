"""The published vectors, which lie beside the checkout."""

import json
from typing import Any

import pytest

from support.target import ROOT
from support.tools import missing

VECTORS = ROOT.parent / "shared" / "vectors"


def load(name: str, count: int) -> list[dict[str, Any]]:
    """A file's cases, with their hex decoded."""
    if not VECTORS.is_dir():
        if VECTORS.parent.is_dir():
            missing("../shared/vectors")
        pytest.skip("the published vectors are not in ../shared/vectors")
    cases: list[dict[str, Any]] = json.loads((VECTORS / f"{name}.json").read_text())["cases"]
    assert len(cases) == count
    for case in cases:
        for field in ("key", "iv", "aad", "pt", "ct", "tag"):
            case[field] = bytes.fromhex(case.get(field, ""))
    return cases
