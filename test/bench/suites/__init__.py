"""The suites. Each has a module here and a line below. Some have a marked region in the docs."""

from collections.abc import Callable

from bench.machine import Machine
from bench.suites import (
    alignment,
    cliffs,
    cmac,
    floors,
    keys,
    limits,
    modes,
    peers,
    summary,
    throughput,
    values,
    wrapping,
)
from bench.table import Suite

SUITES: dict[str, Callable[[Machine], Suite]] = {
    "summary": summary.suite,
    "modes": modes.suite,
    "limits": limits.suite,
    "floors": floors.suite,
    "values": values.suite,
    "throughput": throughput.suite,
    "peers": peers.suite,
    "keys": keys.suite,
    "wrapping": wrapping.suite,
    "cmac": cmac.suite,
    "alignment": alignment.suite,
    "cliffs": cliffs.suite,
}
