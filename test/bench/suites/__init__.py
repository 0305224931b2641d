"""The suites. Each has a module here, a line below, and a marked region in a page of the docs."""

from collections.abc import Callable

from bench.machine import Machine
from bench.suites import (
    alignment,
    cliffs,
    floors,
    keys,
    limits,
    peers,
    summary,
    throughput,
    wrapping,
)
from bench.table import Suite

SUITES: dict[str, Callable[[Machine], Suite]] = {
    "summary": summary.suite,
    "limits": limits.suite,
    "floors": floors.suite,
    "throughput": throughput.suite,
    "peers": peers.suite,
    "keys": keys.suite,
    "wrapping": wrapping.suite,
    "alignment": alignment.suite,
    "cliffs": cliffs.suite,
}
