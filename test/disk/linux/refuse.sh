#!/bin/sh
# Runs in the guest. The sound module comes last, to show that the others failed for being broken.
for module in /broken/*; do
    if insmod "$module" 2>/dev/null; then
        rmmod lea
    elif ! grep -qw lea /proc/crypto; then
        echo "${module##*/} is refused"
    fi
done
modprobe lea
grep -qw lea /proc/crypto
