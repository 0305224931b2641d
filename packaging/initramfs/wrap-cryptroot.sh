# shellcheck shell=sh
# For initramfs-tools. The hook renames two of Debian's functions to stock_*, and these take their
# place. They run once the device has appeared, with the key that crypttab names, and leave
# /sbin/cryptsetup where cryptroot-unlock looks for it.

# shellcheck source=packaging/initramfs/before-unlock.sh
. /usr/libexec/lea-cryptsetup/before-unlock.sh

lea_inspect_entry() {
    lea_inspect "${CRYPTTAB_NAME:?}" "${CRYPTTAB_SOURCE:?}" "${CRYPTTAB_OPTION_header:-}"
}

# Prints the key. Its argument counts the earlier tries.
run_keyscript() {
    lea_inspect_entry
    [ "$1" != 0 ] || lea_announce >&2
    stock_run_keyscript "$@"
}

# Takes a key file, or with no argument the key on stdin.
unlock_mapping() {
    lea_inspect_entry
    [ $# = 0 ] || lea_announce
    if ! lea_needs_repair; then
        stock_unlock_mapping "$@"
        return
    fi
    lea_repair --key-file="${1:--}" \
        ${CRYPTTAB_OPTION_keyfile_size:+"--keyfile-size=$CRYPTTAB_OPTION_keyfile_size"} \
        ${CRYPTTAB_OPTION_keyfile_offset:+"--keyfile-offset=$CRYPTTAB_OPTION_keyfile_offset"} ||
        return
    if [ $# = 0 ]; then
        # stdin is the pipe that brought the key, and the prompt needs the console.
        stock_run_keyscript 0 </dev/console | stock_unlock_mapping
    else
        stock_unlock_mapping "$@"
    fi
}
