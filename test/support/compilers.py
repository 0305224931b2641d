"""The module as each compiler builds it: what C leaves to the compiler must hold for them all."""

from support.builds import Variant, build_variant
from support.target import Target

# CMake's release builds are -O3, and distributions' -O2.
COMPILERS = {
    "gcc": Variant("gcc-O2", "gcc", "-O2", options=("-DCMAKE_BUILD_TYPE=None",)),
    "clang": Variant("clang-O3", "clang"),
}


def built_with(target: Target, compiler: str) -> Target:
    """The target with its own test programs, but that compiler's module."""
    plain = Target(target.build_dir, target.installation)  # one build serves every back end
    return target.with_env(OPENSSL_MODULES=build_variant(plain, COMPILERS[compiler]).build_dir)
