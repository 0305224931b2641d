"""Tools that a test can't do without."""

import os
import shutil
from typing import NoReturn

import pytest


def missing(what: str) -> NoReturn:
    """Skips the test. CI installs everything, so there the test fails instead."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is missing, and CI must have it", pytrace=False)
    pytest.skip(f"{what} is missing")


def need(tool: str) -> str:
    """Returns the path of a program on PATH, which is otherwise `missing`."""
    return shutil.which(tool) or missing(tool)
