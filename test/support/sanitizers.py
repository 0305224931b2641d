"""Builds under the sanitizers, and the way to start their programs."""

import functools
import platform
import subprocess
from dataclasses import replace

from support.builds import Variant, build_variant
from support.target import Target
from support.tools import need

_READABLE = "-g -fno-omit-frame-pointer -U_FORTIFY_SOURCE"
_MEMORY = f"{_READABLE} -fsanitize=address,undefined -fno-sanitize-recover=all"

# gcc links a sanitizer's library into a module, which lea.so's --no-undefined needs. clang doesn't.
ADDRESS = Variant("asan", "gcc", _MEMORY, ("lea", "allocations", "reloads"))
THREAD = Variant("tsan", "gcc", f"{_READABLE} -fsanitize=thread", ("lea", "threads"))
FUZZER = Variant("fuzz", "clang", f"{_MEMORY} -fsanitize=fuzzer-no-link", ("fuzzers",))


@functools.cache
def _fixed_addresses() -> tuple[str, ...]:
    """A launcher that turns ASLR off, unless a container forbids that.

    Sanitizers before LLVM 18 and gcc 14 crash at random where vm.mmap_rnd_bits is over 28.
    """
    launcher = (need("setarch"), platform.machine(), "--addr-no-randomize")
    works = subprocess.run([*launcher, "true"], capture_output=True, check=False).returncode == 0
    return launcher if works else ()


def sanitized(target: Target, variant: Variant) -> Target:
    """The target in that build, where a sanitizer's first finding fails the program."""
    # The build doesn't depend on the target's variables, so back ends share one.
    folder = build_variant(replace(target, variables=()), variant).build_dir
    return replace(target, build_dir=folder, launcher=_fixed_addresses()).with_env(
        ASAN_OPTIONS="detect_leaks=1",
        TSAN_OPTIONS="halt_on_error=1",
        UBSAN_OPTIONS="print_stacktrace=1",
    )
