# shellcheck shell=bash
# Shared by the project's scripts, which source it. What ./quickstart runs must suit macOS and
# FreeBSD too: bash 3.2, and no GNU options.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
jobs=$(getconf _NPROCESSORS_ONLN)

# Tools that don't come from the system's package manager live here, outside the checkout.
cache=${LEA_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/openssl-provider-lea}
# shellcheck disable=SC2034 # read by the scripts that source this file
venv=$cache/venv

build_dir=${LEA_BUILD_DIR:-$root/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir

# shellcheck disable=SC2034 # read by the scripts that source this file
system=$(uname -s)
machine=$(uname -m)
[[ $machine != amd64 ]] || machine=x86_64 # FreeBSD's name for it

say() {
    printf '%s\n' "$@" >&2
}

die() {
    say "$@"
    exit 1
}

# Prints the calling script's opening comment.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        say "$output"
        return 1
    }
}

# find_python MODULES: prints an interpreter that can import them ("a, b"). The system's comes
# first: Debian's python3-* packages are invisible to a python3 from pyenv, conda or a venv.
find_python() {
    local python
    for python in /usr/bin/python3 python3; do
        if "$python" -c "import $1" 2>/dev/null; then
            command -v "$python"
            return
        fi
    done
    return 1
}

# dependencies SOURCE TIER...: prints "package probe" for each matching line of the list.
dependencies() {
    awk -v source="$1" -v machine="$machine" -v tiers=" ${*:2} " \
        '($2 == source || $2 == source ":" machine) && index(tiers, " " $1 " ") { print $3, $4 }' \
        "$root/test/dependencies.txt"
}

# conda_prefix PACKAGE: prints the folder of a conda line of the list. Each has its own.
conda_prefix() {
    printf '%s\n' "$cache/conda/${1//=/-}"
}

# build DIR [CMAKE_OPTION...]
build() {
    quietly cmake -S "$root" -B "$@" && quietly cmake --build "$1" --parallel "$jobs"
}
