"""The machine that the benchmark runs on."""

import platform
import re
from dataclasses import dataclass
from pathlib import Path

from bench.workload import IN_BASELINE, NATIVE, NO_AESNI, WITH_PIPELINE, kernels
from support.apt import cache_dir
from support.backends import BACKENDS, chosen_backend
from support.target import Target

WITHOUT_AESNI = "~0x200000000000000:~0"


@dataclass(frozen=True)
class Machine:
    targets: dict[str, Target]  # by setting
    backends: list[str]  # those that run here, the fastest first
    description: str

    def backend_with(self, wanted: str) -> str | None:
        """The fastest back end on these kernels."""
        return next((name for name in self.backends if kernels(name) == wanted), None)

    @property
    def distinct_backends(self) -> list[str]:
        """Without those that differ from a faster one in GHASH alone."""
        return [name for name in self.backends if name == self.backend_with(kernels(name))]


def describe_processor() -> str:
    listing = Path("/proc/cpuinfo").read_text()
    fields: dict[str, str] = dict(re.findall(r"^(.+?)\s*: (.*)$", listing, re.MULTILINE))
    if "cpu family" not in fields:
        return fields.get("model name", platform.machine())
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def survey(target: Target, baseline: Path | None = None) -> Machine:
    """`baseline` is a folder with the lea.so of another build."""
    candidates = (target.with_env(**each.variables) for each in BACKENDS if each.runs_here())
    backends = {chosen_backend(each): each for each in (target, *candidates)}
    targets = {NATIVE: target, **backends}
    if platform.machine() == "x86_64":
        targets[NO_AESNI] = target.with_env(OPENSSL_ia32cap=WITHOUT_AESNI)
    # The pipeline calls came with 3.5, which can stand in for the 3.0 that the worker links.
    newer = cache_dir() / "conda/openssl-3.5/lib/libcrypto.so.3"
    if target.version >= (3, 5) or newer.exists():
        preload = None if target.version >= (3, 5) else newer
        for name, each in backends.items():
            targets[name + WITH_PIPELINE] = each.with_env(LD_PRELOAD=preload)
    for name, each in backends.items() if baseline else ():
        targets[name + IN_BASELINE] = each.with_env(OPENSSL_MODULES=baseline)
    version = ".".join(map(str, target.version))
    return Machine(targets, list(backends), f"{describe_processor()}, OpenSSL {version}")
