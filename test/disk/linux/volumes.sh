#!/bin/sh
# Functions for the guest, which test_dm_crypt.py calls. Each takes a disk's serial number.
modprobe virtio_pci 2>/dev/null || : # some kernels have it built in
modprobe virtio_blk
modprobe dm_crypt

device() {
    for disk in /sys/block/vd*; do
        [ "$(cat "$disk/serial")" != "$1" ] || echo "/dev/${disk##*/}"
    done
}

open() {
    cryptsetup open --key-file /passphrase "$(device "$1")" volume
}

# The status alone isn't proof of the cipher: the module must be in use too.
report_and_close() {
    cipher=$(cryptsetup status volume | sed -n 's/^ *cipher: *//p')
    sector_size=$(cat /sys/block/dm-*/queue/logical_block_size | sort -u)
    [ "$(cat /sys/module/lea/refcnt)" -gt 0 ]
    echo "disk $1 has $cipher on $sector_size-byte sectors"
    cryptsetup close volume
}

# Copies the file `from-host` to `from-guest` with its halves swapped.
swap_halves() {
    half=$(($(stat -c %s /mnt/from-host) / 2))
    dd if=/mnt/from-host bs="$half" skip=1 status=none >/mnt/from-guest
    dd if=/mnt/from-host bs="$half" count=1 status=none >>/mnt/from-guest
}

use() {
    open "$1"
    mount -t ext4 /dev/mapper/volume /mnt
    swap_halves
    umount /mnt
    report_and_close "$1"
}

# format_and_open SERIAL OPTION...: makes a volume with stock cryptsetup, and starts it with /text.
format_and_open() {
    serial=$1
    shift
    cryptsetup luksFormat --batch-mode --key-file /passphrase "$@" "$(device "$serial")"
    open "$serial"
    dd if=/text of=/dev/mapper/volume bs=64k conv=fsync status=none
}

create() {
    format_and_open "$@"
    report_and_close "$1"
}

# What was written reads back, until a sector changes on the disk.
authenticate() {
    format_and_open "$@"
    cryptsetup close volume
    open "$1"
    length=$(stat -c %s /text)
    head -c "$length" /dev/mapper/volume | cmp - /text
    report_and_close "$1"
    last=$(($(blockdev --getsize64 "$(device "$1")") / 4096 - 64))
    dd if=/text of="$(device "$1")" bs=4096 seek="$last" count=1 conv=fsync status=none
    open "$1"
    cat /dev/mapper/volume >/dev/null || echo "disk $1 refuses the changed sector"
    cryptsetup close volume
}

# convert SERIAL OPTION...: re-encrypts a volume while its filesystem is mounted and written to.
convert() {
    serial=$1
    shift
    open "$serial"
    mount -t ext4 /dev/mapper/volume /mnt
    (while [ ! -e /tmp/converted ]; do swap_halves && sync && sleep 1; done) &
    lea-cryptsetup reencrypt --batch-mode --key-file /passphrase "$@" "$(device "$serial")"
    touch /tmp/converted
    wait $!
    echo 3 >/proc/sys/vm/drop_caches
    swap_halves
    umount /mnt
    report_and_close "$serial"
}
