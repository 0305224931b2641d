#!/bin/bash
# Puts the repair of an interrupted conversion in any initramfs that unlocks volumes.
# shellcheck disable=SC2154 # dracut sets the variables

lea_folder=/usr/libexec/lea-cryptsetup

# lea_wrap PATH: if the initramfs has that program, moves it to stock/ and puts ours in its place.
lea_wrap() {
    local name=${1##*/} program
    [[ -e $initdir$1 ]] || return 0
    program=$(readlink -f "$initdir$1")
    # An absolute link would lead to this system's own copy.
    [[ $program == "$(readlink -f "$initdir")"/* ]] || return
    mv "$program" "$initdir$lea_folder/stock/$name" &&
        cp "$dracutsysrootdir$lea_folder/wrap-$name" "$program"
}

lea_install() {
    local files file cryptsetup
    files=$("$lea_folder/list-files") && cryptsetup=$(find_binary cryptsetup) || return
    mkdir -p "$initdir$lea_folder/stock"
    while read -r file; do
        inst_binary "$file" "$lea_folder/${file##*/}" || return
    done <<<"$files"
    inst_simple "$lea_folder/before-unlock.sh" || return
    inst_multiple cryptsetup cat mkdir rm || return
    if dracut_module_included systemd; then
        inst_multiple systemd-ask-password && lea_wrap "$systemdutildir/systemd-cryptsetup"
    else
        lea_wrap "$cryptsetup"
    fi
}

install() {
    dracut_module_included crypt || return 0
    if ! lea_install; then
        dfatal "lea-cryptsetup's repair could not be put in the initramfs."
        exit 1
    fi
}
